import gzip
import json
import os
import stat
import subprocess
import zipfile
from pathlib import Path

import pytest
from support import (
    API,
    BENCHCLI,
    benchcli,
    compile_c,
    counts,
    environment,
    failed_run,
    needs_engine,
    read_csv,
    start,
    tables,
    wait_until,
    write,
    write_history,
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
    held = Path(f"/proc/{child.pid}/fd").iterdir()
    drafts = [link for link in held if os.path.realpath(link).startswith(os.getcwd() + "/")]
    temporary = [
        *Path(os.environ["TMPDIR"]).iterdir(),
        *{os.stat(d).st_ino: d for d in drafts}.values(),
    ]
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


@pytest.mark.parametrize("size, rows", [("4k", 300), ("64k", 3000), ("1m", 21000)])
def test_a_full_temp_folder_leaves_the_old_workbook(size, rows):
    write_history("h.csv", {"instruction": 1})
    benchcli("report", "h.csv", "-o", "r.xlsx")
    old = Path("r.xlsx").read_bytes()
    write_history("h.csv", *({"night": number, "instruction": 1} for number in range(rows)))
    done = on_small_disk(size, 'TMPDIR=small "$0" report h.csv -o r.xlsx')
    assert done.returncode == 2 and "is there room" in done.stderr
    assert Path("r.xlsx").read_bytes() == old


def test_valgrind_uses_tmpdir_where_tmp_is_full():
    code = "mount --bind small /tmp; head -c 9999 /dev/zero >/tmp/fill 2>/dev/null; "
    code += 'mount -t tmpfs x /mnt; cd /mnt; TMPDIR=/mnt "$0" run -- mktemp'
    if BENCHCLI.startswith("/tmp/"):
        code = 'mount -t tmpfs x /srv; cp "${0%/*}"/benchcli* /srv; ' + code.replace(
            '"$0"', "/srv/benchcli"
        )
    done = on_small_disk("4k", code)
    assert done.returncode == 0 and ",ok," in done.stdout, done.stderr


def everything_written():
    text = b""
    for path in Path().rglob("*"):
        text += os.fsencode(path)
        if path.suffix == ".xlsx":
            text += b"".join(map(zipfile.ZipFile(path).read, zipfile.ZipFile(path).namelist()))
        elif path.is_file():
            text += (
                gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            )
    return text


def test_a_secret_argument_reaches_no_file_and_benchmarks_stay_apart():
    for secret in ("hunter2", "hunter3", "hunter2"):
        words = [f"--token={secret}", "--password", f"a {secret}", f"pg://me:{secret}@db/x", "n=5"]
        benchcli("run", "-o", "h.csv", "--profiles=p", "--phase-log=l.csv", "--", "true", *words)
    for report in ("r.html", "r.xlsx", "r.csv"):
        benchcli("report", "h.csv", "-o", report)
    assert b"hunter" not in everything_written()
    first, second, third = [row["benchmark"] for row in read_csv("h.csv")]
    assert first == third != second and first.endswith("@db/x n=5")


def test_a_history_with_a_secret_from_before_goes_on_under_the_masked_name():
    write_history("h.csv", {"benchmark": "true --token=hunter2", "instruction": 1})
    benchcli("run", "-o", "h.csv", "--", "true", "--token=hunter2")
    shown = benchcli("compare", "h.csv", code=1).stdout
    assert "true --token=***" in shown and "hunter" not in shown


@pytest.mark.parametrize("tool", [[], ["--tool=cachegrind"]])
def test_cookies_keys_and_known_tokens_reach_no_file(tool):
    write("mysql", "#!/bin/sh\n", 0o755)
    words = ["-phunter1", "--key", "hunter2", "--cookie", "id=hunter3", "gh" + "p_" + "hunter" * 6]
    words += ["http://h/?key=hunter4&sig=hunter5", "-H", "Cookie: a=hunter6; b=hunter7"]
    benchcli("run", *tool, "-o", "h.csv", "--profiles=p", "--", "./mysql", *words)
    assert len(os.listdir("p")) == 1 and b"hunter" not in everything_written()


def test_rows_from_before_a_secret_was_known_go_on_apart():
    names = [f"true --key {key}" for key in ("2", "3", "hunter2", "hunter3")]
    write_history("h.csv", *({"benchmark": name, "instruction": 1} for name in names))
    write("benchcli.ini", "".join(f"[{name}]\ncommand = true\n" for name in names))
    benchcli("run", "-o", "h.csv")
    shown = benchcli("compare", "h.csv", "--format=csv", code=1).stdout
    rows = read_csv(write("shown.csv", shown))
    continued = {row["benchmark"] for row in rows if row["verdict"] == "regression"}
    assert len(continued) == 4 and continued > set(names[:2]) and "hunter" not in shown


@pytest.mark.parametrize(
    "options", [["--env", "MY_TOKEN"], ["--env", "MY_TOKEN=hunter3"], ["--keep-env"]]
)
def test_a_secret_variable_is_masked_in_quoted_output(options):
    words = ["--tool=native", *options, "--", "sh", "-c", 'echo "no login for $MY_TOKEN"; exit 1']
    _, said = failed_run(*words, env={"MY_TOKEN": "hunter2"})
    assert "| no login for ***" in said and "hunter" not in said


def test_a_secret_variable_is_masked_in_the_output_of_a_prepare_step():
    write("benchcli.ini", "[a]\ncommand = true\nprepare = printenv MY_TOKEN && false\n")
    _, said = failed_run(env={"MY_TOKEN": "hunter2"})
    assert "| ***" in said and "hunter" not in said


def test_a_secret_variable_is_masked_in_the_output_of_a_build():
    subprocess.run(["git", "init", "-q"], check=True)
    author = ["-c", "user.name=a", "-c", "user.email=a@example.invalid"]
    subprocess.run(["git", *author, "commit", "-qm", "a", "--allow-empty"], check=True)
    words = ["--build", 'echo "no login for $MY_TOKEN"; exit 1', "--", "true"]
    said = benchcli("check", *words, code=2, env={"MY_TOKEN": "hunter2"}).stderr
    assert "| no login for ***" in said and "hunter" not in said


def test_a_secret_is_masked_where_the_quoted_output_starts_within_it():
    write("a.sh", 'printf "%s%2045s" "$2" end; exit 1')
    _, said = failed_run("--tool=native", "--", "sh", "a.sh", "--password", "hunter2QQQ")
    assert "| ***" in said and "QQQ" not in said


def test_shown_output_is_not_masked():
    words = ["--show-output", "--env=MY_TOKEN=hunter2", "--", "printenv", "MY_TOKEN"]
    assert "hunter2" in benchcli("run", "--tool=native", *words).stderr


def test_the_headers_of_a_request_are_masked_in_its_failure():
    write("a.php", "<?php throw new Exception($_COOKIE['b'] . ' ' . $_GET['sig']);")
    words = ["--requests=2", "--header", "Cookie: a=1; b=hunter2", "--url", "/?sig=hunter3"]
    _, said = failed_run(*words, "a.php")
    assert "Exception: ***" in said and "hunter" not in said


@needs_engine
def test_a_secret_is_masked_where_benchmarks_cannot_be_listed():
    code = "echo getenv('MY_TOKEN'); exit(1); class ABench { public function benchA() {} }"
    write("ABench.php", "<?php " + code)
    said = benchcli("run", "--env=MY_TOKEN=hunter2", "ABench.php", code=2).stderr
    assert "cannot list" in said and "***" in said and "hunter" not in said


MARK, SPELLED = "\u202e", r"\xe2\x80\xae"


def test_direction_marks_are_spelled_out_in_every_format():
    texts = dict.fromkeys(["benchmark", "subject", "author", "label"], f"a{MARK}b")
    rows = [
        {**texts, "night": n, "position": 5 * n + 1, "instruction": 10**6 * (1 + n // 10)}
        for n in range(20)
    ]
    for n, row in enumerate(rows):
        row["revision"] = f"r{MARK}{n}" if n < 10 else f"g{n:012}"
    history = write_history("../h.csv", *rows)
    for form in ("text", "csv", "json", "markdown"):
        shown = benchcli("trend", history, "--format", form, code=None).stdout
        assert "xe2" in shown and MARK not in shown
    for report in ("r.html", "r.xlsx", "r.csv"):
        benchcli("report", history, "-o", report, "--title", MARK)
    assert SPELLED in benchcli("top", f"no{MARK}file", code=2).stderr
    for raw in (MARK.encode(), b"%E2%80%AE", json.dumps(MARK).strip('"').encode()):
        assert raw.lower() not in everything_written().lower()


def test_direction_marks_are_spelled_out_in_source_lines_and_flame_graphs():
    source = write("a.c", f"int main() {{ return 0; /* {MARK} */ }}\n")
    profile = write("a.out", f"cmd: {MARK}\nevents: Ir\nfl={source}\nfn=f{MARK}\n1 5\nsummary: 5\n")
    benchcli("flame", profile, "-o", "a.svg")
    for shown in (benchcli("annotate", profile).stdout, Path("a.svg").read_text()):
        assert shown.count(SPELLED) >= 2 and MARK not in shown


@pytest.mark.parametrize("naming", [[], ["--name", f"a a{MARK}b"]])
def test_a_history_with_direction_marks_goes_on(naming):
    body = f'benchcli_begin("p{SPELLED}"); benchcli_end("p{SPELLED}");'
    source = write("a.c", f"#include <benchcli.h>\nint main() {{ {body} }}")
    words = [
        "--phases",
        *naming,
        "-o",
        "h.csv",
        "--",
        compile_c(source, "a", "-I", API),
        f"a{MARK}b",
    ]
    benchcli("run", *words)
    written = Path("h.csv").read_text()
    assert "p" + SPELLED in written and MARK not in written
    write("h.csv", written.replace(SPELLED, MARK))
    benchcli("run", *words)
    compared = tables("compare", "h.csv")
    assert compared["totals"] and compared["missing"] == []
