"""The benchmarks of phpbench, Google Benchmark and Go get a row each, with only their own work."""
import os
import subprocess

import pytest
from support import (
    benchcli,
    compile_c,
    failed_run,
    needs_engine,
    needs_php_names,
    read_csv,
    refusal,
    run,
    run_one,
    tables,
    write,
)

pytestmark = needs_engine

GOOGLE = """#include <benchmark/benchmark.h>
static void spin(long n) { for (long i = 0; i < n; i++) benchmark::DoNotOptimize(i); }
static void sum(benchmark::State &state)
{ spin(900000); for (auto _ : state) spin(SIZE * state.range(0)); }
static void paused(benchmark::State &state) {
    for (auto _ : state) { state.PauseTiming(); spin(9000); state.ResumeTiming(); spin(SIZE); }
}
static void broken(benchmark::State &state) { state.SkipWithError("no disk"); }
BENCHMARK(sum)->Arg(1)->Arg(3);
BENCHMARK(sum)->Name("own")->Arg(1)->Iterations(10);
BENCHMARK(sum)->Name("long")->Arg(1)->MinTime(5);
BENCHMARK(sum)->Name("four")->Arg(1)->Threads(4);
BENCHMARK(paused);
BENCHMARK(broken);
BENCHMARK_MAIN();
"""
GO = """package x
import "testing"
var total int
//go:noinline
func spin(n int) { for i := 0; i < n; i++ { total += i } }
func TestSlow(t *testing.T) { t.Fatal("no test runs") }
func BenchmarkSum(b *testing.B) {
    spin(900000); b.ResetTimer(); for i := 0; i < b.N; i++ { spin(SIZE) } }
func BenchmarkSub(b *testing.B) {
    b.Run("x (3)", func(b *testing.B) {
        for i := 0; i < b.N; i++ { b.StopTimer(); spin(9000); b.StartTimer(); spin(3 * SIZE) } })
    b.Run("a/b", func(b *testing.B) { for i := 0; i < b.N; i++ { spin(SIZE) } })
    b.Run("a", func(b *testing.B) { spin(10) })
    b.Run("late", func(b *testing.B) { if b.N > 1 { b.Skip() } })
}
func BenchmarkBroken(b *testing.B) { b.Fatal("no disk") }
"""
PHP = """<?php
namespace Shop;
use PhpBench\\Attributes as Bench;
/** @BeforeMethods({"setUp"}) */
class HashBench {
    private int $size = 0;
    public function setUp() { Work::spin(90000); $this->size = SIZE; }
    /** @Revs(10) */
    public function benchSum() { Work::spin($this->size); }
    #[Bench\\Revs(10), Bench\\ParamProviders('factors'), Bench\\AfterMethods('tearDown')]
    public function benchTimes(array $given) { Work::spin($given['factor'] * $this->size); }
    public function factors() { yield 'one' => ['factor' => 1]; yield 'three' => ['factor' => 3]; }
    public function tearDown() { Work::spin(90000); touch('ended'); }
    /** @Skip() */
    public function benchSkipped() {}
    public function benchBroken() { throw new \\Exception('no disk'); }
}
"""
AUTOLOAD = """<?php namespace Shop;
class Work { static function spin($n) { for ($i = 0; $i < $n; $i++); } }"""


def build_google(size):
    source = write("google.cc", GOOGLE)
    return compile_c(source, "google", f"-DSIZE={size}", "-lbenchmark", compiler="g++")


def build_go(size):
    write("x_test.go", GO.replace("SIZE", str(size)))
    cache = os.environ["XDG_CACHE_HOME"]
    env = {"PATH": "/usr/bin:/bin", "GOCACHE": f"{cache}/go", "HOME": cache}
    subprocess.run(
        ["go", "test", "-vet=off", "-c", "-o", "x.test", "x_test.go"], env=env, check=True
    )
    return "./x.test"


def build_php(size):
    write("vendor/autoload.php", AUTOLOAD)
    write("bench/hash/HashBench.php", PHP.replace("SIZE", str(size)))
    return "bench"


def costs(*words, **options):
    return {row["benchmark"]: row["instruction"] for row in run(*words, **options)}


@pytest.mark.parametrize(
    "build, once, thrice, broken",
    [
        (build_google, "sum/1", "sum/3", "broken"),
        (build_go, "BenchmarkSum", "BenchmarkSub/x_(3)", "BenchmarkBroken"),
        (
            build_php,
            "HashBench::benchSum",
            "HashBench::benchTimes (three)",
            "HashBench::benchBroken",
        ),
    ],
)
def test_a_row_holds_the_benchmarks_own_work(build, once, thrice, broken):
    done = benchcli("run", "-j2", build(1000), "-o", "base.csv", code=3)
    assert f"{broken}: failed" in done.stderr and "no disk" in done.stderr
    rows = read_csv("base.csv")
    base = {row["benchmark"]: int(row["instruction"]) for row in rows if row["status"] == "ok"}
    assert broken not in base
    assert base[thrice] == pytest.approx(3 * base[once], rel=0.3 if build is build_go else 0.02)
    only = ["--filter", f"^{once}$"]
    assert costs(build(500), *only)[once] == pytest.approx(base[once] / 2, rel=0.02)
    benchcli("run", build(1000), *only, "--baseline", "base.csv")
    benchcli("run", build(1020), *only, "--baseline", "base.csv", code=1)


