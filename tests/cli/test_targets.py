"""What can be measured, what it is called, and how the result is shown."""
import csv
import re
import zlib
from pathlib import Path

import pytest
from support import ENGINE, COLUMNS, benchcli, git, on_terminal, refusal, run, run_one, write


def names(*words, **options):
    return [row["benchmark"] for row in run(*words, **options)]


def test_the_row_has_the_documented_columns():
    done = benchcli("run", "--label", "=1+1", write("a.php", "<?php echo 'hi';"))
    header, values = csv.reader(done.stdout.splitlines())
    row = dict(zip(header, values))
    assert header == COLUMNS and done.stderr == ""
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", row["time_utc"])
    assert re.fullmatch(("engine" if ENGINE.exists() else "cachegrind") + r"-3[\d.]+", row["tool"])
    assert re.fullmatch(r"php-\d+\.\d+\.\d+", row["runtime"])
    assert row["output_hash"] == f"h{zlib.crc32(b'hi'):08x}"
    assert (row["label"], row["wall_us"], row["processes"]) == ("'=1+1", "", "1")


def test_a_folder_runs_its_scripts_in_order_at_any_number_of_jobs():
    write("suite/b.sh", "true")
    write("suite/a.pl", "1 for 1..300000")
    write("suite/c", "#!/bin/sh\r\n")
    for other in ("notes.txt", ".hidden.sh", "deeper/d.sh"):
        write(f"suite/{other}", "exit 1")
    assert names("-j", "auto", "suite") == ["suite/a.pl", "suite/b.sh", "suite/c"]


def test_names_do_not_depend_on_spelling_or_company():
    first, second = write("a/t.sh", ""), write("b/t.sh", "")
    assert names(first, second, "./a/../a/t.sh") == ["a/t.sh", "b/t.sh"]
    assert names("t.sh", cwd="a") == names("--", write("a/t.sh", "", 0o755)) == ["a/t.sh"]
    assert names(write("x/a/t.sh", ""), first) == ["x/a/t.sh", "work/a/t.sh"]
    assert "two benchmarks are named" in refusal("run", "--name", "one", first, second)


def test_in_git_the_name_starts_at_the_top_and_the_revision_is_noted():
    script = write("deep/er/t.sh", "")
    git("init", "-q")
    benchcli("run", "-o", "out.csv", script)
    git("add", ".")
    git("commit", "-qm", "one")
    benchcli("run", "-o", "out.csv", script)
    row = run_one("-o", "out.csv", script)
    assert (row["benchmark"], row["revision"]) == ("deep/er/t.sh", "g" + git("rev-parse", "@")[:12])
    write(script, "true")
    assert run_one(script)["revision"] == row["revision"] + "-dirty"
    assert run_one("--revision", "v2", script)["revision"] == "v2"


def test_arguments_reach_each_target_and_are_part_of_the_name():
    scripts = [write(name, 'echo "$1|$2"') for name in ("a.sh", "b.sh")]
    found = names("--expect", r"^-x\|a b$", *scripts, "--", "-x", "a b")
    assert found == ["work/a.sh -x 'a b'", "work/b.sh -x 'a b'"]


def test_an_interpreter_with_options_is_used_for_its_own_language():
    php, shell = write("a.php", "<?php echo ini_get('precision');"), write("b.sh", "echo 5")
    rows = run("--interpreter", "php -d precision=5", "--expect", "^5$", php, shell)
    assert "-d precision=5" in rows[0]["command"] and "php" not in rows[1]["runtime"]


def test_javascript_goes_to_node():
    write("bin/node", "#!/bin/sh\necho node got $1\n", 0o755)
    script = write("a.mjs", "")
    path = f"{Path('bin').absolute()}:/usr/bin:/bin"
    assert run_one("--expect", "node got .*a.mjs", script, env={"PATH": path})["status"] == "ok"


@pytest.mark.parametrize("source", ["file", "-"])
def test_every_run_gets_all_of_the_input(source):
    write("file", "hello\n")
    rows = run("--runs=2", "--stdin", source, "--", "cat", input="hello\n")
    assert [row["output_hash"] for row in rows] == ["h%08x" % zlib.crc32(b"hello\n")] * 2


def test_output_is_shown_only_on_request_and_never_among_the_rows():
    done = benchcli("run", "--show-output", "--", "sh", "-c", "echo $((6 * 7))x")
    assert done.stderr == "42x\n" and "42x" not in done.stdout


def test_a_terminal_gets_progress_rates_and_a_total():
    scripts = write("a.sh", "true"), write("b.sh", "echo $$; [ -e x ] || : > x")
    shown = on_terminal("run", "--runs=2", *scripts)
    assert re.search(r"\[\d/4\] 0:\d\d work/a.sh", shown)
    assert re.search(r"total of 2 +[\d,]+ +[\d,]+ +[\d,]+ +\d+\.\d\d%", shown)
    assert "work/b.sh: the 2 runs differ" in shown
    plain = on_terminal("run", "--runs=2", "--", "true", env={"NO_COLOR": "1"})
    assert "the 2 runs were identical" in plain and not re.search(r"\x1b\[\d+m", plain)
