"""The default gate: no alarm without a change, and no change without an alarm."""
import random
import shutil
from pathlib import Path

import pytest
from support import (
    FIRST_COLUMNS,
    PROGRAMS,
    benchcli,
    compile_c,
    needs_engine,
    night,
    read_csv,
    run,
    run_one,
    tables,
    write,
    write_history,
)

WEIGHTS = {
    "instruction": 1,
    "instruction_l1_miss": 10,
    "data_l1_miss": 10,
    "branch_misprediction": 10,
    "l2_miss": 100,
}
USUAL = dict(zip(WEIGHTS, [10_000_000, 50_000, 10_000, 100_000, 3000]))


def row(number, **changes):
    """The usual counts with some of them changed, and the cycles that follow."""
    found = {**USUAL, "night": number, "revision": f"r{number}", **changes}
    return {**found, "estimated_cycles": sum(found[name] * WEIGHTS[name] for name in WEIGHTS)}


def regressions(*options):
    """Those that compare and trend agree on."""
    found = []
    for command, table in ("compare", "changes"), ("trend", "steps"):
        done = tables(command, "h.csv", *options, code=None)[table]
        found.append({(r["phase"], r["metric"]) for r in done if r["verdict"] == "regression"})
    assert found[0] == found[1]
    benchcli("compare", "h.csv", *options, code=1 if found[0] else 0)
    return {f"{phase} {metric}".strip() for phase, metric in found[0]}


@pytest.mark.parametrize(
    "changes, expected",
    [
        ({"instruction_l1_miss": 61_500, "branch_misprediction": 102_000}, []),
        ({"branch_misprediction": 111_000}, []),
        ({"data_l1_miss": 12_000}, []),
        ({"instruction": 9_050_000, "instruction_l1_miss": 90_000}, []),
        ({"instruction": 10_500_000, "branch_misprediction": 10_000}, []),
        ({"instruction": 10_110_000}, ["instruction"]),
        ({"instruction": 10_200_000}, ["instruction", "estimated_cycles"]),
        ({"instruction_l1_miss": 100_000}, []),
        ({"instruction_l1_miss": 120_000}, ["instruction_l1_miss", "estimated_cycles"]),
        ({"branch_misprediction": 130_000}, ["branch_misprediction", "estimated_cycles"]),
        ({"data_l1_miss": 18_000}, ["data_l1_miss"]),
        ({"l2_miss": 5000}, ["l2_miss", "estimated_cycles"]),
    ],
)
def test_counts_are_judged_by_what_they_cost(changes, expected):
    write_history("h.csv", row(0), row(1, **changes))
    assert regressions() == set(expected)


def test_a_limit_that_the_user_sets_holds_as_written():
    write_history("h.csv", row(0), row(1, instruction=9_000_000, instruction_l1_miss=53_000))
    assert regressions("--limit=instruction_l1_miss=5%,1000") == {"instruction_l1_miss"}


@pytest.mark.parametrize("whole, expected", [(9_900_000, set()), (10_000_000, {"a instruction"})])
def test_a_phase_may_take_work_over_in_a_run_that_got_cheaper(whole, expected):
    part = {"phase": "a", "data_l1_miss": 10**6}
    rows = [row(0), row(0, **part, instruction=10**6)]
    write_history("h.csv", *rows, row(1, instruction=whole), row(1, **part, instruction=1_100_000))
    assert regressions() == expected


SCRIPTS = {
    "a.php": "<?php for ($i = 0; $i < ROUNDS; $i++) md5($i);",
    "a.py": "for i in range(ROUNDS // 4): str(i)",
    "a.rb": "ROUNDS.times { |i| i.to_s }",
}


@needs_engine
@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.parametrize("has_new_columns", [True, False])
def test_start_up_hides_no_change_of_a_script(name, has_new_columns):
    if not has_new_columns:
        write("h.csv", ",".join(FIRST_COLUMNS) + "\n")
    for rounds in 800, 1000:
        benchcli("run", "-o", "h.csv", write(name, SCRIPTS[name].replace("ROUNDS", str(rounds))))
    before, after = read_csv("h.csv")
    assert after["setup"] and after["script"]
    assert int(after["instruction"]) < 1.01 * int(before["instruction"])
    assert "own work instruction" in regressions()
    assert not regressions("--limit=instruction=2%")


