import datetime
import os
import re
import resource
import zipfile
from pathlib import Path

import openpyxl
import pytest
from support import (
    benchcli,
    night,
    read_csv,
    refusal,
    start,
    wait_until,
    write,
    write_history,
)

TAG = "<img src=x onerror=\"document.title='run'\"></script>"


@pytest.fixture(autouse=True)
def history(own_folders):
    rows = [
        {
            "night": number,
            "benchmark": name,
            "instruction": value,
            "data_l1_miss": 5000,
            "revision": f"r{number}{TAG}",
            "counters": f"nodes={number} status=1",
        }
        for number, value in enumerate([1000, 1000, 1200])
        for name in ("plain", TAG, "=1+1")
    ]
    rows[4] = {"night": 1, "benchmark": TAG, "status": "failed"}
    write_history("h.csv", *rows, {"benchmark": "plain", "phase": "script", "instruction": 2**60})


def test_the_workbook():
    benchcli("report", "h.csv", "-o", "r.xlsx")
    book = openpyxl.load_workbook("r.xlsx")
    assert book.sheetnames[:4] == ["regressions", "summary", "steps", "charts"]
    assert book.sheetnames[4:] == ["instruction", "data_l1_miss", "rows"]
    [headline, *_], _, *rows = book["regressions"].values
    assert headline.startswith("3 of 3 benchmarks are worse than they were, above all ")
    assert {row[:4] for row in rows} == {
        (name, "stands", 0.2, "instructions") for name in ("plain", TAG, "=1+1")
    }
    header, *rows = book["instruction"].values
    assert header == ("time_utc", "plain", TAG, "=1+1", "revision")
    assert [row[:4] for row in rows[:2]] == [
        (datetime.datetime(2026, 1, 1, 3), 1000, 1000, 1000),
        (datetime.datetime(2026, 1, 2, 3), 1000, None, 1000),
    ]
    assert list(book["summary"].values)[1][4:] == (1200, 0.2, 5000, 0, 0.2, 0.2, 0, 0)
    header, *rows = book["rows"].values
    assert header[-2:] == ("nodes", "counters.status") and rows[6][-2:] == (2, 1)
    assert len(rows) == 10 and rows[9][4] == f"{2**60:,}"
    for sheet in book:
        assert all(cell.data_type != "f" for row in sheet for cell in row)
        frozen = "A3" if sheet.title == "regressions" else "B2"
        assert sheet.title == "charts" or (sheet.freeze_panes == frozen and sheet.auto_filter.ref)
    archive = zipfile.ZipFile("r.xlsx")
    charts = [archive.read(name) for name in archive.namelist() if "charts/chart" in name]
    assert len(charts) == 6 and all(b'<c:min val="0"/>' in chart for chart in charts)


