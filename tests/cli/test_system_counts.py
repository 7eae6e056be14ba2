"""What a benchmark asks of the kernel: calls, bytes, syncs, sleep, pages and allocations."""
import glob
import re
import subprocess
from pathlib import Path

import pytest
from support import API, ENGINE_COUNTS, PORTABLE, PROGRAMS, benchcli, compile_c, environment
from support import folded, needs_engine, needs_php_names, phases, run, run_one
from support import tables, write

pytestmark = needs_engine

PAGE = 4096


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    output = tmp_path_factory.mktemp("bin") / "requests"
    return compile_c(PROGRAMS / "requests.c", output, "-I", API, "-w", "-Wl,-z,now")


def column(rows, name, wanted):
    return {phase: rows[phase][name] for phase in wanted}


def assert_column(rows, name, **expected):
    assert column(rows, name, expected) == expected


@pytest.mark.quick
def test_calls_bytes_syncs_and_sleeps_are_counted_exactly(requests):
    rows = phases(requests)
    assert_column(rows, "system_calls", calls=100, marks=0, clock=0, writes=100, syncs=8, usleep=3)
    assert_column(rows, "io_bytes", calls=0, writes=1000, syncs=2)
    assert_column(rows, "syncs", writes=0, syncs=6)
    assert_column(rows, "sleep_us", calls=0, usleep=4500, poll=2700, thread=3000, deadline=5000)
    assert (rows[""]["sleep_us"], rows[""]["round_trips"], rows[""]["queries"]) == (15200, 0, 0)


@pytest.mark.quick
def test_a_page_faults_once_for_each_time_that_it_is_mapped(requests):
    rows = phases(requests)
    faults = dict(fresh=1000, moved=0, dropped=1000, cached=1000, untouched=0, shared=1000)
    faults |= dict(populated=1000, read=1000)
    assert column(rows, "page_faults", faults) == pytest.approx(faults, abs=4)
    held = dict(faults, moved=1000, cached=1, shared=0)
    least = rows["untouched"]["peak_memory"]
    pages = {phase: (rows[phase]["peak_memory"] - least) / PAGE for phase in held}
    assert pages == pytest.approx(held, abs=4)
    assert rows[""]["peak_memory"] == max(row["peak_memory"] for row in rows.values())


ALLOCATIONS = dict(calls=0, malloc=100, calloc=100, realloc=100, memalign=100, posix_memalign=100)