@needs_engine
def test_a_scripts_own_work_leaves_out_only_start_up_compiling_and_shutdown():
    unused = "".join(f"function f{i}($n) {{ return $n + {i}; }}" for i in range(50))
    write("b.php", "<?php " + unused)
    script = write("a.php", "<?php require 'b.php'; for ($i = 0; $i < 999; $i++) md5($i);")
    whole, _, phase, _ = run("--phases", script)
    write("b.php", "<?php")
    lean = run("--phases", script)
    assert phase["instruction"] > 1.2 * lean[2]["instruction"]
    assert whole["script"]["instruction"] == pytest.approx(lean[0]["script"]["instruction"], 0.01)
    assert lean[0]["script"]["instruction"] == pytest.approx(lean[2]["instruction"], 0.05)
    assert run_one("--", "true")["script"] == {}


COPIES = """#include <string.h>
    int main(int n, char **v) { static char a[9999], b[9999];
    for (int i = 0; i < 999; i++) memmove(a + n, b, 9000 + n); return a[5]; }"""
PLAIN_PHP = {"PHP_INI_SCAN_DIR": "ini"}


def assert_setup(named):
    for command, code in ("compare", 2), ("trend", 0):
        shown = benchcli(command, "h.csv", code=code).stdout
        assert shown.startswith("The setup") and named in shown and "egression in" not in shown
    assert named in benchcli("compare", "h.csv", code=2).stdout.splitlines()[0]
    verdicts = {row["verdict"] for row in tables("compare", "h.csv", code=2)["changes"]}
    assert "setup" in verdicts and "regression" not in verdicts
    benchcli("compare", "h.csv", "--ignore-setup", code=1)


@needs_engine
@pytest.mark.parametrize("has_new_columns", [True, False])
def test_tunables_are_setup(has_new_columns):
    if "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("the processor has no fast string copy")
    if not has_new_columns:
        write("h.csv", ",".join(FIRST_COLUMNS) + "\n")
    program = compile_c(write("a.c", COPIES), "copies", "-fno-builtin")
    for tunable in "rep_movsb_threshold=0x100000", "rep_movsb_threshold=0x100":
        variables = {"GLIBC_TUNABLES": f"glibc.cpu.x86_{tunable}"}
        benchcli("run", "-o", "h.csv", program, env=variables)
    assert_setup("GLIBC_TUNABLES")
    benchcli("merge", "-o", "new.csv", "h.csv")
    merged = read_csv("new.csv")[1]
    assert "GLIBC_TUNABLES=" in merged["setup"] and merged["command"] == str(program)


@needs_engine
@pytest.mark.parametrize(
    "line, named",
    [
        ("extension=phar\nextension=posix", "PHP extensions +Phar +posix"),
        ("zend.assertions=1", "zend.assertions -1 -> 1"),
    ],
)
def test_phps_extensions_and_settings_are_setup(line, named):
    script = write("a.php", "<?php for ($i = 0; $i < 9999; $i++) assert(md5($i));")
    for text in "", line:
        write("ini/a.ini", "zend.assertions=-1\nmysqli.default_pw=swordfish\n" + text)
        benchcli("run", "-o", "h.csv", script, env=PLAIN_PHP)
    assert_setup(named)
    assert "swordfish" not in Path("h.csv").read_text()


@pytest.mark.parametrize(
    "option, named",
    [
        ("--env=PYTHONDEVMODE=1", "PYTHONDEVMODE (unset) -> 1"),
        ("--interpreter=python3 -X dev", "-X dev"),
    ],
)
def test_given_variables_and_interpreter_options_are_setup(option, named):
    script = write("a.py", "print(sum(len(str(i)) for i in range(9999)))")
    for options in [], [option]:
        benchcli("run", "-o", "h.csv", "--env=API_TOKEN=swordfish", *options, script)
    assert_setup(named)
    assert "swordfish" not in Path("h.csv").read_text()


