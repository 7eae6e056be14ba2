"""Flame graphs, from stacks that were recorded or estimated."""
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import benchcli, folded, needs_browser, needs_engine, refusal, seen_in_browser, write

TAG = "</title><script>document.title='x'</script>]]>;&"

# main calls shared twice: 300 directly, and 100 through helper.
CALLS = f"""events: Ir
fl=/src/a.c
fn=main
1 50
cfn=shared
calls=3 9
2 300
cfn=helper
calls=1 5
3 150
fn=helper
5 50
cfn=shared
calls=1 9
6 100
fn=shared
9 200
cfn={TAG}
calls=4 12
10 200
fn={TAG}
12 200
"""
WITHOUT_HELPER = (
    "events: Ir\nfl=/src/a.c\nfn=main\n1 50\ncfn=shared\ncalls=3 9\n2 900\nfn=shared\n9 900\n"
)
PLAIN_TAG = TAG.replace(";", ":")

VISITOR = """<script><![CDATA[
const named = (name) => [...document.querySelectorAll("#frames > svg")]
    .filter((frame) => frame.firstChild.textContent.startsWith(name + "\\n"));
const widths = () => ["helper", "shared"].flatMap(named)
    .map((frame) => frame.querySelector("rect").getBoundingClientRect().width)
    .map((width) => Math.round(width / innerWidth * 100));
const seen = { whole: widths() };
named("helper")[0].dispatchEvent(new MouseEvent("click", { bubbles: true }));
seen.zoomed = widths();
document.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
seen.reset = widths();
named("helper")[0].dispatchEvent(new PointerEvent("pointerover", { bubbles: true }));
seen.details = document.getElementById("details").textContent;
document.querySelector("input").value = "SHARED";
document.querySelector("input").dispatchEvent(new Event("input"));
seen.matched = document.getElementById("matched").textContent;
seen.found = document.querySelectorAll(".found").length;
seen.scripts = document.querySelectorAll("script").length;
document.querySelector("title").textContent = "SE" + "EN" + JSON.stringify(seen) + "SE" + "EN";
]]></script></svg>"""


def test_stacks_are_estimated_from_calls_and_that_is_said():
    assert folded(write("a.out", CALLS)) == {
        "main": 50,
        "main;helper": 50,
        "main;helper;shared": 50,
        f"main;helper;shared;{PLAIN_TAG}": 50,
        "main;shared": 150,
        f"main;shared;{PLAIN_TAG}": 150,
    }
    assert "estimated" in benchcli("flame", "-o", "a.svg", "a.out").stderr
    assert "Stacks are estimated" in Path("a.svg").read_text()


def test_a_cycle_of_calls_adds_up_to_the_total():
    calls = "fn=main\n1 1\ncfn=a\ncalls=1 1\n1 70\nfn=a\n1 30\ncfn=b\ncalls=9 1\n1 300\n"
    stacks = folded(write("a.out", f"events: Ir\n{calls}fn=b\n1 40\ncfn=a\ncalls=8 1\n1 260\n"))
    assert list(stacks) == ["main", "main;a", "main;a;b"] and sum(stacks.values()) == 71


def test_a_difference_has_both_sides_and_what_vanished():
    profiles = write("a.out", CALLS), write("b.out", WITHOUT_HELPER)
    stacks = folded(*profiles)
    assert (stacks["main;helper"], stacks["main;shared"]) == ((50, 0), (150, 900))
    benchcli("flame", "-o", "a.svg", *profiles)
    frames = {frame[0].text: frame for frame in ElementTree.parse("a.svg").find("{*}g")}
    helper = frames["helper\na.c\ntotal 150 → 0 (-150, gone)\nself 50 → 0 (-50, gone)"]
    shared = frames[
        "shared\na.c\ntotal 300 → 900 (+600, +200.00%)\nself 150 → 900 (+750, +500.00%)"
    ]
    assert helper.get("class") == "gone" and float(helper.get("width")[:-1]) == 12
    assert helper[1].get("fill").startswith("hsl(214,") and shared[1].get("fill").startswith(
        "hsl(4,"
    )


def test_speedscope_gets_the_same_stacks():
    benchcli("flame", "-o", "a.speedscope.json", write("a.out", CALLS))
    found = json.loads(Path("a.speedscope.json").read_text())
    [profile] = found["profiles"]
    names = [frame["name"].replace(";", ":") for frame in found["shared"]["frames"]]
    stacks = [";".join(names[frame] for frame in sample) for sample in profile["samples"]]
    assert dict(zip(stacks, profile["weights"])) == folded("a.out") and profile["endValue"] == 500


@needs_browser
def test_zoom_search_and_hover_in_a_browser():
    benchcli("flame", "-o", "a.svg", write("a.out", CALLS))
    text = Path("a.svg").read_text()
    assert not re.search(r"href|url\(|@import", text)
    assert seen_in_browser(
        write("visited.svg", text.removesuffix("</svg>\n") + VISITOR), "--hide-scrollbars"
    ) == {
        "whole": [30, 20, 60],
        "zoomed": [100, 67, 0],
        "reset": [30, 20, 60],
        "details": "helper  ·  a.c  ·  total 150 (30.00%)  ·  self 50 (10.00%)",
        "matched": "80.00% matched",
        "found": 2,
        "scripts": 2,
    }


def test_a_large_graph_has_only_its_widest_frames():
    write("a.out", "events: Ir\n" + "".join(f"fn=f{n}\n1 {n + 1}\n" for n in range(20000)))
    benchcli("flame", "-o", "a.svg", "a.out")
    assert len(ElementTree.parse("a.svg").find("{*}g")) == 6000
    assert "Frames of 14,001 or less" in Path("a.svg").read_text() and len(folded("a.out")) == 20000


@pytest.mark.parametrize("name", ["logo.svg", "results.json", "notes.folded"])
def test_only_a_flame_graph_is_replaced(name):
    write("a.out", CALLS)
    for _ in range(2):
        benchcli("flame", "-o", name, "a.out")
    write(name, "<svg/>\n")
    assert name in refusal("flame", "-o", name, "a.out") and Path(name).read_text() == "<svg/>\n"
    assert ".folded" in refusal("flame", "a.out")


@needs_engine
def test_a_history_stands_for_its_profiles():
    def run(label, count):
        for name in "a", "b":
            script = write(f"{name}.pl", f"$x++ for 1 .. {count};")
            benchcli(
                "run",
                "-o",
                "data/h.csv",
                "--profiles=data/p",
                f"--label={label}",
                f"--name={name}",
                script,
            )

    def totals(*words):
        costs = folded("data/h.csv", "--filter=^a$", *words).values()
        return [
            sum(side) // 1000000
            for side in zip(*(cost if isinstance(cost, tuple) else [cost] for cost in costs))
        ]

    Path("data").mkdir()
    run("one", 10000)
    [one] = totals()
    assert "two batches" in refusal("diff", "data/h.csv", "--filter=a")
    run("two", 50000)
    run("three", 90000)
    two, three = totals()
    assert one < two < three and totals("--single") == [three]
    assert totals("--before=one") == [one, three] and totals("--after=two") == [one, two]
    assert "--filter" in refusal("diff", "data/h.csv")
    assert "picks from a history" in refusal("top", "--after=two", write("a.out", CALLS))
