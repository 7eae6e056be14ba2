"""bisect tells the whole rise, and a commit can accept its own."""
from pathlib import Path

import pytest
from repository import commit, set_work, start_project
from support import benchcli, git, needs_engine, tables, write
from test_past import make_history

pytestmark = needs_engine

ACCEPT = "Do more\n\nBenchcli-Accept: ^first$"


def named(*words, code=1):
    found = tables("bisect", *words, "--no-timing", code=code)["culprit"]
    return [(row["revision"][1:], row["verdict"], round(row["share"] / 5) * 5) for row in found]


@pytest.mark.slow
def test_each_commit_that_matters_is_named_largest_first():
    work = {2: 103000, 5: 103500, 9: 127500, 13: 137500}
    commits = make_history(16, {number: {"first": first} for number, first in work.items()})
    assert named(commits[0], "main") == [
        (commits[9], "regression", 65),
        (commits[13], "regression", 25),
        (commits[2], "regression", 10),
    ]
    shown = benchcli("bisect", commits[0], "main", "--no-timing", code=1).stdout
    assert "The commits named make 99% of that; 1% is left" in shown


@pytest.mark.parametrize("came, went, came_again", [(2, 9, 11), (1, 3, 13)])
@pytest.mark.slow
def test_of_a_regression_that_came_again_the_one_that_stands_is_named(came, went, came_again):
    commits = make_history(16, {came: {"first": 150000}, went: {}, came_again: {"first": 150000}})
    assert named(commits[0], "main") == [(commits[came_again], "regression", 100)]


@pytest.mark.slow
def test_a_commit_that_was_partly_undone_has_what_is_left():
    work = {2: 200000, 4: 120000, 6: 180000}
    commits = make_history(8, {number: {"first": first} for number, first in work.items()})
    assert named(commits[0], "main") == [
        (commits[6], "regression", 75),
        (commits[2], "regression", 25),
    ]


def merge(branch):
    git("merge", "-q", "--no-ff", "-m", f"Merge {branch}", branch)
    return git("rev-parse", "--short=12", "HEAD")


def test_merges_are_searched_down_to_the_commit():
    start = start_project()
    git("switch", "-qc", "inner")
    commit()
    set_work(first=150000)
    guilty = commit()
    commit()
    git("switch", "-qc", "outer", start)
    commit("Other")
    merge("inner")
    commit()
    git("switch", "-q", "main")
    commit("Meanwhile")
    outer = merge("outer")
    commit()
    [row] = tables("bisect", start, "main", "--no-timing", "-o", "../b.csv", code=1)["culprit"]
    assert (row["revision"][1:], row["line"]) == (guilty, 5) and row["share"] > 99
    assert outer not in Path("../b.csv").read_text() and guilty in Path("../b.csv").read_text()


@pytest.mark.slow
def test_a_branch_is_not_blamed_for_what_it_took_from_the_main_line():
    start = start_project()
    git("branch", "side")
    set_work(first=150000)
    on_main = commit()
    git("switch", "-q", "side")
    commit("Other")
    merge("main")
    set_work(first=200000)
    on_side = commit()
    git("switch", "-q", "main")
    merge("side")
    assert sorted(named(start, "main")) == sorted(
        [(on_main, "regression", 50), (on_side, "regression", 50)]
    )


def verdicts(*words, code):
    changes = tables("check", "--no-timing", *words, code=code)["changes"]
    return {row["benchmark"]: row["verdict"] for row in changes if row["metric"] == "instruction"}


@pytest.mark.slow
def test_a_trailer_accepts_the_rise_of_its_commit_and_nothing_else():
    start = start_project()
    git("switch", "-qc", "work")
    set_work(first=150000)
    commit()
    assert "Benchcli-Accept: ^first$" in benchcli("check", "--no-timing", code=1).stdout
    git("commit", "-q", "--amend", "-m", ACCEPT)
    accepting = git("rev-parse", "--short=12", "HEAD")
    assert verdicts(code=0)["first"] == "accepted"
    assert f"accepted by {accepting}" in benchcli("check", "--no-timing").stdout
    write("README", "text")
    commit()
    assert verdicts(code=0)["first"] == "accepted"
    assert named(start, "HEAD", code=0) == [(accepting, "accepted", 100)]
    set_work(first=150000, second=150000)
    assert verdicts(code=1) == {"first": "accepted", "second": "regression"}
    set_work(first=154000)
    assert verdicts(code=1)["first"] == "regression"
    later = commit()
    assert verdicts(code=1)["first"] == "regression"
    assert [row[:2] for row in named(start, "HEAD")] == [
        (accepting, "accepted"),
        (later, "regression"),
    ]


def test_a_trailer_that_is_no_pattern_accepts_nothing():
    start_project()
    git("switch", "-qc", "work")
    set_work(first=150000)
    commit("Do more\n\nBenchcli-Accept: first(")
    assert "accepts nothing" in benchcli("check", "--no-timing", code=1).stderr


def test_a_history_is_measured_from_the_accepted_level():
    start_project()
    benchcli("run", "-o", "h.csv", "--revisions", "HEAD")
    set_work(first=150000)
    commit(ACCEPT)
    benchcli("run", "-o", "h.csv", "--revisions", "HEAD~1..")
    assert "accepted" in benchcli("compare", "h.csv").stdout
    assert "accepted" in benchcli("trend", "h.csv").stdout
    benchcli("report", "h.csv", "-o", "../r.html")
    assert "ccepted" in Path("../r.html").read_text().split("<script")[0]
    set_work(first=165000)
    commit()
    benchcli("run", "-o", "h.csv", "--revisions", "HEAD~1..")
    benchcli("compare", "h.csv", code=1)
    steps = [s for s in tables("trend", "h.csv", code=1)["steps"] if s["metric"] == "instruction"]
    assert [step["state"] for step in steps] == ["accepted", "stands"]
    assert steps[1]["worse_percent"] == pytest.approx(steps[1]["percent"], abs=0.1)


@pytest.mark.slow
def test_each_count_that_rose_has_its_own_commits():
    memory = "volatile char *block = calloc(1, 1 << 23); for (int i = 0; i < 1 << 23; i += 4096) "
    larger = {"extra": memory + "block[i] = 1;"}
    commits = make_history(8, {2: larger, 5: {**larger, "first": 9000000}})
    rows = tables("bisect", commits[0], "main", "--no-timing", "--filter=first", code=1)["culprit"]
    found = [(row["revision"][1:], row["metric"] == "peak_memory") for row in rows]
    assert found == [(commits[2], True), (commits[5], False)]