def test_a_large_workbook_is_whole():
    rows = [{"night": n // 50, "benchmark": n % 50, "instruction": n} for n in range(21000)]
    write_history("h.csv", *rows)
    benchcli("report", "h.csv", "-o", "r.xlsx")
    book = openpyxl.load_workbook("r.xlsx", read_only=True)
    assert [row[4] for row in book["rows"].values][1:] == list(range(21000))


def test_the_wide_table():
    benchcli("report", "h.csv", "-o", "r.csv")
    assert read_csv("r.csv")[1] == {
        "time_utc": night(1),
        "plain": "1000",
        TAG: "",
        "'=1+1": "1000",
        "revision": f"r1{TAG}",
    }
    benchcli("report", "h.csv", "-o", "r.csv", "--metric", "nodes")
    assert [row["plain"] for row in read_csv("r.csv")] == ["0", "1", "2"]
    benchcli("report", "h.csv", "-o", "r.csv", "--phases")
    assert read_csv("r.csv")[0]["plain [script]"] == str(2**60)
    assert '"nodse" is not a count' in refusal(
        "report", "h.csv", "-o", "r.csv", "--metric", "nodse"
    )


def test_a_history_is_never_replaced():
    before = Path("h.csv").read_bytes()
    os.symlink("h.csv", "link.html")
    write("other.csv", before)
    for name in ("h.csv", "./h.csv", "link.html", "other.csv"):
        assert "choose another name" in refusal("report", "h.csv", "-o", name)
        assert Path(name).read_bytes() == before
    assert ".html, .xlsx or .csv" in refusal("report", "h.csv", "-o", "r.pdf")


@pytest.mark.parametrize("name", ["r.html", "r.xlsx", "r.csv"])
def test_a_failed_write_leaves_the_old_report(name):
    benchcli("report", "h.csv", "-o", name)
    old = Path(name).read_bytes()
    message = refusal(
        "report",
        "h.csv",
        "-o",
        name,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert f"cannot write {name}" in message
    assert Path(name).read_bytes() == old and sorted(os.listdir()) == ["h.csv", name]


def test_counters_of_any_name_get_sheets():
    write_history("h.csv", {"counters": "a/b=1 a:b=2 rows=3"})
    benchcli("report", "h.csv", "-o", "r.xlsx", "--metric=a/b", "--limit=a:b=1", "--limit=rows=1")
    book = openpyxl.load_workbook("r.xlsx")
    assert [book[name]["B2"].value for name in book.sheetnames[4:-1]] == [1, 2, 3]


def test_only_a_report_is_replaced():
    openpyxl.Workbook().save("mine.xlsx")
    benchcli("report", "h.csv", "-o", "edited.xlsx")
    openpyxl.load_workbook("edited.xlsx").save("edited.xlsx")
    write("utf16.csv", Path("h.csv").read_text().encode("utf-16"))
    write("notes.csv", "time_utc,note\n")
    write("index.html", "<!DOCTYPE html>\n<title>mine</title>\n")
    for name in ("mine.xlsx", "edited.xlsx", "utf16.csv", "notes.csv", "index.html"):
        before = Path(name).read_bytes()
        assert "is not a report" in refusal("report", "h.csv", "-o", name)
        assert Path(name).read_bytes() == before
    for name in ("r.html", "r.xlsx", "r.csv") * 2:
        benchcli("report", "h.csv", "-o", name)


@pytest.mark.parametrize(
    "name, edit",
    [
        ("r.html", lambda text: text + "<p>Ask about the rise\n"),
        ("r.html", lambda text: text.replace("</html>", "<p>Ask about the rise</html>")),
        ("r.html", lambda text: text.replace("<main>", "<main><p>Ask about the rise")),
        ("r.html", lambda text: text.replace("</html>", "<p>Ask about the rise\n</html>")),
        ("r.csv", lambda text: text.replace('"r, ""1"""', "g0123456789ab is the new parser")),
        ("r.csv", lambda text: text.replace('"r, ""1"""', "the new parser")),
        ("r.csv", lambda text: text + "Ask about the rise\n"),
        ("r.csv", lambda text: text.rstrip() + ",the new parser\n"),
        ("r.csv", lambda text: text.replace(",77,", ",77 (the new parser),")),
    ],
)
def test_a_report_with_notes_is_left_alone(name, edit):
    write_history("h.csv", {"benchmark": "a,b", "instruction": 77, "revision": 'r, "1"'})
    for _ in range(2):
        benchcli("report", "h.csv", "-o", name)
    edited = edit(Path(name).read_text())
    write(name, edited)
    assert "the report has been edited" in refusal("report", "h.csv", "-o", name)
    assert Path(name).read_text() == edited


@pytest.mark.parametrize("header", ["a (slow since March),b", "a [slow],b", "a,my target"])
def test_a_table_with_a_note_in_its_header_is_left_alone(header):
    write_history("h.csv", *({"benchmark": name, "instruction": 7} for name in "ab"))
    benchcli("report", "h.csv", "-o", "r.csv")
    edited = write("r.csv", Path("r.csv").read_text().replace("a,b", header)).read_text()
    assert "names no benchmark of h.csv" in refusal("report", "h.csv", "-o", "r.csv")
    assert Path("r.csv").read_text() == edited


def test_a_table_is_replaced_by_one_with_other_columns():
    names = [("a", ""), ("a", "p"), ('=b, "c"', ""), ("d --token=abcdefgh", "")]
    write_history("h.csv", *({"benchmark": b, "phase": p, "instruction": 7} for b, p in names))
    benchcli("report", "h.csv", "-o", "r.csv", "--phases")
    write("benchcli.ini", "[new]\ncommand = true\nwas = a\n")
    benchcli("report", "h.csv", "-o", "r.csv", "--filter", "new")
    assert list(read_csv("r.csv")[0]) == ["time_utc", "new", "revision"]


def test_a_signal_leaves_no_draft():
    write_history("h.csv", *({"night": n, "instruction": n} for n in range(30000)))
    child = start("report", "h.csv", "-o", "r.xlsx")
    descriptors = Path(f"/proc/{child.pid}/fd")

    def is_writing():
        targets = [os.path.realpath(link) for link in descriptors.iterdir()]
        return any(t.startswith(os.getcwd()) and not t.endswith("h.csv") for t in targets)

    wait_until(is_writing)
    child.kill()
    child.communicate()
    assert os.listdir() == ["h.csv"]


def test_a_workbook_holds_odd_names_sheets_and_large_counts():
    counts = [10**15 - 1, 10**15 + 1]
    rows = [{"night": n, "benchmark": "a\uffffb", "l2": count} for n, count in enumerate(counts)]
    write_history("h.csv", *rows)
    benchcli("report", "h.csv", "-o", "r.xlsx", "--metric", "l2")
    header, *values = openpyxl.load_workbook("r.xlsx")["l2"].values
    assert header[1] == "a\\xef\\xbf\\xbfb"
    assert [row[1] for row in values] == [counts[0], f"{counts[1]:,}"]
    chart = zipfile.ZipFile("r.xlsx").read("xl/charts/chart1.xml").decode()
    assert re.findall("<c:f>(.*?)<", chart) == ["'l2'!$B$1", "'l2'!$A$2:$A$3", "'l2'!$B$2:$B$3"]
    assert f"<c:v>{counts[0]}</c:v>" in chart


def test_benchmarks_with_batches_of_their_own_leave_cells_empty():
    rows = [{"night": n, "benchmark": "abc"[n % 3], "instruction": n + 1} for n in range(4)]
    write_history("h.csv", *rows)
    expected = [(1, None, None), (None, 2, None), (None, None, 3), (4, None, None)]
    benchcli("report", "h.csv", "-o", "r.xlsx")
    benchcli("report", "h.csv", "-o", "r.csv")
    assert [row[1:4] for row in openpyxl.load_workbook("r.xlsx")["instruction"].values][
        1:
    ] == expected
    found = [tuple(int(row[b]) if row[b] else None for b in "abc") for row in read_csv("r.csv")]
    assert found == expected
