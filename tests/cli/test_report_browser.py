"""The report page in a browser: its view, its charts, and a phone's width."""
import base64
import random
import zlib

import pytest
from repository import commit, start_repository
from support import benchcli, needs_php_names, night, read_csv, tables, write, write_history
from test_report_page import report, write_series

TAG = "<img src=x onerror=\"document.title='run'\"></script>"
STEP = [1000, 1001, 1002, 1200, 1201, 1202, 1203, 1204]
CHARTS = "all('figure:not([hidden])')"
LOOK = f"""({{
    names: texts('#overview tr:not([hidden]) .name a'),
    menus: all('input, select').filter(one => one.offsetParent).map(one => one.value),
    lines: {CHARTS}.map(figure => figure.querySelector('.line').getAttribute('d')),
    tables: texts('figure:not([hidden]) .comparison td'),
    address: location.hash,
}})"""
CUT_OFF = """all('body *').filter(one => one instanceof HTMLElement && !one.closest('.unseen') &&
    one.getBoundingClientRect().right > innerWidth).map(one => one.outerHTML.slice(0, 80))"""


def open_report(browser, view="", **window):
    report()
    browser.open("r.html", view, **window)


def dots(browser):
    """Where the first chart's points are in the window."""
    browser.middle(".chart")
    box = browser.box(".chart")
    path = browser.read("all('.dots')[0].getAttribute('d')")
    places = [place.split() for place in path.replace("h0", "").split("M")[1:]]
    return [(box["x"] + float(x), box["y"] + float(y)) for x, y in places]


def compared(browser):
    return browser.texts(".comparison td")[2:4]


def is_in_view(browser, selector):
    box = browser.box(selector)
    return box["top"] > -1 and box["bottom"] < browser.read("innerHeight") + 1


@pytest.mark.parametrize("scheme, paper", [("light", "255, 255, 255"), ("dark", "18, 22, 28")])
def test_users_text_stays_text(browser, scheme, paper):
    text = {"revision": TAG, "subject": TAG, "author": TAG}
    rows = [
        {"night": n, "benchmark": TAG, "instruction": 2**60 + n * 2**58 + 1} for n in (0, 1)
    ]
    write_history("h.csv", rows[0], {**rows[1], **text}, {"status": "failed", "host": TAG})
    page = report("--title", TAG).replace("http://www.w3.org", "")
    assert not any(word in page for word in ("http:", "https:", "url(", "<link", "<script src"))
    browser.open("r.html", "#charts", width=360, scheme=scheme)
    assert browser.read("[document.images.length, document.title]") == [0, f"{TAG} - benchcli"]
    assert browser.read("getComputedStyle(document.body).backgroundColor") == f"rgb({paper})"
    assert browser.texts("#overview .name a") == ["a", TAG]
    assert browser.texts(".readout") == [
        f"failed on {TAG}{night(0)} ",
        f"{2**60 + 2**58 + 1:,} (+25.00%){night(1)} {TAG} {TAG}, by {TAG}",
    ]
    assert browser.read(CUT_OFF) == []


def test_a_view_is_made_by_keyboard_and_sent_in_the_address(browser):
    write_series(a=[1000] * 8, b=STEP, ab=[900] * 8)
    open_report(browser, "#chart=b")
    browser.press("Home", "ArrowRight", "Enter", "End", "ArrowLeft", "Enter", "+")
    assert len(dots(browser)) == 4
    browser.type("input", "B")
    browser.click("#overview th button")
    made = browser.read(LOOK)
    assert made["names"] == ["ab", "b"]
    assert made["tables"] == ["instructions", "+20.18%", "1,001", "1,203"]
    browser.open("r.html", made["address"])
    assert browser.read(LOOK) == made


