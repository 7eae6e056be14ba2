"""--function gives a phase with every call of one function."""
import subprocess

import pytest
from support import (
    compile_c,
    counts,
    failed_run,
    functions,
    needs_engine,
    needs_php_names,
    refusal,
    run,
    write,
)

pytestmark = needs_engine

PROGRAM = """#include <cstdlib>
namespace shop {
__attribute__((noipa)) long count(int n) { return n < 2 ? n : count(n - 1) + count(n - 2); }
__attribute__((noipa)) long count_twice(int n) { return count(n) + count(n); }
}
__attribute__((always_inline)) static inline void spin(int n)
{ for (volatile int i = 0; i < n; i = i + 1); }
int main(int argc, char **)
{ spin(1000 * argc); return shop::count_twice(15) + shop::count(10) == 0; }
"""


def measure(*words):
    return {row["phase"]: row for row in run(*words)}


@pytest.fixture
def program():
    return compile_c(write("shop.cc", PROGRAM), "shop", compiler="g++")


def test_a_function_holds_its_calls_and_counts_recursion_once(program):
    names = ["shop::count(int)", "shop::count_twice", "shop::*", "spin"]
    rows = measure(program, "--profiles", "p", *(f"--function={name}" for name in names))
    own = functions(rows[""]["profile"])
    cost = {name: rows[name]["instruction"] for name in names}
    recursive = sum(row["Ir"] for name, row in own.items() if name.startswith("shop::count(int)"))
    assert cost["shop::count(int)"] == recursive
    assert cost["shop::*"] == recursive + own["shop::count_twice(int)"]["Ir"]
    assert 0.9 * recursive < cost["shop::count_twice"] < recursive
    assert rows["shop::count(int)"]["calls"] == 3
    assert 4000 < cost["spin"] < 8000
    assert counts(rows[""]) == counts(measure(program)[""])


def test_a_function_that_never_ran_names_near_ones(program):
    row, message = failed_run("--function", "shop::cuont", program)
    assert row["status"] == "incomplete"
    assert "shop::count(int)" in message and "inlined" in message
    assert "--tool=engine" in refusal("run", "--tool=cachegrind", "--function=main", program)


@needs_php_names
def test_a_php_function_in_a_suite():
    write(
        "a.php",
        """<?php namespace Shop;
        class Cart { function total($n) { for ($i = 0; $i < $n; $i++) md5("$i"); } }
        (new Cart)->total((int) $argv[1]);""",
    )
    write(
        "benchcli.ini",
        "[a]\nscript = a.php\nparameter n = 1000, 2000\nargs = {n}\nfunction = Shop\\Cart::total",
    )
    small, large = [row["instruction"] for row in run() if row["phase"] == "Shop\\Cart::total"]
    assert large == pytest.approx(2 * small, rel=0.02)


def test_a_go_method(tmp_path):
    write(
        "main.go",
        """package main
type T struct{ sum int }
//go:noinline
func (t *T) Work(n int) { for i := 0; i < n; i++ { t.sum += i } }
func main() { t := &T{}; t.Work(100000); t.Work(100000) }""",
    )
    env = {"PATH": "/usr/bin:/bin", "GOCACHE": str(tmp_path / "go"), "HOME": str(tmp_path)}
    subprocess.run(["go", "build", "-o", "work", "main.go"], env=env, check=True)
    phase = measure("--function", "main.(*T).Work", "work")["main.(*T).Work"]
    assert phase["calls"] == 2
    assert 3 * 200_000 < phase["instruction"] < 7 * 200_000
