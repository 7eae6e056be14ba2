import json
import shutil
import subprocess

import pytest
from support import (
    engine,
    API,
    COUNTS,
    PROGRAMS,
    ROOT,
    benchcli,
    compile_c,
    counts,
    failed_run,
    on_terminal,
    phases,
    read_csv,
    refusal,
    run,
    run_one,
    tables,
    without_xsl,
    write,
)

STEPS = 1_000_000
SIMULATORS = [engine, "cachegrind", "callgrind"]
TOOLS = [*SIMULATORS, "native"]


@pytest.fixture(scope="session")
def unit(marks):
    """The instructions of STEPS steps, found without phases."""
    long, short = (run_one("--", marks, steps)["instruction"] for steps in (2 * STEPS, STEPS))
    assert (long - short) % STEPS == 0
    return long - short


def script(text):
    return text.replace("W", str(STEPS)).split()


def units(rows, unit):
    return {name: row["instruction"] / unit for name, row in rows.items() if name}


@pytest.mark.parametrize("tool", SIMULATORS)
def test_nested_and_repeated_phases_match_known_work(marks, unit, tool):
    words = script("W +a W +b W W -b +b W -b -a +b W -b +a +a W -a -a")
    rows = phases("--tool", tool, "--", marks, *words)
    assert list(rows) == ["", "a", "a/b", "a/a", "b"]
    assert [row["calls"] for row in rows.values()] == [None, 2, 2, 1, 1]
    assert units(rows, unit) == pytest.approx({"a": 5, "a/b": 3, "a/a": 1, "b": 1}, rel=0.001)
    assert all(None not in counts(row).values() for row in rows.values())


@pytest.mark.parametrize("tool", SIMULATORS)
@pytest.mark.parametrize(
    "words, expected",
    [
        ("+a W fork W W exit wait -a", {"a": 3}),
        ("+a fork W exit -a +b W wait -b", {"a": 1, "b": 1}),
        ("+a fork W -a W W exit wait W -a", {"a": 2}),
        ("+a fork +b W -b exit wait -a", {"a": 1, "a/b": 1}),
        ("+a W exec W -a W", {"a": 2}),
        ("+a fork W exec W exit wait -a", {"a": 2}),
        ("+a worker W -a", {"a": 1}),
    ],
)
@pytest.mark.slow
def test_forks_execs_and_workers_count_in_the_open_phase(marks, unit, tool, words, expected):
    rows = phases("--tool", tool, "--", marks, *script(words))
    assert units(rows, unit) == pytest.approx(expected, abs=0.05)
    assert {rows[name]["calls"] for name in expected} == {1}
    if "worker" not in words:
        doubled = phases("--tool", tool, "--", marks, *words.replace("W", str(2 * STEPS)).split())
        for name, count in expected.items():
            assert doubled[name]["instruction"] - rows[name]["instruction"] == count * unit


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    "command",
    [
        ["php", "a.php"],
        ["php", "-r", "for ($i = 0; $i < 99999; $i++);"],
        ["php", "exit.php"],
        ["php", "fork.php"],
    ],
)
def test_php_stages_add_up_to_the_whole_run(tool, command):
    write("a.php", "<?php for ($i = 0; $i < 99999; $i++);")
    write("exit.php", "<?php for ($i = 0; $i < 99999; $i++); `true`; exit(0);")
    write("fork.php", "<?php if (pcntl_fork()) pcntl_wait($s); for ($i = 0; $i < 49999; $i++);")
    rows = phases("--tool", tool, "--", *command)
    whole = rows.pop("")
    assert list(rows) == ["startup", "script", "shutdown"]
    if tool != "native":
        assert 1e6 < rows["script"]["instruction"] < whole["instruction"] / 4
    elif command[1] == "fork.php":
        return
    for name in ["wall_us", "cpu_us"] if tool == "native" else COUNTS:
        assert sum(row[name] for row in rows.values()) == whole[name]


