"""The report page: what its markup says without script."""
import html
import re
import shutil
from pathlib import Path

import pytest
from repository import commit, set_work, start_project, start_repository
from support import (
    benchcli,
    git,
    needs_engine,
    read_csv,
    refusal,
    tables,
    write_history,
)


def report(*words):
    assert benchcli("report", "h.csv", "-o", "r.html", *words).stdout == ""
    return Path("r.html").read_text()


def write_series(**series):
    rows = [
        {"night": n, "benchmark": name, "instruction": value, "revision": f"r{n}"}
        for name, values in series.items()
        for n, value in enumerate(values)
    ]
    write_history("h.csv", *sorted(rows, key=lambda row: row["night"]))


def as_text(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def headline(page):
    return as_text(re.search("<p id=headline.*", page)[0])


def cards(page, section):
    found = re.search(f"(?s)<section id={section}>.*?</section>", page)
    return [as_text(card) for card in found[0].split("<article>")[1:]] if found else []


def test_the_top_tells_what_still_stands():
    write_series(
        a=[1000, 1320, 1320, 1320, 1320],
        b=[2000, 2200, 2200, 4774, 4774],
        c=[1000, 1000, 1500, 1500, 1000],
        d=[1000] * 5,
    )
    page = report()
    assert headline(page) == (
        "2 of 4 benchmarks are worse than they were: b (+138.7% instructions) since r3, "
        "and a (+32.0% instructions) since r1."
    )
    largest, other = cards(page, "standing")
    assert "b +128.70%" in largest and "of its best level, 2,000" in largest
    assert re.search(r"a \+32.00%.* b \+10.00%", other)
    [fixed] = cards(page, "fixed")
    assert "c +50.00%" in fixed and "fixed on 2026-01-05, first seen at r4" in fixed
    assert overview(page)[:3] == [
        ["b", "0.00%", "+138.70%", "+138.70%", "4,774"],
        ["a", "0.00%", "+32.00%", "+32.00%", "1,320"],
        ["c", "-33.33%", "0.00%", "0.00%", "1,000"],
    ]


@pytest.mark.parametrize(
    "values, standing, fixed",
    [
        ([1000, 1100, 1600, 1500], ["+40.00%", "+10.00%"], []),
        ([1000, 1100, 1600, 1100], ["+10.00%"], ["+45.45%"]),
        ([1000, 1100, 1600, 900], [], ["+45.45%", "+10.00%"]),
        ([1000, 1500, 1500, 1200], ["+20.00%"], []),
        ([1000, 2000, 1090], ["+9.00%"], []),
        ([1000, 500, 500, 600], ["+20.00%"], []),
    ],
)
def test_a_fall_undoes_the_latest_rises(values, standing, fixed):
    write_series(a=values)
    page = report()
    for section, sizes in ("standing", standing), ("fixed", fixed):
        assert [re.search(r"\+\S+%", card)[0] for card in cards(page, section)] == sizes


def test_a_history_with_nothing_to_tell():
    write_series(a=[1000, 1001])
    assert headline(report()) == "No regression was found."
    write_history("h.csv", {"instruction": 5}, {"night": 1, "status": "failed"})
    assert headline(report()) == (
        "a failed in its latest batch. "
        "No count has been measured twice, so nothing can be judged yet."
    )


def overview(page):
    return [as_text(row).split()[:5] for row in re.findall("<tr data-name.*", page)]


def write_turns():
    values = {"one": [1000, 1000, 1500, 1500], "two": [2000, 2000, 2000, 2000]}
    rows = [
        {"night": n, "host": host, "instruction": values[host][n // 2]}
        for n, host in enumerate(["one", "two"] * 4)
    ]
    write_history("h.csv", *rows)


def test_hosts_that_take_turns_are_not_mixed():
    write_turns()
    page = report()
    [card] = cards(page, "standing")
    assert "+50.00%" in card and "on one" in card
    assert overview(page) == [["a", "0.00%", "0.00%", "0.00%", "2,000"]]
    assert "+50.00% instructions on one" in as_text(re.search("<tr data-name.*", page)[0])


def test_a_drift_in_several_counts_is_told_once():
    rows = [
        {
            "night": n,
            "instruction": 10**7 + 40000 * min(n, 40),
            "data_l1_miss": 10**6 + 9000 * max(min(n, 50) - 10, 0),
        }
        for n in range(60)
    ]
    write_history("h.csv", *rows)
    drifts = tables("trend", "h.csv", code=1)["steps"]
    assert len({step["time_utc"] for step in drifts}) == 2
    [card] = cards(report(), "standing")
    assert card.startswith("A drift")


def test_a_change_of_setup_hides_nothing():
    def write_nights(*nights):
        write_history(
            "h.csv",
            *(
                {"night": n, "instruction": value, "libc": libc}
                for n, (value, libc) in enumerate(nights)
            ),
        )

    write_nights((1000, "glibc-2.36"), (1500, "glibc-2.36"), (1000, "glibc-2.37"))
    assert headline(report()) == "No regression still stands."
    write_nights((1000, "glibc-2.36"), (2000, "glibc-2.37"))
    assert "a rose when its setup changed" in headline(report())


def test_what_no_longer_runs_does_not_stand():
    rows = [{"night": 10 * n, "instruction": 10**6} for n in range(4)]
    for n, value in enumerate([100000, 200000]):
        rows.append({"night": 10 * n, "phase": "load", "instruction": value})
        rows.append({"night": 10 * n, "benchmark": "old", "instruction": value})
    write_history("h.csv", *sorted(rows, key=lambda row: row["night"]))
    assert headline(report()) == "No regression was found. old no longer runs, and is left out."


def test_the_best_level_needs_no_step_and_another_tool_hides_no_count():
    rows = [{"night": n, "instruction": value} for n, value in enumerate([1000, 1009])]
    write_history("h.csv", *rows, {"night": 2, "tool": "native", "wall_us": 5})
    assert overview(report()) == [["a", "+0.90%", "+0.90%", "+0.90%", "1,009"]]


def report_on_two_functions(**commits):
    """After a base, each commit gives the work of two functions that one benchmark calls."""
    start = start_project()
    for subject, (first, second) in {"Base": (1, 1), **commits}.items():
        set_work(100000 * first, 100000 * second, "second();")
        commit(subject)
    words = ["--filter", "first", "-o", "h.csv", "--profiles", "../profiles"]
    benchcli("run", "--revisions", f"{start}..", *words)
    return report()


@needs_engine
def test_a_revert_fixes_the_regression_in_its_own_function():
    page = report_on_two_functions(One=(2, 1), Two=(2, 2), Revert=(1, 2))
    assert [card[:3] for card in cards(page, "standing") + cards(page, "fixed")] == ["Two", "One"]


@needs_engine
def test_a_rise_beside_a_revert_has_its_full_size():
    page = report_on_two_functions(One=(2, 1), Two=(1, 4))
    [standing], [fixed] = cards(page, "standing"), cards(page, "fixed")
    assert (standing[:3], fixed[:3]) == ("Two", "One")
    base, _, last = (int(row["predicted_cycles"]) for row in read_csv("h.csv"))
    percent = float(re.search(r"(\S+)% predicted cycles", standing)[1])
    assert percent == pytest.approx(100 * (last / base - 1), abs=0.5)


@needs_engine
def test_a_gain_in_another_function_offsets_a_regression_and_does_not_fix_it():
    page = report_on_two_functions(One=(2, 1), Two=(2, 0))
    assert [card[:3] for card in cards(page, "offset")] == ["One"]
    assert cards(page, "standing") + cards(page, "fixed") == []


@needs_engine
def test_a_commit_is_named_only_if_no_other_can_be_the_cause():
    first = start_project()
    git("remote", "add", "origin", "https://user:secret@example.org/team/shop.git")
    set_work(second=150000)
    guilty = commit("Do <more>")
    for subject in "One", "Two":
        last = commit(subject)
    words = ["-o", "h.csv", "--profiles", "../profiles"]
    benchcli("run", "--revisions", first, *words)
    benchcli("run", "--revisions", f"{last}^!", *words)
    [card] = cards(report(), "standing")
    assert card.startswith("One of 3 commits") and f"benchcli bisect {first} {last}" in card
    assert "by test" not in card
    benchcli("run", "--revisions", f"{first}..{last}", *words)
    page = report()
    [card] = cards(page, "standing")
    assert card.startswith("Do <more>") and f"in {guilty} by test" in card
    assert "second, app.c:9" in card and re.search(r"app.c:9 \+\d\d\d,\d\d\d second", card)
    assert f'href="https://example.org/team/shop/commit/{guilty}"' in page
    assert "<h1>Benchmarks of shop</h1>" in page and "secret" not in page
    assert "data-flame=0" in page
    shutil.rmtree(".git")
    page = report()
    assert "Do &lt;more" not in re.search("(?s)<header>.*?</h3>", page)[0]
    assert (
        f"first seen at {guilty}" in headline(page) and "by test" not in cards(page, "standing")[0]
    )


@needs_engine
@pytest.mark.slow
def test_a_bisected_commit_is_named_only_if_it_explains_the_whole_rise():
    first = start_project()
    set_work(first=150000, second=150000)
    guilty = commit("Both")
    set_work(first=150000, second=200000)
    again = commit("Second again")
    last = commit()
    for revision in first, f"{last}^!":
        benchcli("run", "--revisions", revision, "-o", "h.csv")
    for searches in 1, 2:
        benchcli("bisect", first, last, "-o", "b.csv", code=1)
        assert [(row["revision"], row["benchmark"]) for row in read_csv("b.csv")] == searches * (
            [(f"g{revision}", name) for revision in (first, guilty) for name in ("first", "second")]
            + [(f"g{revision}", "second") for revision in (guilty, again)]
        )
    unsure, sure = cards(report("--bisected", "b.csv"), "standing")
    assert unsure.startswith("One of 3 commits") and "second +" in unsure
    assert f'{guilty} "Both" (50%)' in unsure and f'{again} "Second again" (50%)' in unsure
    assert sure.startswith("Both") and f"in {guilty} by test" in sure and "second +" not in sure
    assert "none.csv" in refusal("report", "h.csv", "-o", "r.html", "--bisected", "none.csv")
    assert "-o FILE" in refusal("bisect", first, last, "-o", "-")


@pytest.mark.parametrize(
    "searches, title",
    [
        ([(1, 100, 2, 150)], "c2"),
        ([(1, 100, 2, 300)], "One of 4 commits"),
        ([(1, 100, 2, 300), (3, 100, 4, 150)], "c4"),
        ([(1, 100, 2, 150), (3, 100, 4, 150), (1, 100, 2, 130)], "c4"),
        ([(0, 80, 1, 100), (2, 150, 3, 170)], "One of 4 commits"),
        ([(1, 100, 3, 150)], "One of 4 commits"),
        ([(4, 100, 5, 150)], "One of 4 commits"),
    ],
)
def test_only_one_searchs_pair_of_the_right_size_and_place_is_blamed(searches, title):
    start_repository()
    commits = [{"revision": f"g{commit(f'c{n}')}", "subject": f"c{n}"} for n in range(6)]

    def write_batches(name, *numbers):
        pairs = enumerate(zip(numbers[::2], numbers[1::2]))
        write_history(
            name,
            *({"night": n, "instruction": 1000 * size, **commits[at]} for n, (at, size) in pairs),
        )

    write_batches("h.csv", 0, 100, 4, 150, 5, 150)
    write_batches("b.csv", *(number for search in searches for number in search))
    [card] = cards(report("--bisected", "b.csv"), "standing")
    assert card.startswith(title)
