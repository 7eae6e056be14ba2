"""The verdict on two sets of rows."""
import random
import re
import shutil
from pathlib import Path

import pytest
from support import (
    DATA,
    PROGRAMS,
    benchcli,
    compile_c,
    on_terminal,
    read_csv,
    refusal,
    tables,
    write,
    write_history,
)


def sides(before, after):
    """Each side is one row, or a list of them."""
    lists = [side if isinstance(side, list) else [side] for side in (before, after)]
    return write_history("before.csv", *lists[0]), write_history("after.csv", *lists[1])


def verdicts(*words, code=0):
    found = tables("compare", *words, code=code)["changes"]
    return [(row["benchmark"], row["metric"], row["verdict"]) for row in found]


@pytest.mark.parametrize(
    "metric, before, after, limit, verdict",
    [
        ("instruction", 1000, 1010, None, "hurt"),
        ("instruction", 1000, 1011, None, "regression"),
        ("instruction", 1000, 500, None, "helped"),
        ("estimated_cycles", 1000, 1011, None, "regression"),
        ("data_l1_miss", 100, 1100, None, "hurt"),
        ("data_l1_miss", 100_000, 105_000, None, "hurt"),
        ("data_l1_miss", 100_000, 105_001, None, "regression"),
        ("instruction_l1_miss", 0, 1000, None, "hurt"),
        ("l2_miss", 0, 1001, None, "regression"),
        ("branch_misprediction", 1, 5000, None, "regression"),
        ("data", 1, 10**9, None, "hurt"),
        ("data", 1000, 1003, "0.3%", "hurt"),
        ("data", 1000, 1004, "0.3%", "regression"),
        ("instruction", 1, 5001, "5000", "hurt"),
        ("instruction", 10**9, 10**9 + 5001, "5000", "regression"),
        ("instruction", 100, 150, "2%,50", "hurt"),
        ("instruction", 1, 10**9, "off", "hurt"),
    ],
)
def test_the_gate(metric, before, after, limit, verdict):
    words = [
        *sides({metric: before}, {metric: after}),
        *([f"--limit={metric}={limit}"] if limit else []),
    ]
    [row] = tables("compare", *words, code=int(verdict == "regression"))["changes"]
    percent = round(100 * (after - before) / before, 2) if before else None
    assert list(row.values())[:8] == [
        "a",
        "",
        metric,
        before,
        after,
        after - before,
        percent,
        verdict,
    ]


def test_a_mistyped_limit_is_an_error():
    files = sides({"l2": 1, "counters": "nodes=1"}, {"l2": 1, "counters": "nodes=9"})
    assert verdicts(*files, "--limit", "nodes=5", code=1) == [("a", "nodes", "regression")]
    assert "instructions is not a count" in refusal("compare", *files, "--limit", "instructions=1%")
    assert "METRIC=2%" in refusal("compare", *files, "--limit", "l2=lots")


def test_totals_leave_out_the_lost_the_gained_the_failed_and_phases():
    def rows(**counts):
        failed = {"status": "failed"}
        return [{"benchmark": name, **({"l2": n} if n else failed)} for name, n in counts.items()]

    before = rows(up=100, down=800, same=5, lost=7, breaks=9, mended=0)
    after = rows(up=200, down=100, same=5, gained=3, breaks=0, mended=4)
    phase = {"benchmark": "up", "phase": "p", "l2": 50}
    found = tables("compare", *sides([*before, phase], [*after, phase]), code=3)
    assert [row["benchmark"] for row in found["changes"]] == ["up", "down"]
    assert [list(row.values()) for row in found["totals"]] == [
        ["l2", 905, 305, -600, -66.3, 1, 1, -37.0]
    ]
    assert {(row["benchmark"], row["side"], row["reason"]) for row in found["missing"]} == {
        ("lost", "after", "lost"),
        ("gained", "before", "gained"),
        ("breaks", "after", "failed"),
        ("mended", "before", "failed"),
    }


