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
    """From the script's own functions above each spin to its steps."""
    rows = tables("top", "--all", profile)["functions"]
    own = {row["function"] for row in rows if row["file"] == str(FEATURES)}
    found = {}
    for stack, cost in folded(profile).items():
        names = stack.split(";")
        if "spin" in names and "{compile}" not in names:
            start = names.index("main") if "main" in names else names.index("spin") - 1
            key = " ".join(
                name for name in names[start:][: names.index("spin") - start] if name in own
            )
            found[key] = found.get(key, 0) + cost
    return found


def check_features(profile):
    spins = find_spins(profile)
    assert set(spins) == {
        "main",
        "main measure measure#2",
        "main helpers.inferred {anonymous}",
        "main generator",
        "main catcher",
        "awaiting",
    }
    steps = {name: 150 * cost / spins["main catcher"] for name, cost in spins.items()}
    assert steps["main generator"] == pytest.approx(130, rel=0.1)
    assert steps["awaiting"] == pytest.approx(140, rel=0.1)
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
def test_a_profile_changes_nothing_with_either_back_end():
    node = "--interpreter=node --expose-gc"
    plain = run_one(node, FEATURES)
    for back_end in ([], [PORTABLE]):
        row = run_one("--profiles=kept", *back_end, node, FEATURES)
        assert row["output_hash"] == plain["output_hash"]
        assert int(row["instruction"]) == pytest.approx(int(plain["instruction"]), rel=0.001)
        check_features(row["profile"])
    assert sorted(os.listdir()) == ["kept", "stacks.folded"]


@pytest.mark.slow
def test_workers_children_and_single_functions():
    words = ["--profiles=kept", "--function=writes", "--function=worker", "--function=child"]
    rows = phases(*words, FEATURES, "--", "others")
    assert int(rows["writes"]["io_bytes"]) == 7000
    assert rows["worker"]["calls"] == rows["child"]["calls"] == 1
    spins = find_spins(rows[""]["profile"])
    assert spins["child"] == pytest.approx(spins["worker"] * 170 / 160, rel=0.2)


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
