"""compare, trend, the mail, the page and the workbook tell what happened in a history."""
import html
import random
import re
from pathlib import Path

import openpyxl
import pytest
from support import benchcli, night, tables, write, write_history

NIGHTS = 24
START_UP = 4_000_000_000
HOSTS = {"old": 1_000_000, "new": 1_300_000}


def make_levels(chance):
    """A level for each night, with None where the benchmark fails."""
    levels, earlier = [1.0], []
    events = set(chance.sample(range(3, NIGHTS, 4), chance.randrange(4)))
    for number in range(1, NIGHTS):
        level = levels[-1]
        event = chance.choice(["rise", "rise", "revert", "partial", "gain"]) * (number in events)
        if event == "revert" and earlier:
            level = earlier.pop()
        elif event == "partial" and earlier:
            level = (level + earlier[-1]) / 2
        elif event == "gain":
            level *= 0.6
            earlier.clear()
        elif event:
            earlier.append(level)
            level *= chance.uniform(1.2, 3)
        levels.append(level)
    if chance.random() < 0.3:
        levels[chance.choice([NIGHTS - 1, chance.randrange(1, NIGHTS)])] = None
    return levels


def make_rows(truth, renamed_at):
    for number in range(NIGHTS):
        for (name, host), levels in truth.items():
            row = {
                "time_utc": night(number).replace("03:", "04:" if host == "new" else "03:"),
                "benchmark": "former" if name == "renamed" and number < renamed_at else name,
                "host": host,
                "revision": f"r{number}",
            }
            if levels[number] is None:
                yield {**row, "status": "failed"}
                continue
            work = round(HOSTS[host] * levels[number])
            if name == "own":
                yield {**row, "instruction": START_UP + work, "script": f"instruction={work}"}
            else:
                yield {**row, "instruction": work}


def excess(levels):
    known = [level for level in levels if level is not None]
    return 100 * (known[-1] / min(known) - 1)


def rose_last(levels):
    known = [level for level in levels if level is not None]
    return levels[-1] is not None and known[-1] > known[-2]


def headlines():
    """Those of trend, the page and the workbook."""
    benchcli("report", "h.csv", "-o", "r.html")
    benchcli("report", "h.csv", "-o", "r.xlsx")
    page = html.unescape(re.sub("<[^>]*>", "", Path("r.html").read_text()))
    return " ".join(page.split()), openpyxl.load_workbook("r.xlsx")["regressions"]["A1"].value


@pytest.mark.parametrize("seed", range(25))
def test_all_tell_what_happened(seed):
    chance = random.Random(seed)
    hosts = list(HOSTS)[: 1 + seed % 2]
    truth = {(n, h): make_levels(chance) for h in hosts for n in ("plain", "own", "renamed")}
    write("benchcli.ini", "[renamed]\ncommand = true\nwas = former\n")
    write_history("h.csv", *make_rows(truth, chance.randrange(1, NIGHTS)))
    sizes = {}
    for (name, _), levels in truth.items():
        if excess(levels) > 1:
            sizes[name] = max(sizes.get(name, 0), excess(levels))
    failed = {name for (name, _), levels in truth.items() if levels[-1] is None}

    found = {}
    for step in tables("trend", "h.csv", code=int(bool(sizes)))["steps"]:
        if step["state"] == "stands":
            found[step["benchmark"]] = max(found.get(step["benchmark"], 0), step["worse_percent"])
    assert found == pytest.approx(sizes, abs=0.1)

    page, headline = headlines()
    assert all(sentence in page for sentence in headline.split(". "))
    assert (f"{len(sizes)} of 3 benchmarks" in headline) == bool(sizes)
    for size in sorted(sizes.values())[-2:]:
        assert f"(+{size:.1f}% " in headline
    warning = headline.partition(" failed in ")[0] if " failed in " in headline else ""
    assert set(re.findall("plain|own|renamed", warning)) == failed

    # compare shows the host that ran last, unless that passes and the other does not.
    for host in reversed(hosts):
        last = {name: levels for (name, own), levels in truth.items() if own == host}
        risen = {name for name, levels in last.items() if rose_last(levels)}
        code = 3 if any(levels[-1] is None for levels in last.values()) else int(bool(risen))
        if code:
            break
    changes = tables("compare", "h.csv", code=code)["changes"]
    assert {row["benchmark"] for row in changes if row["verdict"] == "regression"} == risen

    # The mail is what trend has not told before.
    risen = {name for (name, _), levels in truth.items() if rose_last(levels)}
    since = night(NIGHTS - 2).replace("03:", "04:")
    mailed = tables("trend", "--new-since", since, "h.csv", code=int(bool(risen)))["steps"]
    assert {step["benchmark"] for step in mailed if step["verdict"] == "regression"} == risen


def story(*series, code):
    rows = [
        {"night": number, "benchmark": "abc"[place], "instruction": value, "revision": f"r{number}"}
        for place, values in enumerate(series)
        for number, value in enumerate(values)
    ]
    write_history("h.csv", *rows)
    steps = tables("trend", "h.csv", code=code)["steps"]
    return [step["state"] for step in steps if step["verdict"] == "regression"], headlines()[1]


@pytest.mark.parametrize(
    "values, states, words",
    [
        ([2000, 2400, 1000], ["fixed"], "No regression still stands"),
        ([200, 3000, 784], ["stands"], "a (+292.0% instructions)"),
        ([10000, 10138, 10049], ["fixed"], "No regression still stands"),
        ([100, 100, 133, 133, 160, 160, 198], ["stands"] * 3, "1 of 1 benchmark is worse"),
        ([100, 100, 133, 133, 160, 160, 198], ["stands"] * 3, "a (+98.0% instructions)"),
    ],
)
def test_a_benchmark_is_judged_against_its_best_level(values, states, words):
    found, headline = story([1000 * value for value in values], code=int("stands" in states))
    assert found == states and words in headline


def test_failed_missing_and_new_benchmarks_come_first():
    rows = [{"night": n, "benchmark": b, "instruction": 1000} for n in range(3) for b in "abcd"]
    last = [{"night": 3, "benchmark": name, "instruction": 1000} for name in "de"]
    write_history("h.csv", *rows, *last, {"night": 3, "benchmark": "a", "status": "failed"})
    assert headlines()[1].startswith(
        "a failed in its latest batch. b and c are missing from the latest batch. e is new. "
    )


def test_labels_that_take_turns_have_one_verdict():
    rows = [
        {"night": n, "label": "xy"[n % 2], "instruction": 10**6, "data_l1_miss": 10**4 << n % 2}
        for n in range(8)
    ]
    write_history("h.csv", *rows)
    benchcli("compare", "h.csv")
    benchcli("trend", "h.csv")
