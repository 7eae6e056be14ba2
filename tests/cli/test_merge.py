import csv
import os
import random
import subprocess
from pathlib import Path

import pytest
from support import (
    BENCHCLI,
    LATER_COLUMNS,
    ROOT,
    benchcli,
    environment,
    read_csv,
    refusal,
    start,
    write,
    write_history,
)


def rows_at(time, names, **more):
    return [
        {"time_utc": f"2026-01-{time}", "benchmark": name, "instruction": 5, **more}
        for name in names
    ]


def merged(*files):
    assert benchcli("merge", "-o", "all.csv", *files).stdout == ""
    batches = {}
    for row in read_csv("all.csv"):
        batches[row["time_utc"][8:]] = batches.get(row["time_utc"][8:], "") + row["benchmark"]
    return batches


def test_the_shards_of_each_night_form_one_batch_however_often_they_are_merged():
    write_history("1.csv", *rows_at("01 03:00:00", "aab"), *rows_at("02 03:00:09", "aab"))
    write_history("2.csv", *rows_at("01 03:20:00", "c"), *rows_at("02 03:00:02", "c"))
    write_history("3.csv")
    expected = {"01 03:00:00": "aabc", "02 03:00:02": "caab"}
    assert merged("1.csv", "2.csv", "3.csv", "1.csv") == expected
    for again in (["2.csv"], ["1.csv"], ["2.csv", "all.csv", "1.csv"]):
        assert merged(*again) == expected


def test_a_late_shard_joins_the_batch_of_the_shards_that_it_is_merged_with():
    write_history("1.csv", *rows_at("01 03:00:05", "a"))
    write_history("2.csv", *rows_at("01 03:00:00", "b"))
    merged("1.csv")
    assert merged("1.csv", "2.csv") == merged("2.csv") == {"01 03:00:05": "ab"}


def test_runs_that_are_not_shards_stay_apart():
    write_history("1.csv", *rows_at("01 03:00:00", "ab", revision="r1"))
    write_history("2.csv", *rows_at("01 03:00:10", "ab", revision="r1"))
    write_history("3.csv", *rows_at("01 03:00:20", "c", revision="r2"))
    write_history("4.csv", *rows_at("01 03:00:30", "d", revision="r2", label="other"))
    write_history("5.csv", *rows_at("02 03:00:30", "e", revision="r2", label="other"))
    assert list(merged(*(f"{n}.csv" for n in "12345")).values()) == ["ab", "ab", "c", "d", "e"]


def test_two_invocations_of_one_second_are_both_kept():
    write_history("1.csv", *rows_at("01 03:00:00", "a", host="x"))
    write_history("2.csv", *rows_at("01 03:00:00", "a", host="y"))
    for _ in range(2):
        assert merged("1.csv", "2.csv") == {"01 03:00:00": "a", "01 03:00:01": "a"}


def test_a_history_from_a_spreadsheet_keeps_its_form():
    top, old = "time_utc;benchmark;status;instruction;mine", "2026-01-01 03:00:00;a;ok;5;note"
    write("all.csv", f"{top}\n{old}\n")
    write_history("1.csv", *rows_at("01 03:00:00", "ab", host="x"))
    benchcli("merge", "-o", "all.csv", "1.csv")
    names, empty = ";".join(LATER_COLUMNS), ";" * len(LATER_COLUMNS)
    new = "2026-01-01 03:00:00;b;ok;5;"
    assert Path("all.csv").read_text() == f"{top};{names}\n{old}{empty}\n{new}{empty}\n"


def test_bad_input_changes_nothing():
    write_history("1.csv", *rows_at("01 03:00:00", "a"))
    write("p.out", "events: Ir\nfn=f\n1 5\n")
    assert "p.out is not a benchcli history" in refusal("merge", "-o", "all.csv", "1.csv", "p.out")
    assert "p.out is not a benchcli history" in refusal("merge", "-o", "p.out", "1.csv")
    assert not Path("all.csv").exists() and Path("p.out").read_text() == "events: Ir\nfn=f\n1 5\n"


