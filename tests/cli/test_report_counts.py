"""The counts of the kernel, servers and memory, in a history that gains them late."""
import csv
import re
import zipfile

import openpyxl
import pytest
from support import (
    COLUMNS,
    ENGINE_COUNTS,
    benchcli,
    read_csv,
    tables,
    write,
    write_history,
)
from test_nightly import nightly
from test_report_page import as_text, cards, headline, overview, report

OLD = {"instruction": 10**6, "estimated_cycles": 2 * 10**6}
NEW = {
    **OLD,
    **dict.fromkeys(ENGINE_COUNTS, 0),
    **{"system_calls": 900, "peak_memory": 2**26, "predicted_cycles": 500_000},
}


def write_nights(*rows):
    write_history("h.csv", *({"night": n, "revision": f"r{n}", **r} for n, r in enumerate(rows)))


def drop_new_columns(path):
    rows = read_csv(path)
    with open(path, "w", newline="") as file:
        names = COLUMNS[: COLUMNS.index(ENGINE_COUNTS[0])]
        writer = csv.DictWriter(file, names, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def workbook(*words):
    benchcli("report", "h.csv", "-o", "r.xlsx", *words)
    return openpyxl.load_workbook("r.xlsx")


def chart_titles():
    archive = zipfile.ZipFile("r.xlsx")
    charts = [archive.read(name).decode() for name in archive.namelist() if "charts/chart" in name]
    return [re.search("<a:t>(.*?)</a:t>", chart)[1] for chart in charts]


@pytest.mark.parametrize("script", ["", "instruction=1000 predicted_cycles=700 syncs=3"])
def test_the_first_batch_with_the_new_counts_raises_no_alarm(script):
    first = {**NEW, **dict.fromkeys(ENGINE_COUNTS, 10**7), "script": script}
    write_nights(*[{**OLD, "script": script.split(" ")[0]}] * 3, first)
    assert benchcli("compare", "h.csv").stderr == ""
    assert {row["verdict"] for row in tables("compare", "h.csv")["changes"]} <= {"unchanged"}
    assert tables("trend", "h.csv")["steps"] == []
    for words in ["trend", "--new"], ["report", "-o", "r.xlsx"], ["report", "-o", "r.csv"]:
        done = benchcli(*words, "h.csv")
        assert (done.stdout, done.stderr) == ("", "")
    assert headline(report()) == "No regression was found."


def test_a_run_against_an_older_baseline_is_silent():
    benchcli("run", "-o", "h.csv", "--", "true")
    drop_new_columns("h.csv")
    done = benchcli("run", "-o", "h.csv", "--baseline", "h.csv", "--", "true")
    assert (done.stdout, done.stderr) == ("", "")
    assert list(read_csv("h.csv")[0]) == COLUMNS


def test_the_first_night_after_an_upgrade_sends_no_mail():
    write("benchcli.ini", "[idle]\ncommand = true\n")
    assert nightly() == ""
    drop_new_columns("benchcli-results/history.csv")
    assert nightly() == ""
    old, new = read_csv("benchcli-results/history.csv")
    assert list(new) == COLUMNS and old["predicted_cycles"] == ""


def test_predicted_cycles_lead_while_they_are_measured():
    write_nights(OLD, NEW, {**NEW, "instruction": 1_200_000, "predicted_cycles": 550_000})
    page = report()
    assert "a (+10.0% predicted cycles) since r2" in headline(page)
    assert overview(page) == [["a", "+10.00%", "+10.00%", "+10.00%", "550,000"]]
    assert "Predicted cycles go back to 2026-01-02, and instructions to 2026-01-01" in as_text(page)
    write_nights(NEW, OLD)
    assert overview(report())[0][-1] == "1,000,000"


def test_an_older_regression_still_stands():
    write_nights({**OLD, "instruction": 800_000}, OLD, NEW)
    assert "a (+25.0% instructions) since r1" in headline(report())


@pytest.mark.parametrize(
    "rows, words, values",
    [
        ([NEW, {"status": "failed"}, NEW], [], ["500000", "", "500000"]),
        ([OLD, NEW], [], ["1000000", "1000000"]),
        ([OLD, NEW], ["--metric", "syncs"], ["", "0"]),
    ],
)
def test_the_table_has_predicted_cycles_if_they_span_the_history(rows, words, values):
    write_nights(*rows)
    benchcli("report", "h.csv", "-o", "r.csv", *words)
    assert [row["a"] for row in read_csv("r.csv")] == values


def test_a_count_that_is_always_0_gets_no_sheet_or_chart():
    write_history("h.csv", {**NEW, "queries": 4}, {**NEW, "benchmark": "b"})
    book = workbook()
    shown = "predicted_cycles instruction estimated_cycles system_calls queries peak_memory".split()
    assert book.sheetnames[4:-1] == shown
    assert next(book["summary"].values)[4:6] == ("predicted cycles", "predicted cycles change")
    titles = chart_titles()
    assert {"peak memory (bytes): b", "queries: a"} <= set(titles) and "queries: b" not in titles
    assert '"count":"syncs"' not in report() and '"count":"syncs"' in report("--metric", "syncs")
    assert "syncs" in workbook("--metric", "syncs").sheetnames


def test_a_rise_from_0_has_a_size():
    write_nights(NEW, NEW, {**NEW, "queries": 30})
    page = report("--limit", "queries=0%")
    assert "a (+30 queries) since r2" in headline(page)
    assert "a +30 queries 0 → 30" in cards(page, "standing")[0]
    assert "<span class=regression>+30 queries" in page
    book = workbook("--limit", "queries=0%")
    assert list(book["regressions"].values)[2][:4] == ("a", "stands", "from 0", "queries")
    assert dict(zip(*book["summary"].values))["queries change"] == "from 0"


def test_the_chart_of_predicted_cycles_shows_the_older_past(browser):
    write_nights({**OLD, "instruction": 800_000}, OLD, NEW, {**NEW, "queries": 30})
    report()
    browser.open("r.html", "#chart=a")
    past, line = browser.read(
        "all('.chart :is(.past, .line)').map(path => path.getAttribute('d').slice(1).split('L'))"
    )
    assert len(past) == 3 and past[-1] == line[0]
    menu = browser.texts("figure [aria-label=Count] option")
    assert menu[:2] == ["predicted cycles", "instructions"]
    assert "peak memory (bytes)" in menu and "syncs to disk" not in menu
    browser.choose("figure [aria-label=Count]", "queries")
    assert browser.texts(".past") == [] and browser.texts(".readout")[0].startswith("30 (from 0)")
    browser.choose("#overview select", "queries")
    assert browser.texts("#overview td.regression") == ["from 0"] * 3


def test_the_overview_has_the_key_counts_and_a_chart_has_units(browser):
    write_nights({**NEW, "queries": 4}, {**NEW, "queries": 6, "peak_memory": 2**27})
    report()
    browser.open("r.html")
    shown = ".key:not([hidden])"
    assert browser.texts(f"th{shown}") == ["instructions", "queries", "peak memory (bytes)"]
    assert browser.texts(f"td{shown}") == ["1,000,000", "6 +50.00%", "134,217,728 +100.00%"]
    browser.click("td[data-count=peak_memory] a")
    assert browser.texts(".readout")[0].startswith("134,217,728 = 134.2 MB (+100.00%)")
    assert "100 MB" in browser.texts(".chart text")
    browser.click("th[data-count=queries] a")
    assert browser.texts(f"td{shown}")[:2] == ["500,000", "1,000,000"]
    assert browser.texts(".readout")[0].startswith("6 (+50.00%)")
