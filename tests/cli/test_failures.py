"""A run that went wrong never looks like a result."""
import os
import shutil
import signal
from pathlib import Path

import pytest
from support import (
    benchcli,
    failed_run,
    processes_here,
    read_csv,
    refusal,
    run,
    run_one,
    start,
    wait_until,
    write,
)

HANG = "setsid sleep 1000 &\ntrap '' TERM INT\n: > started\nsleep 1000\n"
BLOCK_PROFILE = 'cd "$TMPDIR"/* && ln -s /no/file $$'


def test_a_php_fatal_error_fails_and_shows_the_output():
    row, message = failed_run(write("a.php", "<?php missing();"))
    assert (row["status"], row["exit_code"]) == ("failed", 255)
    assert "undefined function missing()" in message


def test_expected_output_catches_an_early_exit():
    row, message = failed_run("--expect", "^done$", write("a.php", '<?php exit("db down");'))
    assert (row["status"], row["exit_code"]) == ("failed", 0)
    assert "db down" in message


def test_expected_output_is_found_anywhere_in_a_flood():
    flood = "yes | head -c 3000000"
    script = write("a.sh", f"{flood}; printf 'one\\r\\ntwo\\n'; {flood}; echo end >&2")
    assert run_one("--expect", r"^one$\s+two$", "--expect", "^end$", script)["status"] == "ok"


@pytest.mark.parametrize("name", ["SEGV", "ABRT", "TERM", "ILL", "KILL"])
def test_a_signal_is_not_a_result(name):
    row, message = failed_run("--", "sh", "-c", f"kill -{name} $$")
    assert (row["status"], row["exit_code"]) == ("signal", 128 + signal.Signals["SIG" + name])
    assert "SIG" + name in message


def test_a_profile_that_cannot_be_written_is_not_a_count_of_zero():
    row, message = failed_run(
        "--tool=cachegrind", "--env", "TMPDIR", "--", "sh", "-c", BLOCK_PROFILE
    )
    assert row["status"] == "incomplete"
    assert "valgrind could not write" in message


def test_a_profile_cut_short_by_a_full_disk_is_noticed():
    row, message = failed_run("--tool=cachegrind", "--", "sh", "-c", "trap '' XFSZ; ulimit -f 8")
    assert row["status"] == "incomplete"
    assert "profile is not whole" in message


def test_a_run_that_counted_nothing_is_incomplete():
    row, message = failed_run(
        "--tool=callgrind", "--valgrind-arg=--collect-atstart=no", "--", "true"
    )
    assert row["status"] == "incomplete" and "no instruction" in message


def test_a_setuid_child_is_noticed_even_if_the_script_goes_on():
    shutil.copy("/bin/true", "privileged")
    os.chmod("privileged", 0o4755)
    row, message = failed_run("--", "sh", "-c", "./privileged; true")
    assert row["status"] == "incomplete"
    assert "setuid" in message
    row, message = failed_run("./privileged")
    assert "valgrind could not start it" in message


def test_phps_time_limit_gets_a_hint():
    _, message = failed_run(write("a.php", "<?php set_time_limit(1); for (;;);"))
    assert "set_time_limit(0)" in message


def test_a_dropped_variable_gets_a_hint_without_its_value():
    script = write("a.sh", ': "${DATABASE_URL?}"')
    _, message = failed_run(script, env={"DATABASE_URL": "secret"})
    assert "--env DATABASE_URL" in message and "secret" not in message
    row = run_one("--env", "DATABASE_URL", script, env={"DATABASE_URL": "secret"})
    assert "secret" not in str(row)


def test_the_other_benchmarks_go_on():
    rows = run(write("a.sh", "exit 7"), write("b.sh", "true"), code=3)
    assert [(row["status"], row["exit_code"]) for row in rows] == [("failed", 7), ("ok", 0)]


def test_control_characters_in_output_and_names_stay_off_the_terminal():
    _, message = failed_run(write("\x1b[2J.sh", r"printf '\033]0;title\007\377'; exit 1"))
    assert "\x1b" not in message and r"\x1b]0;title\x07\xff" in message


@pytest.mark.parametrize(
    "words, cause",
    [
        (["missing.php"], "missing.php: no such script"),
        (["--valgrind", "/no/valgrind"], "/no/valgrind was not found"),
        (["--valgrind", "/bin/true"], "does not work as valgrind"),
        (["--interpreter", "no-such-shell"], "needs no-such-shell"),
        (["--interpreter", "php"], "no script of its language"),
        (["-o", "no/folder/out.csv"], "cannot write to no/folder/out.csv"),
        (["--stdin", "nothing"], "--stdin"),
        (["--expect", "("], "missing closing parenthesis"),
        (["--D1", "32768,0,64"], "--D1"),
        (["--LL", "3000000,8,64"], "power of two"),
        (["--I1", "32768,8,16"], "at least 32"),
        (["--valgrind-arg=--no-such-option"], "--no-such-option"),
        (["--valgrind-arg=-q"], "would hide counts"),
        (["--env", "NOT_SET"], "is not set"),
        (["--runs", "0"], "--runs"),
        (["--timeout", "soon"], "--timeout"),
        (["--tool", "memcheck"], "--tool"),
        (["--format", "xml"], "--format"),
        (["--frobnicate"], "unknown or ambiguous option --frobnicate"),
        (["--label"], "needs a value"),
    ],
)
def test_what_is_missing_is_reported_before_anything_runs(words, cause):
    assert cause in refusal("run", write("first.sh", ": > ran"), *words)
    assert not Path("ran").exists()


def test_a_timeout_ends_the_whole_tree():
    row, message = failed_run("--timeout", "3", write("a.sh", HANG))
    assert (row["status"], row["exit_code"]) == ("timeout", None)
    assert "timeout of 3 s" in message
    assert processes_here() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_ends_the_tree_and_keeps_finished_rows(number):
    scripts = [write("a.sh", "true"), write("b.sh", HANG), write("c.sh", "true")]
    child = start("run", "-o", "out.csv", *scripts)
    wait_until(lambda: Path("started").exists() and read_csv("out.csv"))
    child.send_signal(number)
    child.communicate()
    assert child.returncode == -number
    if number == signal.SIGKILL:
        wait_until(lambda: not processes_here())
    assert processes_here() == []
    assert [row["benchmark"] for row in read_csv("out.csv")] == ["work/a.sh"]


def test_an_interrupt_keeps_rows_that_waited_for_their_turn():
    scripts = [write("a.sh", "sleep 1000"), write("b.sh", "true"), write("c.sh", HANG)]
    child = start("run", "-j2", "-o", "out.csv", *scripts)
    wait_until(Path("started").exists)
    child.terminate()
    child.communicate()
    assert [row["benchmark"] for row in read_csv("out.csv")] == ["work/b.sh"]


def test_a_failed_write_to_stdout_is_an_error():
    with open("/dev/full", "w") as full:
        assert "standard output" in refusal("run", "--", "true", stdout=full)


def test_a_closed_stdout_does_not_send_rows_into_the_history():
    words = ["run", "-o", "out.csv", "--format", "csv", "--", "true"]
    benchcli(*words, code=2, preexec_fn=lambda: os.close(1))
    assert [row["status"] for row in read_csv("out.csv")] == ["ok"]
