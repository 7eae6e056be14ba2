"""The tests of pytest-benchmark and PHPUnit get a row each, with only their own work."""
from pathlib import Path

import pytest
from repository import commit, snapshot, start_repository
from support import benchcli, needs_engine, needs_php_names, refusal, run, run_one, tables, write

pytestmark = needs_engine

PYTHON_WORK = """def spin(count):
    for _ in range(FACTOR * count):
        pass
    return count
"""
PYTEST = """import pytest
from work import spin
@pytest.fixture
def size():
    spin(200000)
    return 500
def test_other(): assert False
def test_sum(benchmark, size): assert benchmark(spin, size) == 500
class TestSizes:
    @pytest.mark.parametrize("count", [1500], ids=["a b"])
    def test_size(self, benchmark, count): benchmark(spin, count=count)
def test_rounds(benchmark):
    benchmark.pedantic(spin, setup=lambda: ((spin(5000) // 10,), {}), rounds=50, warmup_rounds=9)
def test_broken(benchmark): assert benchmark(spin, 1) == 2
@pytest.mark.skip
def test_skipped(benchmark): pass
"""
PYTEST_SETTINGS = """[pytest]
pythonpath = .
addopts = --benchmark-disable --benchmark-autosave --benchmark-json=last.json --junitxml=j.xml -n2
"""
PHP_WORK = """<?php
class Work {
    static function spin($count) {
        for ($i = 0; $i < FACTOR * $count; $i++);
        return $count;
    }
    // UNUSED
}
"""
PHPUNIT = """<?php
namespace Shop;
final class SumTest extends \\PHPUnit\\Framework\\TestCase {
    // MORE
    protected function setUp(): void { for ($i = 0; $i < 100000; $i++); }
    public function testSum() { $this->assertSame(5000, \\Work::spin(5000)); return 7; }
    /** @depends testSum */
    public function testNext($seven) { $this->assertSame(7, $seven); }
    public static function sizes() { return [[5000], 'a/b' => [15000]]; }
    /** @dataProvider sizes */
    public function testSize($count) { $this->assertSame($count, \\Work::spin($count)); }
    /** @runInSeparateProcess */
    public function testApart() { $this->assertSame(5000, \\Work::spin(5000)); }
    public function testSkipped() { $this->markTestSkipped(); }
    public function testBroken() { $this->assertSame(1, 2); }
}
"""
PHPUNIT_SETTINGS = """<phpunit bootstrap="tests/bootstrap.php">
<testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites>
<logging><junit outputFile="j.xml"/></logging></phpunit>
"""


def write_python(factor=1):
    write("work.py", PYTHON_WORK.replace("FACTOR", str(factor)))
    write("tests/unit/test_work.py", PYTEST)
    write("tests/conftest.py", "SIZE = 1\n")
    write("pytest.ini", PYTEST_SETTINGS)
    write("last.json", "{}")


def write_php(factor=1, more="", unused=""):
    write("Work.php", PHP_WORK.replace("FACTOR", str(factor)).replace("// UNUSED", unused))
    write("tests/Unit/SumTest.php", PHPUNIT.replace("// MORE", more))
    loader = "fn ($class) => $class === 'Work' && require __DIR__ . '/../Work.php'"
    write("tests/bootstrap.php", f"<?php spl_autoload_register({loader});")
    write("phpunit.xml", PHPUNIT_SETTINGS)


def listed(*words):
    return benchcli("run", "--list", *words).stdout.splitlines()


def instructions(rows):
    return {row["benchmark"].partition("::")[2]: row["instruction"] for row in rows}


def test_pytest_is_listed_however_it_is_typed():
    write_python()
    names = ["test_sum", "TestSizes::test_size[a b]", "test_rounds", "test_broken"]
    for words in ["tests"], ["--", "pytest-3", "tests"], ["--", "python3", "-m", "pytest"]:
        assert listed(*words) == [f"test_work.py::{name}" for name in names]
    write("tests/test_none.py", "import pytest\n@pytest.mark.skip\ndef test_a(benchmark): 1\nA = 1")
    assert "no benchmarks" in refusal("run", "tests/test_none.py")
    write("work.py", "import absent")
    assert "No module named 'absent'" in refusal("run", "tests/unit/test_work.py")


@pytest.mark.slow
def test_pytest_counts_only_the_benchmark_and_leaves_no_files():
    write_python()
    before = snapshot(), sorted(Path().rglob("*"))
    rows = run("--iterations", "200", "--", "python3", "-m", "pytest", code=3)
    assert [row["status"] for row in rows] == ["ok", "ok", "ok", "failed"]
    found = instructions(rows)
    assert found["TestSizes::test_size[a b]"] / found["test_sum"] == pytest.approx(3.5, abs=0.5)
    assert found["test_rounds"] / found["test_sum"] == pytest.approx(50 / 200, rel=0.05)
    assert (snapshot(), sorted(Path().rglob("*"))) == before


def test_phpunit_is_listed_however_it_is_typed():
    write_php()
    names = "Sum,Next,Size (#0),Size (a/b),Apart,Broken".split(",")
    for words in ["tests"], ["--", "phpunit"], ["--", "php", "-d", "x=1", "/usr/bin/phpunit"]:
        assert listed(*words) == [f"SumTest::test{name}" for name in names]
    write("benchcli.ini", "[unit]\ncommand = phpunit --filter testSum\n")
    assert listed() == ["unit: SumTest::testSum"]
    write_php(more="/** @dataProvider absent */ public function testLost($x) {}")
    assert "data provider" in refusal("run", "--", "phpunit", "--filter", "testLost")


@pytest.mark.slow
def test_phpunit_counts_only_the_test_and_leaves_no_files():
    write_php()
    before = snapshot()
    rows = run("tests", code=3)
    assert [row["status"] for row in rows] == ["ok"] * 5 + ["failed"]
    found = instructions(rows)
    assert found["testSize (a/b)"] / found["testSum"] == pytest.approx(3, rel=0.05)
    assert found["testApart"] == pytest.approx(found["testSum"], rel=0.01)
    assert found["testNext"] < found["testSum"] / 10
    thrice = run_one("--iterations", "3", "--filter", "testSum", "tests")
    assert thrice["instruction"] / found["testSum"] == pytest.approx(3, rel=0.05)
    assert snapshot() == before


@pytest.mark.slow
@needs_php_names
def test_check_passes_a_new_phpunit_test_and_finds_doubled_work():
    start_repository()
    write_php()
    commit()
    unused = "".join(f"static function unused{i}() {{ return {i}; }}" for i in range(99))
    write_php(more="public function testNew() { $this->assertTrue(true); }", unused=unused)
    benchcli("check", "--filter", "testSum|testNew", "--", "phpunit")
    write_php(factor=2)
    found = tables("check", "--filter", "testSum", "tests", code=1)
    assert (found["causes"][0]["function"], found["causes"][0]["line"]) == ("Work::spin", 4)
    assert found["times"]


@pytest.mark.slow
def test_check_finds_doubled_work_under_pytest():
    start_repository()
    write_python()
    commit()
    write_python(factor=2)
    found = tables("check", "--filter", "test_sum", "tests", code=1)
    assert found["causes"][0]["function"] == "spin"
    assert max(time["percent"] for time in found["times"] if time["metric"] == "cpu") > 30