def test_google_benchmark_keeps_own_numbers_and_pauses():
    found = costs(build_google(1000), "--filter", "^(sum/1|own|long|four|paused)")
    once = found.pop("sum/1")
    expected = {"own/1/iterations:10": once / 10, "long/1/min_time:5.000": once, "paused": once}
    expected["four/1/threads:4"] = 4 * once
    assert found == pytest.approx(expected, rel=0.02)
    twice = costs("--iterations", 200, "--", "./google", "--benchmark_filter=sum/1")
    assert twice == pytest.approx({"sum/1": 2 * once}, rel=0.01)


@pytest.mark.parametrize(
    "build, arguments",
    [(build_google, "--benchmark_filter=sum/1"), (build_go, "-test.run=^$ -test.bench=Sum")],
)
def test_a_framework_that_calibrates_gives_no_counts(build, arguments):
    row, message = failed_run("--", "sh", "-c", f"{build(1000)} {arguments}")
    assert row["status"] == "incomplete" and "until some time has passed" in message


def test_phpbench_subjects_are_listed_and_split_into_shards():
    names = benchcli("run", "--list", build_php(10)).stdout.splitlines()
    subjects = ["benchSum", "benchTimes (one)", "benchTimes (three)", "benchBroken"]
    assert names == [f"HashBench::{name}" for name in subjects]
    assert not os.path.exists("ended")
    shards = [benchcli("run", "--list", "--shard", f"{i}/2", "bench").stdout for i in (1, 2)]
    assert sorted("".join(shards).splitlines()) == sorted(names)
    run("--filter", "one", "bench")
    assert os.path.exists("ended")
    assert "--tool=engine" in refusal("run", "--tool=cachegrind", "bench")


@needs_php_names
def test_a_subject_has_a_cause_and_its_sections_limit():
    write(
        "benchcli.ini",
        "[hash]\nscript = bench/hash/HashBench.php\n"
        "limit instruction = 50%\nlimit estimated_cycles = off",
    )
    for name, size in ("a.csv", 1000), ("b.csv", 1200), ("c.csv", 2000):
        build_php(size)
        assert (
            run_one("--filter", "Sum", "--profiles", "p", "-o", name)["benchmark"]
            == "hash: HashBench::benchSum"
        )
    benchcli("compare", "a.csv", "b.csv")
    cause = tables("compare", "a.csv", "c.csv", code=1)["causes"][0]
    assert (cause["function"], cause["callee"]) == ("Shop\\HashBench::benchSum", "Shop\\Work::spin")


@pytest.mark.parametrize(
    "name, defining, call",
    [
        ("a.php", "<?php function work() { echo '}'; }\n", "work();"),
        ("a.py", "import os\n\ndef work():\n    pass\n", "work()"),
    ],
)
def test_a_script_that_runs_nothing_gets_a_message(name, defining, call):
    assert "only defines things" in benchcli("run", write(name, defining)).stderr
    assert benchcli("run", write(name, defining + call)).stderr == ""


def test_cargos_hash_is_no_part_of_a_name():
    os.makedirs("release/deps")
    program = compile_c(write("a.c", "int main(void) {}"), "release/deps/parse-0123456789abcdef")
    assert run_one(program)["benchmark"] == "deps/parse"


def test_go_counts_neither_a_sibling_nor_a_skipped_benchmark():
    found = costs(build_go(1000), "--filter", "Sum|a/b|late", code=3)
    assert found["BenchmarkSub/a/b"] == pytest.approx(found["BenchmarkSum"], rel=0.01)
    assert found["BenchmarkSub/late"] is None
    assert benchcli("run", "--list", "--", "go", "test", "-bench=.").stdout == "go test -bench=.\n"


def test_odd_phpbench_classes_fail_alone_and_a_suite_takes_their_folder():
    write("b/BrokenBench.php", "<?php class BrokenBench extends Missing {}")
    write(
        "b/OddBench.php",
        """<?php class OddBench { const N = 7;
        /** @Revs(self::N) */ function benchConstant() {}
        function benchExit() { exit(0); } }""",
    )
    write("benchcli.ini", "[all]\nscript = b")
    rows = {row["benchmark"]: row for row in run(code=3)}
    assert "iterations=7" in rows.pop("all: OddBench::benchConstant")["setup"]
    assert {name: row["status"] for name, row in rows.items()} == {
        "all": "failed",
        "all: OddBench::benchExit": "failed",
    }
    assert run_one("b", "--filter", "Constant")["status"] == "ok"
