"""benchcli init, on a small project of each kind."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from repository import commit, snapshot, start_repository
from support import ROOT, benchcli, git, needs_engine, refusal, tables, write

WORKFLOW = ".github/workflows/benchcli.yml"
VERSION = benchcli("--version").stdout.split()[-1]
WORK_C = "volatile long sum;\nvoid work(void) { for (int i = 0; i < 100000; i++) sum += i; }\n"
MAIN_C = "void work(void);\nint main(void) { work(); }\n"

# The first file of each has the work, in which 100000 becomes 200000.
PHPBENCH = {
    "src/sum.php": "<?php function sum() {\nfor ($i = 0; $i < 100000; $i++); }",
    "phpbench.json": '{"runner.bootstrap": "src/sum.php"}',
    "perf/SumBench.php": "<?php class SumBench { function benchSum() { sum(); } }",
}
COMPOSER = {**PHPBENCH, "composer.json": "{}"}
PYTEST = {
    "src/shop/__init__.py": "def total():\n    return sum(range(100000 // 100))\n",
    "tests/test_total.py": "import shop\ndef test_total(benchmark):\n    benchmark(shop.total)\n",
    "tests/make_data.py": "raise SystemExit(1)",
}
NPM = {
    "lib.js": "exports.work = () => {\nfor (let i = 0; i < 100000; i++) 'a'.padEnd(i % 9); };",
    "package.json": '{"scripts": {"build": "cp lib.js built.js"}}',
    "bench/text.js": "require('../built.js').work();",
    "bench/old.js": "require('benchmark');",
}
GO = {
    "sum/sum.go": "package sum\nvar N int\nfunc Sum() {\n"
    "for i := 0; i < 100000/100; i++ { N += i } }",
    "sum/sum_test.go": 'package sum\nimport ("os"; "testing")\n'
    "func BenchmarkSum(b *testing.B) {\n"
    'if _, e := os.Stat("sum.go"); e != nil { b.Fatal(e) }\nfor i := 0; i < b.N; i++ { Sum() } }',
    "go.mod": "module shop\ngo 1.18\n",
    "tool/go.mod": "module tool\n",
    "tool/a_test.go": "func BenchmarkOther(b *testing.B) {",
}
CMAKE = {
    "work.c": WORK_C,
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.14)\nproject(shop C)\n"
    'file(WRITE ${CMAKE_SOURCE_DIR}/made.h "")\nadd_executable(app main.c work.c)\n'
    'option(SHOP_BUILD_BENCHMARKS "" OFF)\noption(SHOP_NO_BENCH "" OFF)\n'
    "if(SHOP_BUILD_BENCHMARKS AND NOT SHOP_NO_BENCH)\nadd_subdirectory(bench)\nendif()\n",
    "main.c": MAIN_C,
    "bench/CMakeLists.txt": "foreach(name sum)\n"
    "add_executable(${name} ${name}.c ../work.c)\nendforeach()",
    "bench/sum.c": MAIN_C,
}
MAKE = {
    "work.c": WORK_C,
    "Makefile": "$(shell touch made)\n.PHONY: bench\napp: work.c\n"
    "bench: bench/sum work.c\n\tbench/sum\n"
    "bench/%: bench/%.c work.c\n\tgcc -g -O1 $^ -o $@\n",
    "bench/sum.c": MAIN_C,
}
# Criterion itself takes a minute to compile, and test_compiled_frameworks.py has it.
CARGO = {
    "core/src/lib.rs": "pub fn work() {\nlet mut n = 0; for i in 0..100000 {"
    " unsafe { std::ptr::write_volatile(&mut n, i) } } }",
    "Cargo.toml": '[workspace]\nmembers = ["core"]\n',
    "core/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n[features]\nfast = []\n'
    '[[bench]]\nname = "sum"\nharness = false\nrequired-features = [\n"fast"]\n',
    "core/src/main.rs": "fn main() {}",
    "core/benches/sum.rs": "// criterion\nfn main() { shop::work() }",
}


def start(files):
    start_repository()
    for name, text in files.items():
        write(name, text)
    commit()


def read_yaml(path=WORKFLOW):
    return yaml.safe_load(Path(path).read_text())


def read_steps():
    return read_yaml()["jobs"]["benchcli"]["steps"]


@pytest.mark.slow
@needs_engine
@pytest.mark.parametrize(
    "files, name",
    [
        (PHPBENCH, "perf: SumBench::benchSum"),
        (NPM, "text"),
        (GO, "sum: BenchmarkSum"),
        (CMAKE, "sum"),
        (MAKE, "bench/sum"),
        (CARGO, "sum"),
    ],
    ids="phpbench npm go cmake make cargo".split(),
)
def test_check_then_finds_a_regression(files, name):
    start(files)
    env = {"HOME": os.path.abspath("..")}
    benchcli("init", env=env)
    assert git("status", "--porcelain", "-uall").split() == ["??", WORKFLOW, "??", "benchcli.ini"]
    source = next(iter(files))
    write(source, files[source].replace("100000", "200000"))
    [row] = tables("check", "--no-timing", env=env, code=1)["verdicts"]
    assert (row["benchmark"], row["result"]) == (name, "regression")
    assert row["file"].endswith("built.js" if files is NPM else source)


def test_pytest_finds_the_project_without_an_install():
    start(PYTEST)
    benchcli("init")
    assert benchcli("run", "--list").stdout.split() == ["test_total:", "test_total.py::test_total"]


def test_it_shows_what_it_found_and_left_out():
    start({**NPM, **GO, **MAKE, "vendor/x/bench.php": "<?php echo 1;", "bench/$(id).py": "1"})
    before = snapshot()
    shown = benchcli("init", "--dry-run").stdout
    assert snapshot() == before and not Path("made").exists()
    assert [line for line in shown.splitlines() if line.startswith("[")] == [
        "[text]",
        "[sum]",
        "[bench/sum]",
    ]
    for text in (
        "Build: npm run build",
        "bench/old.js is left out",
        "tool is left",
        "$(id).py has",
    ):
        assert text in shown


def test_it_overwrites_nothing():
    start({**NPM, "benchcli.ini": "mine"})
    os.makedirs(".github/workflows")
    os.symlink("../../elsewhere", WORKFLOW)
    before = snapshot()
    assert benchcli("init").stdout.count("as it is") == 2
    assert snapshot() == before and not Path("elsewhere").exists()


def test_installed_packages_are_copied_unless_a_lock_file_names_them():
    packages = '{"devDependencies": {"a": "1"}}'
    start({**COMPOSER, **NPM, **PYTEST, "package.json": packages, "package-lock.json": "{}"})
    write(".gitignore", "vendor\nnode_modules\n")
    for name in ("vendor/autoload.php", "node_modules/a/bench.js", ".venv/pyvenv.cfg", "uv.lock"):
        write(name, "")
    benchcli("init", "--action", "tools/benchcli")
    suite = Path("benchcli.ini").read_text()
    copies = [line for line in suite.splitlines() if line.startswith("copy")]
    assert copies == ["copy = vendor", "copy = .venv", "copy = uv.lock"] and "= npm ci\n" in suite
    assert "= composer dump-autoload --dev " in suite
    commands = [step["run"].split(" --")[0] for step in read_steps() if "run" in step]
    assert commands == [
        "composer install",
        "python3 -m venv .venv",
        ".venv/bin/python -m pip install pytest-benchmark",
    ]
    assert read_steps()[-1] == {"uses": f"tools/benchcli@v{VERSION}"}
    if shutil.which("actionlint"):
        subprocess.run(["actionlint", WORKFLOW], check=True)


@pytest.mark.parametrize(
    "top, build",
    [
        ("{}", "(cd ./bench && npm install --no-package-lock)"),
        ('{"workspaces": ["bench"], "dependencies": {}}', "npm install --no-package-lock"),
    ],
)
def test_benchmarks_with_a_package_of_their_own_get_its_packages(top, build):
    start({**NPM, "package.json": top, "bench/package.json": '{"dependencies": {"a": "1"}}'})
    assert f"\nbuild = {build}\n" in benchcli("init", "--dry-run").stdout


@pytest.mark.parametrize("line", ["BENCHMARK(sum);", 'benchmark::RegisterBenchmark("a", sum);'])
def test_a_frameworks_programs_are_preferred_to_those_found_by_name(line):
    start({**CMAKE, "main.c": line})
    shown = benchcli("init", "--dry-run").stdout
    assert [line for line in shown.splitlines() if line.startswith("[")] == ["[app]"]


def test_a_makefile_beside_a_benchmark_is_asked_too():
    start({"test/Makefile": "benchmark: benchmark.c\n\tgcc $^ -o $@\n", "test/benchmark.c": ""})
    assert "\nscript = test/benchmark\n" in benchcli("init", "--dry-run").stdout


def test_a_program_that_two_makefiles_make_is_one_section():
    rule = "{0}: {0}.c\n\tgcc $^ -o $@\n".format
    start({"Makefile": rule("bench/sum"), "bench/Makefile": rule("sum"), "bench/sum.c": ""})
    assert benchcli("init", "--dry-run").stdout.count("\nscript = bench/sum\n") == 1


def test_the_workflow_of_a_folder_is_at_the_top_and_follows_the_default_branch():
    start({f"my app/{name}": text for name, text in MAKE.items()})
    git("update-ref", "refs/remotes/origin/3.x", "HEAD")
    git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/3.x")
    git("remote", "add", "origin", "https://github.example.invalid/team/shop")
    assert "replace OWNER/benchcli" in benchcli("init", cwd="my app").stdout
    [step] = read_steps()
    assert step["with"] == {"working-directory": "my app/"} and Path("my app/benchcli.ini").exists()
    assert read_yaml()[True]["push"] == {"branches": ["3.x"]}  # YAML reads `on` as true.


@pytest.mark.parametrize("path", [".gitlab-ci.yml", ".gitlab/benchcli.yml"])
def test_gitlab_gets_the_component(path):
    start({**GO, **COMPOSER, **({} if path == ".gitlab-ci.yml" else {".gitlab-ci.yml": "mine"})})
    git("remote", "add", "origin", "git@gitlab.example.invalid:team/shop.git")
    assert path in benchcli("init", "--action=tools/benchcli").stdout
    [include] = read_yaml(path)["include"]
    assert include["component"] == f"$CI_SERVER_FQDN/tools/benchcli/check@v{VERSION}"
    spec = next(yaml.safe_load_all((ROOT / "templates/check.yml").read_text()))["spec"]
    assert set(include["inputs"]) <= set(spec["inputs"]) and not Path(".github").exists()
    assert include["inputs"]["image"] == "golang:1" and "composer" in include["inputs"]["setup"][0]


def test_errors():
    assert "not a git work tree" in refusal("init")
    start(
        {"CMakeLists.txt": 'project(a NONE)\nmessage(FATAL_ERROR "no zlib")', "workbench.py": "1"}
    )
    message = refusal("init")
    assert "no zlib" in message and "found no benchmark" in message
    assert "as in team/benchcli" in refusal("init", "--action", "a/b\n- run: id")
    assert git("status", "--porcelain") == ""
