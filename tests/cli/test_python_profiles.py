"""A profile of Python has the script's functions and lines. TEST_PYTHONS names others to follow."""
import os
from pathlib import Path

import pytest
from repository import commit, start_repository
from support import (
    ENGINE_COUNTS,
    PORTABLE,
    PROGRAMS,
    benchcli,
    counts,
    folded,
    functions,
    needs_engine,
    phases,
    run_one,
    tables,
    write,
)

pytestmark = needs_engine

PYTHONS = os.environ.get("TEST_PYTHONS", "python3").split(":")
FEATURES = PROGRAMS / "features.py"


def line_of(remark):
    text = FEATURES.read_text()
    return text[: text.index(f"# {remark}")].count("\n") + 1


def find_spins(profile):
    """From the script's own functions above each spin to its thousands of steps."""
    rows = tables("top", "--all", profile)["functions"]
    own = {row["function"] for row in rows if row["file"] == str(FEATURES)} - {"<module>"}
    found = {}
    for stack, cost in folded(profile).items():
        names = [name for name in stack.split(";") if name in own]
        if stack.endswith(";spin"):
            found[" ".join(names[:-1])] = cost
    return {stack: 100 * cost / found["main"] for stack, cost in found.items()}


@pytest.mark.quick
@pytest.mark.parametrize("python", PYTHONS)
def test_every_way_to_call_gives_the_right_stack_and_line(python):
    profile = run_one("--profiles=kept", "--interpreter", python, FEATURES)["profile"]
    assert find_spins(profile) == pytest.approx(
        {
            "main": 100,
            "main Größe.__init__": 11,
            "main Größe.__del__": 12,
            "main Größe.nested Größe.nested.<locals>.inner": 13,
            "main outer_generator inner_generator": 14,
            "main awaiting": 15,
            "main catch": 16,
            "worker": 17,
            "main child": 18,
            "main down down down down": 19,
        },
        rel=0.06,
    )
    found = functions(profile)
    calls = {"spin": 23, "down": 4, "inner_generator": 3, "awaiting": 4, "throw": 1}
    calls |= {"bytes.count": 9999, "zlib.compress": 1, "{startup}": 1, "{shutdown}": 1}
    assert {name: found[name]["calls"] for name in calls} == calls
    stacks = folded(profile)
    [thrown] = [stack.replace(";list.sort", "") for stack in stacks if stack.endswith(";throw")]
    assert thrown == "{python};<module>;main;catch;sorted;catch.<locals>.<lambda>;throw"
    assert stacks["{python};<module>;main;garbage;{gc}"] > found["garbage"]["Ir"] / 2
    rows = tables("annotate", "--all", "--match=^lines$", profile)["lines"]
    lines = {row["line"]: row for row in rows}
    assert lines[line_of("the cheap line")]["Ir"] < 9999 * 150
    assert lines[line_of("the dear line")]["Ir"] > 9999 * 900
    extension = lines[line_of("the extension")]
    assert extension["with_libraries"] - extension["Ir"] >= found["zlib.compress"]["Ir"] > 1000000


SHOP = """import json, os, sqlite3, time
class Shop:
    def total(self):
        return sum(len(json.dumps([n])) for n in range(900))
    def stock(self):
        self.shelf = b"x" * 9000000
        sqlite3.connect(":memory:").execute("SELECT 1")
        time.sleep(0.01)
Shop().total()
os.access("/dev/null/benchcli/begin/stock", os.F_OK)
Shop().stock()
os.access("/dev/null/benchcli/end/stock", os.F_OK)
"""


def test_a_profile_changes_no_count_and_both_back_ends_make_the_same():
    write("a.py", SHOP)
    Path("kept").mkdir()
    plain, row, portable = (
        run_one(*options, "a.py")
        for options in ([], ["--profiles=kept"], ["--profiles=kept", PORTABLE])
    )
    assert counts(row) == counts(plain)
    assert [row[name] for name in ENGINE_COUNTS] == [plain[name] for name in ENGINE_COUNTS]
    assert folded(row["profile"]) == folded(portable["profile"])


def test_functions_phases_and_the_kernels_counts_work():
    rows = phases("--function=Shop.total", "--profiles=kept", write("a.py", SHOP))
    profile = rows[""]["profile"]
    total = functions("--inclusive", profile)["Shop.total"]
    assert (rows["Shop.total"]["instruction"], rows["Shop.total"]["calls"]) == (total["Ir"], 1)
    assert sum(folded("--phase=stock", profile).values()) == rows["stock"]["instruction"]
    for event, line in ("peak_memory", 6), ("queries", 7), ("sleep_us", 8):
        rows = tables("annotate", "-n1", "-e", event, "--match=^Shop", profile)["lines"]
        assert rows[0]["line"] == line
    shown = functions(benchcli("profile", "--phase=stock", "-o", "b.out", "a.py") and "b.out")
    assert "Shop.stock" in shown and "Shop.total" not in shown


def test_the_interpreters_own_functions_can_be_had():
    rows = tables("profile", "--all", "--c-functions", write("a.py", ""))["functions"]
    assert "_PyEval_EvalFrameDefault" in [row["function"] for row in rows]


def test_check_names_the_line_that_calls_a_library():
    start_repository()
    write("a.py", SHOP)
    commit()
    write("a.py", SHOP.replace("json.dumps([n])", "json.dumps([n], indent=1)"))
    cause = tables("check", "--no-timing", "a.py", code=1)["causes"][0]
    assert (cause["function"], cause["line"], cause["callee"]) == (
        "Shop.total.<locals>.<genexpr>",
        4,
        "dumps",
    )


def test_a_wait_that_only_the_clock_sees_has_its_line():
    start_repository()
    text = (
        "import os, select\ndef wait():\n    select.select(os.pipe()[:1], [], [], 0.0{}1)\nwait()"
    )
    write("a.py", text.format(0))
    commit()
    write("a.py", text.format(6))
    [cause] = tables("check", "a.py", code=1)["causes"][:1]
    assert (cause["metric"], cause["function"], cause["line"]) == ("time_us", "wait", 3)


def test_code_that_is_made_and_freed_keeps_its_names_and_deep_recursion_is_whole():
    text = """import sys
sys.setrecursionlimit(99999)
for n in range(300):
    exec(f"def made{n}(): pass\\nmade{n}()", {})
def down(n):
    return n and down(n - 1)
down(20000)
"""
    found = functions(run_one("--profiles=kept", write("a.py", text))["profile"])
    assert [found[f"made{n}"]["calls"] for n in range(300)] == [1] * 300
    assert found["down"]["calls"] == 20001 and "(folded)" not in found
