import random
from pathlib import Path

import pytest
from repository import commit, start_repository
from support import benchcli, git, night, read_csv, refusal, tables, write, write_history


def series(values, **more):
    return [
        {"night": number, "instruction": value, "revision": f"r{number}", **more}
        for number, value in enumerate(values)
    ]


def steps(*words, code=1):
    return tables("trend", "h.csv", *words, code=code)["steps"]


def brief(rows):
    return [(row["benchmark"], row["kind"], row["time_utc"], row["verdict"]) for row in rows]


def test_a_step_names_its_night_and_revisions_across_a_failed_night():
    rows = series([1000, 1000, "", 1100, 1100])
    rows[2]["status"] = "failed"
    write_history("h.csv", *rows)
    assert steps() == [
        {
            "benchmark": "a",
            "phase": "",
            "metric": "instruction",
            "kind": "step",
            "time_utc": night(3),
            "revision_before": "r1",
            "revision": "r3",
            "before": 1000,
            "after": 1100,
            "percent": 10.0,
            "verdict": "regression",
            "cause": "",
            "time_before_utc": night(1),
            "note": "",
            "state": "stands",
            "left_percent": 10.0,
            "worse_percent": 10.0,
        }
    ]
    assert f"step on {night(3)}  r1 -> r3" in benchcli("trend", "h.csv", code=1).stdout
    assert f"a: step on {night(3)}, r1 -> r3" in benchcli("trend", "--all", "h.csv", code=1).stdout


def test_ninety_noisy_nights_in_any_order():
    chance = random.Random(6)
    shapes = {"step": lambda n: 1.04 if n >= 57 else 1, "creep": lambda n: 1.001**n}
    shapes.update({f"quiet {number}": lambda n: 1 for number in range(40)})
    rows = []
    for name, shape in shapes.items():
        values = [round(5e7 * shape(n) * chance.gauss(1, 0.004)) for n in range(90)]
        rows += series(values, benchmark=name)
    chance.shuffle(rows)
    write_history("h.csv", *rows)
    step, creep = steps()
    assert brief([step]) == [("step", "step", night(57), "regression")]
    assert (creep["benchmark"], creep["kind"]) == ("creep", "drift") and creep["percent"] > 7


def test_a_change_of_setup_takes_the_blame():
    for column, old, new in [
        ("tool", "cachegrind-3.19.0", "cachegrind-3.27.1"),
        ("caches", "D1=32768/8/64", "D1=65536/8/64"),
        ("runtime", "php-8.2.1", "php-8.3.0"),
        ("libc", "glibc-2.36", "glibc-2.41"),
    ]:
        rows = series([1000, 1000, 1500], **{column: old})
        rows[2][column] = new
        write_history("h.csv", *rows)
        [step] = steps(code=0)
        assert (step["verdict"], step["cause"]) == ("setup", f"{column} {old} -> {new}")


def test_a_small_change_of_setup_is_no_part_of_a_drift():
    rows = series([1000, 1000], libc="old") + series([0, 0, 1008, 1014], libc="new")[2:]
    write_history("h.csv", *rows)
    assert steps(code=0) == []


def test_since_and_new_narrow_the_report():
    rows = series([1000, 1100, 1100, 900, 900]) + series([5, 5, 5, 5, 6], benchmark="b")
    write_history("h.csv", *rows, *series([1, 2], benchmark="retired"))
    assert len(steps()) == 4
    assert brief(steps("--new")) == [("b", "step", night(4), "regression")]
    assert brief(steps("--since", night(3)[:10], "--filter", "^a", code=0)) == [
        ("a", "step", night(3), "helped")
    ]
    assert steps("--since", "r3") == steps("--new")
    assert steps("--new-since", "r1") == steps("--since", night(2))
    assert benchcli("trend", "h.csv", "--new", "--filter", "^a").stdout == ""
    assert "is not a date" in refusal("trend", "h.csv", "--since", "yesterday")


def test_phases_counters_and_repeated_runs():
    rows = series([1000, 1000]) + series([100, 105], phase="script", calls=1)
    rows[0]["counters"], rows[1]["counters"] = "nodes=10", "nodes=12"
    for number, times in enumerate([(100, 130, 110), (125, 104, 128), (300, 310, 340)]):
        rows += [{"night": number, "benchmark": "t", "wall_us": time} for time in times]
    write_history("h.csv", *rows)
    found = steps("--limit", "nodes=1", "--limit", "wall_us=5%")
    assert [(row["phase"], row["metric"], row["after"]) for row in found] == [
        ("", "nodes", 12),
        ("script", "instruction", 105),
        ("", "wall_us", 310),
    ]
    assert "nodse is not a count" in refusal("trend", "h.csv", "--limit", "nodse=1")


def test_rows_that_cannot_be_put_in_order_are_refused():
    write("h.csv", "benchmark,instruction\na,1\n")
    assert "no column time_utc" in refusal("trend", "h.csv")
    write_history("h.csv", {"instruction": 1, "revision": "x"}, {"instruction": 9, "revision": "y"})
    assert "times were cut short" in refusal("trend", "h.csv")
    write_history("h.csv")
    assert "has no rows" in refusal("trend", "h.csv")


def keep_profiles(rows):
    for row in rows:
        row["profile"] = f"p/{night(row['night']).replace(' ', '_').replace(':', '_')}-a.out.gz"
        cost = row["instruction"] - 900
        write(row["profile"], f"events: Ir\nfl=a.c\nfn=main\n1 900\nfn=grow\n2 {cost}\n")
    write_history("h.csv", *rows)


