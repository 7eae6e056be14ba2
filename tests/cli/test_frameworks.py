"""The benchmarks of phpbench, Google Benchmark and Go get a row each, with only their own work."""
import json
import os
import subprocess
from pathlib import Path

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


def build_google(size, code=GOOGLE):
    source = write("google.cc", code)
    return compile_c(source, "google", f"-DSIZE={size}", "-lbenchmark", compiler="g++")


def build_go(size, code=GO):
    write("x_test.go", code.replace("SIZE", str(size)))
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


def relative_costs(unit, *words, **options):
    found = costs(*words, **options)
    return {name: cost and round(cost / found[unit]) for name, cost in found.items()}


def build_go_benchmarks(code):
    start = """package x
    import ("fmt"; "os"; "runtime"; "testing")
    var total, _, _, _ = 0, fmt.Print, os.Exit, runtime.GC
    //go:noinline
    func work(b *testing.B, n int) { for i := 0; i < b.N * n * SIZE; i++ { total += i } }
    func sub(b *testing.B, name string, n int) { b.Run(name, func(b *testing.B) { work(b, n) }) }
    func BenchmarkUnit(b *testing.B) { work(b, 1) }
    """
    return build_go(20000, start + code)


@pytest.mark.parametrize("iterations", [1, 3])
def test_go_names_that_start_one_another_get_their_own_rows(iterations):
    program = build_go_benchmarks(
        """func BenchmarkS(b *testing.B) {
        sub(b, "a/b/c", 2); sub(b, "a", 3); sub(b, "a/b", 4); sub(b, "a", 5); sub(b, "", 6)
        sub(b, "[x|(y]+$/", 7); sub(b, "Benchmark\\u00e9\\x01", 8)
        sub(b, fmt.Sprint("procs=", runtime.GOMAXPROCS(0)), 9) }"""
    )
    names = ["a/b/c", "a", "a/b", "a#01", "#00", "[x|(y]+$/", "Benchmarké\\x01", "procs=1"]
    expected = {f"BenchmarkS/{name}": size for size, name in enumerate(names, 2)}
    found = relative_costs("BenchmarkUnit", program, "--iterations", iterations)
    assert found == {"BenchmarkUnit": 1, **expected}


def test_what_go_benchmarks_print_neither_hides_nor_adds_a_row():
    program = build_go_benchmarks(
        """func BenchmarkOpen(b *testing.B) { fmt.Print("loading... "); work(b, 2) }
        func BenchmarkOwn(b *testing.B) { fmt.Print(b.Name()); work(b, 3) }
        func BenchmarkFake(b *testing.B) { fmt.Println("BenchmarkNo \\t 1\\t 5 ns/op"); work(b, 4) }
        func BenchmarkErrors(b *testing.B) { fmt.Fprint(os.Stderr, "oh"); b.Log("x"); work(b, 5) }
        func BenchmarkOuter(b *testing.B) { fmt.Print("\\x00Benchmarking"); sub(b, "in", 6) }"""
    )
    names = ["Unit", "Open", "Own", "Fake", "Errors", "Outer/in"]
    expected = {f"Benchmark{name}": size for size, name in enumerate(names, 1)}
    assert relative_costs("BenchmarkUnit", program, "--iterations", 3) == expected


def test_a_go_benchmark_that_fails_or_changes_its_name_has_a_failed_row():
    program = build_go_benchmarks(
        """func BenchmarkS(b *testing.B) {
            sub(b, "a/b", 1); b.Run("a", func(b *testing.B) { fmt.Print("x"); b.Fatal("no") }) }
        func BenchmarkNew(b *testing.B) { work(b, 1); sub(b, fmt.Sprint(os.Getpid()), 1) }"""
    )
    assert costs(program, "--filter", "S/a$", code=3) == {"BenchmarkS/a": None}
    assert "its name changes" in failed_run(program, "--filter", "New")[1]


def test_a_go_benchmark_that_panics_does_not_hide_the_later_ones():
    program = build_go_benchmarks(
        """func BenchmarkPanics(b *testing.B) { panic("no disk") }
        func BenchmarkLater(b *testing.B) { work(b, 1) }"""
    )
    assert "panic: no disk" in refusal("run", program)


def test_google_benchmarks_of_one_name_are_numbered():
    program = build_google(
        5000,
        """#include <benchmark/benchmark.h>
        template <int N> void work(benchmark::State &state)
        { for (auto _ : state) for (long i = 0; i < N * SIZE; i++) benchmark::DoNotOptimize(i); }
        BENCHMARK(work<1>)->Name("a");
        BENCHMARK(work<2>)->Name("a")->Repetitions(3);
        BENCHMARK(work<3>)->Name("a#01");
        BENCHMARK(work<4>)->Name("a");
        BENCHMARK(work<1>)->Name("b")->Threads(2);
        BENCHMARK(work<3>)->Name("b")->Threads(2);
        BENCHMARK_MAIN();""",
    )
    expected = {"a": 1, "a/repeats:3": 2, "a#01": 3, "a#02": 4}
    assert relative_costs("a", program) == {**expected, "b/threads:2": 2, "b/threads:2#01": 6}