@pytest.mark.parametrize(
    "before, after, named",
    [
        ("cpu=avx2", "cpu=ssse3", "cpu avx2 -> ssse3"),
        ("build=h1", "build=h2", "interpreter build h1 -> h2"),
        ("cpu=avx2", "cpu=avx2 seed=7", "seed (unset) -> 7"),
        ("seed=private-1", "seed=private-2", "seed private-1 -> private-2"),
    ],
)
def test_other_differences_are_setup(before, after, named):
    write_history("h.csv", row(0, setup=before), row(1, setup=after, instruction=15_000_000))
    assert_setup(named)
    write_history("h.csv", row(0, setup=before), row(1, setup=after))
    assert named in benchcli("compare", "h.csv").stdout.splitlines()[0]


@pytest.mark.parametrize("after", ["folder=/a seed=private-1", "folder=/b"])
def test_what_cannot_explain_a_rise_is_no_excuse(after):
    write_history("h.csv", row(0, setup="folder=/a"), row(1, setup=after, instruction=12_000_000))
    assert "instruction" in regressions()


def test_another_build_of_an_interpreter_is_recorded():
    for name, program in ("a/sh", "/bin/dash"), ("b/sh", "/bin/bash"):
        Path(name).parent.mkdir()
        shutil.copy(program, name)
    builds = [
        run_one("--", path, "-c", ":")["setup"].split()[0] for path in ("a/sh", "b/sh", "dash")
    ]
    assert builds[0].startswith("build=") and builds[0] == builds[2] != builds[1]


@needs_engine
def test_openmp_waits_without_spinning():
    rows = run("--runs=3", compile_c(PROGRAMS / "openmp.c", "openmp", "-O2", "-fopenmp"))
    assert {(row["threads"], row["thread_sleeps"]) for row in rows} == {(2, 0)}
    assert [row["instruction"] for row in rows] == [
        pytest.approx(rows[0]["instruction"], 0.001)
    ] * 3
    assert rows[0]["instruction"] < 4_000_000


@pytest.mark.parametrize(
    "sleeps, runs, expected",
    [
        (0, [102], 1),
        (9, [105], 0),
        (9, [110], 1),
        (9, [104, 104, 104], 1),
        (0, [102, 103, 105], 0),
        (9, [109, 110, 112], 1),
    ],
)
def test_noise_is_assumed_for_threads_until_it_is_measured(sleeps, runs, expected):
    rows = [row(1, instruction=percent * 100_000, thread_sleeps=sleeps) for percent in runs]
    write_history("h.csv", row(0, thread_sleeps=sleeps), *rows)
    benchcli("compare", "h.csv", code=expected)


def baseline_runs(amounts, code):
    """A benchmark whose work is the next of `amounts` in each run. Gives how many it has left."""
    write("amounts", "".join(f"{amount}\n" for amount in amounts))
    suite = """[a]
        prepare = head -1 amounts > amount; sed -i 1d amounts
        command = perl -e '$x++ for 1 .. <>' amount"""
    write("benchcli.ini", suite)
    benchcli("run", "-o", "h.csv")
    done = benchcli("run", "-o", "h.csv", "--baseline=h.csv", code=code)
    benchcli("compare", "h.csv", code=code)
    return len(Path("amounts").read_text().split()), len(read_csv("h.csv")), done.stderr


def test_a_benchmark_runs_again_only_before_it_is_accused():
    assert baseline_runs([90000] * 9, code=0) == (7, 2, "")


def test_one_more_run_confirms_a_regression():
    assert baseline_runs([90000] + [95000] * 8, code=1) == (6, 2, "")


def test_more_runs_show_that_a_rise_is_noise():
    assert baseline_runs([90000, 95000, 92000, 94000, 91000, 96000, 0], code=0) == (1, 6, "")


def test_a_first_run_that_differs_is_not_explained_away():
    *found, message = baseline_runs([90000, 95000] + [50000] * 5, code=1)
    assert found == [1, 2] and "--warmup 1" in message


def nightly_alarms(rows, first=1):
    """The batches after which compare or trend --new fails."""
    alarms = []
    for count in range(first + 1, len(rows) + 1):
        write_history("h.csv", *rows[:count])
        codes = {
            benchcli(*words, "h.csv", code=None).returncode
            for words in (["compare"], ["trend", "--new"])
        }
        if 1 in codes:
            # compare goes on failing until the revision changes.
            is_old = alarms and rows[alarms[-1]]["revision"] == rows[count - 1]["revision"]
            assert codes == ({0, 1} if is_old else {1})
            alarms += [] if is_old else [count - 1]
    return alarms