@pytest.mark.parametrize("tool", [engine, "cachegrind"])
def test_php_phases_repeat_exactly_and_work_under_open_basedir(tool):
    shutil.copy(API / "benchcli.php", ".")
    write(
        "a.php",
        r"""<?php require 'benchcli.php';
        Benchcli\phase('parse', fn () => Benchcli\count('nodes', 3));""",
    )
    words = ["--phases", "--tool", tool, "--runs", 2, "--interpreter", "php -d open_basedir=."]
    rows = run(*words, "a.php", env=without_xsl() if tool == "cachegrind" else {})
    assert rows[:5] == rows[5:]
    assert [(row["phase"], row["counters"]) for row in rows[:5]] == [
        ("", {"nodes": 3}),
        ("startup", {}),
        ("script", {"nodes": 3}),
        ("script/parse", {"nodes": 3}),
        ("shutdown", {}),
    ]


def test_a_php_phase_that_outlasts_the_script_ends_with_it():
    write(
        "a.php",
        """<?php file_exists('/dev/null/benchcli/begin/x');
        register_shutdown_function(fn () => file_exists('/dev/null/benchcli/end/x'));""",
    )
    done = benchcli("run", "--phases", "-o", "h.csv", "a.php")
    assert '"script/x" was left open, and ends with the script' in done.stderr
    assert [row["phase"] for row in read_csv("h.csv")] == [
        "",
        "startup",
        "script",
        "script/x",
        "shutdown",
    ]


@pytest.mark.parametrize("tool", [engine, "cachegrind", "native"])
@pytest.mark.parametrize(
    "name, start, mark",
    [
        ("a.py", "import os", 'os.access("%s", os.F_OK)'),
        ("a.rb", "", 'File.readable_real?("%s")'),
        ("a.pl", "use POSIX ();", 'POSIX::access("%s", 0);'),
        ("a.sh", "set -e", "[ -r %s ] || :"),
        ("a.bash", "set -e", "[ -r %s ] || :"),
    ],
)
def test_the_documented_one_liners(tool, name, start, mark):
    assert mark % "/dev/null/benchcli/begin/parse" in (ROOT / "docs/phases.md").read_text()
    lines = [mark % f"/dev/null/benchcli/{text}" for text in ("begin/p", "count/n=2", "end/p")]
    rows = phases("--tool", tool, write(name, "\n".join([start, *lines, ""])))
    assert {name: row["counters"] for name, row in rows.items()} == {"": {"n": 2}, "p": {"n": 2}}


def test_the_header_in_cpp_and_outside_benchcli():
    write(
        "a.cpp",
        """#include <benchcli.h>
        int main() { errno = 7; { benchcli::Phase phase("scope"); } return errno - 7; }""",
    )
    subprocess.run(["g++", "-O2", "-Wall", "-Wextra", "-Werror", "-I", API, "a.cpp"], check=True)
    subprocess.run(["./a.out"], check=True)
    assert list(phases("a.out")) == ["", "scope"]


@pytest.mark.parametrize("tool", [engine, "cachegrind", "native"])
@pytest.mark.parametrize(
    "words, cause",
    [
        (["-a"], 'ends phase "a" with no begin'),
        (["+a", "+b", "-a", "-b"], 'while "a/b" is the innermost'),
        (["+"], "has no name"),
        (["+a/b"], "has a / in its name"),
        (["+a\n==1== I refs: 5"], "not printable"),
        (["+a\x1b[2J"], "not printable"),
        (["+a "], "space at an end"),
        (["+" + "x" * 5000], "limit of 200 bytes"),
        (["+a"] * 65, "limit of 64 nested"),
        (["raw", "start/a"], "is not begin/NAME"),
        (["raw", "count/a=1.5"], "does not end in =N"),
        ([f"n={2**63 - 1}", "n=1"], "overflows"),
    ],
)
def test_disorder_gives_a_message_and_no_counts(marks, tool, words, cause):
    row, message = failed_run("--phases", "--name", "m", "--tool", tool, "--", marks, *words)
    assert row["status"] == "incomplete" and cause in message and "\x1b" not in message


