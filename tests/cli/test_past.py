"""run --revisions and bisect, and the order of a history's commits."""
import csv
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from repository import commit, set_work, snapshot, start_project, start_repository, take_count
from support import (
    FIRST_COLUMNS,
    benchcli,
    git,
    needs_engine,
    on_terminal,
    read_csv,
    refusal,
    tables,
    write,
)
from test_nightly import nightly

pytestmark = needs_engine


def make_history(count, changes):
    """`changes` has the arguments of set_work from some commits on. Commit 0 is the start."""
    commits = [start_project()]
    for number in range(1, count):
        if number in changes:
            set_work(**changes[number])
        commits.append(commit(f"It's #{number}, 100%"))
    return commits


def steps(*words, code=1):
    found = tables("trend", "h.csv", *words, code=code)["steps"]
    return [
        (s["benchmark"], s["revision_before"][1:], s["revision"][1:])
        for s in found
        if s["metric"] == "instruction"
    ]


def culprits(*words):
    return {row["benchmark"]: row for row in tables("bisect", *words, code=1)["culprit"]}


def test_past_commits_are_measured_once():
    commits = make_history(8, {3: {"first": 120000}})
    before = snapshot()
    assert (
        benchcli("run", "--revisions", "HEAD~7..HEAD", "--every", 4, "-o", "../h.csv").stdout == ""
    )
    assert snapshot() == before
    assert [row["revision"][1:] for row in read_csv("../h.csv")][::2] == [
        commits[i] for i in (1, 5, 7)
    ]
    assert take_count() == 3
    for builds in 4, 0:
        benchcli("run", "--revisions", "HEAD~7..HEAD", "-o", "../h.csv")
        assert take_count() == builds
    os.chdir("..")
    assert steps() == [("first", commits[2], commits[3])]
    assert (
        f"""{commits[2]} -> {commits[3]} "It's #3, 100%\""""
        in benchcli("trend", "h.csv", code=1).stdout
    )
    assert {row["author"] for row in read_csv("h.csv")} == {"test"}


@pytest.mark.parametrize("columns", ["all", "of 1.0"])
def test_rows_take_their_place_in_any_order_of_measuring(columns):
    commits = make_history(6, {2: {"first": 120000}, 5: {"first": 120000, "second": 150000}})
    if columns != "all":
        write("h.csv", ",".join(FIRST_COLUMNS) + "\n")
    for number in 4, 0, 5, 2:
        git("checkout", "-q", commits[number])
        subprocess.run(["make", "-sB"], check=True)
        benchcli("run", "-o", "h.csv", "--profiles", "../p")
    benchcli("run", "--revisions", f"{commits[0]}..main", "-o", "h.csv", "--profiles", "../p")
    rows = list(csv.reader(open("h.csv")))
    assert len(rows) == 1 + 2 * 6
    os.mkdir("../elsewhere")
    os.chdir("../elsewhere")
    csv.writer(open("h.csv", "w")).writerows(rows[:1] + random.Random(1).sample(rows[1:], 12))
    shutil.rmtree("../project")
    assert steps() == [("first", commits[1], commits[2]), ("second", commits[4], commits[5])]
    assert steps("--new") == [("second", commits[4], commits[5])]
    text = benchcli("compare", "h.csv", code=1).stdout
    assert f"{commits[4]} -> {commits[5]} \"It's #5" in text and "second, app.c:9" in text
    benchcli("report", "h.csv", "-o", "r.csv", "--metric", "instruction")
    assert [row["revision"][1:] for row in read_csv("r.csv")] == commits
    benchcli("prune", "h.csv", "../p", "--keep", 1)
    assert "app.c:5" in tables("trend", "h.csv", code=1)["steps"][0]["cause"]


def test_filling_a_gap_leaves_a_small_regression_standing():
    commits = make_history(3, {1: {"first": 108000}})
    for number in 0, 2:
        git("checkout", "-q", commits[number])
        subprocess.run(["make", "-sB"], check=True)
        benchcli("run", "-o", "h.csv")
    assert steps() == [("first", commits[0], commits[2])]
    benchcli("run", "--revisions", "main", "-o", "h.csv")
    assert steps() == [("first", commits[0], commits[1])]


def test_batches_are_picked_by_gits_names():
    commits = make_history(5, {2: {"first": 120000}})
    git("tag", "-am", "release", "v1", commits[1])
    git("branch", "unmeasured", commits[3])
    benchcli("run", "--revisions", "HEAD~4..HEAD~2", "-o", "h.csv", "--profiles", "../p")
    benchcli("run", "--revisions", "HEAD~..HEAD", "-o", "h.csv", "--label", "HEAD~3")
    benchcli("compare", "h.csv", "--before", "v1", "--after", "main", code=1)
    benchcli("compare", "h.csv", "--before", "HEAD~2", "--after", "main")
    benchcli("compare", "h.csv", "--before", "v1", "--after", "HEAD~3", code=1)
    assert commits[2] in refusal("compare", "h.csv", "--before", "unmeasured")
    assert len(steps("--since", "v1")) == 1
    assert steps("--since", "unmeasured", code=0) == []
    found = tables("diff", "h.csv", "--filter", "first", "--before", "v1", "--after", "HEAD~2")
    assert found["functions"][0]["function"] == "first"