def test_google_benchmark_tears_down_and_reports_a_late_error():
    program = build_google(
        0,
        """#include <benchmark/benchmark.h>
        #include <cstdio>
        static void note(const benchmark::State &) { fputs("torn down\\n", stderr); }
        static void late(benchmark::State &state)
        { int n = 0; for (auto _ : state) if (++n == 50) state.SkipWithError("no disk"); }
        BENCHMARK(late)->Teardown(note);
        BENCHMARK_MAIN();""",
    )
    message = failed_run(program, "--show-output")[1]
    assert 'it reported "no disk"' in message and message.count("torn down\n") >= 2


NOTING = """<?php
use PhpBench\\Attributes as B;
function note($text) { file_put_contents(__DIR__ . '/notes', "$text ", FILE_APPEND); }
trait Steps {
    function a() { note('a'); } function b() { note('b'); } function c() { note('c'); }
    static function x() { note('x'); } static function y() { note('y'); }
    function p() { return ['p' => ['p' => 1]]; } function q() { return ['q' => ['q' => 1]]; }
    function none() { return []; }
}
"""
# What stands before a parent, its method, the class and its method; and what phpbench then calls.
MERGES = [
    (
        "#[B\\BeforeMethods('a')]",
        "#[B\\AfterMethods('a')]",
        "#[B\\BeforeMethods('b'), B\\AfterMethods('c')]",
        "#[B\\BeforeMethods('c'), B\\AfterMethods('b')]",
        "b a c run c b",
    ),
    (
        '/** @BeforeMethods({"a"}) @AfterMethods({"a"}) */',
        "",
        '/** @BeforeMethods({"b"}) */',
        '/** @AfterMethods({"c"}, extend=true) */',
        "b run a c",
    ),
    ("", '/** @revs(2) @BeforeMethods("a") */', "", "", "a run run"),
    ("/** @Revs(3) */", "/** @Revs(4) */", "/** @Revs(2) */", "", "run run"),
    ("#[B\\Revs(2)]", "#[B\\Revs(4)]", "#[B\\Revs(3)]", "", "run run"),
    ("", "", '/** @BeforeMethods({"b"}) */', "#[B\\BeforeMethods('a')]", "b a run"),
    ("", "", "/** @Revs(1) */", "#[B\\Revs(2)]", "run run run"),
    ("", "", "", "/** @Warmup({1, 2}) */", "run run run run run"),
    ("", "", "#[B\\ParamProviders('p')]", "#[B\\ParamProviders('q')]", "runpq"),
    ("", "", "", "#[B\\ParamProviders('none')]", "run"),
    ("#[B\\BeforeClassMethods('x')]", "", "#[B\\BeforeClassMethods('y')]", "", "x run"),
    (
        '/** @AfterClassMethods({"x"}) */',
        "",
        '/** @AfterClassMethods({"y"}, extend=true) */ #[B\\AfterClassMethods("x")]',
        "",
        "run y x",
    ),
]


def write_family(parent, parents_method, child, method, name="benchIt"):
    write(
        "vendor/autoload.php",
        f"""{NOTING}
        {parent} abstract class Base {{ use Steps; {parents_method} function {name}() {{}} }}""",
    )
    return write(
        "KidBench.php",
        f"""<?php use PhpBench\\Attributes as B;
        {child} class KidBench extends Base {{
            {method} function {name}($set = [])
            {{ note('run' . implode(array_keys($set))); }} }}""",
    )


@pytest.mark.parametrize("merge", MERGES)
def test_phpbench_metadata_merges_as_in_phpbench(merge):
    run("-j1", write_family(*merge[:-1]))
    assert Path("vendor/notes").read_text().strip() == merge[-1]


def test_a_parents_annotation_makes_or_skips_a_subject():
    family = write_family("", "/** @Subject */", "", "", name="it")
    assert benchcli("run", "--list", family).stdout == "KidBench::it\n"
    write_family("", "/** @Skip */", "", "function benchOther() {}")
    assert benchcli("run", "--list", family).stdout == "KidBench::benchOther\n"


def test_what_providers_and_class_methods_cache_saves_a_subject_no_work():
    write(
        "CacheBench.php",
        """<?php $size = 100000;
        function table() { static $n; if (!$n) for ($n = 0; $n < $GLOBALS['size']; $n++); }
        class PlainBench { function benchIt() { table(); } }
        /** @BeforeClassMethods({"fill"}) */
        class FilledBench extends PlainBench { static function fill() { table(); } }
        /** @ParamProviders({"sets"}) */
        class GivenBench extends PlainBench { function sets() { table(); yield 'a' => [1]; } }""",
    )
    found = costs("CacheBench.php")
    assert len(found) == 3 and min(found.values()) > 1000000
    assert min(found.values()) == pytest.approx(max(found.values()), rel=0.01)


