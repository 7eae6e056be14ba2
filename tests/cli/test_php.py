import shutil
import subprocess
from pathlib import Path

import pytest
from support import (
    needs_extension,
    BENCHCLI,
    PROGRAMS,
    benchcli,
    counts,
    environment,
    read_csv,
    refusal,
    run_one,
    tables,
    write,
)

pytestmark = needs_extension

EVENTS = "Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim".split()

TABLE = """<?php
namespace Shop;
class Table {
    private array $cells = [];
    public function __construct() {
        for ($i = 0; $i < 600; $i++) { $this->cells[] = range(0, 599); }
    }
    public function total(): int {
        $cells = $this->cells;
        $sum = 0;
        for ($i = 0; $i < 600; $i++) { for ($j = 0; $j < 600; $j++) { $sum += $cells[$i][$j]; } }
        return $sum;
    }
}
"""
STOCK = """<?php
namespace Shop;
class Stock {
    public function __construct(private array $items) {}
    public function has(int $id): bool { return isset($this->items[$id]); }
}
"""
MAIN = """<?php
require 'Table.php';
require 'Stock.php';
$stock = new Shop\\Stock(range(0, 1999));
for ($id = 0, $found = 0; $id < 2000; $id++) { $found += (int) $stock->has($id); }
echo (new Shop\\Table())->total(), " $found\\n";
"""


def functions(*words):
    return {row["function"]: row for row in tables("top", "--all", *words)["functions"]}


def profile(code, *words):
    write("a.php", f"<?php\n{code}")
    benchcli("profile", "-o", "a.out", "a.php", *words)
    return functions("a.out")


def write_shop(table=TABLE, stock=STOCK):
    write("shop/Table.php", table)
    write("shop/Stock.php", stock)
    return write("shop/main.php", MAIN)


def test_every_kind_of_function_has_its_name_calls_and_cost():
    write("it's\na part.php", "<?php Shop\\spin(1);")
    words = ["profile", PROGRAMS / "features.php", "-o"]
    assert benchcli(*words, "a.out", "--", "it's\na part.php").stdout == ""
    own, whole = functions("a.out"), functions("--inclusive", "a.out")
    calls = {
        "{main}": 1,
        "{eval}": 1,
        "{file:it's?a part.php}": 1,
        "{compile}": 3,
        "{startup}": 1,
        "{shutdown}": 1,
        "Shop\\Table::total": 1,
        "Shop\\Table::__call": 1,
        "Shop\\Table::__destruct": 1,
        "Shop\\Table::name": 2,
        "Shop\\Shelf::name": 1,
        "{closure:Shop\\Table::total#1}": 3,
        "{closure:Shop\\Table::total#2}": 3,
        "{closure:{main}#1}": 1,
        "array_map": 1,
        "Shop\\numbers": 4,
        "Shop\\even": 3,
        "Shop\\odd": 2,
        "Shop\\fail": 1,
        "Shop\\pause": 1,
        "Fiber::suspend": 1,
        "Shop\\leave": 1,
        "Shop\\spin": 19,
        "{fiber}": 2,
    }
    assert {name: own[name]["calls"] for name in calls} == calls
    assert own["Shop\\even"]["file"] == str(PROGRAMS / "features.php")

    unit = own["Shop\\spin"]["Ir"] / 204
    expected = {"Shop\\numbers": 30, "Shop\\even": 50, "Shop\\odd": 40, "Shop\\pause": 20}
    assert {name: round(whole[name]["Ir"] / unit) for name in expected} == expected
    assert whole["Shop\\fail"]["Ir"] < unit and whole["Shop\\even"]["bound"] == ""
    callers = functions("--callers", "{closure:Shop\\Table::total#2}", "a.out")
    assert list(callers) == ["array_map"]

    totals = {row["event"]: row["count"] for row in tables("top", "a.out")["totals"]}
    for event in EVENTS:
        assert sum(row[event] for row in own.values()) == totals[event] == whole["{php}"][event]
    lines = tables("annotate", "a.out")["lines"]
    assert any(row["line"] == 7 and row["Ir"] == own["Shop\\spin"]["Ir"] for row in lines)
    listing = subprocess.run(["callgrind_annotate", "a.out"], capture_output=True, text=True)
    assert f"{own['Shop' + chr(92) + 'spin']['Ir']:,}" in listing.stdout and listing.stderr == ""

    Path("another temp").mkdir()
    benchcli(*words, "b.out", "--", "it's\na part.php", env={"TMPDIR": "another temp"})
    assert Path("a.out").read_bytes() == Path("b.out").read_bytes()


@pytest.mark.parametrize(
    "planted, event, function, title",
    [
        (
            {"table": TABLE.replace("[$i][$j]", "[$j][$i]")},
            "data_l1_miss",
            "Shop\\Table::total",
            "Shop\\Table::total (Table.php)",
        ),
        (
            {"stock": STOCK.replace("isset($this->items[$id])", "in_array($id, $this->items)")},
            "instruction",
            "in_array",
            "in_array, from Shop\\Stock::has",
        ),
    ],
)
def test_a_planted_regression_is_put_on_its_function(planted, event, function, title):
    for change in ({}, planted):
        benchcli("run", write_shop(**change), "-o", "h.csv", "--profiles", "p", "--php-functions")
    before, after = read_csv("h.csv")
    assert counts(after) == {
        name: str(count) for name, count in counts(run_one("shop/main.php")).items()
    }
    assert (
        event == "instruction"
        or abs(int(after["instruction"]) / int(before["instruction"]) - 1) < 1e-4
    )
    change = tables("diff", "--event", event, before["profile"], after["profile"])
    assert change["functions"][0]["function"] == function
    assert change["functions"][0]["change"] > 0.9 * change["totals"][0]["change"] > 0
    assert f"regression  {title}\n" in benchcli("compare", "h.csv", code=1).stdout
    assert f"  in {title} " in benchcli("compare", "--all", "h.csv", code=1).stdout
    steps = tables("trend", "h.csv", code=1)["steps"]
    assert {step["metric"]: step["cause"] for step in steps}[event] == title