@pytest.mark.parametrize("tool", ["cachegrind", "native"])
def test_only_the_engine_tells_threads_apart(marks, tool):
    row, message = failed_run("--phases", "--tool", tool, "--", marks, "+a", "thread", "b", "-a")
    assert row["status"] == "incomplete" and "several threads" in message


def test_odd_but_printable_names_stay_as_they_are(marks):
    names = ['a, "b"', "=1+1", "%s%n", "été 日本", "==1== x", "x" * 200]
    rows = phases("--", marks, *[sign + name for name in names for sign in "+-"])
    assert list(rows) == ["", *names]


def test_a_phase_left_open_ends_with_its_process(marks, unit):
    done = benchcli("run", "--phases", "--format", "json", "--", marks, STEPS, "+a", STEPS)
    assert 'phase "a" was left open' in done.stderr
    assert json.loads(done.stdout)["results"][1]["instruction"] == pytest.approx(unit, rel=0.001)


def test_marks_do_nothing_without_phases(marks):
    assert run_one("--", marks, "-a", "+b/c", "n=1")["counters"] == {"n": 1}


@pytest.mark.parametrize("tool", ["cachegrind", "native"])
def test_a_static_binary_is_named_as_the_cause(tool):
    static = compile_c(PROGRAMS / "marks.c", "static", "-static", "-I", API)
    assert "static binary" in failed_run("--phases", "--tool", tool, static, "--", "+a", "-a")[1]
    assert "counters are left out" in benchcli("run", "--tool", tool, static, "--", "n=1").stderr


def test_the_phase_log_has_each_call_in_order(marks):
    words = script("+a +b W n=1 -b +b W W n=2 -b -a")
    rows = run("--phase-log", "log.csv", "--runs", 2, "--", marks, *words)
    log = read_csv("log.csv")
    assert [(r["run"], r["sequence"], r["phase"], r["counters"]) for r in log] == [
        (number, *call)
        for number in "12"
        for call in [("1", "a", "n=3"), ("2", "a/b", "n=1"), ("3", "a/b", "n=2")]
    ]
    assert int(log[1]["instruction"]) + int(log[2]["instruction"]) == rows[2]["instruction"]
    run("--phase-log", "log.csv", "--", marks)
    assert read_csv("log.csv") == []


def test_the_phase_log_never_replaces_a_history(marks):
    assert "not a phase log" in refusal("run", "-o", "h.csv", "--phase-log", "h.csv", marks)


def test_the_text_view_is_a_tree(marks):
    shown = on_terminal(
        "run", "--phases", "--", marks, *script("+a +b W n=-5 -b -a"), env={"NO_COLOR": "1"}
    )
    tree = shown.split("Phases of")[1].splitlines()
    assert [line[:13].rstrip() for line in tree[1:6]] == [
        "phase",
        "a",
        "  b",
        "(in no phase)",
        "total",
    ]
    assert "100.00%" in tree[5] and "  in a/b     -5" in shown


def test_compare_gates_on_a_phase_that_the_whole_run_hides():
    for steps in (1000, 3000):
        write(
            "a.php",
            f"""<?php for ($i = 0; $i < {steps}; $i++);
            file_exists('/dev/null/benchcli/count/calls={steps}');""",
        )
        benchcli("run", "--phases", "-o", "h.csv", "a.php")
    changes = tables("compare", "h.csv", code=1)["changes"]
    verdicts = {(row["phase"], row["metric"]): row["verdict"] for row in changes}
    assert (verdicts["", "instruction"], verdicts["script", "instruction"]) == (
        "hurt",
        "regression",
    )
    assert verdicts["script", "counters.calls"] == "hurt"