def test_profiles_are_still_found_from_another_folder():
    write("benchcli.ini", "command = true\n[a]\n[b]\n[c]\n")
    os.makedirs("out/deep")
    for shard in "12":
        os.mkdir(shard)
        benchcli("run", "--shard", f"{shard}/2", "-o", f"{shard}/r.csv", "--profiles", f"{shard}/p")
    benchcli("merge", "-o", "out/deep/all.csv", "1/r.csv", "2/r.csv")
    rows = read_csv("out/deep/all.csv")
    assert len(rows) == 3 and len({row["time_utc"] for row in rows}) == 1
    assert all(Path("out/deep", row["profile"]).is_file() for row in rows)


def test_the_recipe_for_gnu_parallel():
    write("benchcli.ini", "command = true\n[a]\n[b]\n[c]\n")
    os.mkdir("home")
    for _ in range(2):
        subprocess.run(
            [ROOT / "scripts/benchcli-parallel", "5", "my results/h.csv", "-j2"],
            env=environment(BENCHCLI=BENCHCLI, HOME=os.path.abspath("home"), TMPDIR=os.getcwd()),
            check=True,
        )
    rows = read_csv("my results/h.csv")
    assert len(rows) == 6 and len({row["time_utc"] for row in rows}) == 2
    assert sorted(os.listdir("my results")) == ["h.csv", "profiles"]


def test_shards_are_known_again_past_another_batch():
    write_history("1.csv", *rows_at("01 03:00:00", "a"))
    write_history("2.csv", *rows_at("01 03:00:09", "b"))
    write_history("3.csv", *rows_at("01 03:00:05", "c", label="other"))
    merged("1.csv", "2.csv")
    assert merged("3.csv") == merged("1.csv", "2.csv") == {"01 03:00:00": "ab", "01 03:00:05": "c"}


def test_one_batch_joins_whatever_the_revisions_and_times():
    write_history("1.csv", *rows_at("01 03:00:00", "a", revision="x"))
    write_history("2.csv", *rows_at("03 03:00:00", "b", revision="y"))
    for _ in range(2):
        assert merged("--one-batch", "1.csv", "2.csv") == {"01 03:00:00": "ab"}


def test_a_rerun_of_part_of_a_suite_is_kept():
    write_history("all.csv", *rows_at("01 03:00:00", "ab"))
    write_history("later.csv", *rows_at("01 03:00:09", "b"))
    write_history("other.csv", *rows_at("01 04:00:00", "c"))
    for _ in range(2):
        merged("later.csv")
        assert merged("other.csv") == {"01 03:00:00": "ab", "01 03:00:09": "b", "01 04:00:00": "c"}


def test_shards_that_an_earlier_release_joined_are_known_again():
    write_history("all.csv", *rows_at("01 03:00:00", "ab"))
    write_history("1.csv", *rows_at("01 03:00:00", "a"), *rows_at("02 03:00:00", "a"))
    write_history("2.csv", *rows_at("01 03:00:09", "b"), *rows_at("02 03:00:07", "b"))
    for _ in range(2):
        assert merged("1.csv", "2.csv") == {"01 03:00:00": "ab", "02 03:00:00": "ab"}


def save_copy(change):
    rows = [change(row) for row in read_csv("all.csv")]
    with open("copy.csv", "w") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize(
    "change, is_edit",
    [
        (lambda row: {name: row[name] for name in row if name not in ("host", "data")}, False),
        (lambda row: {name: row[name] for name in row if name != "invocation"}, False),
        (lambda row: {**row, "time_utc": row["time_utc"][:16]}, False),
        (lambda row: {**row, "time_utc": row["time_utc"][:10]}, False),
        (lambda row: {**row, "command": "shorter"}, False),
        (lambda row: {**row, "label": "edited"}, True),
        (lambda row: {**row, "note": "mine"}, True),
    ],
)
def test_a_copy_that_went_through_a_spreadsheet_adds_nothing(change, is_edit):
    more = {"host": "x", "data": 3, "command": "a command", "label": "old"}
    later = {**more, "instruction": 9}
    write_history(
        "1.csv", *rows_at("01 03:00:05", "aa", **more), *rows_at("02 03:00:05", "aa", **later)
    )
    write_history(
        "2.csv", *rows_at("01 03:07:09", "b", **more), *rows_at("02 03:00:06", "b", **more)
    )
    merged("1.csv", "2.csv")
    before = Path("all.csv").read_bytes()
    save_copy(change)
    assert ("keeps its own" in benchcli("merge", "-o", "all.csv", "copy.csv").stderr) == is_edit
    assert Path("all.csv").read_bytes() == before
    assert benchcli("merge", "-o", "copy.csv", "all.csv") and len(read_csv("copy.csv")) == 6
    benchcli("compare", "all.csv", code=1)


