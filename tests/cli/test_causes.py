"""A cause is the line of the user's own code that explains a change."""
import os
import re

import pytest
from support import benchcli, compile_c, needs_engine, needs_php_names, read_csv, tables, write

pytestmark = needs_engine

LIST = """#include <stdlib.h>
#include <unistd.h>
#define APART __attribute__((noipa))
static volatile int sum;
static void *volatile kept;
APART static void count(void)
{
    for (int i = 0; i < 100; i++)
        sum += i;
}
APART static void add(void)
{
    kept = malloc(40);
    free(kept);
    count();
}
APART static void work(void)
{
    for (int j = 0; j < 900000; j++)
        sum ^= j;
    for (int k = 0; k < 3000; k++)
        add();
}
APART static void report(void)
{
    for (int n = 0; n < 9000; n++)
        sum |= n;
}
int main(void)
{
    work();
    (void)!access("/dev/null/benchcli/begin/report", F_OK);
    report();
    (void)!access("/dev/null/benchcli/end/report", F_OK);
}
"""
MORE_MALLOC = ("    count();\n", "    count();\n    free(kept = calloc(9, 400)); /* here */\n")
SPLIT = [
    ("    for (int j = 0; j < 900000; j++)\n        sum ^= j;\n", "    mix();\n"),
    (
        "APART static void count",
        "APART static void mix(void)\n{\n    for (int j = 0; j < 900000; j++)\n"
        "        sum ^= j;\n}\nAPART static void count",
    ),
]


def measure(*edits, tool="engine"):
    """Returns the number of the line that says `here`."""
    text = LIST
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    for version in LIST, "\n\n" + text:
        compile_c(write("a.c", version), "a", "-falign-functions=64", "-Wl,-z,now")
        benchcli("run", "-o", "h.csv", "--profiles=p", "--phases", f"--tool={tool}", "a")
    return version.split("here")[0].count("\n") + 1


def causes(phase=""):
    found = tables("compare", "h.csv", code=1)["causes"]
    return [
        (row["function"], row["line"], row["callee"])
        for row in found
        if (row["phase"], row["metric"]) == (phase, "instruction")
    ]


@pytest.mark.parametrize("tool", ["engine", "callgrind"])
@pytest.mark.parametrize(
    "others",
    [
        [],
        SPLIT,
        [*SPLIT, ("j = 0; j < 900000; j++", "m = 0; m < 900000; m++"), ("^= j", "^= m")],
        [("work", "labour")],
        [("APART static void work", "static inline void work")],
    ],
    ids=["alone", "split", "split and rewritten", "renamed", "inlined"],
)
def test_a_library_is_not_blamed_and_nor_is_cost_that_only_moved(others, tool):
    line = measure(MORE_MALLOC, *others, tool=tool)
    assert causes() == [("add", line, "calloc")]


def test_a_new_call_of_an_unchanged_function_is_the_cause():
    line = measure(("    free(kept);\n", "    free(kept);\n    count(); /* here */\n"))
    assert causes() == [("add", line, "count")]


def test_a_function_that_got_slower_is_the_cause_though_its_caller_was_edited():
    line = measure(("sum += i;", "sum += i * sum % 7; /* here */"), ("malloc(40)", "malloc(41)"))
    assert causes() == [("count", line, "")]


def test_a_phase_has_causes_of_its_own():
    line = measure(MORE_MALLOC, ("sum |= n;", "sum |= n * sum; /* at this place */"))
    assert causes()[0] == ("add", line, "calloc") and causes("report") == [("report", 30, "")]


@pytest.mark.parametrize("tool", ["engine", "callgrind"])
def test_lines_that_only_moved_have_not_changed(tool):
    line = measure(MORE_MALLOC, tool=tool)
    before, after = (row["profile"] for row in read_csv("h.csv") if row["profile"])
    rows = tables("annotate", "--diff", "-e", "Ir", "--match", r"a\.c$", before, after)["lines"]
    assert (rows[0]["line"], rows[0]["function"], rows[0]["before"]) == (line, "add", 0)
    assert "calloc(9, 400)" in rows[0]["source"] and {row["function"] for row in rows} == {"add"}
    assert rows == tables("annotate", "--diff", "-e", "Ir", "--match", r"a\.c$", "h.csv")["lines"]
    changes = {
        row["function"]: row["change"]
        for row in tables("diff", "--inclusive", "--all", "-e", "Ir", "h.csv")["functions"]
    }
    assert (
        changes["work"] == changes["add"] == sum(row["change"] for row in rows)
        and "count" not in changes
    )


