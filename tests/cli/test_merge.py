import os
import subprocess
from pathlib import Path

from support import BENCHCLI, ROOT, benchcli, environment, read_csv, refusal, write, write_history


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


def test_a_late_shard_joins_its_night():
    write_history("all.csv", *rows_at("01 03:00:05", "a"))
    write_history("2.csv", *rows_at("01 03:00:00", "b"))
    assert merged("2.csv") == {"01 03:00:05": "ab"}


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
    start = "time_utc;benchmark;status;instruction;mine\n2026-01-01 03:00:00;a;ok;5;note\n"
    write("all.csv", start)
    write_history("1.csv", *rows_at("01 03:00:00", "ab", host="x"))
    benchcli("merge", "-o", "all.csv", "1.csv")
    assert Path("all.csv").read_text() == start + "2026-01-01 03:00:00;b;ok;5;\n"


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


def test_rows_that_are_left_out_for_another_time_are_told_of():
    write_history("all.csv", *rows_at("01 03:00:00", "ab"))
    write_history("same.csv", *rows_at("01 03:00:00", "b"))
    write_history("later.csv", *rows_at("01 03:00:09", "b"))
    assert benchcli("merge", "-o", "all.csv", "same.csv").stderr == ""
    assert "left out as a shard" in benchcli("merge", "-o", "all.csv", "later.csv").stderr