@pytest.mark.parametrize("column", ["host", "label"])
@pytest.mark.parametrize("other", [9_000_000, 11_000_000])
def test_hosts_or_labels_that_take_turns_are_separate_series(column, other):
    rows = []
    for number in range(12):
        first = 10_000_000 if number < 8 else 11_000_000
        count = other if number % 2 else first
        rows.append(
            row(number, instruction=count, revision=f"r{number // 2}", **{column: "ab"[number % 2]})
        )
    # Two labels at one revision may be a before and an after, until one of them has come back.
    assert nightly_alarms(rows, first=1 if column == "host" else 2) == [8]
    write_history("h.csv", *rows[:10])
    assert f'{column} "a"' in benchcli("compare", "h.csv", code=1).stdout
    write_history("h.csv", *rows)
    assert {step["time_utc"] for step in tables("trend", "h.csv", code=1)["steps"]} == {night(8)}


@pytest.mark.parametrize(
    "column, name",
    [
        ("host", lambda number: f"runner-{number}"),
        ("label", lambda number: f"v{number}"),
        ("label", lambda number: f"v{number // 3}"),
    ],
)
def test_changing_hosts_and_release_labels_stay_one_series(column, name):
    counts = [10_000_000] * 6 + [11_000_000] * 6
    rows = [row(n, instruction=count, **{column: name(n)}) for n, count in enumerate(counts)]
    assert nightly_alarms(rows) == [6]


@pytest.mark.parametrize(
    "column, name, alarms",
    [
        ("host", lambda number: f"runner-{random.Random(number).randrange(3)}", [6, 7, 8]),
        ("label", lambda number: "" if number % 3 else f"v{number}", [6, 7]),
    ],
)
def test_each_host_or_label_that_comes_back_tells_of_a_rise_once(column, name, alarms):
    counts = [10_000_000] * 6 + [11_000_000] * 6
    rows = [row(n, instruction=count, **{column: name(n)}) for n, count in enumerate(counts)]
    assert nightly_alarms(rows) == alarms


def test_a_series_can_be_named():
    assert run_one("--host", "pool", "--", "true")["host"] == "pool"


def test_trend_and_compare_agree_on_counts_that_commits_move():
    counts = [1000, 1008, 1001, 1007, 999, 1006, 1000, 1007, 1001, 1032]
    rows = [
        {"night": n, "revision": f"r{n}", "instruction": 1000 * c} for n, c in enumerate(counts)
    ]
    assert nightly_alarms(rows) == [9]
    [step] = tables("trend", "h.csv", code=1)["steps"]
    assert (step["before"], step["after"]) == (1_001_000, 1_032_000)


def test_runs_that_repeat_stay_exact_however_busy_their_history_is():
    pick = random.Random(1)
    counts = [round(pick.gauss(10_000_000, 100_000)) for _ in range(80)]
    write_history("h.csv", *[row(n, instruction=c, thread_sleeps=0) for n, c in enumerate(counts)])
    found = {
        step["time_utc"]
        for step in tables("trend", "h.csv", code=1)["steps"]
        if (step["kind"], step["verdict"], step["metric"]) == ("step", "regression", "instruction")
    }
    assert found == {night(n) for n in range(1, 80) if counts[n] > 1.01 * counts[n - 1]}


@pytest.mark.parametrize("command", ["compare", "trend"])
@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_verdict_comes_first_and_a_benchmark_has_one_line(command, form):
    after = {"same": 10_000_001, "worse": 12_000_000, "better": 8_000_000}
    rows = [row(0, benchmark=name, phase=phase) for name in after for phase in ("", "part")]
    rows += [{**old, **row(1, instruction=after[old["benchmark"]])} for old in rows]
    write_history("h.csv", *rows)
    first, *rest = benchcli(command, "h.csv", "--format", form, code=1).stdout.splitlines()
    assert "egression" in first
    rest = [line for line in rest if "is worse than it was" not in line]
    assert [sum(name in line for line in rest) for name in after] == [0, 1, 1]
    assert (
        len(benchcli(command, "h.csv", "--format", form, "--filter=same").stdout.splitlines()) == 1
    )
    assert "+0.00%" in benchcli("compare", "h.csv", "--all", "--format", form, code=1).stdout


