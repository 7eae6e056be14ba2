import os
import stat
import subprocess
from pathlib import Path

import pytest
from support import (
    BENCHCLI,
    benchcli,
    counts,
    environment,
    needs_engine,
    read_csv,
    start,
    wait_until,
    write,
)


def on_small_disk(size, code):
    """Runs shell code with a file system of that size at ./small, and benchcli as $0."""
    os.mkdir("small")
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "x", "small"]).returncode != 0:
        pytest.skip("needs a mount namespace")
    words = ["unshare", "-rm", "sh", "-c", f"mount -t tmpfs -o size={size} x small && {code}"]
    return subprocess.run([*words, BENCHCLI], env=environment(), capture_output=True, text=True)


def test_a_disk_that_fills_under_the_history():
    code = 'for i in $(seq 60); do "$0" run --tool=native -o small/h.csv -- true; echo $?; done'
    done = on_small_disk("4k", code + "; cp small/h.csv .")
    assert "No space left" in done.stderr and set(done.stdout.split()) == {"0", "2"}
    commands = [row["command"] for row in read_csv("h.csv")]
    assert commands == ["/usr/bin/true"] * done.stdout.count("0")


def test_a_disk_that_fills_under_the_temp_folder():
    done = on_small_disk(
        "8k", 'TMPDIR=small "$0" run --tool=cachegrind -o h.csv -- true; echo $?; ls small'
    )
    assert done.stdout == "3\n" and "free some space" in done.stderr
    assert [(row["status"], row["instruction"]) for row in read_csv("h.csv")] == [
        ("incomplete", "")
    ]


@needs_engine
@pytest.mark.parametrize(
    "step", ["true", "mkdir -p small/benchcli/translations; mount -o remount,ro small"]
)
def test_a_full_or_read_only_cache_changes_no_count(step):
    code = (
        f'{step}; XDG_CACHE_HOME=$PWD/small "$0" run --runs=2 -o h.csv -- true; find small -type f'
    )
    done = on_small_disk("64k", code)
    assert (done.stdout, done.stderr) == ("", "")
    benchcli("run", "-o", "h.csv", "--", "true")
    first, *others = [counts(row) for row in read_csv("h.csv")]
    assert others == [first, first] and first["instruction"]


def test_temp_files_are_private():
    code = ": >started; until [ -e go ]; do sleep 0.1; done"
    child = start("run", "--phase-log", "log.csv", "--", "sh", "-c", code, umask=0)
    wait_until(Path("started").exists)
    temporary = [*Path(os.environ["TMPDIR"]).iterdir(), *Path().glob(".benchcli-*")]
    modes = [stat.S_IMODE(path.stat().st_mode) for path in temporary]
    write("go", "")
    child.communicate()
    assert modes == [0o700, 0o600] and stat.S_IMODE(os.stat("log.csv").st_mode) == 0o666


def test_no_variable_reaches_a_row_a_profile_or_a_report():
    write("a.php", "<?php echo getenv('A'), getenv('B'), getenv('C');")
    write("benchcli.ini", "[a]\nscript = a.php\nenv A = secret1\nphp-functions = yes\n")
    words = ["--env", "B=secret2", "--keep-env", "--profiles", "out/p", "-o", "out/h.csv"]
    benchcli("run", *words, env={"C": "secret3"})
    benchcli("report", "out/h.csv", "-o", "out/r.html", env={"C": "secret3"})
    text = subprocess.check_output("zcat -f out/*.* out/p/*", shell=True)
    assert text.count(b"a.php") >= 2 and b"secret" not in text
