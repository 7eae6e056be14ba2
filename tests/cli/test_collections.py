"""A part of a run is not accused of a collection that earlier work has moved into it."""
import pytest
from repository import commit, start_repository
from support import needs_engine, needs_php_names, tables, write

pytestmark = needs_engine

PYTHON = """import gc, os
gc.collect()
gc.set_threshold(5000, 0, 0)
stock = [[n] for n in range({stock})]
def work():
    for n in range(2000):
        pair = [n, n]
        {each}
    {once}
kept = []
os.access("/dev/null/benchcli/begin/work", os.F_OK)
work()
os.access("/dev/null/benchcli/end/work", os.F_OK)
"""
PHP = """<?php
for ($n = 0; $n < {stock}; $n++) {{ $stock[] = $one = new stdClass; }}
function work() {{
    for ($n = 0; $n < 3000; $n++) {{ $pair = new stdClass; {each} }}
    {once}
}}
file_exists("/dev/null/benchcli/begin/work");
work();
file_exists("/dev/null/benchcli/end/work");
"""


def judge_phase(name, text, before, after):
    start_repository()
    write(name, text.format(**{"once": "", **before}))
    commit()
    write(name, text.format(**{"once": "", **before, **after}))
    changes = tables("check", "--phases", name, code=None)["changes"]
    rows = [row for row in changes if row["phase"].endswith("work") and row["phase"] != "own work"]
    [instructions] = [row for row in rows if row["metric"] == "instruction"]
    assert instructions["percent"] > 5
    return "regression" in {row["verdict"] for row in rows}


@pytest.mark.parametrize(
    "each, after, is_accused",
    [
        ("kept.append(pair)", {"stock": 4000}, False),
        ("kept.append(pair)", {"once": "gc.collect(0)"}, True),
        ("kept.append(pair)", {"stock": 4000, "each": "kept.append([pair])"}, True),
        ("pair[0] = kept", {"stock": 4000, "each": "pair[0] = pair"}, True),
    ],
    ids=["moved", "asked for", "more objects", "cycles"],
)
def test_pythons_collector(each, after, is_accused):
    assert judge_phase("a.py", PYTHON, {"stock": 100, "each": each}, after) == is_accused


@needs_php_names
@pytest.mark.parametrize(
    "each, after, is_accused",
    [
        ("$GLOBALS['kept'][] = $pair;", {"stock": 8000}, False),
        ("$pair->next = $n;", {"stock": 8000, "each": "$pair->next = $pair;"}, True),
    ],
    ids=["moved", "cycles"],
)
def test_phps_collector(each, after, is_accused):
    assert judge_phase("a.php", PHP, {"stock": 100, "each": each}, after) == is_accused


FREES = """#include <stdlib.h>
#include <unistd.h>
static void *volatile blocks[2000];
int main(void)
{{
    for (int i = 0; i < 2000; i++) blocks[i] = malloc(24);
    for (int i = 0; i < {freed} * {step}; i += {step}) free(blocks[i]);
    (void)!access("/dev/null/benchcli/begin/work", F_OK);
    for (int i = 0; i < 100; i++) {{
        char *volatile row = malloc({size});
        for (int j = 0; j < 500; j++) row[j] = 1;
        free(row);
    }}
    (void)!access("/dev/null/benchcli/end/work", F_OK);
}}"""


@pytest.mark.parametrize(
    "before, after, is_accused",
    [
        ({"step": 1, "size": 2000}, {"freed": 900}, False),
        ({"step": 2, "size": 2000}, {"freed": 900}, False),
        ({"step": 1, "size": 500}, {"size": 2000}, True),
    ],
    ids=["merged", "sorted", "larger blocks"],
)
def test_freed_memory(before, after, is_accused):
    start_repository()
    write(".gitignore", "/a\n")
    write("a.c", FREES.format(freed=100, **before))
    commit()
    write("a.c", FREES.format(**{"freed": 100, **before, **after}))
    words = ["--phases", "--no-timing", "--build=gcc -O1 -g a.c -o a", "a"]
    rows = [row for row in tables("check", *words, code=None)["changes"] if row["phase"] == "work"]
    [instructions] = [row for row in rows if row["metric"] == "instruction"]
    assert instructions["percent"] > 2
    assert ("regression" in {row["verdict"] for row in rows}) == is_accused


@pytest.mark.slow
@pytest.mark.parametrize("lists, code", [(3000, 0), (30000, 1)])
def test_a_whole_run_is_excused_only_a_small_collection(lists, code):
    text = """import gc
gc.disable()
stock = [[] for n in range({})]
gc.set_threshold({})
gc.enable()
more = [set(), set()]
gc.disable()
"""
    start_repository()
    write("a.py", text.format(lists, 900000))
    commit()
    write("a.py", text.format(lists, 1000))
    changes = tables("check", "--no-timing", "a.py", code=code)["changes"]
    assert any(row["metric"] == "instruction" and row["percent"] > 1 for row in changes)