def test_prune_keeps_the_latest_the_monthly_and_both_sides_of_a_step():
    rows = series([1000] * 20 + [1100] * 30)
    keep_profiles(rows)
    others = [write("p/mine.out.gz", ""), write("p/2020-01-01_03_00_00-b.out.gz", "")]
    benchcli("prune", "h.csv", "p", "--keep", 3, "--dry-run")
    benchcli("prune", "h.csv", ".", "--keep", 3)
    assert all(Path(row["profile"]).exists() for row in rows)
    assert "Removed 43 profiles, and kept 7" in benchcli("prune", "h.csv", "p", "--keep", 3).stdout
    left = [row["night"] for row in rows if Path(row["profile"]).exists()]
    assert left == [0, 19, 20, 31, 47, 48, 49] and all(path.exists() for path in others)
    assert steps()[0]["cause"] == "grow, a.c:2"


def test_a_drift_is_explained_after_its_first_profile_is_gone():
    rows = series([1000, 1000, 1004, 1008, 1012])
    keep_profiles(rows)
    Path(rows[1]["profile"]).unlink()
    assert [(row["kind"], row["cause"]) for row in steps()] == [("drift", "grow, a.c:2")]


def test_a_run_with_another_setup_between_two_nights_hides_no_step():
    rows = series([1000, 1000, 700, 1800, 700, 1800, 770], tool="cachegrind-3.19.0")
    for row in rows[2::2]:
        row["tool"] = "callgrind-3.19.0"
    write_history("h.csv", *rows[:4])
    assert [(row["before"], row["after"]) for row in steps("--new")] == [(1000, 1800)]
    write_history("h.csv", *rows)
    assert [(row["before"], row["after"]) for row in steps()] == [(1000, 1800), (700, 770)]


def test_scattered_runs_do_not_blind_an_exact_series():
    rows = series([1000] * 3 + [1050])
    write_history("h.csv", *rows, *rows, *series([1300] * 4))
    assert brief(steps()) == [("a", "step", night(3), "regression")]


def test_a_phase_gets_only_the_causes_of_its_own_change():
    rows = series([1000, 1500])
    phases = series([100, 110], phase="small", calls=1) + series([900, 1390], phase="big", calls=1)
    keep_profiles(rows)
    write_history("h.csv", *rows, *phases)
    assert {row["phase"]: row["cause"] for row in steps()} == {
        "": "grow, a.c:2",
        "small": "",
        "big": "grow, a.c:2",
    }
    assert {row["phase"] for row in tables("compare", "h.csv", code=1)["causes"]} == {"", "big"}


def test_prune_keeps_the_profiles_of_a_labelled_batch():
    rows = series([1000] * 9)
    rows[4]["label"] = "v1.2"
    keep_profiles(rows)
    benchcli("prune", "h.csv", "p", "--keep", 1)
    assert [row["night"] for row in rows if Path(row["profile"]).exists()] == [0, 4, 8]


def test_a_missing_profile_is_not_looked_for_in_the_working_folder():
    keep_profiles(series([1000, 1100]))
    write("other/h.csv", Path("h.csv").read_text())
    for words, code in [(["trend"], 1), (["compare"], 1), (["report", "-o", "r.html"], 0)]:
        done = benchcli(*words, "other/h.csv", code=code)
        assert "grow" not in done.stdout and "other/p/2026" in done.stderr
    assert "grow" not in Path("r.html").read_text().partition("<script>")[0]


def test_rows_that_are_redirected_name_their_profiles_from_their_file():
    with write("deep/r.csv", "").open("w") as file:
        benchcli("run", "--profiles", "p", "--", "true", stdout=file)
    assert Path("deep", read_csv("deep/r.csv")[0]["profile"]).is_file()


def test_the_latest_steps_have_causes_in_the_view_and_all_have_them_in_the_data():
    keep_profiles(series([value for n in range(46) for value in [1000 + 100 * n] * 3]))
    shown = benchcli("trend", "h.csv", "--limit", "instruction=1%", code=1).stdout
    assert shown.count("grow, a.c:2") == 40 and "5 earlier ones are left out" in shown
    assert [step["cause"] for step in steps()] == ["grow, a.c:2"] * 45


@pytest.mark.parametrize("lacks_a_commit", [False, True])
def test_among_many_steps_only_those_with_a_trailer_are_accepted(lacks_a_commit):
    """The last commits are on no branch, and the first row may be of one that git lacks."""
    start_repository()
    trailers = {3: "^a$", 9: "^b$", 14: "^a$"}
    revisions = []
    for number in range(16):
        if number == 12:
            git("checkout", "-q", "--detach")
        trailer = f"\n\nbenchcli-accept: {trailers[number]}" if number in trailers else ""
        revisions.append("g" + commit(f"Change {number}{trailer}"))
    git("checkout", "-q", "main")
    if lacks_a_commit:
        revisions[0] = "g0123456789ab"
    rows = (
        {"night": n, "benchmark": name, "revision": revision, "instruction": 10**6 * (n + 1)}
        for n, revision in enumerate(revisions)
        for name in "abc"
    )
    write_history("h.csv", *rows)
    steps = tables("trend", "h.csv", code=1)["steps"]
    assert len(steps) == 45
    accepted = {(s["benchmark"], s["revision"]) for s in steps if s["verdict"] == "accepted"}
    assert accepted == {("a", revisions[3]), ("b", revisions[9]), ("a", revisions[14])}