@pytest.mark.slow
def test_links_back_and_another_count_keep_the_view_and_the_address_together(browser):
    rows = [
        {"night": n, "benchmark": name, "phase": phase, "instruction": value, "queries": 5 + n}
        for n, value in enumerate(STEP)
        for name in ("a1", "a2", "b")
        for phase in ("", "load")
    ]
    write_history("h.csv", *rows)
    open_report(browser)
    browser.type("input", "a")
    for _ in range(2):
        browser.click("#overview th button")
    for link in (
        "[href='#overview']",
        "[href='#charts']",
        "tr:not([hidden]) .name > [href='#chart=a2']",
    ):
        browser.click(link)
        assert browser.read(LOOK)["names"] == ["a2", "a1"]
    browser.choose("figure:not([hidden]) [aria-label=Phase]", "load")
    browser.choose("figure:last-child [aria-label=Count]", "queries")
    for count in None, "queries", "instructions":
        if count:
            browser.choose("#overview select", count)
        made = browser.read(LOOK)
        browser.go(write("other.html", "<p>A commit").as_uri())
        browser.back()
        assert browser.read(LOOK) == made
        browser.open("r.html", made["address"])
        assert browser.read(LOOK) == made
    assert made["menus"] == ["a", "instruction", "instruction", "load", "instruction", ""]
    browser.click("article a[href^='#chart=b']")
    assert browser.read(LOOK)["names"] == ["b", "a2", "a1"]
    browser.back()
    assert browser.read(LOOK) == made
    browser.type("input", "zz")
    assert browser.texts(".no-match") == ["No benchmark has “zz” in its name."] * 2


@pytest.mark.slow
@pytest.mark.parametrize("width", [360, 1280])
def test_an_address_opens_at_what_it_shows(browser, width):
    write_series(**{f"b{n}": [value + n for value in STEP] for n in range(30)})
    window = {"width": width, "height": 640}
    open_report(browser, "#chart=b20", **window)
    browser.press("Home", "Enter", "End", "Enter")
    browser.open("r.html", browser.read("location.hash"), **window)
    assert is_in_view(browser, ".sides") and browser.read(CUT_OFF) == []
    browser.type("input", "b2")
    browser.open("r.html", browser.read("location.hash"), **window)
    assert is_in_view(browser, "#overview thead")


@pytest.mark.slow
@pytest.mark.parametrize("width", [360, 1280])
def test_the_pointer_picks_and_zooms(browser, width):
    write_series(a=STEP)
    open_report(browser, width=width)
    for across, down in (-7, 6), (0, -7), (7, 6):
        browser.click("[aria-label=Reset]")
        x, y = browser.middle(".step")
        browser.click((x + across, y + down))
        assert compared(browser) == ["1,002", "1,200"]
    for point in 3, 6:
        browser.click(dots(browser)[point])
    assert compared(browser) == ["1,200", "1,203"]
    browser.click("[aria-label=Reset]")
    start = dots(browser)[5]
    browser.drag(start, (width - 1, start[1] - 230))
    assert len(dots(browser)) == 3
    browser.click("[aria-label=Reset]")
    browser.hover(dots(browser)[0])
    browser.click("[aria-label='Zoom in']")
    browser.hover(dots(browser)[0])
    assert len(dots(browser)) == 4 and browser.texts(".readout b") == ["1,002"]


@pytest.mark.slow
def test_the_axis_has_dates_and_gaps(browser):
    write_history("h.csv", *({"night": n, "instruction": 9} for n in [*range(9), *range(28, 40)]))
    open_report(browser, "#chart=a")
    dates = browser.texts(".date")
    assert len(dates) > 3 and dates[0] == night(39)[:10]
    assert browser.texts(".pause") == ["20-day gap"]


