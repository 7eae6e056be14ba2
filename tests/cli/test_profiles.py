"""top, diff, annotate and merge, on samples and on fresh profiles from valgrind."""
import gzip
import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support import (
    engine,
    DATA,
    PROGRAMS,
    benchcli,
    compile_c,
    counts,
    environment,
    read_csv,
    refusal,
    run,
    run_one,
    tables,
    write,
)

EXPECTED = json.loads((DATA / "expected.json").read_text())
SAMPLES = [name for name in EXPECTED if name.startswith("profiles/")]


def by_hand(tool, out, *words):
    """Runs valgrind itself, and returns its log."""
    if not Path("calls").exists():
        compile_c(shutil.copy(PROGRAMS / "calls.c", "."), "calls", "-O0")
    options = [f"--tool={tool}", "--cache-sim=yes", "--branch-sim=yes", f"--{tool}-out-file={out}"]
    command = ["valgrind", "--vgdb=no", *options, *(words or ["./calls"])]
    return subprocess.run(command, env=environment(), capture_output=True, check=True).stderr


def top(*words, event="Ir", key="function"):
    costs = Counter()
    for row in tables("top", "--all", *words)["functions"]:
        costs[row[key]] += row[event]
    return costs


def total(*paths, event="Ir"):
    return {row["event"]: row["count"] for row in tables("top", *paths)["totals"]}[event]


def peer(reader, profile, *options):
    """Instructions by function, as one of valgrind's own readers lists them."""
    words = [f"/usr/bin/{reader}", "--auto=no", "--show=Ir", *options, Path(profile).absolute()]
    # In the source's own folder, callgrind_annotate lists a function under two paths.
    listing = subprocess.check_output(words, text=True, env=environment(), cwd="/dev")
    costs = Counter()
    line = r"(?m)^[<> ]*([\d,]+) \([^)]*\) +[^ :]+:(\S+?)(?: \[.*)?$"
    if "-- Function:file summary" in listing:  # cg_annotate since valgrind 3.21
        line = r"(?m)^> +([\d,]+) +\([^)]*\) +(\S+?):\S*$"
    for cost, name in re.findall(line, listing):
        costs[name] += int(cost.replace(",", ""))
    return costs


@pytest.mark.parametrize("name", SAMPLES)
def test_samples(name):
    expected = EXPECTED[name]
    if "error" in expected:
        assert re.search(re.escape(name) + r":\d+: ", refusal("top", DATA / name))
        return
    for event, count in expected["totals"].items():
        assert (
            total(DATA / name, event=event) == sum(top(DATA / name, event=event).values()) == count
        )
    assert (
        max(top(DATA / name, event=[*expected["totals"]][0]).values()) == expected["largest_self"]
    )


@pytest.mark.parametrize("tool", ["cachegrind", "callgrind"])
def test_a_profile_gives_the_same_row_as_its_log(tool):
    write("log", by_hand(tool, "out"))
    [logged], [profiled] = (tables("parse", name)["results"] for name in ("log", "out"))
    assert counts(logged) == counts(profiled) and None not in counts(logged).values()


def test_parse_points_to_top_for_other_events():
    assert "benchcli top" in refusal("parse", DATA / "profiles/xdebug.out.gz")


def test_self_costs_agree_with_cg_annotate():
    by_hand("cachegrind", "out")
    ours, theirs = top("out"), peer("cg_annotate", "out", "--threshold=0")
    assert len(theirs) > 50 and theirs == {name: ours[name] for name in theirs}


def test_self_and_inclusive_costs_agree_with_callgrind_annotate():
    by_hand("callgrind", "out", "--dump-instr=yes", "--collect-jumps=yes", "./calls")
    annotate = ["callgrind_annotate", "out", "--threshold=100"]
    theirs = Counter()
    for name, cost in peer(*annotate).items():
        theirs[name.removesuffix("'2")] += cost
    ours = top("out")
    assert len(theirs) > 50 and theirs == {name: ours[name] for name in theirs}

    ours, theirs = top("--inclusive", "out"), peer(*annotate, "--inclusive=yes")
    for name in ("main", "walk", "fib", "ping", "pong", "spin"):
        assert ours[name] == theirs[name]
    assert ours["pong"] < ours["ping"] / 2 and ours["fib"] == top("out")["fib"]