ASKED = dict(system_calls=2000, syncs=0, round_trips=35, queries=33, io_bytes=10**6, sleep_us=0)
ASKED |= dict(page_faults=3000, allocations=50000, peak_memory=20 << 20, predicted_cycles=10**7)
FASTER = {"predicted_cycles": 9_000_000}


@pytest.mark.parametrize(
    "changes, options, expected",
    [
        ({"queries": 34, **FASTER}, [], ["queries"]),
        ({"round_trips": 36, "syncs": 1, **FASTER}, [], ["round_trips", "syncs"]),
        ({"sleep_us": 1000, "io_bytes": 2 * 10**6, **FASTER}, [], ["sleep_us", "io_bytes"]),
        ({"peak_memory": 23 << 20, **FASTER}, [], ["peak_memory"]),
        ({"peak_memory": 21 << 20, "sleep_us": 100, "io_bytes": 1_050_000}, [], []),
        ({"system_calls": 2200, "allocations": 55000}, [], ["system_calls", "allocations"]),
        ({"system_calls": 4000, "allocations": 99000, "page_faults": 4000, **FASTER}, [], []),
        ({"instruction": 20_000_000, "data_l1_miss": 90_000, **FASTER}, [], []),
        ({"instruction": 7_000_000, "predicted_cycles": 10_300_000}, [], ["predicted_cycles"]),
        ({"predicted_cycles": 10_300_000, "page_faults": 3030}, [], []),
        ({"predicted_cycles": 11_000_000}, ["--limit=estimated_cycles=20%"], []),
        ({"predicted_cycles": 10_100_000}, ["--limit=estimated_cycles=0.1%"], []),
        ({"queries": 34}, ["--limit=queries=off"], []),
    ],
)
def test_predicted_cycles_lead_and_what_is_not_in_them_stands_alone(changes, options, expected):
    write_history("h.csv", row(0, **ASKED), row(1, **ASKED | changes))
    assert regressions(*options) == set(expected)


@pytest.mark.parametrize("cycles, is_excused", [(7948, False), (4000, True)])
def test_more_mispredictions_excuse_nothing_by_seeming_cheaper(cycles, is_excused):
    before = dict(instruction=32420, branch_misprediction=116, predicted_cycles=9079)
    after = dict(instruction=44420, branch_misprediction=519, predicted_cycles=cycles)
    write_history("h.csv", row(0, **before), row(1, **after))
    assert ("instruction" not in regressions()) == is_excused


@pytest.mark.parametrize("cycles, expected", [(2629, set()), (5000, {"predicted_cycles"})])
def test_a_few_predicted_cycles_do_not_accuse_a_tiny_benchmark(cycles, expected):
    write_history("h.csv", row(0, predicted_cycles=2550), row(1, predicted_cycles=cycles))
    assert regressions() == expected


@pytest.mark.parametrize("misses, leader", [(40_000, "predicted_cycles"), (80_000, "l2_miss")])
def test_misses_lead_only_if_they_are_most_of_the_rise(misses, leader):
    changes = {"predicted_cycles": 19_500_000, "l2_miss": misses}
    write_history("h.csv", row(0, **ASKED), row(1, **ASKED | changes))
    assert f"\na          {leader} " in benchcli("compare", "h.csv", code=1).stdout


@pytest.mark.parametrize("factor, expected", [(1.4, set()), (5, {"sleep_us", "peak_memory"})])
def test_sleep_and_memory_may_vary_widely_beside_racing_threads(factor, expected):
    before = dict(ASKED, sleep_us=50000, threads=2, thread_sleeps=50)
    after = before | {name: int(before[name] * factor) for name in ("sleep_us", "peak_memory")}
    write_history("h.csv", row(0, **before), row(1, **after))
    assert regressions() == expected


def test_a_limit_holds_for_a_counter_that_has_the_name_of_a_count():
    write_history("h.csv", row(0, counters="queries=3"), row(1, counters="queries=4"))
    assert regressions() == set()
    assert regressions("--limit=queries=0") == {"counters.queries"}