@pytest.mark.parametrize("library", ["", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_each_call_of_the_malloc_family_counts_once(requests, library):
    if library and not glob.glob(f"/usr/lib/*/{library}"):
        pytest.skip(f"needs {library}")
    rows = phases(f"--env=LD_PRELOAD={library}", requests)
    assert_column(rows, "allocations", **ALLOCATIONS)


def test_a_static_program_has_its_allocations():
    program = compile_c(PROGRAMS / "requests.c", "static", "-I", API, "-w", "-static")
    assert_column(phases(program), "allocations", **ALLOCATIONS)


def test_short_reads_and_polls_change_no_count(requests):
    for pace in 1, 5, 70:
        row = phases("--", requests, pace)["talk"]
        names = "system_calls", "round_trips", "io_bytes", "sleep_us"
        assert [row[name] for name in names] == [5 * (1 + 8), 5, 5 * (1 + 65536), 0]


def new_counts(rows):
    return {phase: [row[name] for name in ENGINE_COUNTS] for phase, row in rows.items()}


def test_they_repeat_with_either_back_end_and_with_a_profile():
    script = write("a.php", "<?php for ($i = 0; $i < 99999; $i++) $all[] = [$i]; usleep(10);")
    first = new_counts(phases(script))
    assert new_counts(phases(PORTABLE, script)) == first
    assert new_counts(phases("--profiles=kept", "-o", "h.csv", script)) == first


def test_a_profile_adds_up_to_its_row_and_to_each_phase(requests):
    rows = phases("--profiles=kept", "-o", "h.csv", requests)
    for phase in "", "writes", "fresh", "malloc":
        words = "--all", rows[""]["profile"], *["--phase", phase] * bool(phase)
        found = tables("top", *words)["functions"]
        for name in ENGINE_COUNTS:
            if name != "peak_memory" or not phase:
                assert sum(row[name] for row in found) == rows[phase][name], (phase, name)


def test_a_function_has_its_own_counts(requests):
    rows = {row["phase"]: row for row in run("--function=make_calls", "--function=nap", requests)}
    assert_column(rows, "syncs", make_calls=6, nap=0)
    assert_column(rows, "sleep_us", make_calls=0, nap=3000)


HOLDERS = """#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define HOLD(name, size) __attribute__((noipa)) char *name(void) { \\
    char *bytes = malloc(size << 20); memset(bytes, 1, size << 20); return bytes; }
HOLD(early, 9) HOLD(kept, 8) HOLD(at_peak, 4) HOLD(late, 2) HOLD(in_child, 1)
int main(void) {
    free(early());
    char *both[] = {kept(), at_peak()};
    if (fork() == 0) return !in_child();
    wait(0);
    free(both[0]);
    return !late();
}"""


def test_the_peak_belongs_to_the_stacks_that_held_it_in_the_largest_process():
    program = compile_c(write("a.c", HOLDERS), "a", "-fno-builtin")
    env = {"GLIBC_TUNABLES": "glibc.malloc.mmap_threshold=65536"}
    row = run_one("--profiles=kept", "-o", "h.csv", program, env=env)
    stacks = folded("--event=peak_memory", row["profile"])
    assert sum(stacks.values()) == row["peak_memory"]
    expected = dict(early=0, kept=8, at_peak=4, late=0, in_child=0)
    held = {
        name: sum(size for stack, size in stacks.items() if f";{name}" in stack) / 2**20
        for name in expected
    }
    assert held == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    "words",
    [
        ("php", "-r", "for (;@$i++ < 99999;) $a[] = [$i]; readfile('/proc/self/status');"),
        (
            "python3",
            "-c",
            "a = [[i] for i in range(99999)]; print(open('/proc/self/status').read())",
        ),
        ("perl", "-e", "@a = map [$_], 1..99999; open F, '/proc/self/status'; print <F>"),
    ],
    ids=lambda words: words[0],
)
def test_the_peak_is_near_the_native_private_size(words):
    status = subprocess.check_output(words, env=environment(), text=True)
    native = 1024 * int(re.search(r"RssAnon:\s*(\d+)", status)[1])
    if "[always]" in Path("/sys/kernel/mm/transparent_hugepage/enabled").read_text():
        pytest.skip("the native run has huge pages")
    assert run_one("--", *words)["peak_memory"] == pytest.approx(native, rel=0.1)


GO = """package main
import ("os"; "time")
var kept []*[9]int
func main() {
    if len(os.Args) > 1 { time.Sleep(20 * time.Millisecond) }
    for i := 0; i < 10000 * (len(os.Args) - 1); i++ { kept = append(kept, new([9]int)) }
}"""


def test_go_has_its_own_sleeps_and_allocations():
    subprocess.run(["go", "build", "-o", "a", write("a.go", GO)], check=True)
    idle, busy = run_one("a"), run_one("--", "./a", "work")
    assert (idle["sleep_us"], busy["sleep_us"]) == (0, 20000)
    assert busy["allocations"] - idle["allocations"] == pytest.approx(10000, abs=200)


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.php", "<?php usleep(20000); for (;@$i++ < 10000;) $all[] = new stdClass;"),
        ("a.py", "import time; time.sleep(0.02); all = [object() for _ in [1] * 10000]"),
        ("a.rb", "sleep 0.02; all = (1..10000).map { 'x' * 999 }"),
        ("a.pl", "select undef, undef, undef, 0.02; push @all, 'x' x 99 for 1..10000"),
    ],
    ids=["php", "python", "ruby", "perl"],
)
def test_a_scripts_own_work_has_its_sleep_and_allocations(name, text):
    own = run_one(write(name, text))["script"]
    assert own["sleep_us"] == 20000
    assert own["allocations"] == pytest.approx(10000, rel=0.1)


