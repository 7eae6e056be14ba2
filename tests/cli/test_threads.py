"""Several threads give what one gives. scripts/test-threads runs these under ThreadSanitizer."""
import os
from pathlib import Path

import pytest
from repository import commit, set_work, start_project
from support import benchcli, counts, needs_engine, refusal, run, tables, write, write_history

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")


def on_one_processor():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def write_long_history():
    """Eight times what one thread hands to the other at once. Odd benchmarks are noisy."""
    rows = (
        {
            "night": night,
            "benchmark": f"case {number}",
            "instruction": 10**6
            + 10**5 * (night > 50 + number)
            + number % 2 * (night * 7 % 90),
            "thread_sleeps": number % 2 * 50,
            "counters": f"rows={night}",
            "command": 'php "a, b.php" --token=abcdef ' * (night % 3) + "x" * 400,
        }
        for night in range(200)
        for number in range(20)
    )
    return write_history("h.csv", *rows)


def test_a_long_history_is_read_and_judged_alike():
    write_long_history()
    for words, code in (["compare"], 0), (["trend", "--all"], 1):
        together = tables(*words, "h.csv", code=code)
        assert together == tables(*words, "h.csv", code=code, preexec_fn=on_one_processor)
    assert len(together["steps"]) == 20
    for name in "r.html", "r.csv":
        benchcli("report", "h.csv", "-o", name)
        together = Path(name).read_bytes()
        benchcli("report", "h.csv", "-o", name, preexec_fn=on_one_processor)
        assert Path(name).read_bytes() == together


@pytest.mark.parametrize("damage", [",ko,", ',"ok,'])
def test_a_fault_deep_in_a_history_stops_both_threads(damage):
    lines = write_long_history().read_text().splitlines(keepends=True)
    lines[2000] = lines[2000].replace(",ok,", damage)
    write("h.csv", "".join(lines))
    assert "h.csv:2001:" in refusal("trend", "h.csv")


@needs_engine
def test_runs_beside_each_other_have_the_rows_of_runs_in_turn():
    for number in range(4):
        write(f"bench/{number}.php", f"<?php for ($i = 0; $i < {number}00; $i++) md5($i); echo 1;")
    options = ["--phases", "--profiles", "profiles", "--data", "--expect", "1", "bench"]
    assert list(map(counts, run("-j2", *options))) == list(map(counts, run("-j1", *options)))


@needs_engine
@pytest.mark.slow
def test_check_times_two_benchmarks_at_once():
    start_project()
    set_work(first=3000000, second=3000000)
    commit()
    set_work(first=9000000, second=9000000)
    result = tables("check", "HEAD", "-j2", code=1)
    assert {row["benchmark"] for row in result["times"]} == {"first", "second"}
    assert {row["function"] for row in result["causes"]} >= {"first", "second"}