def test_watching_adds_little_to_each_call():
    code = "function f($x) { return abs($x); } for ($i = 0; $i < 100000; $i++) { f($i); }"
    total = sum(row["Ir"] for row in profile(code).values())
    assert 0 < (total - run_one("a.php")["instruction"]) / 200000 < 50


def test_many_functions_and_deep_recursion_also_in_a_fiber():
    code = "".join(f"function f{n}() {{}} f{n}();\n" for n in range(20000))
    code += "function down($n) { $n > 0 ? down($n - 1) : Fiber::getCurrent()?->suspend(); }"
    found = profile(code + "down(300000); $f = new Fiber('down'); $f->start(99999); $f->resume();")
    assert all(found[f"f{n}"]["calls"] == 1 for n in range(20000))
    assert found["down"]["calls"] == 400001


def test_other_processes_and_the_jit():
    code = "function f() { mt_rand(); } for ($i = 0; $i < 999; $i++) { f(); } system('true');"
    code += "if (pcntl_fork() > 0) { pcntl_wait($status); } else { f(); }"
    jit = "php -d opcache.enable_cli=1 -d opcache.jit=tracing -d opcache.jit_buffer_size=16M"
    found = profile(code, "--interpreter", jit)
    assert found["f"]["calls"] == 999 and found["{other processes}"]["Ir"] > 100000


def test_other_targets_get_a_plain_profile_and_no_file_prints_top(tree):
    assert "main" in [
        row["function"] for row in tables("profile", "--all", "--", tree, "fork", 1)["functions"]
    ]
    assert "str_repeat" in benchcli("profile", "--", "php", "-r", "str_repeat('x', 99999);").stdout


def test_a_run_that_fails_writes_nothing():
    write("a.php", "<?php missing();")
    assert "missing()" in benchcli("profile", "-o", "a.out", "a.php", code=3).stderr
    write("a.php", "<?php pcntl_exec('/bin/true');")
    assert "did not shut down" in benchcli("profile", "-o", "a.out", "a.php", code=3).stderr
    assert not Path("a.out").exists()
    assert "a.php" in refusal("profile", "-o", "a.php", "a.php")
    assert "needs --profiles" in refusal("run", "--php-functions", "a.php")
    done = benchcli("run", "--php-functions", "--profiles", "p", "a.php")
    assert ",ok," in done.stdout and "its counts stand" in done.stderr


def test_profiles_of_two_kinds_name_no_cause():
    benchcli("run", write("a.php", "<?php"), "-o", "h.csv", "--profiles", "p")
    write("a.php", "<?php range(1, 999999);")
    benchcli("run", "a.php", "-o", "h.csv", "--profiles", "p", "--php-functions")
    done = benchcli("compare", "h.csv", code=1)
    assert "was made with --php-functions" in done.stderr and "  in " not in done.stdout


def test_an_absent_or_foreign_extension_is_explained():
    Path("bin").mkdir()
    for name in ("benchcli", "benchcli-supervisor", "benchcli-tree.so"):
        shutil.copy(Path(BENCHCLI).with_name(name), "bin")
    write("a.php", "<?php")
    write("benchcli.ini", "[a]\nscript = a.php\nphp-functions = yes\n")
    assert "install php-dev" in refusal("profile", "a.php", executable="bin/benchcli")
    shutil.copy("bin/benchcli-tree.so", "bin/benchcli-php.so")
    assert "which was built for php-" in refusal("profile", "a.php", executable="bin/benchcli")
    done = benchcli("run", "--profiles", "p", executable="bin/benchcli")
    assert "benchcli.ini:3: php-functions: " in done.stderr and ",ok," in done.stdout


def test_two_fibers_and_two_anonymous_classes():
    code = """function b() { Fiber::suspend(); } $g = new Fiber("b"); $g->start();
        function q() {} $h = new Fiber("q"); $h->start(); $g->resume();"""
    assert profile(code)["{fiber}"]["calls"] == 3
    found = profile("(new class { function run() {} })->run();" * 2)
    assert [found[f"class@anonymous#{number}::run"]["calls"] for number in (1, 2)] == [1, 1]


def test_the_totals_are_told_from_callgrinds_copies_of_them():
    extension = Path(BENCHCLI).with_name("benchcli-php.so")
    words = "valgrind --vgdb=no --tool=callgrind --cache-sim=yes --branch-sim=yes php"
    for options in ([], ["-n"], ["-dzend_extension=opcache", "-n"]):
        command = [*words.split(), *options, f"-dextension={extension}", "-r", ";"]
        log = subprocess.run(command, capture_output=True, text=True, env=environment()).stderr
        assert "benchcli-php: end " in log
