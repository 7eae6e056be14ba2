"""Only the seeds of hash tables are the same in every run, unless the user gives a seed."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from repository import commit, start_repository
from support import (
    PHP_VERSION,
    PROGRAMS,
    benchcli,
    compile_c,
    counts,
    needs_engine,
    refusal,
    run,
    run_one,
    tables,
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


def test_no_source_repeats_by_default(draw):
    assert len({*draw(), *draw(), *draw("--seed=off")}) == 30


def test_with_a_seed_every_source_repeats_and_no_two_processes_share_a_stream(draw):
    drawn = draw("--seed=1")
    assert len(set(drawn)) == 10 and draw("--seed=1", HOME="/") == drawn
    for other in draw("--seed=1", "--name=other"), draw("--seed=2"):
        assert not set(other) & set(drawn)


def outputs(*words, count=3):
    """How many different ones its runs print, and whether they are recorded as random."""
    rows = run(f"--runs={count}", *words)
    [is_random] = {"random=system" in row["setup"] for row in rows}
    return len({row["output_hash"] for row in rows}), is_random


def needs(program, *case):
    is_missing = not shutil.which(program, path="/usr/bin:/bin")
    return pytest.param(program, *case, marks=pytest.mark.skipif(is_missing, reason=program))


@pytest.mark.parametrize(
    "program, option, code",
    [
        ("python3", "-c", "import uuid; print(uuid.uuid4())"),
        ("python3", "-c", "import os; print(os.getrandom(24, os.GRND_NONBLOCK))"),
        ("php", "-r", "echo bin2hex(random_bytes(8));"),
        ("php", "-r", "echo mt_rand();"),
        ("perl", "-e", "print rand"),
        ("ruby", "-e", "p rand"),
        ("ruby", "-e", "p Random.urandom(24)"),
        needs("node", "-p", "Math.random()"),
        needs("node", "-p", "crypto.randomUUID()"),
        needs("openssl", "genpkey", "-algorithm=ed25519"),
    ],
)
def test_two_runs_never_make_the_same_id_or_key(program, option, code):
    assert outputs("--", program, option, code, count=2) == (2, True)


def test_two_runs_never_make_the_same_temporary_name():
    """Since 8.4, PHP makes the name from random bytes of its own."""
    found = outputs("--", "php", "-r", "unlink($name = tempnam('.', '')); echo $name;")
    assert found == (3, int(PHP_VERSION) >= 80400)


@pytest.mark.parametrize(
    "program, option, code",
    [
        ("python3", "-Ic", "print(hash('a'))"),
        ("python3", "-c", "import pyexpat; pyexpat.ParserCreate().Parse('<a/>')"),
        ("php", "-r", "echo 1;"),
        ("perl", "-e", "print %{{map { $_ => 1 } 'a'..'z'}}"),
        ("ruby", "-e", "p 'a'.hash"),
    ],
)
def test_a_hash_seed_is_fixed_and_needs_no_secret(program, option, code):
    assert outputs("--", program, option, code) == (1, False)
    assert not os.listdir(os.environ["XDG_STATE_HOME"])


@pytest.mark.skipif(not shutil.which("node", path="/usr/bin:/bin"), reason="needs node")
def test_node_repeats():
    first, second = run("--runs=2", "--", "node", "-e", "new Set([{}, 'a'])")
    assert first["instruction"] == pytest.approx(second["instruction"], rel=2e-4)
    assert "random" not in first["setup"]


@pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc")
def test_a_rust_map_has_one_order():
    text = 'fn main() { println!("{:?}", (0..99).collect::<std::collections::HashSet<i32>>()) }'
    subprocess.run(["rustc", "--out-dir=.", write("order.rs", text)], check=True)
    assert outputs("order") == (1, False)


def test_a_c_program_that_asks_as_rust_does_gets_the_systems_bytes():
    text = """#include <sys/random.h>
        #include <unistd.h>
        int main(void) { char id[16]; return write(1, id, getrandom(id, 16, 4)) != 16; }"""
    assert outputs(compile_c(write("a.c", text), "a")) == (3, True)


def test_janssons_tables_repeat():
    text = "void *json_object(void); int main(void) { return !json_object(); }"
    assert outputs(compile_c(write("a.c", text), "a", "-ljansson")) == (1, False)


def test_counts_that_random_bytes_move_are_noise_and_a_seed_is_suggested():
    start_repository()
    write("a.php", "<?php for ($i = 100000 + random_int(0, 9000); $i > 0; $i--);")
    commit()
    assert "--seed N" in benchcli("run", "--runs=3", "--format=text", "a.php").stdout
    assert "--seed N" in benchcli("check", "a.php").stdout
    assert tables("check", "a.php", "--seed=1")["totals"][0]["percent"] == 0


def test_random_bytes_that_move_nothing_hide_no_regression():
    start_repository()
    text = "<?php random_bytes(16); for ($i = {}; $i > 0; $i--);"
    write("a.php", text.format(1_000_000))
    commit()
    benchcli("run", "-o", "../h.csv", "a.php")
    write("a.php", text.format(1_030_000))
    benchcli("run", "-o", "../later.csv", "a.php")
    shown = benchcli("compare", "../h.csv", "../later.csv").stdout
    assert "1 rose by no more than random bytes" in shown and "--seed N" in shown
    commit()
    for words in (
        ["check", "HEAD~"],
        ["bisect", "HEAD~", "HEAD"],
        ["run", "--format=text", "--baseline=../h.csv"],
    ):
        assert "--seed" not in benchcli(*words, "a.php", code=1).stdout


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
    assert len(run("-j4", "--runs=2", write("a.php", text), write("b.php", text))) == 4


def test_a_time_that_only_seeds_is_fixed_and_the_clock_is_real():
    script = write("a.rb", "File.write(ARGV[0], [rand, {a: 1}.hash, Time.now.to_i, $$].join(' '))")
    for name in "ab":
        run_one("--name=a", "--seed=1", script, "--", name)
    first, second = (Path(name).read_text().split() for name in "ab")
    assert first[:2] == second[:2] and first[3] != second[3]
    assert abs(int(first[2]) - Path("a").stat().st_mtime) < 5


@pytest.mark.slow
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


def build_go(text, *flags):
    variables = {"PATH": os.environ["PATH"], "GOCACHE": os.path.abspath("../go")}
    source = write("order.go", "package main\n" + text)
    subprocess.run(["go", "build", *flags, source], env=variables, check=True)
    return "order"


def test_a_go_map_has_one_order():
    text = """func main() { m := map[int]bool{}; for i := 0; i < 99; i++ { m[i] = true }
        for key := range m { print(key, " ") } }"""
    build_go(text)
    orders = {benchcli("run", "--show-output", "order").stderr for _ in range(3)}
    assert len(orders) == 1


@pytest.mark.parametrize("flags", [[], ["-ldflags=-s"]])
def test_what_else_gos_generator_makes_is_new_in_each_run(flags):
    text = """import "os"
        func main() { name, _ := os.MkdirTemp(".", ""); os.Remove(name)
        os.Stdout.WriteString(name) }
        """
    assert outputs(build_go(text, *flags)) == (3, True)