SEEING = """<?php class SeeBench { function benchIt() {
    file_put_contents('seen', json_encode([SEEN]) . "\\n", FILE_APPEND); } }"""


def seen_by_subject(expressions, *words, folder="."):
    run(write(f"{folder}/bench/SeeBench.php", SEEING.replace("SEEN", expressions)), *words)
    lines = Path(folder, "seen").read_text().splitlines()
    os.remove(f"{folder}/seen")
    return [json.loads(line) for line in lines]


def test_phpbench_json_is_followed_with_its_includes():
    own = {"$include": "more/a.json", "$include-glob": "more/**/*.{c,d}.json"}
    own["runner.php_config"] = {"short_open_tag": True, "auto_prepend_file": "first.php"}
    write("app/phpbench.json.dist", json.dumps(own))
    write("app/first.php", "<?php const FIRST = 7;")
    write("app/more/a.json", '{"$include": ["b.json"], "runner.php_env": {"A": "a b", "B": 2}}')
    write("app/more/b.json", '{"runner.php_config": {"max_input_vars": 77}, "runner.revs": 2}')
    write("app/more/x/y/z.d.json", '{"runner.warmup": 1, "runner.php_disable_ini": true}')
    asked = "getenv('A'), getenv('B'), ini_get('max_input_vars'), php_ini_loaded_file(), FIRST"
    assert seen_by_subject(asked, folder="app") == 3 * [["a b", "2", "77", False, 7]]
    options = ["--env", "B=3", "--interpreter", "php -dmax_input_vars=88"]
    assert seen_by_subject(asked, *options, folder="app") == 3 * [["a b", "3", "88", False, 7]]


def test_phpbench_json_chooses_php_and_yields_to_options():
    other = write("other/php", '#!/bin/sh\nOTHER=yes exec php "$@"\n', mode=0o755)
    settings = {"runner.php_binary": str(other), "runner.php_config": {"opcache.enable_cli": 0}}
    write("phpbench.json", json.dumps(settings))
    asked = "getenv('OTHER'), ini_get('opcache.enable_cli')"
    assert seen_by_subject(asked) == [["yes", "0"]]
    assert seen_by_subject(asked, "--interpreter", "php", "--jit") == [[False, "1"]]


@pytest.mark.parametrize(
    "settings, subjects",
    [
        ({"runner.file_pattern": "*{Perf,Speed}.php"}, "APerf::benchIt CSpeed::benchIt"),
        ({"runner.file_pattern": "/^c/i", "runner.subject_pattern": "^time"}, "CSpeed::timeIt"),
        ({"runner.path": "b/d*"}, "BBench::benchIt CSpeed::benchIt DBench::benchIt"),
        ({"runner.annotations": False}, "BBench::benchIt BBench::benchNot DBench::benchIt"),
    ],
)
def test_phpbench_json_picks_files_and_subjects(settings, subjects):
    write("phpbench.json", json.dumps(settings))
    for path in "b/APerf", "b/BBench", "b/deep/CSpeed", "b/deep/DBench":
        skipped = "/** @Skip */ function benchNot() {}" if path == "b/BBench" else ""
        body = f"function benchIt() {{}} function timeIt() {{}} {skipped}"
        write(f"{path}.php", f"<?php class {os.path.basename(path)} {{ {body} }}")
    assert benchcli("run", "--list", "b").stdout.split() == subjects.split()


def test_phpbench_settings_that_are_ignored_are_named():
    write("phpbench.json", '{"runner.php_wrapper": "nice", "runner.executor": "local"}')
    message = benchcli("run", write_family("", "", "", "")).stderr
    assert message.count("runner.php_wrapper is ignored") == 1 and '"local" is ignored' in message
    write("phpbench.json", '{"runner.executor": "local"}')
    assert benchcli("run", write_family("", "", "", '/** @Executor("remote") */')).stderr == ""
    assert '"debug"' in benchcli("run", write_family("", "", "#[B\\Executor('debug')]", "")).stderr


@pytest.mark.parametrize(
    "settings, message",
    [
        ('{\n"runner.revs": }', "phpbench.json:2: "),
        ('{"$include": "lost.json"}', "lost.json"),
        ('{"$include": "phpbench.json"}', "includes itself"),
        ('{"runner.php_config": "precision=3"}', "runner.php_config has the wrong type"),
        ('{"runner.php_binary": "php0"}', "needs php0, which was not found"),
    ],
)
def test_a_bad_phpbench_json_is_refused(settings, message):
    write("phpbench.json", settings)
    assert message in refusal("run", write_family("", "", "", ""))
