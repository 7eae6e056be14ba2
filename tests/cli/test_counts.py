"""The counts are right, for one process and for a whole tree."""
import functools
import platform

import pytest
from support import (
    engine,
    needs_engine,
    PROGRAMS,
    compile_c,
    failed_run,
    processes_here,
    run_one,
    write,
)

STEPS = 10_000_000
TOOLS = [engine, "cachegrind", "callgrind"]


@functools.cache
def unit_of_work(tree):
    long, short = (run_one("--", tree, "plain", steps) for steps in (2 * STEPS, STEPS))
    return long["instruction"] - short["instruction"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the loop is x86-64 assembly")
def test_a_loop_of_known_length_is_counted_exactly():
    program = compile_c(PROGRAMS / "exact_loop.s", "loop", "-nostdlib", "-static")
    row = run_one(program)
    assert row["instruction"] == 4_000_004
    assert row["branch_conditional"] == 2_000_000
    assert row["data"] == row["branch_indirect"] == 0
    assert row["estimated_cycles"] == (
        row["instruction"] + 10 * (row["l2"] + row["branch_misprediction"]) + 100 * row["l2_miss"]
    )
    assert 0 <= 4_000_004 - run_one("--tool=callgrind", program)["instruction"] <= 3


def test_each_step_of_a_dynamic_program_costs_the_same(tree):
    assert unit_of_work(tree) % STEPS == 0


@pytest.mark.parametrize("tool", [*TOOLS[:-1], pytest.param(TOOLS[-1], marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "shape, units, processes",
    [
        ("fork", 2, 2),
        ("nested", 4, 3),
        ("exec", 3, 1),
        ("fork-exec", 3, 2),
        ("failed-exec", 2, 1),
        ("fexecve", 2, 1),
        ("system", 2, None),
        ("spawn", 2, 2),
        ("failed-spawn", 1, 2),
        ("vfork", 1, 2),
        ("threads", 3, 1),
        ("terminate", 2, 2),
    ],
)
def test_each_instruction_of_a_tree_counts_once(tree, tool, shape, units, processes):
    row = run_one("--tool", tool, "--", tree, shape, STEPS)
    assert row["instruction"] == pytest.approx(units * unit_of_work(tree), rel=0.01)
    assert processes in (None, row["processes"])
    # Threads race, and a shell spells out process ids.
    if shape not in ("threads", "system", "terminate"):
        doubled = run_one("--tool", tool, "--", tree, shape, 2 * STEPS)
        assert doubled["instruction"] - row["instruction"] == units * unit_of_work(tree)


def test_a_child_that_ends_just_after_its_parent_counts(tree):
    row = run_one("--", tree, "orphan", STEPS // 2)
    assert row["instruction"] == pytest.approx(unit_of_work(tree), rel=0.01)


@pytest.mark.parametrize(
    "line, units",
    [
        ("{0} plain {1}", 1),
        ("{0} plain {1} | {0} fork {1}; ({0} plain {1})", 4),
        ("env -i {0} fork {1}", 2),
        ("LD_PRELOAD=libm.so.6 {0} fork {1}", 2),
        ("cd /; exec 3>&- 4>&-; {0} fork {1}", 2),
    ],
)
@pytest.mark.parametrize("tool", [engine, "cachegrind"])
def test_a_shell_command_counts_with_its_children(tree, tool, line, units):
    row = run_one("--tool", tool, "--", "sh", "-c", line.format(tree, STEPS))
    assert row["instruction"] == pytest.approx(units * unit_of_work(tree), rel=0.01)


@pytest.mark.parametrize("tool", [engine, "cachegrind"])
def test_a_child_script_that_starts_with_env_counts(tree, tool):
    write("inner", f"#!/usr/bin/env sh\n{tree} fork {STEPS}\n", 0o755)
    row = run_one("--tool", tool, "--", "sh", "-c", "./inner")
    assert row["instruction"] == pytest.approx(2 * unit_of_work(tree), rel=0.01)


@pytest.mark.parametrize("tool", [engine, "cachegrind"])
@pytest.mark.slow
def test_five_hundred_children(tree, tool):
    row = run_one("--tool", tool, "--", tree, "many", STEPS // 100)
    assert row["processes"] == 501
    assert row["instruction"] == pytest.approx(5.01 * unit_of_work(tree), rel=0.01)


def test_a_static_binary_that_stays_one_process_is_fine(tree, static_tree):
    row = run_one("--", static_tree, "plain", STEPS)
    assert row["instruction"] == pytest.approx(unit_of_work(tree), rel=0.01)


@pytest.mark.parametrize("shape", ["fork", "exec", "spawn", "kill"])
def test_under_cachegrind_a_static_binary_with_children_is_incomplete(static_tree, shape):
    row, message = failed_run("--tool=cachegrind", "--", static_tree, shape, 10)
    assert row["status"] == "incomplete"
    assert "static binary" in message


@pytest.mark.parametrize("shape", ["raw-fork", "raw-exec"])
def test_under_cachegrind_a_raw_system_call_is_incomplete(tree, shape):
    row, message = failed_run("--tool=cachegrind", "--", tree, shape, 10)
    assert row["status"] == "incomplete"
    assert "raw system call" in message
    assert processes_here() == []


@needs_engine
@pytest.mark.parametrize("kind", ["static_tree", "musl_tree"])
@pytest.mark.parametrize(
    "shape, units, processes",
    [
        ("nested", 4, 3),
        ("fork-exec", 3, 2),
        ("spawn", 2, 2),
        ("raw-fork", 1, 2),
        ("raw-exec", 2, 1),
    ],
)
def test_the_engine_follows_any_program(request, tree, kind, shape, units, processes):
    program = request.getfixturevalue(kind)
    long, short = (run_one("--", program, shape, steps) for steps in (2 * STEPS, STEPS))
    assert long["instruction"] - short["instruction"] == units * unit_of_work(tree)
    assert short["instruction"] == pytest.approx(units * unit_of_work(tree), rel=0.01)
    assert short["processes"] == processes


@needs_engine
@pytest.mark.parametrize("shape", ["kill", "kill-at-once", "kill-after-exec"])
def test_the_engine_notices_any_child_that_is_killed(static_tree, shape):
    row, message = failed_run("--", static_tree, shape, 10)
    assert row["status"] == "incomplete"
    assert "SIGKILL" in message


@pytest.mark.parametrize("tool", [engine, "cachegrind"])
@pytest.mark.parametrize(
    "shape, status, cause",
    [
        ("kill", "incomplete", "SIGKILL"),
        ("daemon", "incomplete", "still running"),
        ("crashing-child", "signal", "SIGABRT"),
    ],
)
def test_work_that_cannot_be_counted_gives_no_counts(tree, tool, shape, status, cause):
    row, message = failed_run("--tool", tool, "--", tree, shape, 10)
    assert row["status"] == status
    assert cause in message
    assert processes_here() == []


@pytest.mark.parametrize("tool", [engine, "cachegrind"])
def test_output_and_arguments_that_look_like_a_summary_are_ignored(tool):
    fake = 'echo "==$$== I   refs:      5"; echo "==$$== I   refs:      5" >&2'
    row = run_one("--tool", tool, "--", "sh", "-c", fake, "==1==", "I", "refs:", "7")
    assert row["instruction"] > 50_000


def test_the_geometry_is_fixed_and_can_be_changed(tree):
    usual = run_one("--", tree, "plain", 1)
    small = run_one("--D1", "1K,2,32", "--", tree, "plain", 1)
    assert usual["caches"] == "I1=32768/8/64 D1=32768/8/64 LL=8388608/16/64"
    assert small["caches"] == "I1=32768/8/64 D1=1024/2/32 LL=8388608/16/64"
    assert small["data_l1_miss"] > 2 * usual["data_l1_miss"]


@pytest.mark.parametrize("tool", ["cachegrind", "callgrind"])
def test_what_was_not_simulated_is_empty(tree, tool):
    row = run_one("--tool", tool, "--valgrind-arg=--branch-sim=no", "--", tree, "fork", 1)
    assert row["data"] > 0
    assert row["branch"] is row["estimated_cycles"] is None