def test_a_failure_wins_over_a_regression_and_one_failed_repeat_is_one():
    before = [{"instruction": 1}, {"benchmark": "b", "instruction": 9}]
    after = [
        {"instruction": 2},
        {"benchmark": "b", "instruction": 1},
        {"benchmark": "b", "status": "timeout"},
    ]
    assert verdicts(*sides(before, after), code=3) == [("a", "instruction", "regression")]


def test_nothing_in_common_is_an_error():
    assert "no benchmark in common" in refusal(
        "compare", *sides({"l2": 1}, {"benchmark": "b", "l2": 1})
    )
    assert "no count was measured on both" in refusal("compare", *sides({"l2": 1}, {"data": 1}))
    assert "no rows" in refusal("compare", *sides([], {"data": 1}))


def test_a_count_that_one_side_lacks_is_not_compared():
    files = sides({"instruction": 5, "l2_miss": 9999}, {"instruction": 5, "counters": "n=1"})
    assert verdicts(*files) == []
    assert "one side only, and not compared: l2_miss, n" in benchcli("compare", *files).stdout


def test_repeats_compare_by_median_and_spread():
    def runs(*counts):
        return [{"instruction": count} for count in counts]

    [row] = tables("compare", *sides(runs(100, 900, 110), runs(120, 130, 125)))["changes"]
    assert (row["before"], row["after"], row["verdict"]) == (110, 125, "noise")
    assert verdicts(*sides(runs(100, 119), runs(120, 130)), code=1)


@pytest.mark.parametrize(
    "column, before, after",
    [
        ("tool", "cachegrind-3.19.0", "callgrind-3.19.0"),
        ("tool", "callgrind-3.19.0", "callgrind-3.19.0 --toggle-collect=f"),
        ("caches", "D1=32768/8/64", "D1=1024/2/32"),
    ],
)
def test_different_setups_are_not_comparable(column, before, after):
    files = sides({"l2": 2, column: before}, {"l2": 1, column: after})
    assert after.split("-3")[0] in refusal("compare", *files)
    assert after in benchcli("compare", "--ignore-setup", *files).stdout


@pytest.mark.parametrize("column", ["tool", "runtime", "libc", "host", "output_hash"])
def test_other_differences_are_shown_beside_the_change(column):
    files = sides({"instruction": 2, column: "x-1"}, {"instruction": 1, column: "x-2"})
    for form in "text", "csv", "json":
        assert "x-1 -> x-2" in benchcli("compare", "--format", form, *files).stdout
    assert "x-1 -&gt; x-2" in benchcli("compare", "--format=markdown", *files).stdout


NIGHTS = [
    {"night": 0, "instruction": 100, "label": "v1", "revision": "gaaaa1111"},
    {"night": 1, "instruction": 90, "revision": "gbbbb2222"},
    {"night": 2, "status": "failed"},
    {"night": 3, "instruction": 80, "label": "v2", "revision": "gcccc3333-dirty"},
    {"night": 0, "benchmark": "b", "instruction": 10, "label": "v1"},
    {"night": 4, "benchmark": "b", "instruction": 9, "label": "v2"},
]


@pytest.mark.parametrize(
    "options, expected",
    [
        ([], {"a": (90, 80), "b": (10, 9)}),
        (["--before", "v1", "--after", "v2"], {"a": (100, 80), "b": (10, 9)}),
        (["--before", "aaaa"], {"a": (100, 80)}),
        (["--after", "gbbbb2222"], {"a": (100, 90)}),
        (["--before", "2026-01-02", "--after", "cccc3333ffff"], {"a": (90, 80)}),
        (["--filter", "^b"], {"b": (10, 9)}),
    ],
)
def test_batches_are_picked_from_a_history_in_any_order(options, expected):
    for seed in range(6):
        history = write_history("h.csv", *random.Random(seed).sample(NIGHTS, len(NIGHTS)))
        found = tables("compare", history, *options)["changes"]
        assert {row["benchmark"]: (row["before"], row["after"]) for row in found} == expected


