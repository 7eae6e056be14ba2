"""A benchmark does under benchcli what it does without it."""
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import (
    PROGRAMS,
    benchcli,
    compile_c,
    engine,
    git,
    needs_engine,
    run_one,
    write,
)

PHAR = """<?php
$archive = new Phar(__DIR__ . '/app.phar');
$archive['main.php'] = '<?php echo __FILE__, " ", count(glob("*")), "\\n";';
$archive->setStub('<?php require "phar://" . __FILE__ . "/main.php"; __HALT_COMPILER();');
"""
SAVES_PATHS = """<?php
file_put_contents('cache.php', '<?php return ' . var_export([__DIR__, getenv('HOME')], true) . ';');
file_put_contents('sum', sha1_file('cache.php'));
file_put_contents('paths.gz', gzencode(serialize(__FILE__)));
file_put_contents('sess_summary.csv', "id,n\\n");
"""
PRUNES = """import glob, json, os
files = glob.glob(os.path.abspath("src") + "/*")
if not os.path.exists("index.json"):
    json.dump(sorted(files), open("index.json", "w"))
for name in set(files) - set(json.load(open("index.json"))):
    os.remove(name)
"""
CMAKE = """cmake_minimum_required(VERSION 3.10)
project(p NONE)
configure_file(src/where.in where)
"""
DATED = "GIT_AUTHOR_DATE=@1700000000 GIT_COMMITTER_DATE=@1700000000"

# Each has a command, and the files that hold a time or an inode, whose content is not compared.
REAL_PROGRAMS = {
    "tar": ('tar -czPf a.tgz --mtime=@0 --sort=name "$PWD/src"; tar -tzPf a.tgz', []),
    "git": (
        f"""git add src; {DATED} git -c user.name=a -c user.email=a@b commit --allow-empty -m a
        git worktree add -f "$PWD/../tree$(git rev-list --count HEAD)"; git worktree list""",
        ["index", "logs/*", "logs/*/*/*"],
    ),
    "rsync": ('rsync -aiR --no-t --no-implied-dirs "$PWD/src" ../mirror | cut -c13-', []),
    "sqlite3": (
        """sqlite3 a.db "create table if not exists t(p)" \
        "insert into t values(readfile('src/a.c'))" 'select * from t' .databases""",
        [],
    ),
    "cmake": ("cmake -S . -B out | sed 's/ ([0-9.]*s)//'; cat out/where", []),
    "venv": (
        "python3 -m venv --without-pip v; v/bin/python -c 'import sys; print(sys.path)'",
        [],
    ),
    "compileall": ("python3 -m compileall src; python3 -c 'import src.module'", []),
    "phar": ("php -dphar.readonly=0 pack.php; php app.phar", ["app.phar"]),
    "php": ("php saves.php; cat cache.php", []),
    "python": ("python3 prunes.py; ls src", []),
    "gcc": ("gcc -g -c src/a.c; strings a.o | grep /", []),
    "make": ("make", []),
    "perl": (
        "perl -MCwd -MFile::Find -le 'find(sub { print $File::Find::dir }, cwd)' | sort",
        [],
    ),
    "ruby": (
        "ruby --disable-gems -e 'File.symlink(__dir__, ARGV[0]); p Dir.home' $(ls | wc -l)",
        [],
    ),
    "coreutils": (
        """for d in ../*; do [ "${d##*/}" = "${PWD##*/}" ] || rm -r "$d"; done
        realpath src ~; ln -sfr src/a.c ../link; cp --parents "$PWD/src/a.c" src""",
        [],
    ),
}


def make_tree(top):
    shutil.rmtree(top, ignore_errors=True)
    git("init", "-q", "-b", "main", f"{top}/it's here")
    write(top / "older/kept", "")
    for name, text in {
        "src/a.c": "const char *file = __FILE__;",
        "src/module.py": "print(__file__)",
        "src/where.in": "@CMAKE_SOURCE_DIR@",
        "CMakeLists.txt": CMAKE,
        "Makefile": 'where:\n\techo "$(CURDIR)" "$(abspath ..)" >$@\n',
        "pack.php": PHAR,
        "saves.php": SAVES_PATHS,
        "prunes.py": PRUNES,
    }.items():
        os.utime(write(top / "it's here" / name, text), (1_700_000_000, 1_700_000_000))
    return top / "it's here"


def describe(path, varying):
    if path.is_symlink():
        return os.readlink(path)
    is_compared = path.is_file() and not any(map(path.match, varying))
    return path.stat().st_mode, is_compared and hashlib.md5(path.read_bytes()).digest()


