"""What benchcli 2.0 wrote, in tests/data/release-2.0/project, opens whole and can be continued."""
import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from support import DATA, benchcli, compile_c, folded, git, needs_engine, read_csv, tables, write

SUM = "sum (size=100000)"


@pytest.fixture(autouse=True)
def stored(own_folders):
    shutil.copytree(DATA / "release-2.0/project", ".", dirs_exist_ok=True)
    for path in [Path(), *Path().rglob("*")]:
        path.chmod(0o755)


def have_cells(rows, old):
    return [{name: row[name] for name in old[0]} for row in rows] == old


@pytest.mark.parametrize("name", ["history.csv", "bisected.csv"])
def test_every_cell_of_a_history_is_read(name):
    benchcli("merge", "-o", "copy.csv", name)
    assert have_cells(read_csv("copy.csv"), read_csv(name))


def test_every_value_of_printed_rows_is_read():
    benchcli("merge", "-o", "copy.csv", "results.json")
    old = json.loads(Path("results.json").read_text())["results"]
    for before, after in zip(old, read_csv("copy.csv"), strict=True):
        for name, value in before.items():
            if isinstance(value, dict):
                value = " ".join(f"{key}={count}" for key, count in value.items())
            assert after[name] == ("" if value is None else str(value))


def test_the_profiles_have_the_counts_of_their_rows_and_give_causes():
    rows = [row for row in read_csv("history.csv") if row["profile"]]
    assert len(rows) == 4
    for row in rows:
        assert sum(folded(row["profile"]).values()) == int(row["instruction"])
    [render] = [row for row in read_csv("history.csv") if row["phase"] == "script/render"][1:]
    stacks = folded("--phase=render", rows[3]["profile"])
    assert sum(stacks.values()) == int(render["instruction"])
    causes = tables("compare", "history.csv", code=3)["causes"]
    assert {(SUM, "main", 13, "add_up"), ("page", "render", 2, "md5")} <= {
        (cause["benchmark"], cause["function"], cause["line"], cause["callee"]) for cause in causes
    }


def test_its_reports_are_replaced_and_name_what_it_bisected():
    git("init", "-q", "-b", "other")
    git("fetch", "-q", "repository.bundle", "main:main")
    table = read_csv("report.csv")
    for name in "report.html", "report.xlsx", "report.csv":
        benchcli("report", "history.csv", "-o", name, "--bisected", "bisected.csv")
    assert read_csv("report.csv") == table
    rows = openpyxl.load_workbook("report.xlsx")["regressions"].values
    assert any(SUM in row and "Sum twice" in row for row in rows)
    assert "Sum twice" in Path("report.html").read_text()
    benchcli("flame", "-o", "change.svg", "history.csv", "--filter", "sum")
    assert "add_up" in Path("change.svg").read_text()


def test_its_page_is_kept_once_since_it_cannot_show_an_edit():
    edited = Path("report.html").read_text().replace("<main>", "<main><p>Ask about the rise")
    write("report.html", edited)
    write("report.html.old", "mine")
    assert "report.html-2.old" in benchcli("report", "history.csv", "-o", "report.html").stderr
    assert benchcli("report", "history.csv", "-o", "report.html").stderr == ""
    kept = {path.name: path.read_text() for path in Path().glob("*.old")}
    assert kept == {"report.html.old": "mine", "report.html-2.old": edited}


@needs_engine
def test_the_suite_runs_and_the_history_goes_on():
    old = read_csv("history.csv")
    write("rows", "20000")
    source = Path("sum.c.txt").read_text()
    for factor in "* 2", "* 3":
        compile_c(write("sum.c", source.replace("* 2", factor)), "sum")
        done = benchcli("run", "-o", "history.csv", "--phase-log", "phases.csv", code=3)
    assert "benchcli.ini:11: real-paths" in done.stderr
    rows = read_csv("history.csv")
    assert have_cells(rows[: len(old)], old)
    names = [(row["benchmark"], row["phase"], row["status"]) for row in rows]
    assert names == names[: len(old) // 2] * 4
    steps = tables("trend", "history.csv", "--filter", "sum", code=1)["steps"]
    assert (600_804, 1_200_804) in [(step["before"], step["after"]) for step in steps]
    assert (steps[-1]["verdict"], steps[-1]["state"]) == ("regression", "stands")
