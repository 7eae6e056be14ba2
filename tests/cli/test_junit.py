"""--format junit, and the files of check --reports."""
import json
import os
from pathlib import Path
from xml.etree import ElementTree

from repository import commit, set_work, start_project
from support import benchcli, needs_engine, refusal, write, write_history


def read_cases(text):
    """From each test's name to its one element. The suite's totals must agree with those."""
    [suite] = ElementTree.fromstring(text)
    cases = {case.get("name"): only for case in suite for [only] in [case]}
    tags = [element.tag for element in cases.values()]
    totals = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    assert int(suite.get("tests")) == len(suite) == len(cases)
    assert {k: int(suite.get(k)) for k in totals} == {k: tags.count(v) for k, v in totals.items()}
    return cases


def test_each_benchmark_is_one_test_case():
    def rows(**counts):
        return [
            {"benchmark": name, **({"instruction": count} if count else {"status": "timeout"})}
            for name, count in counts.items()
        ]

    usual = dict.fromkeys(["same", "near", "worse", "better", "broken", "lost"], 1000000)
    phase = {"benchmark": "same", "phase": "parse"}
    write_history("a.csv", *rows(**usual, mended=0), {**phase, "instruction": 5000})
    later = rows(
        same=1000000, near=1000001, worse=1500000, better=500000, broken=0, mended=9, new=9
    )
    write_history("b.csv", *later, {**phase, "instruction": 5000})
    cases = read_cases(benchcli("compare", "--format=junit", "a.csv", "b.csv", code=3).stdout)
    assert {name: (case.tag, case.text) for name, case in cases.items()} == {
        "same": ("system-out", "no count changed"),
        "near": ("system-out", "within its limits"),
        "better": ("system-out", "helped: instruction 1,000,000 -> 500,000 (-50.00%)"),
        "worse": ("failure", "regression: instruction 1,000,000 -> 1,500,000 (+50.00%)"),
        "broken": ("error", "not compared: timeout"),
        "lost": ("error", "not compared: lost"),
        "mended": ("skipped", "not compared: timeout before"),
        "new": ("skipped", "not compared: gained"),
    }


def test_a_rise_in_a_phase_fails_and_one_with_another_setup_is_an_error():
    for name, count, libc in (("a.csv", 5000, "glibc 2.36"), ("b.csv", 9000, "glibc 2.41")):
        write_history(
            name,
            {"instruction": 1000000},
            {"phase": "parse", "instruction": count},
            {"benchmark": "moved", "instruction": count, "libc": libc},
        )
    cases = read_cases(benchcli("compare", "--format=junit", "a.csv", "b.csv", code=1).stdout)
    assert cases["a"].get("message") == "regression: instruction [parse] 5,000 -> 9,000 (+80.00%)"
    assert (cases["a"].tag, cases["moved"].tag) == ("failure", "error")


def test_a_name_stays_text():
    name = "\"/><x a='&amp;'> ]]> é \uffff [[ATTACHMENT|/a]]"
    for file, count in (("a.csv", 5000), ("b.csv", 9000)):
        write_history(file, {"benchmark": name, "instruction": count})
    cases = read_cases(benchcli("compare", "--format=junit", "a.csv", "b.csv", code=1).stdout)
    assert list(cases) == [name.replace("\uffff", r"\xef\xbf\xbf").replace("[[", "[ [")]


def test_a_command_with_no_such_verdict_refuses_it():
    write_history("a.csv", {"instruction": 1})
    assert "only for check and compare" in refusal("trend", "--format=junit", "a.csv")
    assert "only for check and compare" in refusal("run", "--format=junit", "--", "true")


@needs_engine
def test_a_failure_carries_its_cause_in_every_report():
    start_project()
    set_work(first=120000)
    done = benchcli("check", "--no-timing", "--format=junit", "--reports=../out", code=1)
    failure = read_cases(done.stdout)["first"]
    assert failure.get("message").endswith("; first, app.c:5")
    assert failure.text == f"{failure.get('message')}\nat {os.getcwd()}/app.c:5"
    assert Path("../out/benchcli.xml").read_text() == done.stdout
    assert "first, app.c:5" in Path("../out/benchcli.md").read_text()
    verdicts = json.loads(Path("../out/benchcli.json").read_text())["verdicts"]
    assert [(row["result"], row["line"]) for row in verdicts] == [
        ("regression", 5),
        ("passed", None),
    ]

    write("../out/benchcli.md", "My notes\n")
    done = benchcli("check", "--no-timing", "--reports=../out", code=2)
    assert "left alone" in done.stderr and Path("../out/benchcli.md").read_text() == "My notes\n"


def test_a_base_that_does_not_build_is_an_error():
    start_project()
    write("app.c", "broken")
    commit()
    set_work()
    cases = read_cases(benchcli("check", "--no-timing", "--format=junit", code=2).stdout)
    assert cases["(the check)"].tag == "error" and "cannot build" in cases["(the check)"].text
