"""Both back ends give equal counts and equal profiles. test_engine_counts.py has more counts."""
import gzip
import subprocess
from pathlib import Path

import pytest
from support import (
    API,
    COUNTS,
    ENGINE_COUNTS,
    PORTABLE,
    PROGRAMS,
    benchcli,
    compile_c,
    counts,
    needs_x86,
    refusal,
    run,
    run_one,
    write,
)

pytestmark = needs_x86


def measure(*words):
    """The first run translates all, and the second uses what that one kept."""
    rows = run("--profiles=kept", "--phases", "--runs=2", *words)
    profiles = {gzip.decompress(Path(row["profile"]).read_bytes()) for row in rows[:1]}
    lines = [line for text in profiles for line in text.splitlines() if b"desc: Tool" not in line]
    return [(row["phase"], row["calls"], row["output_hash"], counts(row)) for row in rows], lines


def assert_equal(*words):
    Path("kept").mkdir(exist_ok=True)
    (rows, profile), (other_rows, other_profile) = measure(*words), measure(PORTABLE, *words)
    assert rows == other_rows
    assert len(profile) > 100 and profile == other_profile


@pytest.mark.parametrize("options", [[], ["--function=walk", "--D1=1024,2,32"]])
def test_calls_and_recursion(options):
    assert_equal(*options, "--", compile_c(PROGRAMS / "calls.c", "calls", "-fno-inline"), "512")


@pytest.mark.quick
def test_jumps_exceptions_signals_and_coroutines():
    """Threads wait for each other by the clock, so test_stacks.py has those."""
    assert_equal(
        compile_c(PROGRAMS / "stacks.cc", "stacks", "-O2", "-DWITHOUT_THREADS", compiler="g++")
    )


def test_a_tree_with_marks():
    program = compile_c(PROGRAMS / "marks.c", "marks", "-I", API)
    assert_equal("--", program, *"+a n=2 fork +b 1000 -b exit wait -a".split())


@pytest.mark.parametrize("size", [8 << 20, 32 << 20, 1 << 20])
def test_misses_that_the_filter_counts(size):
    """Only the amd64 back end filters, with no profile and a last level of at least 8,192 sets."""
    words = [f"--LL={size},16,64", "--", compile_c(PROGRAMS / "collisions.c", "collisions", "-O2")]
    Path("kept").mkdir()
    rows = [run_one(*options, *words) for options in ([], [PORTABLE], ["--profiles=kept"])]
    first, *others = ({name: row[name] for name in COUNTS + ENGINE_COUNTS} for row in rows)
    assert others == [first] * 2 and first["data_l1_miss"] > 500000


def test_masked_accesses():
    from generator_x86_64 import Generator

    if "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("the generated programs need AVX2")
    assert_equal(compile_c(write("a.s", Generator(1).program()), "a", "-nostdlib", "-static"))


def test_python():
    assert_equal(write("a.py", "import json; print(json.dumps(list(range(999))))"))


@pytest.mark.parametrize("options", [[], ["--jit"], ["--c-functions"], ["--requests=3"]])
def test_php(options):
    code = """<?php function each_of($n) { for ($i = 0; $i < $n; $i++) yield md5("$i"); }
        getenv('/dev/null/benchcli/begin/a');
        $fiber = new Fiber(function () { foreach (each_of(999) as $text) Fiber::suspend($text); });
        for ($all = [$fiber->start()]; !$fiber->isTerminated();) $all[] = $fiber->resume();
        getenv('/dev/null/benchcli/end/a');
        try { usort($all, fn ($a, $b) => $a <=> $b); throw new Exception; } catch (Exception) {}"""
    assert_equal(*options, write("a.php", code))


def test_a_framework():
    text = """#include <benchmark/benchmark.h>
        static void sum(benchmark::State &state) {
            for (auto _ : state) for (int i = 0; i < 999; i++) benchmark::DoNotOptimize(i);
        }
        BENCHMARK(sum);
        BENCHMARK_MAIN();"""
    subprocess.run(["g++", "-O1", "-g", write("a.cc", text), "-o", "a", "-lbenchmark"], check=True)
    first, second = (run_one(*options, "a") for options in ([], [PORTABLE]))
    assert first["instruction"] == second["instruction"] > 999


def test_the_portable_one_is_really_chosen():
    sizes = []
    for name, options in ("x86", []), ("ir", [PORTABLE]):
        row = run_one(*options, "--", "true", env={"XDG_CACHE_HOME": str(Path(name).absolute())})
        [kept] = Path(name, "benchcli/translations").iterdir()
        sizes.append(kept.stat().st_size)
    assert row["tool"].endswith(" --engine-backend=ir") and sizes[0] != sizes[1]
    assert "no back end arm" in refusal("run", "--valgrind-arg=--engine-backend=arm", "--", "true")
    assert benchcli("run", "--valgrind-arg=--engine-backend=amd64", "--", "true").stderr == ""


def test_a_history_may_change_its_back_end():
    for options in [], [PORTABLE]:
        benchcli("run", *options, "-o", "h.csv", "--", "true")
    assert "No count changed" in benchcli("compare", "h.csv").stdout


def test_functions_without_lines_that_run_long_between_two_calls():
    """Each loop has most of one kind of cost, and each call adds a little to the same sums."""
    text = r"""#include <stdlib.h>
        #define TIMES(count, text) __asm__ volatile(".rept " #count "\n" text "\n.endr" \
            ::: "rax", "rdx", "memory", "cc")
        static char room[4096] __attribute__((aligned(64)));
        static __attribute__((noinline)) void briefly(void) { TIMES(3, "push %%rax; pop %%rax"); }
        int main(void) {
            for (int i = 0; i < 3000; i++) TIMES(900, "nop");
            for (int i = 0; i < 3000; i++) TIMES(200, "pushq (%%rsp); popq -16(%%rsp)");
            for (int i = 0; i < 3000; i++) TIMES(50, "lock incl -8(%%rsp)");
            for (int i = 0; i < 3000; i++) __asm__ volatile("fxsave %0" : "=m"(room));
            for (unsigned i = 0, x = 1; i < 99999; i++)
                if ((x = x * 1664525 + 1013904223) >> 31) TIMES(1, "nop");
            for (int i = 0; i < 99999; i++) briefly();
        }"""
    assert_equal(compile_c(write("a.c", text), "a", "-O2", "-g0", "-mno-red-zone"))


FAULTS = {
    "store": "*(volatile int *)8 = 1",
    "division": "zero = 1000 / zero",
    "helper": '__asm__ volatile("movaps %xmm0, -64(%rbp); fxsave 64")',
    "trap": "__builtin_trap()",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_profile_keeps_the_work_before_a_fault(fault):
    """A profile that does not add up to its row would make that incomplete."""
    text = """#include <setjmp.h>
        #include <signal.h>
        static sigjmp_buf back;
        static volatile int zero;
        static void leave(int number) { siglongjmp(back, number); }
        static void work(void) { for (volatile int i = 0; i < 50; i++) {} FAULT; }
        int main(void) {
            signal(SIGSEGV, leave), signal(SIGFPE, leave), signal(SIGILL, leave);
            for (volatile int i = 0; i < 20; i++)
                if (!sigsetjmp(back, 1)) work();
        }"""
    program = compile_c(write("a.c", text.replace("FAULT", FAULTS[fault])), "a", "-O0", "-g0")
    plain, profiled = run_one(program), run_one("--profiles=../kept", program)
    assert profiled["status"] == "ok" and counts(profiled) == counts(plain)