def test_a_history_that_cannot_give_two_batches_says_so():
    assert '"v3"' in refusal("compare", write_history("h.csv", *NIGHTS), "--before", "v3")
    assert "two batches" in refusal("compare", write_history("h.csv", NIGHTS[0]))
    merged = [NIGHTS[0], {**NIGHTS[1], "night": 0}, NIGHTS[3]]
    assert "cut short" in refusal("compare", write_history("h.csv", *merged))


def test_logs_and_profiles_are_compared_whatever_their_names():
    found = verdicts(write("x.log", "I refs: 50"), DATA / "profiles/ir-only.out", code=1)
    assert found == [("./demo", "instruction", "regression")]
    assert (
        len(
            verdicts(DATA / "logs/label-spacing.log", DATA / "logs/timestamp-ci-prefix.log", code=1)
        )
        == 2
    )


def test_json_results_are_read():
    log = DATA / "logs/cachegrind-3.19.log"
    saved = write("saved", benchcli("parse", "--format=json", log).stdout)
    newer = DATA / "logs/cachegrind-3.27.log"
    assert tables("compare", saved, newer) == tables("compare", log, newer)
    assert "saved:3:" in refusal("compare", write(saved, saved.read_text()[:90]), log)


def test_shader_db():
    found = tables(
        "compare", DATA / "stats/shaders-before.txt", DATA / "stats/shaders-after.txt", code=3
    )
    totals = {
        row["metric"]: [row[key] for key in ("before", "after", "helped", "hurt")]
        for row in found["totals"]
    }
    assert totals == {
        "inst": [1240, 1200, 2, 0],
        "gpr": [63, 65, 0, 1],
        "local": [16, 0, 1, 0],
        "shared": [0, 0, 0, 0],
        "bytes": [9920, 9600, 2, 0],
    }
    assert [row["reason"] for row in found["missing"]] == ["lost", "gained"]


@pytest.mark.parametrize(
    "name, old, new, metric",
    [
        ("llvm-stats.txt", "  37 gvn  ", "  37 licm ", "gvn - Number of blocks merged"),
        ("llvm-stats.json", "NumIncluded", "NumOther", "file-search.NumIncluded"),
    ],
)
def test_an_llvm_counter_that_is_left_out_is_zero(name, old, new, metric):
    before = DATA / "stats" / name
    gained, lost = tables("compare", before, write("after", before.read_text().replace(old, new)))[
        "changes"
    ]
    assert (gained["before"], lost["metric"], lost["after"]) == (0, metric, 0)


def test_a_baseline_catches_swapped_loops_and_names_the_function():
    compile_c(shutil.copy(PROGRAMS / "calls.c", "."), "calls", "-O0")
    Path("data").mkdir()
    words = ["run", "--name=calls", "--profiles=data/kept", "-o", "data/h.csv"]
    benchcli(*words, "calls", "--", "001")
    words += ["--baseline", "data/h.csv", "calls", "--"]
    assert benchcli(*words, "001").stdout == ""
    shown = benchcli(*words, "512", code=1).stdout
    assert re.search(r"data_l1_miss .* regression  walk, calls.c:\d+", shown)
    assert len(read_csv("data/h.csv")) == 3

    found = tables("compare", Path("data/h.csv").absolute(), code=1, cwd="/")
    assert "instruction" not in [
        row["metric"] for row in found["changes"] if row["verdict"] == "regression"
    ]
    assert {(row["function"], row["share"] > 99) for row in found["causes"]} == {("walk", True)}
    narrow = re.sub(r"\x1b\[\d*m", "", on_terminal("compare", "data/h.csv", columns=80))
    assert max(map(len, narrow.splitlines())) <= 80

    shutil.rmtree("data/kept")
    assert "is gone" in benchcli("compare", "data/h.csv", code=1).stderr


def test_a_bad_baseline_is_reported_before_anything_runs():
    assert "cannot read no.csv" in refusal("run", "--baseline=no.csv", write("a.sh", ": > ran"))
    assert not Path("ran").exists()


