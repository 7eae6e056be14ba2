import fcntl
import os
import re
import shutil
import subprocess
from pathlib import Path

from support import BENCHCLI, PROGRAMS, ROOT, benchcli, environment, git, read_csv, write

NIGHTLY = ROOT / "scripts/benchcli-nightly"


def nightly(*words, code=0):
    done = subprocess.run(
        [NIGHTLY, *words],
        env=environment(BENCHCLI=BENCHCLI),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == code, done.stdout
    return done.stdout


def commit(flags):
    write("origin/flags", flags)
    git("-C", "origin", "add", ".")
    git("-C", "origin", "commit", "-q", "--allow-empty", "-m", "change")
    return "g" + git("-C", "origin", "rev-parse", "--short=12", "HEAD")


def test_ten_nights_with_two_planted_regressions():
    write("origin/benchcli.ini", "[table]\nscript = app\n[idle]\ncommand = true\n")
    shutil.copy(PROGRAMS / "nightly.c", "origin/app.c")
    git("init", "-q", "origin")
    commit("")
    git("clone", "-q", "origin", "my clone")
    options = ["-C", "my clone", "--update", "git pull --ff-only", "--keep", "1"]
    options += ["--build", "gcc -O1 -g $(cat flags) app.c -o app"]
    flags = [""] * 3 + ["-DEXTRA_WORK"] * 4 + ["-DEXTRA_WORK -DSTRIDE=16"] * 3
    revisions, mails = [], {}
    for number in range(10):
        revisions.append(commit(flags[number]))
        mails[number] = nightly(*options, code=int(number in (3, 7)))

    assert [number for number in mails if mails[number]] == [3, 7]
    rows = [
        row
        for row in read_csv("my clone/benchcli-results/history.csv")
        if row["benchmark"] == "table"
    ]
    for number, metric, function in [
        (3, "predicted_cycles", "checksum"),
        (7, "data_l1_miss", "walk_table"),
    ]:
        commits = f'{revisions[number - 1][1:]} -> {revisions[number][1:]} "change"'
        when = f"{rows[number]['time_utc']} {commits}"
        assert (
            f"table step on {when}" in " ".join(mails[number].split())
            and "idle" not in mails[number]
        )
        assert re.search(rf" {metric} .*regression  {function}, app.c:\d+", mails[number])
    assert "instruction" not in mails[7]

    results = Path("my clone/benchcli-results")
    firsts = {row["time_utc"][:7]: number for number, row in reversed(list(enumerate(rows)))}
    kept = {number for number, row in enumerate(rows) if (results / row["profile"]).exists()}
    assert kept == {*firsts.values(), 2, 3, 6, 7, 9}
    assert "walk_table" in (results / "report.html").read_text()
    assert (results / "report.xlsx").exists()


def test_errors_are_reported_and_old_changes_are_not_repeated():
    write("benchcli.ini", "[a]\ncommand = sh loop.sh\n")
    write("loop.sh", "")
    assert nightly() == ""
    write("loop.sh", "for i in 1 2 3 4 5 6 7 8 9; do :; done")
    assert "regression" in nightly(code=1)
    message = nightly("--build", "echo 'a.c:1: oops'; exit 7", code=2)
    assert "the build failed with status 7" in message and "a.c:1: oops" in message
    assert "regression" not in nightly("--", "--tool", "nothing", code=2)
    write("loop.sh", "exit 1")
    message = nightly(code=3)
    assert "a: failed" in message and "regression" not in message
    with open("benchcli-results/.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "has not ended" in nightly(code=2)
    assert len(read_csv("benchcli-results/history.csv")) == 3


def test_the_crontab_line_survives_cron_and_the_shell():
    write("it's 100%/benchcli.ini", "[a]\ncommand = true\n")
    line = nightly(
        "-C", "it's 100%", "--build", "date +%Y >built", "--crontab", "--", "--label=a b"
    )
    assert line.startswith("0 3 * * * ") and not re.search(r"(?<!\\)%", line)
    command = line[len("0 3 * * * ") :].replace("\\%", "%")
    assert subprocess.check_output(["sh", "-c", command], cwd="/", env={}) == b""
    os.chdir("it's 100%")
    assert Path("built").read_text().strip().isdigit()
    assert read_csv("benchcli-results/history.csv")[0]["label"] == "a b"


def test_limits_reach_the_verdict_and_are_found_from_the_results():
    write("benchcli.ini", "[a]\ncommand = cat n\ncounter n = (\\d+)\nlimit n = 0\n")
    for number in "12":
        write("n", number)
        assert nightly("--limit", "n=5") == ""
    assert "--limit needs --baseline" in nightly("--", "--limit", "n=5", code=2)
    benchcli("trend", "history.csv", cwd="benchcli-results", code=1)


def test_a_command_too_long_for_cron_goes_in_a_script():
    write("benchcli.ini", "[a]\ncommand = true\n")
    label = "it's 100% " + "x" * 1000
    line = nightly("--crontab", "--", "--label", label).splitlines()[-1]
    assert len(line) < 998
    subprocess.run(["sh", "-c", line[len("0 3 * * * ") :]], cwd="/", env={}, check=True)
    assert read_csv("benchcli-results/history.csv")[0]["label"] == label