def write_turns(*last_of_one):
    nights = {"one": [1000, 1000, *last_of_one], "two": [2000] * 4}
    rows = [
        {"night": n, "host": host, "instruction": (value := nights[host][n // 2])}
        | ({} if value else {"status": "failed"})
        for n, host in enumerate(["one", "two"] * 4)
    ]
    write_history("h.csv", *rows)


@pytest.mark.slow
@pytest.mark.parametrize("link", ["article a", "#overview .name a", "#overview .state a"])
def test_a_link_opens_the_line_of_the_host_that_regressed(browser, link):
    write_turns(1500, 1500)
    open_report(browser)
    browser.click(link)
    hosts = browser.texts("[aria-label='Host or setup'] option")
    assert hosts == ["one, from 2026-01-01", "two, from 2026-01-02"]
    assert browser.texts(".readout b") == ["1,500"] and len(browser.texts(".step")) == 1
    browser.click(".step")
    assert compared(browser) == ["1,000", "1,500"]
    browser.choose("[aria-label='Host or setup']", "two")
    assert browser.texts(".readout b") == ["2,000"] and browser.texts(".step, .sides") == []
    made = browser.read(LOOK)
    browser.open("r.html", made["address"])
    assert browser.read(LOOK) == made


def test_a_failure_belongs_to_its_host_and_can_be_read(browser):
    write_turns(1000, None)
    open_report(browser)
    assert browser.texts("#overview .name") == ["a failed on one"]
    browser.click("#overview .name a")
    browser.hover(dots(browser)[0])
    assert browser.texts(".readout b") == ["1,000"]
    browser.click(".failure")
    assert browser.texts(".readout") == [f"failed on one{night(6)} "]
    browser.choose("[aria-label='Host or setup']", "two")
    assert browser.texts(".failure") == []


@pytest.mark.slow
def test_a_history_past_the_budget_keeps_extremes_steps_and_the_latest_batches(browser):
    chance = random.Random(1)
    series = {
        f"b{n}": [10**17 + chance.randrange(10**14) for _ in range(3000)] for n in range(120)
    }
    values = series["b0"]
    values[1234] += 5 * 10**14
    values[2000:] = [2 * value for value in values[2000:]]
    rows = [
        {
            "night": n,
            "benchmark": name,
            "instruction": all_values[n],
            "queries": name == "b0" and 7 or "",
        }
        for n in range(3000)
        for name, all_values in series.items()
    ]
    write_history("h.csv", *rows)
    assert len(report()) < 3_500_000
    browser.open("r.html", "#chart=b0")
    packed = "tracksOf.get('b0')[0].series[0].lines[0].values"
    found = browser.read(f"unpack({packed}).map(point => [point.batch, String(point.value)])")
    points = {batch: int(value) for batch, value in found}
    assert len(points) < 1000 and all(values[batch] == value for batch, value in points.items())
    assert {1234, 1999, 2000, *range(2940, 3000)} <= set(points)
    assert "only highs, lows and steps" in browser.texts(".note")[0]
    times = browser.read("[batchTimes[1234], batchTimes[2999]]")
    browser.open("r.html", "#chart=b0&pick={}-{}".format(*times))
    assert browser.texts(".sides td")[4:] == ["queries", "", "left out of this page", "7"]


def test_a_count_that_rose_from_zero_is_in_the_overview(browser):
    write_series(a=[0, 700])
    open_report(browser)
    assert browser.texts("#overview td.number:not([hidden])") == ["from 0"] * 3 + ["700"]


@needs_php_names
@pytest.mark.slow
def test_a_scripts_own_work_has_its_own_flame_graph_also_on_a_phone(browser):
    for turns in 1000, 3000:
        write(
            "a.php",
            f"<?php\nfunction add() {{ for ($i = 0; $i < {turns}; $i++) $x = $i; }}\nadd();",
        )
        benchcli("run", "-o", "h.csv", "--profiles=p", "--name=a", "a.php")
    [step] = [
        one
        for one in tables("trend", "h.csv", code=1)["steps"]
        if one["metric"] == "predicted_cycles"
    ]
    assert step["phase"] == "own work" and len(read_csv("h.csv")) == 2
    open_report(browser, width=360)
    browser.click("details[data-flame] summary")
    browser.wait_for("document.querySelector('iframe')?.height > 0")
    assert browser.read(CUT_OFF) == [] and browser.box(".rises .spare")["width"] > 0
    browser.open("r.html", browser.read("location.hash"), width=360)
    assert browser.read("all('details[data-flame]')[0].open")
    svg = zlib.decompress(base64.b64decode(browser.read("data.flames[0]"))).decode()
    assert "[own work]" in svg and "{startup}" not in svg
    assert f"predicted_cycles: +{step['after'] - step['before']:,}." in svg


@pytest.mark.slow
def test_a_slowdown_that_only_the_clock_saw(browser):
    start_repository()
    revisions = [f"g{commit(f'c{n}')}" for n in range(4)]
    rows = [{"night": n, "revision": one, "instruction": 1000} for n, one in enumerate(revisions)]
    write_history("h.csv", rows[0], rows[3])
    write_history("b.csv", {**rows[1], "time_us": 20000}, {**rows[2], "time_us": 30000})
    report("--bisected", "b.csv")
    browser.open("r.html", width=360)
    assert browser.texts("td[data-count=time_us]") == ["30,000 +50.00%"]
    browser.click("#overview .state a")
    assert browser.texts(".readout")[0].startswith("30,000 = 30 ms (+50.00%)")
    assert "25 ms" in browser.texts(".chart text") and browser.read(CUT_OFF) == []