def test_a_commit_that_does_not_build_gets_no_rows():
    commits = make_history(4, {2: {"extra": "oops"}, 3: {}})
    done = benchcli("run", "--revisions", "HEAD~3..", "-o", "h.csv", code=3)
    assert f"{commits[2]}: the build" in done.stderr and "oops" in done.stderr
    assert {row["revision"][1:] for row in read_csv("h.csv")} == {commits[1], commits[3]}
    assert "-o FILE" in refusal("run", "--revisions", "HEAD~3..")
    assert "needs --revisions" in refusal("run", "--build", "make")


def test_bisect_finds_each_benchmarks_commit_and_line():
    commits = make_history(33, {5: {"first": 120000}, 27: {"first": 120000, "second": 130000}})
    before = snapshot()
    found = culprits(commits[0], "main", "--no-timing")
    assert snapshot() == before
    first, second = found["first"], found["second"]
    assert (first["revision"], first["subject"], first["line"]) == (
        "g" + commits[5],
        "It's #5, 100%",
        5,
    )
    assert (second["revision"], second["function"], second["line"]) == (
        "g" + commits[27],
        "second",
        9,
    )
    assert (
        first["after"] - first["before"] == pytest.approx(6 * 20000, rel=0.35)
        and first["note"] == ""
    )
    # Each benchmark runs twice at both ends, and then once at each of its five steps.
    assert take_count() <= 2 + 5 + 4 and take_count("builds.runs") <= 2 * (2 * 2 + 5)
    assert list(culprits(commits[6], "main", "--no-timing")) == ["second"]
    assert take_count("builds.runs") <= 4 + 2 + 5
    assert "No regression" in benchcli("bisect", commits[28], "main").stdout
    assert "older commit first" in refusal("bisect", "main", commits[0])


@pytest.mark.slow
def test_bisect_steps_around_commits_that_do_not_build():
    broken = {"extra": "oops"}
    commits = make_history(
        17,
        {
            6: broken,
            11: {},
            13: {"first": 120000},
            14: broken,
            15: {"first": 120000, "second": 130000},
        },
    )
    found = culprits(commits[0], "main")
    assert (found["first"]["revision"], found["first"]["note"]) == ("g" + commits[13], "")
    assert (
        found["second"]["revision"] == "g" + commits[15] and commits[14] in found["second"]["note"]
    )


@pytest.mark.slow
def test_bisect_says_when_a_rise_is_spread():
    commits = make_history(
        9, {n: {"first": 100000 + 900 * n, "second": 100000 + 9000 * n} for n in range(1, 9)}
    )
    found = culprits(commits[0], "main")
    assert (
        found["first"]["revision"] == "g" + commits[2]
        and "only takes it past" in found["first"]["note"]
    )
    rows = tables("bisect", commits[0], "main", "--filter=second", code=1)["culprit"]
    assert {row["revision"][1:] for row in rows} == set(commits[1:])


def test_a_latest_commit_that_does_not_build_is_in_the_report():
    commits = make_history(4, {3: {"extra": "oops"}})
    for _ in range(2):
        benchcli("run", "--revisions", "HEAD~3..", "-o", "h.csv", code=3)
    benchcli("report", "h.csv", "-o", "../r.html")
    assert f"The latest commit, {commits[3]}, does not build." in Path("../r.html").read_text()
    set_work(first=120000)
    commit()
    benchcli("run", "--revisions", "HEAD~1..", "-o", "h.csv")
    assert [step[0] for step in steps()] == ["first"]


def test_a_new_script_runs_at_every_commit():
    start_repository()
    commits = []
    for count in 1000, 1000, 90000, 90000:
        write("lib.sh", f"seq {count}")
        commits.append(commit())
    write("bench.sh", ". ./lib.sh")
    assert culprits(commits[0], "HEAD", "bench.sh")["bench.sh"]["revision"] == "g" + commits[2]
    assert re.search(
        r"step 3 of about \d, \d+:\d\d left", on_terminal("bisect", commits[0], "HEAD", "bench.sh")
    )


def test_the_nightly_job_names_the_commit():
    start_project()
    options = [
        "--bisect",
        "--build",
        "make -s",
        "--results",
        "../results",
        "--",
        "-j2",
        "--label",
        "x",
    ]
    assert nightly(*options) == ""
    commit()
    set_work(second=130000)
    guilty = commit("Do more")
    commit()
    assert f'{guilty} "Do more", by test' in nightly(*options, code=1)
    for _ in range(2):
        assert "<h3>Do more</h3>" in Path("../results/report.html").read_text()
        assert nightly(*options) == ""