@needs_php_names
def test_generated_names_are_one_function_and_an_edited_library_is_the_users():
    template = "eval('class T_%s { static function show() { for ($i = 0; $i < 99999; $i++); } }');"
    template += "T_%s::show();"
    for name, steps in ("0123456789abcdef" * 4, 1000), ("fedcba9876543210" * 4, 20000):
        write("vendor/b.php", f"<?php function library() {{\nfor ($i = 0; $i < {steps}; $i++);\n}}")
        script = write(
            "a.php", f"<?php require 'vendor/b.php'; library();\n{template % (name, name)}"
        )
        benchcli("run", "-o", "h.csv", "--profiles=p", script)
    assert causes() == [("library", 2, "")]
    changed = [row["function"] for row in tables("diff", "--all", "-e", "Ir", "h.csv")["functions"]]
    assert not [name for name in changed if name.startswith("T_")]


def test_annotate_puts_lines_with_source_first():
    write("a.c", "one\ntwo\n")
    write("a.out", "events: Ir\nfl=gone.c\nfn=far\n7 900\nfl=a.c\nfn=near\n1 5\n2 9\n")
    assert [row["line"] for row in tables("annotate", "a.out")["lines"]] == [2, 1, 7]
    assert [row["line"] for row in tables("annotate", "--match=^far", "a.out")["lines"]] == [7]


@needs_php_names
def test_a_closure_that_is_added_above_others_is_the_cause():
    old = "array_map(fn ($n) => md5($n), $list);\narray_map(fn ($n) => sha1($n), $list);"
    for new in "", "array_map(fn ($n) => abs($n), $list);\n":
        script = write("a.php", f"<?php $list = range(1, 9999);\n{new}{old}")
        benchcli("run", "-o", "h.csv", "--profiles=p", script)
    assert {line for _, line, _ in causes()} == {2}


def test_an_inlined_lambda_is_the_users_code():
    text = """#include <algorithm>
        static volatile int sum;
        int main() { static int list[99999]; std::for_each(list, list + 99999, [](int) {
            for (int i = 0; i < %d; i++) sum = i;
        }); }"""
    for steps in 9, 19:
        compile_c(write("a.cc", text % steps), "a", "-O2", compiler="g++")
        benchcli("run", "-o", "h.csv", "--profiles=p", "a")
    assert causes() == [("operator()", 4, "")]


@needs_php_names
def test_a_scripts_own_work_has_a_cause_although_its_compilation_changed_more():
    unused = "".join(f"function unused{i}() {{ return {i}; }}" for i in range(20))
    for name, count, more in ("a.csv", 100, ""), ("b.csv", 110, unused):
        write(
            "a.php",
            f"<?php\nfunction work() {{ for ($i = 0; $i < {count}; $i++) md5($i); }}\n"
            f"work();\n{more}",
        )
        benchcli("run", "a.php", "--profiles", "p", "-o", name)
    cause = tables("compare", "a.csv", "b.csv", code=1)["causes"][0]
    assert (cause["phase"], cause["function"], cause["line"]) == ("own work", "work", 2)


def compare_php(*versions, code=1):
    for text in versions:
        benchcli("run", "-o", "h.csv", "--profiles=p", write("a.php", f"<?php\n{text}"))
    return benchcli("compare", "h.csv", code=code).stdout


CORE = """function core($n) { deeper($n); }
function deeper($n) { while ($n--) md5($n); }
function plugin() {
    core(%d);
}
plugin();"""


@needs_php_names
def test_an_edited_call_is_the_cause_of_what_unedited_code_does_for_it():
    assert "only" not in compare_php(CORE % 9000, CORE % 19000)
    assert causes() == [("plugin", 5, "core")]


def spread_over(count, steps):
    loops = "".join(f"function f{n}() {{ for ($i = N; $i--;); }} f{n}();\n" for n in range(count))
    return f"const N = {steps};\n\n{loops}"


@needs_php_names
def test_a_cause_that_explains_little_says_so_and_one_that_explains_next_to_nothing_is_none():
    assert re.search(
        r"a.php:\d \(only 2[45]% of the change\)",
        compare_php(*(spread_over(4, n) for n in (9999, 99999))),
    )
    os.remove("h.csv")
    compare_php(spread_over(20, 9999), spread_over(20, 19999))
    assert causes() == []