def history_of(*rows):
    """Each row is a benchmark, a night, a count or a status, and perhaps more columns."""
    made = []
    for name, number, value, *more in rows:
        outcome = {"status": value} if isinstance(value, str) else {"instruction": value}
        made.append({"benchmark": name, "night": number, **outcome, **dict(*more)})
    write_history("h.csv", *made)


def test_a_benchmark_that_the_latest_batch_lacks_is_not_called_unchanged():
    history_of(("a", 0, 1), ("b", 0, 1), ("a", 1, 1), ("b", 1, 1), ("a", 2, 1))
    assert "No count changed in 1 benchmark." in benchcli("compare", "h.csv").stdout
    assert tables("compare", "h.csv")["missing"] == [
        {"benchmark": "b", "phase": "", "side": "after", "reason": "not run"}
    ]
    assert "b is not compared: not run" in benchcli("compare", "--format=csv", "h.csv").stderr


def test_benchmarks_that_are_run_apart_are_each_compared():
    history_of(("a", 0, 100), ("b", 1, 1), ("a", 2, 200), ("b", 3, 1), ("b", 4, 1))
    shown = benchcli("compare", "h.csv", code=1).stdout
    assert "lacks 1 of them, such as a, last run on 2026-01-03" in shown


@pytest.mark.parametrize("outcome, code", [(150, 1), ("failed", 3)])
@pytest.mark.parametrize("later", [("a", 2, 1, {"revision": "r2"}), ("a", 9, 1)])
def test_a_benchmark_that_no_longer_runs_counts_until_a_new_revision_or_week(outcome, code, later):
    start = [("a", 0, 1), ("b", 0, 100), ("a", 1, 1), ("b", 1, outcome)]
    history_of(*start, ("a", 8, 1))
    benchcli("compare", "h.csv", code=code)
    history_of(*start, later)
    assert [row["reason"] for row in tables("compare", "h.csv")["missing"]] == ["not run"]


def test_a_batch_of_another_tool_in_between_is_passed_over():
    simulated, native = {"tool": "cachegrind-3.19.0"}, {"tool": "native", "wall_us": 5}
    between = [("a", number, "ok", native) for number in (1, 2, 3)]
    history_of(("a", 0, 100, simulated), *between, ("a", 4, 150, simulated))
    for words in ([], ["--after", "2026-01-05"]):
        [change] = tables("compare", "h.csv", *words, code=1)["changes"]
        assert (change["before"], change["after"]) == (100, 150)
    for tool in ("cachegrind", "native"):
        benchcli("run", "--tool", tool, "-o", "real.csv", "--", "true")
    benchcli("run", "--tool=cachegrind", "--baseline=real.csv", "--", "true")


@pytest.mark.parametrize(
    "minute", ["2026-01-02 10:15", "1/22/2026 10:15 AM", "2026-01-02", "46024"]
)
def test_batches_whose_times_lost_their_seconds_are_not_taken_for_one(minute):
    def save(*counts):
        rows = [{"time_utc": minute, "instruction": count} for count in counts]
        write_history("h.csv", {"instruction": 1000}, *rows)

    save(1000, 1410)
    for words in (["compare"], ["trend"], ["report", "-o", "r.html"], ["merge", "-o", "all.csv"]):
        assert "lost its seconds" in refusal(*words, "h.csv")
    save(1410, 1410)
    assert tables("compare", "h.csv", code=1)["changes"][0]["after"] == 1410


@pytest.mark.parametrize("outcome, code", [(150, 1), ("failed", 3)])
def test_a_rerun_of_one_benchmark_does_not_clear_the_others(outcome, code):
    old, new = {"revision": "r1"}, {"revision": "r2"}
    start = [("a", 0, 1, old), ("b", 0, 100, old), ("a", 1, 1, new), ("b", 1, outcome, new)]
    history_of(*start, *[("a", number, 1, new) for number in (2, 3, 4)])
    assert "not run" in [row["reason"] for row in tables("compare", "h.csv", code=code)["missing"]]
