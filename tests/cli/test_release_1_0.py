"""What benchcli 1.0 wrote, in tests/data/release-1.0, opens whole and can be continued."""
import gzip
import re
import shutil
from pathlib import Path

import openpyxl
import pytest
from support import (
    LATER_COLUMNS,
    ROOT,
    benchcli,
    compile_c,
    folded,
    needs_engine,
    read_csv,
    tables,
    write,
)

SUM = "sum (size=100000)"


@pytest.fixture(autouse=True)
def stored(own_folders):
    shutil.copytree(ROOT / "tests/data/release-1.0", ".", dirs_exist_ok=True)
    for path in [Path(), *Path().rglob("*")]:
        path.chmod(0o755)


def test_every_cell_of_the_history_is_read():
    benchcli("merge", "-o", "copy.csv", "history.csv")
    old = read_csv("history.csv")
    assert len(old) == 14
    assert [{name: row[name] for name in old[0]} for row in read_csv("copy.csv")] == old


def test_the_profiles_are_read_whole_and_give_causes():
    rows = [row for row in read_csv("history.csv") if row["profile"]]
    assert len(rows) == 4
    for row in rows:
        text = gzip.decompress(Path(row["profile"]).read_bytes()).decode()
        total = int(re.search(r"(?m)^(?:summary|totals): (\d+)", text)[1])
        assert sum(folded(row["profile"]).values()) == total
        # In 1.0, PHP's profile came from a second run.
        assert total == int(row["instruction"]) or row["benchmark"] == "page"
    causes = tables("compare", "history.csv", code=3)["causes"]
    assert {(SUM, "add_up"), ("page", "render")} <= {
        (cause["benchmark"], cause["function"]) for cause in causes
    }


def test_its_reports_are_replaced():
    for name in "report.html", "report.xlsx":
        benchcli("report", "history.csv", "-o", name)
    headline = openpyxl.load_workbook("report.xlsx")["regressions"]["A1"].value
    assert headline.startswith(
        "broken failed in its latest batch. 2 of 3 benchmarks are worse than they were"
    )
    assert headline in Path("report.html").read_text()


@needs_engine
def test_the_suite_runs_and_the_history_goes_on():
    old = Path("history.csv").read_bytes().splitlines()
    write("rows", "20000")
    Path("sum.c.txt").rename("sum.c")
    for factor in 2, 3:
        compile_c("sum.c", "sum", f"-DFACTOR={factor}")
        benchcli("run", "-o", "history.csv", "--label", f"factor {factor}", code=3)
    lines = Path("history.csv").read_bytes().splitlines()
    assert lines[0].startswith(old[0] + b",threads,")
    assert lines[1 : len(old)] == [line + b"," * len(LATER_COLUMNS) for line in old[1:]]
    names = [(row["benchmark"], row["phase"], row["status"]) for row in read_csv("history.csv")]
    assert names == names[:7] * 4
    changes = tables("compare", "history.csv", "--filter", "sum", code=1)["changes"]
    assert [row["change"] for row in changes if row["metric"] == "instruction"] == [600_000]
    steps = tables("trend", "history.csv", "--filter", "sum", code=1)["steps"]
    assert (729_856, 1_329_856) in [(step["before"], step["after"]) for step in steps]
