"""An older history gains the columns that it lacks, and loses nothing."""
import calendar
import csv
import fcntl
import os
import random
import resource
import struct
import subprocess
import time
from pathlib import Path

import pytest
from support import (
    BENCHCLI,
    COLUMNS,
    DATA,
    HAS_ALL_USERS,
    LATER_COLUMNS,
    benchcli,
    environment,
    read_csv,
    refusal,
    start,
    tables,
    write,
    write_history,
)

LOG = DATA / "logs/cachegrind-3.19.log"
NAMES = "".join(f",{name}" for name in LATER_COLUMNS)
EMPTY = "," * len(LATER_COLUMNS)
HEADER = "time_utc,benchmark,status,instruction,command"

# 2.0 appended the last batch of continued.csv to the history of 1.0.
RELEASES = ["release-1.0/history.csv", "release-2.0/history.csv", "release-2.0/continued.csv"]
each_release = pytest.mark.parametrize("release", RELEASES)
needs_root = pytest.mark.skipif(os.geteuid() != 0 or not HAS_ALL_USERS, reason="needs root")


def old_history(release=RELEASES[2], copies=1):
    header, rows = (DATA / release).read_bytes().split(b"\n", 1)
    return write("h.csv", header + b"\n" + rows * copies).read_bytes()


def append(**options):
    return benchcli("parse", "-o", "h.csv", LOG, **options)


def migrated(text):
    """What `text` has become, without the row that was appended."""
    write("h.csv", text)
    append()
    *old, new = Path("h.csv").read_bytes().decode().splitlines(keepends=True)
    assert "2229502" in new
    return "".join(old)


def as_read(name):
    Path("read.csv").unlink(missing_ok=True)
    benchcli("merge", "-o", "read.csv", name)
    return read_csv("read.csv")


def assert_refused(done, before, cause):
    assert done.returncode == 2 and cause in done.stderr and "2229502" in done.stderr
    assert Path("h.csv").read_bytes() == before
    assert not list(Path().glob(".benchcli*"))


@each_release
def test_a_history_of_a_release_reads_the_same_before_and_after(release):
    old_history(release)
    cells, before = read_csv("h.csv"), as_read("h.csv")
    for old, read in zip(cells, before, strict=True):
        old["command"] = old["command"].split(" #benchcli ")[0]
        assert {name: read[name] for name in old} == old
    done = append()
    assert (done.stdout, done.stderr) == ("", "")
    after = read_csv("h.csv")
    assert list(after[0]) == COLUMNS and after[:-1] == before and as_read("h.csv") == after


def test_hidden_values_move_to_their_columns():
    old_history()
    append()
    row = read_csv("h.csv")[14]
    assert (row["command"], row["threads"]) == ("/srv/shop/sum 100000", "1")
    assert (row["subject"], row["author"]) == ('\'=Sum "twice", 100% of #12', "Zoë O'Neil")
    assert "#benchcli" not in Path("h.csv").read_text()


def test_a_hidden_value_overwrites_no_cell():
    rows = ["x #benchcli threads:2,", "x #benchcli threads:2,7", "'a #benchcli threads:2',"]
    migrated(f"{HEADER},threads\n" + "".join(f"2026-01-01,a,ok,5,{row}\n" for row in rows))
    assert [(row["command"], row["threads"]) for row in read_csv("h.csv")[:3]] == [
        ("x", "2"),
        ("x #benchcli threads:2", "7"),
        ("'a #benchcli threads:2'", ""),
    ]


def test_it_happens_once_and_only_with_new_rows():
    before = old_history()
    benchcli("merge", "-o", "h.csv", write("copy.csv", before))
    assert Path("h.csv").read_bytes() == before
    benchcli("merge", "-o", "h.csv", write_history("new.csv", {"instruction": 5, "syncs": 3}))
    assert read_csv("h.csv")[-1]["syncs"] == "3"
    inode = os.stat("h.csv").st_ino
    append()
    assert os.stat("h.csv").st_ino == inode


