"""Flame graphs, from stacks that were recorded or estimated."""
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from browser import ALT
from support import (
    API,
    benchcli,
    compile_c,
    folded,
    functions,
    needs_engine,
    read_csv,
    refusal,
    tables,
    write,
)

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
    assert helper.get("class") == "gone changed" and float(helper.get("width")[:-1]) == 12
    assert helper.get("color").startswith("hsl(214,") and shared.get("color").startswith("hsl(4,")


def test_speedscope_gets_the_same_stacks():
    benchcli("flame", "-o", "a.speedscope.json", write("a.out", CALLS))
    found = json.loads(Path("a.speedscope.json").read_text())
    [profile] = found["profiles"]
    names = [frame["name"].replace(";", ":") for frame in found["shared"]["frames"]]
    stacks = [";".join(names[frame] for frame in sample) for sample in profile["samples"]]
    assert dict(zip(stacks, profile["weights"])) == folded("a.out") and profile["endValue"] == 500


def draw(browser, *words, **window):
    benchcli("flame", "-o", "a.svg", *words)
    browser.open("a.svg", **window)


def frames(name):
    """An expression for the frames whose name has that text."""
    has_name = f"frame.firstChild.textContent.split('\\n')[0].includes('{name}')"
    return f"all('#frames > svg').filter(frame => {has_name})"


def middle_of(browser, name):
    box = browser.read(f"{frames(name)}[0].querySelector('rect').getBoundingClientRect().toJSON()")
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def matched(browser, text):
    browser.type("input", text)
    return browser.texts("#matched")[0]


def test_zoom_search_and_hover_in_a_browser(browser):
    def widths():
        return browser.read(
            f"[...{frames('helper')}, ...{frames('shared')}].map(frame => Math.round("
            "frame.querySelector('rect').getBoundingClientRect().width / innerWidth * 100))"
        )

    draw(browser, write("a.out", CALLS))
    assert not re.search(r"href|url\(|@import", Path("a.svg").read_text())
    assert widths() == [30, 20, 60]
    browser.click(middle_of(browser, "helper"))
    assert widths() == [100, 67, 0]
    browser.press("ArrowRight", modifiers=ALT)
    assert widths() == [100, 67, 0]
    browser.press("Escape")
    assert widths() == [30, 20, 60]
    browser.hover(middle_of(browser, "shared"))
    assert browser.texts("#details")[0].splitlines() == [
        "shared  ·  a.c",
        "total 100 (20.00%)  ·  self 50 (10.00%)",
        "in all stacks: total 400 (80.00%)  ·  self 200 (40.00%)",
    ]
    assert matched(browser, "SHARED") == "80.00% matched"
    assert len(browser.texts(".found")) == 2 and len(browser.texts("script")) == 1


def with_callers(count, leaf, cost):
    """Each of so many functions calls the leaf once."""
    calls = "".join(f"fn=f{n}\n1 100\ncfn={leaf}\ncalls=1 1\n1 {cost}\n" for n in range(count))
    return f"events: Ir\nfl=a.c\n{calls}fn={leaf}\n1 {count * cost}\n"


@pytest.mark.slow
def test_a_search_counts_the_frames_that_are_not_drawn(browser):
    draw(browser, write("a.out", with_callers(5000, "leaf", 25)))
    assert browser.read(frames("leaf") + ".length") == 0
    assert matched(browser, "leaf") == "20.00% matched"
    assert matched(browser, "f") == "100.00% matched"


@pytest.mark.slow
def test_a_change_names_and_marks_the_function_and_not_its_callers(browser):
    before = write("a.out", with_callers(400, "leaf", 10))
    draw(browser, before, write("b.out", with_callers(400, "leaf", 30) + "fn=fresh\n1 6000\n"))
    assert browser.texts("#intro button") == [
        "leaf, a.c: self 4,000 → 12,000 (+8,000, +200.00%)",
        "fresh, a.c: self 0 → 6,000 (+6,000, new)",
    ]
    colours = {
        name: set(browser.read(frames(name) + ".map(frame => frame.getAttribute('color'))"))
        for name in ("leaf", "f1")
    }
    assert colours == {"leaf": {"hsl(4,90%,62%)"}, "f1": {"hsl(214,0%,88%)"}}
    assert len(browser.texts(".changed")) == 401 and browser.texts(".new text") == ["fresh (new)"]
    browser.click("#intro button")
    assert len(browser.texts(".found")) == 400
    assert browser.texts("#matched") == ["9.09% → 20.69% matched"]


@pytest.mark.slow
def test_a_long_name_and_a_tall_graph_on_a_phone(browser):
    arguments = ", ".join(["std::basic_string<char, std::char_traits<char> >"] * 8)
    name = f"void std::Executor<{arguments}>::dfs({arguments})"
    chain = [name, *(f"f{n}" for n in range(80))]
    calls = "".join(f"fn={a}\ncfn={b}\ncalls=1 1\n1 1000\n" for a, b in zip(chain, chain[1:]))
    draw(browser, write("a.out", f"events: Ir\n{calls}fn=f79\n1 1000\n"), width=360, height=640)
    assert browser.texts("#frames text")[:2] == ["all", "Executor::dfs"]
    browser.hover(middle_of(browser, "dfs"))
    short, counts, _, whole = browser.texts("#details")[0].splitlines()
    assert (short, whole) == ("void std::Executor<…>::dfs(…)", name) and "1,000" in counts
    browser.press(*["ArrowDown"] * 81)
    assert browser.read("scrollY") > 640 and 0 < middle_of(browser, "f79")[1] < 640
    bar = browser.box("#bar")
    assert abs(bar["top"]) <= 1 and bar["right"] <= 360
    assert matched(browser, "dfs") == matched(browser, "char_traits") == "100.00% matched"


STATIC = """static void work(void) { for (volatile int i = 0; i < %d; i++) {} }
void (*%s)(void) = work;
"""
PHASES = """#include "benchcli.h"
extern void (*one)(void), (*two)(void);
__attribute__((noinline)) void parse(void) { one(); __asm__(""); }
int main(void) {
    benchcli_begin("script"); benchcli_begin("parse");
    one(); two();
    benchcli_end("parse"); benchcli_end("script");
    parse();
    return 0;
}
"""


@needs_engine
@pytest.mark.slow
def test_functions_of_one_name_and_a_phase_named_like_a_function():
    for turns in 1000, 90000:
        sources = write("db/util.c", STATIC % (turns, "one")), write(
            "net/util.c", STATIC % (500, "two")
        )
        program = compile_c(write("a.c", PHASES), "a", "-I", API, *sources)
        benchcli("run", "-o", "h.csv", "--phases", "--profiles=p", program)
    rows = {row["phase"]: row for row in read_csv("h.csv")}
    profile = rows[""]["profile"]
    stacks = folded("--phase=parse", profile)
    assert sum(stacks.values()) == int(rows["script/parse"]["instruction"])
    assert "parse" not in functions("--phase=parse", profile)
    assert "parse" in functions("--phase=pars*", profile)
    found = tables("top", "--phase=parse", "--match=^work", profile)["functions"]
    assert [row["Ir"] for row in found] == [
        cost
        for folder in ("db", "net")
        for stack, cost in stacks.items()
        if stack.endswith(f"main;work ({folder}/util.c)")
    ]
    assert "work, db/util.c:1" in benchcli("compare", "h.csv", code=1).stdout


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