def test_a_copy_with_an_edited_count_is_refused():
    write_history("all.csv", *rows_at("01 03:00:00", "ab"))
    save_copy(lambda row: {**row, "instruction": 5 + (row["benchmark"] == "b")})
    assert "other values for b at 2026-01-01 03:00:00" in refusal(
        "merge", "-o", "all.csv", "copy.csv"
    )
    assert len(read_csv("all.csv")) == 2
    write_history("all.csv", *rows_at("01 03:00:00", "a"), *rows_at("02 03:00:00", "a"))
    save_copy(lambda row: {**row, "instruction": 6})
    assert "other values for a" in refusal("merge", "-o", "all.csv", "copy.csv")


def test_merges_at_once_add_each_row_once():
    for number in range(6):
        rows = [{"night": n, "benchmark": b, "instruction": 1} for n in range(500) for b in "ab"]
        write_history("all.csv", *rows)
        save_copy(lambda row: {**row, **({"note": "x"} if number % 2 else {})})
        os.remove("all.csv")
        children = [start("merge", "-o", "all.csv", "copy.csv") for _ in range(4)]
        assert [(child.communicate()[1], child.returncode) for child in children] == [("", 0)] * 4
        assert len(read_csv("all.csv")) == 1000


def test_the_users_own_columns_are_kept():
    top = "a title\r\ntime_utc;benchmark;status;instruction;Note"
    old = '2026-01-01 03:00:00;a;ok;5;"two\r\nlines"'
    write("all.csv", f"{top}\r\n{old}\r\n")
    write(
        "1.csv",
        'delta,time_utc,benchmark,status,instruction,note\n-5,2026-01-02 03:00:00,a,ok,5,"=a;b"\n',
    )
    benchcli("merge", "-o", "all.csv", "1.csv")
    names, empty = ";".join([*LATER_COLUMNS, "delta"]), ";" * len(LATER_COLUMNS)
    new = f'2026-01-02 03:00:00;a;ok;5;"\'=a;b"{empty};-5'
    assert Path("all.csv").read_bytes().decode() == f"{top};{names}\r\n{old}{empty};\r\n{new}\r\n"
    benchcli("merge", "-o", "new.csv", "1.csv")
    assert [(row["delta"], row["note"]) for row in read_csv("new.csv")] == [("-5", "'=a;b")]


@pytest.mark.parametrize("words", [[], ["--one-batch"]])
def test_two_sharded_runs_of_one_second_stay_two_batches(words):
    for run in "xyxy":
        write_history("1.csv", *rows_at("01 03:00:00", "a", profile=f"{run}1"))
        write_history("2.csv", *rows_at("01 03:00:00", "b", profile=f"{run}2"))
        batches = merged(*words, "1.csv", "2.csv")
    assert batches == {"01 03:00:00": "ab", "01 03:00:01": "ab"}


@pytest.mark.parametrize("seed", [1, 4, 71, 77, 92])
def test_merging_again_in_any_order_adds_nothing(seed):
    chance = random.Random(seed)
    files, total = [], 0
    for number in range(6):
        rows = []
        for second in chance.sample(range(4), 2):
            names = chance.sample("abcd", chance.randint(1, 2)) * chance.randint(1, 2)
            rows += rows_at(f"01 03:00:0{second}", names, host=f"host{number}")
        files.append(write_history(f"{number}.csv", *rows))
        total += len(rows)
    merged(*files[:3])
    expected = merged(*files[2:])
    assert len(read_csv("all.csv")) == total
    for _ in range(4):
        assert merged(*chance.sample(files, chance.randint(1, 6))) == expected
    batches = {(row["time_utc"], row["benchmark"], row["host"]) for row in read_csv("all.csv")}
    assert len(batches) == len({batch[:2] for batch in batches})