@pytest.mark.parametrize("separator, end", [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n")])
def test_the_layout_and_the_bytes_of_every_cell_stay(separator, end):
    lines = [
        ('\ufeffThe 5" disk', ""),
        ("", ""),
        ('"Status",Benchmark, Time UTC ,INSTRUCTION,command,mine', NAMES),
        ('ok, "a" ,2026-01-01,"1 000",x,"two\n""lines"",\r\n"', EMPTY),
        ("", ""),
        ("# a note", ""),
        ("ok,short,2026-01-01,5", ",," + EMPTY),
        ("ok,long,2026-01-01,5,x,=A1,,", EMPTY),
        (",,,,,", EMPTY),
    ]
    old = "".join(line + end for line, _ in lines).replace(",", separator)
    new = "".join(line + more + end for line, more in lines).replace(",", separator)
    assert migrated(old) == new
    assert [row["benchmark"] for row in as_read("h.csv")][:3] == ["a", "short", "long"]


def test_a_last_line_with_no_end_is_completed():
    assert migrated(HEADER) == f"{HEADER}{NAMES}\n"
    row = "2026-01-01,a,ok,5,x"
    assert migrated(f"{HEADER}\n{row}") == f"{HEADER}{NAMES}\n{row}{EMPTY}\n"


def test_a_torn_last_row_is_set_aside():
    assert migrated(f"{HEADER}\n2026-01-01,a,o") == f"{HEADER}{NAMES}\n"
    assert Path("h.csv.torn").read_text() == "2026-01-01,a,o\n"


@pytest.mark.parametrize(
    "row, problem", [("2026-01-01,a,ok", "stops after 3"), ("2026-01-01,a,ok,5,x,7", "the row has")]
)
def test_a_damaged_row_does_not_pass_for_a_whole_one(row, problem):
    migrated(f"{HEADER}\n{row}\n")
    assert problem in refusal("trend", "h.csv")


def test_an_open_quote_stops_it():
    before = write("h.csv", f'{HEADER}\n\n2026-01-01,a,ok,5,"x\n').read_bytes()
    assert_refused(append(code=2), before, "h.csv:3: a quote is never closed")


def test_joined_files_gain_columns_under_each_header():
    write("h.csv", b"".join((DATA / release).read_bytes() for release in RELEASES[:2]))
    before = as_read("h.csv")
    append()
    assert as_read("h.csv")[:-1] == before
    with open("h.csv", newline="") as file:
        assert {len(row) for row in csv.reader(file)} == {len(COLUMNS)}


def test_the_mode_and_a_symbolic_link_stay():
    write("store/real.csv", (DATA / RELEASES[0]).read_bytes(), 0o640)
    os.symlink("store/real.csv", "h.csv")
    append()
    assert os.readlink("h.csv") == "store/real.csv" and os.listdir("store") == ["real.csv"]
    assert os.stat("h.csv").st_mode & 0o777 == 0o640 and list(read_csv("h.csv")[0]) == COLUMNS


@needs_root
def test_the_owner_and_the_access_list_stay():
    old_history()
    os.chown("h.csv", 1234, 4321)
    entries = [(1, 6, -1), (2, 6, 777), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    access = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr("h.csv", "system.posix_acl_access", access)
    except OSError:
        pytest.skip("the file system has no access lists")
    append()
    assert (os.stat("h.csv").st_uid, os.stat("h.csv").st_gid) == (1234, 4321)
    assert os.getxattr("h.csv", "system.posix_acl_access") == access


def append_as_plain_user():
    plain = ["setpriv", "--bounding-set=-chown,-dac_override,-fowner"] * (os.geteuid() == 0)
    words = [*plain, BENCHCLI, "parse", "-o", "h.csv", LOG]
    return subprocess.run(words, env=environment(), capture_output=True, text=True)


@needs_root
def test_the_file_of_another_user_is_not_taken_over():
    before = old_history()
    os.chown("h.csv", 1234, 4321)
    os.chmod("h.csv", 0o666)
    assert_refused(append_as_plain_user(), before, "have its owner append to it once")


def test_a_folder_that_is_not_writable_stops_it():
    before = old_history()
    os.chmod(".", 0o555)
    done = append_as_plain_user()
    os.chmod(".", 0o755)
    assert_refused(done, before, "Permission denied. It is unchanged; let benchcli replace it")


@pytest.mark.parametrize("options", [[], ["--format", "text"], ["--format", "csv"]])
def test_a_hard_link_stops_it_and_the_rows_are_shown(options):
    before = old_history()
    os.link("h.csv", "other.csv")
    assert_refused(benchcli("parse", "-o", "h.csv", *options, LOG, code=2), before, "hard links")


@each_release
def test_a_full_disk_leaves_the_file_as_it_was(release):
    before = old_history(release, copies=3)
    append()
    size = os.stat("h.csv").st_size
    for room in 100, size // 2, size - 1:
        write("h.csv", before)
        limit = resource.RLIMIT_FSIZE, (room, room)
        done = append(code=2, preexec_fn=lambda: resource.setrlimit(*limit))
        assert_refused(done, before, "make room")


@each_release
def test_a_kill_leaves_the_old_file_or_the_whole_new_one(release):
    before = old_history(release, copies=200)
    began = time.monotonic()
    append()
    duration = time.monotonic() - began
    *whole, new_row = Path("h.csv").read_bytes().splitlines()
    chance = random.Random(1)
    for _ in range(30):
        write("h.csv", before)
        writer = start("parse", "-o", "h.csv", LOG)
        time.sleep(chance.uniform(0, 1.2 * duration))
        writer.kill()
        writer.communicate()
        now = Path("h.csv").read_bytes()
        *lines, last = now.splitlines()
        assert now == before or (lines == whole and last[19:] == new_row[19:])


def test_writers_at_once_lose_no_row_and_share_no_batch():
    old_history(copies=200)
    writers = [start("parse", "-o", "h.csv", "--label", f"w{i}", LOG) for i in range(16)]
    assert [(writer.communicate(), writer.returncode) for writer in writers] == [(("", ""), 0)] * 16
    rows = read_csv("h.csv")
    assert len(rows) == 21 * 200 + 16 and list(rows[0]) == COLUMNS
    for column in "time_utc", "label":
        assert len({row[column] for row in rows[-16:]}) == 16


def test_a_reserved_time_is_not_given_out_after_the_replacement():
    old_history(RELEASES[0])
    reserved = int(time.time()) + 2
    with open("h.csv", "r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX, 1, reserved)
        for _ in range(4):
            append()
    times = [time.strptime(row["time_utc"], "%Y-%m-%d %H:%M:%S") for row in read_csv("h.csv")]
    assert len(set(times[-4:])) == 4 and reserved not in map(calendar.timegm, times)


def test_a_run_appends_to_the_file_that_took_the_place_of_its_own():
    old_history(RELEASES[0])
    command = [BENCHCLI, "parse", "-o", os.path.abspath("h.csv"), LOG]
    tables("run", "--tool=native", "--runs=1", "--warmup=0", "-o", "h.csv", "--", *command)
    inner, outer = read_csv("h.csv")[14:]
    assert inner["instruction"] and outer["wall_us"] and outer["time_utc"] < inner["time_utc"]
