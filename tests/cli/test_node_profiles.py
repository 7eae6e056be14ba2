"""A profile of Node has the script's functions and lines. TEST_NODES names others to follow."""
import base64
import json
import os
from pathlib import Path

import pytest
from support import (
    PORTABLE,
    PROGRAMS,
    benchcli,
    folded,
    functions,
    needs_engine,
    phases,
    run_one,
    tables,
    write,
)

pytestmark = [
    needs_engine,
    pytest.mark.skipif(os.uname().machine != "x86_64", reason="Node is followed on x86-64"),
]

NODES = os.environ.get("TEST_NODES", "node").split(":")
FEATURES = PROGRAMS / "features.js"


def line_of(remark):
    text = FEATURES.read_text()
    return text[: text.index(f"// {remark}")].count("\n") + 1


def find_spins(profile):
    """From the script's own functions above each spin to its size. V8 writes a few bytes too."""
    rows = tables("top", "--all", profile)["functions"]
    own = {row["function"] for row in rows if row["file"] == str(FEATURES)}
    found = {}
    for stack, cost in folded("--event=io_bytes", profile).items():
        names = stack.split(";")
        if "spin" in names:
            start = names.index("main") if "main" in names else names.index("spin") - 1
            key = " ".join(
                name for name in names[start:][: names.index("spin") - start] if name in own
            )
            found[key] = found.get(key, 0) + cost
    return {key: size // 1000 for key, size in found.items()}


def check_features(profile):
    assert find_spins(profile) == {
        "main": 100,
        "main measure measure#2": 110,
        "main helpers.inferred {anonymous}": 120,
        "main generator": 130,
        "awaiting": 140,
        "main catcher": 150,
    }
    found = functions(profile)
    calls = {"spin": 6, "thrower": 3, "generator": 3, "awaiting": 2, "{file:features.js}": 1}
    assert {name: found[name]["calls"] for name in calls} == calls
    assert found["inlined"]["calls"] < 40000
    stacks = folded(profile)
    assert stacks["{node};{gc}"] > 1000000 and stacks["{node};{optimise}"] > 1000000
    rows = tables("annotate", "--all", "--match=features", profile)["lines"]
    lines = {row["line"]: row["Ir"] for row in rows}
    assert lines[line_of("the dear line")] > 80000 * 500
    assert lines.get(line_of("the cheap line"), 0) < 80000 * 50


@pytest.mark.quick
@pytest.mark.parametrize("node", NODES)
def test_every_way_to_call_gives_the_right_stack_and_line(node):
    row = run_one("--profiles=kept", "--interpreter", f"{node} --expose-gc", FEATURES)
    check_features(row["profile"])


@pytest.mark.slow
def test_a_profile_changes_nothing_and_the_portable_back_end_gives_one():
    node = "--interpreter=node --expose-gc"
    plain = run_one(node, FEATURES)
    row = run_one("--profiles=kept", PORTABLE, node, FEATURES)
    assert os.listdir() == ["kept"]
    assert row["output_hash"] == plain["output_hash"]
    assert row["instruction"] == pytest.approx(plain["instruction"], rel=0.001)
    check_features(row["profile"])


@pytest.mark.slow
def test_workers_children_and_single_functions():
    names = ["catcher", "worker", "child"]
    rows = phases(*(f"--function={name}" for name in names), FEATURES, "--", "others")
    assert [rows[name]["io_bytes"] // 1000 for name in names] == [150, 160, 170]
    assert [rows[name]["calls"] for name in names] == [1, 1, 1]


MODULE = """function label(number) {
    const text = String(number);
    return text.length;
}
function other(number) {
    return [number].join().length;
}
let sum = 0;
for (let i = 0; i < 100000; i++)
    sum += label(i) + other(i);
"""


@pytest.mark.slow
def test_a_cause_is_the_edited_line_of_a_module():
    script = write("a b.mjs", MODULE)
    benchcli("run", "--profiles=kept", "--output=history.csv", script)
    write(script, MODULE.replace("String(number)", "JSON.parse(JSON.stringify(String(number)))"))
    benchcli("run", "--profiles=kept", "--output=history.csv", script)
    cause = tables("compare", "history.csv", code=1)["causes"][0]
    assert (cause["function"], cause["file"], cause["line"]) == (
        "label",
        str(Path(script).resolve()),
        2,
    )


@pytest.mark.slow
def test_a_cause_is_the_function_that_was_edited_to_call_another_twice():
    script = "function sum() {\n    %s\n}\nfunction outer() {\n    %s\n}\nouter();\n"
    for calls in ("sum();", "sum(); sum();"):
        write("twice.js", script % ("'ab'.repeat(300000).split('a');", calls))
        benchcli("run", "--profiles=kept", "--output=history.csv", "twice.js")
    cause = tables("compare", "--limit=instruction=1%", "history.csv", code=1)["causes"][0]
    assert (cause["function"], cause["line"]) == ("outer", 4)


def test_only_text_that_was_made_in_memory_follows_its_source_map():
    mapping = json.dumps({"version": 3, "sources": ["source.js"], "mappings": "AAAA;AAIA"})
    code = (
        "\n(function mapped() {})()\n//# sourceMappingURL=data:application/json;base64,"
        + base64.b64encode(mapping.encode()).decode()
    )
    source = Path(write("source.js", "\n" * 9)).resolve()
    write("built.js", code)
    run = f"require('vm').runInThisContext({json.dumps(code)}, {json.dumps(str(source))})"
    profile = run_one("--profiles=kept", write("main.js", f"require('./built.js'); {run}"))[
        "profile"
    ]
    rows = tables("annotate", "--all", "--match=^mapped$", profile)["lines"]
    assert {(Path(row["file"]).name, row["line"]) for row in rows} == {
        ("built.js", 2),
        ("source.js", 5),
    }