@pytest.mark.parametrize("by", ["function", "file", "object"])
def test_without_recursion_levels_nothing_exceeds_the_program(by):
    by_hand("callgrind", "out", "--separate-recs=1", "./calls")
    rows = tables("top", "--all", "--inclusive", "--by", by, "out")["functions"]
    assert 0.99 * total("out") < max(row["Ir"] for row in rows) <= total("out")
    if by == "function":
        costs, alone = top("--inclusive", "out"), top("out")
        assert costs["ping"] == alone["ping"] + alone["pong"] + alone["spin"]
        assert costs["fib"] == alone["fib"]
        assert {row["bound"] for row in rows if row["function"] == "pong"} == {"at most"}


def test_callers_callees_match_and_events():
    by_hand("callgrind", "out")
    callers = tables("top", "--callers", "spin", "out")["functions"]
    assert [(row["function"], row["calls"]) for row in callers] == [("ping", 11), ("pong", 10)]
    assert sum(row["Ir"] for row in callers) == top("out")["spin"]
    assert set(top("--callees", "main", "out")) == {"walk", "ping", "fib"}
    assert set(top("--match", "^p[io]ng$", "out")) == {"ping", "pong"}
    [row] = tables("top", "-n1", "--event", "data_l1_miss", "out")["functions"]
    assert (row["function"], row["data_l1_miss"]) == ("walk", row["D1mr"] + row["D1mw"])
    assert len(tables("top", "out")["functions"]) == 20
    assert "--match" in refusal("top", "--callers", "nobody", "out")
    assert "which are: Ir Dr" in refusal("top", "--event", "Time", "out")


def test_a_formula_from_the_file_is_an_event():
    assert top("--event", "Cost", DATA / "profiles/event-formula.out", event="Cost") == {"f": 27}


def test_cachegrind_has_no_inclusive_costs():
    by_hand("cachegrind", "out")
    assert "--tool=callgrind" in refusal("top", "--inclusive", "out")


def test_code_with_no_symbols_is_shown_under_its_object():
    by_hand("callgrind", "out", "/bin/ls")
    assert re.search(r"0x[0-9a-f]+ +ls\n", benchcli("top", "--all", "out").stdout)
    assert top("--by", "object", "out", key="object")["/usr/bin/ls"] > 0


def test_files_of_both_tools_add_up_also_from_stdin_and_gzip():
    by_hand("callgrind", "a")
    by_hand("cachegrind", "b")
    with open(write("a.packed", gzip.compress(Path("a").read_bytes()))) as packed:
        both = tables("top", "-", "b", stdin=packed)["totals"]
    assert {"event": "D1mw", "count": total("a", event="D1mw") + total("b", event="D1mw")} in both
    assert "do not add up" in refusal("top", "a", DATA / "profiles/ir-only.out")


def test_limits_refuse_at_once():
    assert "16 MiB" in refusal("top", "/dev/zero")
    assert "64 events" in refusal(
        "top", "-", input="events: " + " ".join(f"e{i}" for i in range(65))
    )


def changes(*words):
    return [
        (row["function"], row["event"], row["change"])
        for row in tables("diff", *words)["functions"]
    ]


def test_diff_finds_a_cache_regression_with_equal_instructions():
    by_hand("cachegrind", "before", "./calls", "001")
    by_hand("cachegrind", "after", "./calls", "512")
    found = changes("before", "after")
    assert [row[:2] for row in found[:2]] == [
        ("walk", "estimated_cycles"),
        ("walk", "data_l1_miss"),
    ]
    assert ("walk", "instruction") not in [row[:2] for row in found]
    assert benchcli("diff", "before", "after").stdout.startswith("data_l1_miss\n")
    assert "No function changed" in benchcli("diff", "before", "before").stdout