EMPTY_POLL = "import select, time; select.select([2], [], [], 0); "
ALARM = "import signal, time; signal.setitimer(0, 0.3); signal.signal(14, lambda *_: HANDLER); "


@pytest.mark.parametrize(
    "words, expected",
    [
        (("python3", "-c", EMPTY_POLL + "[time.sleep(0.01) for _ in 'abc']"), 20000),
        (
            (
                "python3",
                "-c",
                EMPTY_POLL.replace("select([2], [], [], 0)", "epoll().poll(0)")
                + "time.sleep(0.01)",
            ),
            10000,
        ),
        (("python3", "-c", ALARM.replace("HANDLER", "0") + "time.sleep(0.6)"), 600000),
        (("python3", "-c", ALARM.replace("HANDLER", "exit()") + "time.sleep(99)"), 0),
        (("ruby", "-rtimeout", "-e", "Timeout.timeout(99) { sleep 0.2 }"), 200000),
    ],
    ids=["after a poll", "in an event loop", "resumed", "cut short", "watchdog"],
)
def test_a_sleep_counts_once_it_has_run_to_its_end(words, expected):
    assert run_one("--", *words)["sleep_us"] == expected


SHOP = """<?php
class Shop {
    static function render() {
        $text = str_repeat('x', 99999);
        CHANGE;
        echo crc32($text);
    }
}
Shop::render();
"""


@needs_php_names
@pytest.mark.parametrize(
    "change, metric",
    [
        ("fsync(tmpfile())", "syncs"),
        ("usleep(2000)", "sleep_us"),
        ("$more = str_repeat('y', 9 << 20)", "peak_memory"),
        ("for (;@$i++ < 999;) getmypid()", "system_calls"),
        ("(new SQLite3(':memory:'))->exec('SELECT 1')", "queries"),
    ],
)
@pytest.mark.parametrize("options", [[], ["--requests=3"]], ids=["script", "requests"])
def test_a_regression_in_each_has_its_line_of_php(change, metric, options):
    for text in "", change:
        script = write("shop.php", SHOP.replace("CHANGE", text))
        benchcli("run", *options, "--profiles=kept", "-o", "h.csv", script)
    causes = [
        row for row in tables("compare", "h.csv", code=1)["causes"] if row["metric"] == metric
    ]
    assert (causes[0]["function"], causes[0]["line"]) == ("Shop::render", 5)
    # System calls are part of the predicted cycles, which then stand for them.
    verdict = rf"\n{metric} [\d,]+ -> [\d,]+," if metric != "system_calls" else "regression "
    text = benchcli("compare", "h.csv", code=1).stdout
    assert re.search(verdict + " Shop::render, shop.php:5", text)


GOOGLE = """#include <benchmark/benchmark.h>
#include <unistd.h>
static void nap(benchmark::State &state) {
    usleep(7000), fsync(1), delete[] new volatile char[64 << 20]();
    for (auto _ : state) usleep(100), benchmark::DoNotOptimize(new int);
    usleep(9000);
}
BENCHMARK(nap)->Iterations(20);
BENCHMARK_MAIN();"""


def test_a_framework_has_only_what_its_timer_covers():
    subprocess.run(["g++", "-O0", write("a.cc", GOOGLE), "-o", "a", "-lbenchmark"], check=True)
    row = run_one("--profiles=kept", "-o", "h.csv", "a")
    assert (row["sleep_us"], row["allocations"], row["syncs"]) == (2000, 20, 0)
    assert 0 < row["peak_memory"] < 8 << 20
    assert sum(folded("--event=peak_memory", row["profile"]).values()) == row["peak_memory"]
