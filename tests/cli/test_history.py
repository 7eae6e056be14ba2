"""Appending to a history never damages it, and a long one is read whole."""
import fcntl
import gzip
import os
import random
import resource
import time
from pathlib import Path

import pytest
from support import COLUMNS, DATA, benchcli, night, read_csv, refusal, start, write

LOG = DATA / "logs/cachegrind-3.19.log"


def append(*options, **more):
    return benchcli("parse", "-o", "h.csv", *options, LOG, **more)


def test_appending_is_silent_and_writes_one_header():
    for _ in range(3):
        done = append()
        assert (done.stdout, done.stderr) == ("", "")
    rows = read_csv("h.csv")
    assert [row["instruction"] for row in rows] == ["2229502"] * 3
    times = [row["time_utc"] for row in rows]
    assert times == sorted(set(times))


def test_32_writers_at_once_get_whole_rows_and_batches_of_their_own():
    log = write("many.log", LOG.read_text() * 50)
    writers = [start("parse", "-o", "h.csv", "--label", f"w{i}", log) for i in range(32)]
    assert [(writer.communicate(), writer.returncode) for writer in writers] == [(("", ""), 0)] * 32
    rows = read_csv("h.csv")
    assert len(rows) == 32 * 50 and {row["command"] for row in rows} == {"./walk"}
    assert len({row["time_utc"] for row in rows}) == 32
    assert len({(row["time_utc"], row["label"]) for row in rows}) == 32


def test_runs_that_start_together_are_separate_batches():
    writers = [start("run", "-o", "h.csv", "--", "true") for _ in range(4)]
    for writer in writers:
        writer.communicate()
    assert len({row["time_utc"] for row in read_csv("h.csv")}) == 4


@pytest.mark.parametrize("separator, line_end", [(",", "\n"), (";", "\r\n"), ("\t", "\n")])
def test_rows_take_the_form_of_the_file(separator, line_end):
    header = ["Notes", *reversed([name.upper() for name in COLUMNS])]
    before = "\ufeff" + separator.join(header) + line_end
    write("h.csv", before)
    append("--label", 'a;b,"c"')
    [row] = read_csv("h.csv", delimiter=separator)
    assert (row["Notes"], row["INSTRUCTION"], row["LABEL"]) == ("", "2229502", 'a;b,"c"')
    after = Path("h.csv").read_bytes().decode()
    assert after.startswith(before) and after.count(line_end) == 2


@pytest.mark.parametrize(
    "text", ["name,age\nx,3\n", "<?php echo 1;", "\x1f\x8b\0\0", "benchmark,l2\n"]
)
def test_a_file_that_is_no_history_is_left_alone(text):
    write("h.csv", text)
    assert "h.csv is not a benchcli history" in refusal("parse", "-o", "h.csv", LOG)
    assert Path("h.csv").read_bytes().decode() == text


def test_a_whole_last_row_with_no_line_end_is_kept():
    write("h.csv", 'time_utc,benchmark,status,l2,notes\n2026-01-01,a,ok,5,"two\nlines"')
    assert append().stderr == ""
    assert [row["notes"] for row in read_csv("h.csv")] == ["two\nlines", ""]


@pytest.mark.parametrize("torn", ["2026-01-01 00:00:00,a,,ok,12", '2026-01-01 00:00:00,"a'])
def test_a_torn_row_is_moved_aside(torn):
    append()
    write("h.csv", Path("h.csv").read_text() + torn)
    assert "h.csv.torn" in append().stderr
    assert [row["instruction"] for row in read_csv("h.csv")] == ["2229502"] * 2
    assert Path("h.csv.torn").read_text() == torn + "\n"


def test_a_full_disk_leaves_the_file_as_it_was_and_shows_the_row():
    append()
    before = Path("h.csv").read_bytes()
    room = (len(before) + 20,) * 2
    done = append(code=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
    assert "cannot write to h.csv" in done.stderr and "2229502" in done.stderr
    assert Path("h.csv").read_bytes() == before


def test_kills_at_200_random_moments_lose_no_row_and_leave_no_wrong_one():
    log = write("many.log", LOG.read_text() * 40)
    began = time.monotonic()
    benchcli("parse", "-o", "h.csv", log)
    duration = time.monotonic() - began
    chance = random.Random(1)
    whole = b""
    for _ in range(200):
        writer = start("parse", "-o", "h.csv", log)
        time.sleep(chance.uniform(0, 1.2 * duration))
        writer.kill()
        writer.communicate()
        with open("h.csv", "rb") as file:
            fcntl.lockf(file, fcntl.LOCK_SH, 1)
            now = file.read()
        assert now.startswith(whole) and now.count(b"\n") % 40 == 1 and now.endswith(b"\n")
        whole = now
    append()
    assert {(row["instruction"], row["l2"]) for row in read_csv("h.csv")} == {("2229502", "264790")}


def long_history(rows):
    """Several megabytes, in which some cells have line ends and so span blocks and threads."""
    text = "time_utc,benchmark,status,instruction,notes\n"
    notes = ['"' + 200 * 'a ""quoted"" line\n' + '"', 3000 * "é"]
    return text + "".join(f"{night(n)},a,ok,{10**9 + n},{notes[n % 2]}\n" for n in range(rows))


@pytest.mark.parametrize("processors", [1, 2])
def test_a_long_history_is_read_whole_and_in_order(processors):
    allowed = sorted(os.sched_getaffinity(0))[:processors]
    write("h.csv", long_history(1000))
    benchcli("merge", "-o", "m.csv", "h.csv", preexec_fn=lambda: os.sched_setaffinity(0, allowed))
    assert [
        (row["time_utc"], row["instruction"], row["notes"].strip()) for row in read_csv("m.csv")
    ] == [(row["time_utc"], row["instruction"], row["notes"].strip()) for row in read_csv("h.csv")]


@pytest.mark.parametrize("rows_before", [1, 400, 1000])
def test_the_first_fault_of_a_long_history_is_named_with_its_line(rows_before):
    before = long_history(rows_before)
    after = long_history(1000).split("\n", 1)[1]
    bad_count, bad_quote = f"{night(0)},b,ok,many,\n", f'{night(0)},b,ok,1,a"b\n'
    line = before.count("\n") + 1
    write("h.csv", before + bad_count + bad_quote + after)
    assert f'h.csv:{line}: "many" in column instruction' in refusal("trend", "h.csv")
    write("h.csv", before + bad_quote + bad_count + after)
    assert f"h.csv:{line}: a quote is out of place" in refusal("trend", "h.csv")


def test_a_long_history_whose_gzip_data_is_cut_is_refused():
    write("h.csv.gz", gzip.compress(long_history(1000).encode())[:-2000])
    assert "the gzip data is cut off" in refusal("trend", "h.csv.gz")


def test_a_later_header_may_not_name_a_column_twice():
    header = "time_utc,benchmark,status,instruction"
    rows = f"{header}\n2026-01-01,a,ok,5\n{header},instruction\n2026-01-02,a,ok,5,9\n"
    assert "h.csv:3: two columns are named instruction" in refusal("compare", write("h.csv", rows))