def test_diff_matches_across_folders_suffixes_and_addresses():
    text = """events: {events}\nob=/{root}/prog{root}
fl=/{root}/a/util.c\nfn=init\n1 10\nfl=/{root}/b/util.c\nfn=init\n1 {init}
fn=step{suffix}\n1 30\nfn=step.cold\n1 1\nfn={root}_only\n1 7
fn={{closure:/{root}/b/util.c:{init}-40}}\n1 3\nfl=???\nfn=0x{init}\n0 5\n"""
    write("a", text.format(events="Ir Dr", root="old", init=20, suffix=".isra.0"))
    write("b", text.format(events="Ir Bc", root="new", init=29, suffix=".constprop.1"))
    assert sorted(change[::2] for change in changes("a", "b")) == [
        ("init", 9),
        ("new_only", 7),
        ("old_only", -7),
    ]
    assert changes("--rename", r"s/^old_(\w+)/new_\1/", "a", "b") == [("init", "instruction", 9)]
    assert "s/PATTERN/REPLACEMENT/" in refusal("diff", "--rename", "s/a", "a", "b")
    assert "share no event" in refusal("diff", "a", DATA / "profiles/xdebug.out.gz")


def test_diff_of_xdebug_files():
    before = DATA / "profiles/xdebug-ids.out"
    after = write("after", before.read_text().replace("1 100 64", "1 150 64"))
    [row] = tables("diff", before, after)["functions"]
    assert list(row.values())[3:] == ["Time_(10ns)", 100, 150, 50, 50.0]


def test_annotate_shows_hot_lines_and_says_when_source_is_off():
    by_hand("callgrind", "out")
    first = tables("annotate", "out")["lines"][0]
    assert first["source"].endswith("/* the hot line */") and first["function"] == "walk"
    shown = benchcli("annotate", "-n1", "out")
    assert "static void walk" not in shown.stdout.split("outer++")[1] and shown.stderr == ""
    assert "outer < SIZE" in shown.stdout

    Path("elsewhere").mkdir()
    os.rename("calls.c", "elsewhere/calls.c")
    assert "calls.c was not found" in benchcli("annotate", "-n1", "out").stderr
    os.utime("out", (0, 1000))
    moved = benchcli("annotate", "-n1", "-I", "elsewhere", "out")
    assert "the hot line" in moved.stdout and "newer than the profile" in moved.stderr


def test_a_merged_profile_is_the_sum_for_us_and_for_callgrind_annotate():
    by_hand("callgrind", "a")
    by_hand("callgrind", "b", "./calls", "512")
    benchcli("merge", "-o", "sum", "a", "b")
    for options in [], ["--inclusive"]:
        assert top(*options, "sum") == top(*options, "a") + top(*options, "b")
    annotate = ["callgrind_annotate", "sum", "--threshold=100", "--inclusive=yes"]
    assert peer(*annotate)["main"] == top("--inclusive", "sum")["main"]
    assert "left alone" in refusal("merge", "-o", "calls.c", "a")


@pytest.mark.parametrize("tool", [engine, "cachegrind", "callgrind"])
@pytest.mark.parametrize("shape", ["nested", "fork-exec", "failed-spawn"])
def test_a_kept_profile_covers_the_tree_and_equals_the_row(tree, tool, shape):
    row = run_one("--tool", tool, "--profiles", "kept", "--", tree, shape, 100000)
    [profiled] = tables("parse", row["profile"])["results"]
    assert [counts(profiled), profiled["tool"], profiled["caches"]] == [
        counts(row),
        row["tool"],
        row["caches"],
    ]
    assert not re.search(rb"(?m)^\d.* -\d", gzip.decompress(Path(row["profile"]).read_bytes()))


def test_kept_profiles_are_never_overwritten_and_are_named_from_the_history():
    Path("data").mkdir()
    run("--runs=3", "--profiles", "data/kept", "-o", "data/h.csv", "--", "true")
    named = {row["profile"] for row in read_csv("data/h.csv")}
    assert len(named) == 3 and named == {f"kept/{name}" for name in os.listdir("data/kept")}
