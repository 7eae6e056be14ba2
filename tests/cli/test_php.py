"""The engine follows PHP from outside. TEST_PHP names another PHP to try."""
import os
import subprocess
from pathlib import Path

import pytest
from support import (
    PROGRAMS,
    benchcli,
    counts,
    folded,
    functions,
    needs_php_names,
    phases,
    read_csv,
    refusal,
    run_one,
    tables,
    write,
)

pytestmark = needs_php_names

PHP = os.environ.get("TEST_PHP", "php")
OPCACHE = f"{PHP} -d opcache.enable_cli=1"
JIT = f"{OPCACHE} -d opcache.jit_buffer_size=16M -d opcache.jit="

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


def profile(code, php=PHP):
    write("a.php", f"<?php {code}")
    benchcli("profile", "-o", "a.out", "--interpreter", php, "a.php")
    return functions("a.out")


def write_shop(table=TABLE, stock=STOCK):
    write("shop/Table.php", table)
    write("shop/Stock.php", stock)
    return write("shop/main.php", MAIN)


@pytest.mark.quick
def test_every_kind_of_function_has_its_name_calls_and_cost():
    write("it's\na part.php", "<?php Shop\\spin(1);")
    words = ["profile", "--interpreter", PHP, PROGRAMS / "features.php", "-o"]
    assert benchcli(*words, "a.out", "--", "it's\na part.php").stdout == ""
    own, whole = functions("a.out"), functions("--inclusive", "a.out")
    calls = {
        "{main}": 1,
        "{eval}": 1,
        "{file:it's\\x0aa part.php}": 1,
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
    assert lines[0]["line"] == 9 and lines[0]["Ir"] > 0.99 * own["Shop\\spin"]["Ir"]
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
            "Shop\\Table::total, Table.php:11",
        ),
        (
            {"stock": STOCK.replace("isset($this->items[$id])", "in_array($id, $this->items)")},
            "instruction",
            "in_array",
            "Shop\\Stock::has, Stock.php:5, in in_array",
        ),
    ],
)
def test_a_planted_regression_is_put_on_its_function(planted, event, function, title):
    for change in ({}, planted):
        benchcli(
            "run", "--interpreter", PHP, write_shop(**change), "-o", "h.csv", "--profiles", "p"
        )
    before, after = read_csv("h.csv")
    assert counts(after) == {
        name: str(count)
        for name, count in counts(run_one("--interpreter", PHP, "shop/main.php")).items()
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


def test_a_built_in_function_is_under_the_line_that_calls_it():
    profile(
        "function f($list) {\n$sum = 0;\nfor ($i = 0; $i < 99; $i++)\n"
        "$sum += in_array(-$i, $list);\n} f(range(1, 999));"
    )
    assert folded("a.out")["{php};{main};f;in_array"] > 99 * 999
    assert functions("a.out")["in_array"]["calls"] == 99
    [line] = tables("annotate", "-n1", "a.out")["lines"]
    assert (line["line"], line["function"]) == (4, "f") and line["with_libraries"] > 20 * line["Ir"]


@pytest.mark.quick
def test_garbage_collection_is_not_the_cost_of_the_function_that_sets_it_off():
    found = profile(
        """class Ring { public $next; }
        function leak() { for ($i = 0; $i < 9900; $i++) { $ring = new Ring; $ring->next = $ring; } }
        function last() { for ($i = 0; $i < 200; $i++) { $ring = new Ring; $all[] = $ring; } }
        leak(); last();"""
    )
    assert folded("a.out")["{php};{main};last;{gc}"] > 10 * found["last"]["Ir"]


@pytest.mark.quick
def test_a_generator_is_under_the_one_that_yields_from_it():
    profile(
        """function inner() { foreach ([1, 2, 3] as $n) { for ($i = 0; $i < 9999; $i++); yield; } }
        function middle() { yield from inner(); }
        function outer() { yield from middle(); }
        foreach (outer() as $nothing);"""
    )
    assert [stack for stack in folded("a.out") if "inner" in stack] == [
        "{php};{main};outer;middle;inner"
    ]


@pytest.mark.parametrize("php", [OPCACHE, JIT + "tracing", JIT + "function"])
def test_opcache_and_the_jit_keep_the_functions_apart(php):
    code = """function f($n) {
            for ($i = $x = 0; $i < $n; $i++) { $x = ($x * 3 + $i) % 999; } return $x; }
        function g($n) { return f($n) + strlen(md5("$n")); }
        function h($n) { return f(3 * $n); }
        for ($i = $sum = 0; $i < 2000; $i++) { $sum += g(200 + $i % 2) + h(200); }"""
    found = profile(code, php)
    assert [found[name]["calls"] for name in ("f", "g", "h", "md5")] == [4000, 2000, 2000, 2000]
    stacks = folded("a.out")
    assert stacks["{php};{main};h;f"] / stacks["{php};{main};g;f"] == pytest.approx(3, rel=0.15)
    total = sum(row["Ir"] for row in found.values())
    assert total == run_one("--interpreter", php, "a.php")["instruction"]


def test_many_functions_and_deep_recursion_also_in_a_fiber():
    code = "".join(f"function f{n}() {{}} f{n}();\n" for n in range(20000))
    code += "function down($n) { $n > 0 ? down($n - 1) : Fiber::getCurrent()?->suspend(); }"
    found = profile(code + "down(300000); $f = new Fiber('down'); $f->start(99999); $f->resume();")
    assert all(found[f"f{n}"]["calls"] == 1 for n in range(20000))
    assert found["down"]["calls"] == 400001


def test_children_have_names_if_they_are_php():
    write("b.php", "<?php function started() {} started();")
    code = "function f() { mt_rand(); } f(); system('true'); system(PHP_BINARY . ' b.php');"
    found = profile(
        code + "if (pcntl_fork() > 0) { pcntl_wait($status); } else { f(); f(); }", "php"
    )
    assert (found["f"]["calls"], found["started"]["calls"]) == (3, 1)
    assert found["{other processes}"]["Ir"] > 100000 and "malloc" not in found
    benchcli("profile", "-o", "a.out", "--", "sh", "-c", f"{PHP} b.php; true")
    assert {"started", "malloc"} <= set(functions("a.out"))


def test_each_phase_of_a_profile_equals_its_row():
    code = "function f() { md5(1); } getenv('/dev/null/benchcli/begin/a');"
    code += "f(); getenv('/dev/null/benchcli/end/a');"
    rows = phases("--profiles=p", "--interpreter", PHP, write("a.php", f"<?php {code}"))
    assert list(rows) == ["", "startup", "script", "script/a", "shutdown"]
    for name in list(rows)[1:]:
        assert (
            sum(folded("--phase", name, rows[""]["profile"]).values()) == rows[name]["instruction"]
        )


def test_other_targets_get_a_plain_profile_and_no_file_prints_top(tree):
    assert "main" in [
        row["function"] for row in tables("profile", "--all", "--", tree, "fork", 1)["functions"]
    ]
    assert "str_repeat" in benchcli("profile", "--", PHP, "-r", "str_repeat('x', 99999);").stdout


def test_a_run_that_fails_writes_nothing():
    write("a.php", "<?php missing();")
    assert "missing()" in benchcli("profile", "-o", "a.out", "a.php", code=3).stderr
    assert not Path("a.out").exists()
    assert "a.php" in refusal("profile", "-o", "a.php", "a.php")
    assert "needs --profiles" in refusal("run", "--php-functions", "a.php")


def test_under_another_tool_a_second_run_names_the_functions():
    script = write("a.php", "<?php function mine() {} mine();")
    for tool in "engine", "cachegrind":
        row = run_one(f"--tool={tool}", "--php-functions", "--profiles=p", script)
        assert row["tool"].startswith(tool) and "mine" in functions(row["profile"])


def test_profiles_of_two_kinds_name_no_cause():
    benchcli("run", write("a.php", "<?php"), "-o", "h.csv", "--profiles", "p", "--c-functions")
    assert "malloc" in functions("h.csv")
    write("a.php", "<?php range(1, 999999);")
    benchcli("run", "a.php", "-o", "h.csv", "--profiles", "p")
    done = benchcli("compare", "h.csv", code=1)
    assert "names the script's PHP functions" in done.stderr and ", in " not in done.stdout


def test_a_php_that_cannot_be_followed_gets_a_plain_profile_and_a_message():
    program = Path(subprocess.check_output(["php", "-r", "echo PHP_BINARY;"], text=True))
    other = write("other/php", program.read_bytes().replace(b",NTS\0", b",ZTS\0"), 0o755)
    done = benchcli("profile", "--", other, "-n", "-r", "function mine() {} mine();")
    assert "cannot be followed" in done.stderr
    assert "malloc" in done.stdout and "mine" not in done.stdout


def test_nothing_is_read_from_memory_that_php_has_freed():
    """A thread-safe PHP has its running frame in a block of malloc's."""
    script = write("a.php", "<?php function mine() {} mine();")
    for variable in "MALLOC_MMAP_THRESHOLD_=0", "MALLOC_PERTURB_=165":
        row = run_one("--env", variable, "--interpreter", PHP, "--profiles=p", script)
        assert "mine" in functions(row["profile"])


def test_two_fibers_and_two_anonymous_classes():
    code = """function b() { Fiber::suspend(); } $g = new Fiber("b"); $g->start();
        function q() {} $h = new Fiber("q"); $h->start(); $g->resume();"""
    assert profile(code)["{fiber}"]["calls"] == 3
    found = profile("(new class { function run() {} })->run();" * 2)
    assert [found[f"class@anonymous#{number}::run"]["calls"] for number in (1, 2)] == [1, 1]
