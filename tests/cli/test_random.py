"""Random bytes repeat from run to run, and stay unpredictable to others."""
import os
import stat
import subprocess
from pathlib import Path

import pytest
from support import (
    PROGRAMS,
    benchcli,
    compile_c,
    counts,
    needs_engine,
    refusal,
    run,
    run_one,
    write,
)

pytestmark = needs_engine


@pytest.fixture(params=[[], ["-static"]], ids=["dynamic", "static"])
def draw(request):
    if "rdrand" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("the processor has no rdrand")
    program = compile_c(PROGRAMS / "random.c", "random", *request.param)

    def draw(*options, **variables):
        return benchcli("run", "--show-output", *options, program, env=variables).stderr.split()

    return draw


def test_every_source_repeats_and_no_two_processes_share_a_stream(draw):
    drawn = draw()
    assert len(set(drawn)) == 10 and draw() == drawn
    for other in draw("--name=other"), draw("--seed=off"), draw("--seed=1"):
        assert not set(other) & set(drawn)
    assert not set(draw("--seed=off")) & set(draw("--seed=off"))


def test_the_secret_is_the_users_own_and_a_number_is_the_same_everywhere(draw):
    other = {"XDG_STATE_HOME": os.path.abspath("state")}
    drawn = draw(**other)
    assert not set(drawn) & set(draw())
    assert draw("--seed=1") == draw("--seed=1", **other) != draw("--seed=2")

    secret = Path("state/benchcli/secret")
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    secret.chmod(0o644)
    assert not set(drawn) & set(draw(**other))
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600


def test_the_secret_is_kept_with_a_read_only_home(draw):
    os.mkdir("temporary")
    folders = {"XDG_STATE_HOME": "/proc/none", "XDG_CACHE_HOME": "/proc/none"}
    folders["TMPDIR"] = os.path.abspath("temporary")
    assert draw(**folders) == draw(**folders)
    assert stat.S_IMODE(Path(f"temporary/benchcli-{os.geteuid()}").stat().st_mode) == 0o700


def test_a_seed_costs_no_instruction(tree):
    found = [
        counts(run_one(*seed, "--", tree, "fork", 9)) for seed in ([], ["--seed=1"], ["--seed=off"])
    ]
    assert found == [found[0]] * 3
    assert "or off" in refusal("run", "--seed=none", "--", tree)


def test_temporary_names_do_not_collide_under_jobs():
    text = """<?php $name = bin2hex(random_bytes(8));
        file_exists($name) and exit(1); fopen($name, 'x') or exit(1);
        usleep(700000); unlink($name);"""
    rows = run("-j4", "--runs=2", "--timeout=60", write("a.php", text), write("b.php", text))
    assert counts(rows[0]) == counts(rows[1])


def test_a_time_that_only_seeds_is_fixed_and_the_clock_is_real():
    script = write("a.rb", "File.write(ARGV[0], [rand, {a: 1}.hash, Time.now.to_i, $$].join(' '))")
    for name in "ab":
        run_one("--name=a", script, "--", name)
    first, second = (Path(name).read_text().split() for name in "ab")
    assert first[:2] == second[:2] and first[3] != second[3]
    assert abs(int(first[2]) - Path("a").stat().st_mtime) < 5


def test_libxml2s_hash_tables_have_one_order():
    """It seeds them with the time, which kept PHP with its xsl extension from repeating."""
    text = """#include <stdio.h>
        #include <unistd.h>
        void *xmlHashCreate(int), xmlHashAddEntry(void *, char *, void *);
        void xmlHashScan(void *, void (*)(void *, void *, char *), void *);
        static void show(void *value, void *data, char *name) { puts(name); }
        int main(void) {
            void *table = xmlHashCreate(7);
            for (char name[] = "aa"; name[0] <= 'z'; name[0]++, name[1] += 3 - name[0] % 4)
                xmlHashAddEntry(table, name, table);
            xmlHashScan(table, show, NULL);
            return sleep(1);
        }"""
    program = compile_c(write("a.c", text), "tables", "-l:libxml2.so.2")
    assert len({row["output_hash"] for row in run("--runs=2", program)}) == 1
    assert len({row["output_hash"] for row in run("--runs=3", "--seed=off", program)}) > 1


def test_a_go_map_has_one_order():
    text = """package main
        func main() { m := map[int]bool{}; for i := 0; i < 99; i++ { m[i] = true }
        for key := range m { print(key, " ") } }"""
    variables = {"PATH": os.environ["PATH"], "GOCACHE": os.path.abspath("../go")}
    subprocess.run(["go", "build", write("order.go", text)], env=variables, check=True)
    orders = {benchcli("run", "--show-output", "order").stderr for _ in range(3)}
    assert len(orders) == 1