@pytest.mark.parametrize("name", REAL_PROGRAMS)
@pytest.mark.slow
def test_a_real_program_prints_and_saves_the_same(name):
    command, varying = REAL_PROGRAMS[name]
    top = Path("top").absolute()
    variables = {"HOME": str(top), "PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8"}
    words = ["sh", "-ec", f"exec >{top.parent}/output 2>&1; {command}"]

    def without(tree):
        subprocess.run(words, cwd=tree, env=variables, check=True, stdin=subprocess.DEVNULL)

    def under_benchcli(tree):
        run_one("--name=a", "--env=PATH", "--", *words, cwd=tree, env=variables)

    seen = []
    for start in without, under_benchcli:
        tree = make_tree(top)
        for _ in range(2):
            start(tree)
            files = {path: describe(path, varying) for path in top.rglob("*")}
            seen.append((Path("output").read_text(), files))
    assert seen[0][0] and seen[2:] == seen[:2]


@pytest.mark.parametrize("tool", [engine, "cachegrind"])
@pytest.mark.slow
def test_two_thousand_threads_run(tool):
    program = compile_c(PROGRAMS / "threads.c", "threads")
    row = run_one("--tool", tool, "--expect=^2000 ended$", program, "--", 2000)
    assert row["threads"] == (2001 if tool == "engine" else None)


@needs_engine
def test_a_thread_that_waits_in_io_uring_lets_the_others_run():
    program = compile_c(PROGRAMS / "uring.c", "uring", "-luring")
    if subprocess.run([program], capture_output=True).returncode == 77:
        pytest.skip("this system has no io_uring")
    run_one("--timeout=60", "--expect=^read 2$", program)


@needs_engine
@pytest.mark.quick
@pytest.mark.parametrize(
    "command",
    [
        "./starts exec ./starts short",
        "./starts exec ./starts '--a name: longer than the path'",
        "./starts exec ./starts /another/folder/starts",
        "./starts exec ./starts ''",
        "cp starts true; ./starts exec true true",
        "./starts exec ./script other",
        "./starts spawn /bin/false missing ./a.sh /bin/true",
        "ulimit -s 50000; env ./starts stack",
        "ulimit -s hard; ./starts stack",
        "./starts stack raised",
    ],
)
def test_a_program_starts_another_in_the_same_way(command):
    compile_c(PROGRAMS / "starts.c", "starts")
    write("script", '#!/bin/sh\necho "$0"; cat /proc/$$/comm\n', 0o755)
    write("a.sh", f"exec >said; {command}")
    subprocess.run(["bash", "a.sh"], check=True)
    expected = Path("said").read_text()
    os.remove("said")
    run_one("--", "bash", "a.sh")
    assert Path("said").read_text() == expected != ""


@needs_engine
@pytest.mark.quick
def test_an_exec_keeps_the_blocked_signals_and_those_that_are_pending():
    program = compile_c(PROGRAMS / "pending.c", "pending")
    expected = "blocked 10 12, pending 10\n" * 2
    assert subprocess.check_output([program], text=True) == expected
    run_one(rf"--expect=\A{expected}\z", program)


@needs_engine
@pytest.mark.parametrize("line", ["/no/such -x", " /bin/sh\r", "/etc/passwd", "\t/bin/sh -e"])
def test_an_exec_of_a_script_fails_if_its_interpreter_cannot_run(line):
    Path("inner").write_bytes(f"#!{line}\nexit 7\n".encode())
    Path("inner").chmod(0o755)
    words = ["sh", "-c", "./inner 2>/dev/null; echo $?"]
    run_one(rf"--expect=\A{subprocess.check_output(words, text=True)}\z", "--", *words)


@needs_engine
def test_a_child_that_is_ended_as_it_starts_does_end():
    child = "sleep 600 & kill $!; wait $!; echo $?"
    script = write("a.sh", f"i=0; while [ $((i += 1)) -le 40 ]; do {child}; done 2>/dev/null")
    run_one("--timeout=120", r"--expect=\A(143\n){40}\z", script)


@needs_engine
@pytest.mark.parametrize("divisor, is_told", [(3, True), (4, False)])
def test_a_program_whose_long_double_is_shortened_is_told_so(divisor, is_told):
    text = f"int main(void) {{ volatile long double x = 1, y = {divisor}; return x / y > 1; }}"
    program = compile_c(write("a.c", text), "a")
    # The second run has the translations that the first one kept.
    for _ in range(2):
        assert ("long double" in benchcli("run", program).stderr) == is_told


@pytest.mark.parametrize(
    "options, variables, mode",
    [
        ([], {}, "off"),
        ([], {"XDEBUG_MODE": "develop"}, "develop"),
        (["--env=XDEBUG_MODE=coverage"], {}, "coverage"),
        (["--interpreter=php -d xdebug.mode=profile"], {}, ""),
    ],
)
def test_xdebug_is_off_unless_it_is_asked_for(options, variables, mode):
    script = write("a.php", "<?php echo '[', getenv('XDEBUG_MODE'), ']';")
    run_one(*options, rf"--expect=\[{mode}\]", script, env=variables)
