"""check compares the work tree with its base."""
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from repository import commit, set_work, snapshot, start_project, start_repository, take_count
from support import (
    BENCHCLI,
    benchcli,
    environment,
    git,
    needs_engine,
    needs_php_names,
    on_terminal,
    read_csv,
    refusal,
    start,
    tables,
    wait_until,
    write,
)

pytestmark = needs_engine

LIBRARY = "<?php\nfunction work() {{\n    for ($i = 0; $i < {}; $i++) md5($i);\n}}\n"


def regressed(*words, **options):
    changes = tables("check", *words, code=1, **options)["changes"]
    return {row["benchmark"] for row in changes if row["verdict"] == "regression"}


def test_an_unchanged_tree_has_equal_counts_and_the_base_is_remembered():
    start_project()
    first = tables("check")
    assert first["changes"] == [] and first["totals"][0]["before"] > 500_000
    assert (take_count(), take_count("builds.runs")) == (2, 4)
    assert tables("check") == first
    assert (take_count(), take_count("builds.runs")) == (1, 2)
    for words in ["--fresh"], ["--D1", "16384,8,64"]:
        benchcli("check", *words)
        assert take_count() == 2


@pytest.mark.parametrize(
    "state", ["unstaged", "staged", "committed", "detached", "assumed", "linked"]
)
def test_a_regression_has_its_line_and_nothing_of_the_users_changes(state):
    start_project()
    if state == "linked":
        git("worktree", "add", "-q", "../linked")
        os.chdir("../linked")
    git("checkout", "-q", *(["--detach"] if state == "detached" else ["-b", "topic"]))
    write("stashed", "")
    git("stash", "-q", "-u")
    set_work(second=120000)
    if state in ("committed", "detached"):
        commit()
    elif state in ("staged", "assumed"):
        git(*(["add"] if state == "staged" else ["update-index", "--assume-unchanged"]), "app.c")
    before = snapshot()
    found = tables("check", "--flames", "../flames", code=1)
    assert snapshot() == before
    cause = found["causes"][0]
    assert (cause["benchmark"], cause["function"], cause["line"]) == ("second", "second", 9)
    assert cause["file"] == os.path.abspath("app.c")
    assert os.listdir("../flames") == ["second.svg"]


def test_the_base_is_where_the_branch_left():
    start_project()
    git("branch", "topic")
    set_work(first=50000)
    commit()
    git("checkout", "-q", "topic")
    assert "No count changed" in benchcli("check").stdout
    git("branch", "-m", "main", "trunk")
    assert "name the base" in refusal("check")
    assert tables("check", "trunk")["changes"] == []


def test_a_benchmark_that_fails_in_the_work_tree_is_named():
    start_repository()
    write("lib.php", LIBRARY.format(1000))
    write("a.php", "<?php require 'lib.php'; work();")
    commit()
    os.remove("lib.php")
    assert "lib.php" in benchcli("check", "a.php", code=3).stderr


def test_a_fall_back_to_cachegrind_is_said_once():
    start_project()
    said = benchcli("check", "--valgrind-arg=--branch-sim=no").stderr
    assert said.count("measuring with cachegrind") == 1


@needs_php_names
@pytest.mark.parametrize("way", ["autoloader", "link", "absolute path", "variable"])
def test_the_base_never_runs_the_work_trees_code(way):
    start_repository()
    here = os.getcwd()
    write(".gitignore", "vendor/")
    write("src/lib.php", LIBRARY.format(1000))
    write("bench/a.php", "<?php require __DIR__ . '/../vendor/autoload.php'; work();")
    commit()
    loads = {
        "autoloader": "__DIR__ . '/../src/lib.php'",
        "link": "__DIR__ . '/own/lib.php'",
        "absolute path": f"'{here}/src/lib.php'",
        "variable": "getenv('CODE') . '/lib.php'",
    }
    write("vendor/autoload.php", f"<?php require {loads[way]};")
    os.symlink(f"{here}/src", "vendor/own")
    write("src/lib.php", LIBRARY.format(1100))
    os.chdir("bench")
    assert "such as vendor/" in benchcli("check", "a.php", code=3).stderr
    assert regressed(
        "a.php", "--copy", "../vendor", "--env", "CODE", env={"CODE": f"{here}/src"}
    ) == {"bench/a.php"}


def test_what_one_run_leaves_does_not_reach_the_next():
    start_repository()
    # Not in a shell, whose counts move when its parent's id gains a digit.
    write("a.awk", 'BEGIN { if ((getline <"cache") < 0) while (i++ < 50000) print i >"cache" }')
    commit()
    for _ in range(2):
        assert tables("check", "--", "awk", "-f", "a.awk")["changes"] == []


def test_an_executable_that_the_base_does_not_build_is_not_left_over():
    start_project()
    write("Makefile", "all:\n")
    base = commit()
    git("revert", "-n", "HEAD")
    for _ in range(2):
        missing = tables("check", base, code=2)["missing"]
        assert [(row["side"], row["reason"]) for row in missing] == [("before", "failed")] * 2


def test_a_failed_build_shows_its_last_lines():
    start_project()
    set_work(extra="oops")
    assert re.search(r"the work tree: the build .* status 2.*\n(  \|.*\n)*.*oops", refusal("check"))
    commit()
    set_work()
    done = benchcli("check", code=2)
    assert "the base: the build" in done.stderr and "Nothing could be compared" in done.stdout


def test_submodules_are_at_each_sides_commit():
    start_project()
    os.chdir("..")
    git("init", "-q", "outer")
    os.chdir("outer")
    git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "../project", "lib")
    write("benchcli.ini", "[a]\nbuild = make -s -C lib\nscript = lib/app\nargs = 1")
    commit()
    assert tables("check", "HEAD")["changes"] == []
    os.chdir("lib")
    set_work(first=120000)
    os.chdir("..")
    assert regressed("HEAD") == {"a"}
    git("-C", "lib", "commit", "-qam", "more")
    assert regressed("HEAD") == {"a"}
    commit()
    assert regressed("HEAD~") == {"a"}


def test_a_shallow_clone_says_what_to_fetch():
    start_project()
    git("checkout", "-qb", "topic")
    set_work(first=120000)
    commit()
    git("clone", "-q", "--depth=1", f"file://{os.getcwd()}", "../shallow")
    os.chdir("../shallow")
    advice = refusal("check", "main").split("; run ")[1]
    subprocess.run(advice, shell=True, check=True, capture_output=True)
    assert regressed("main") == {"first"}


def test_two_checks_at_once_and_one_that_is_killed():
    start_project()
    set_work(first=120000)
    before = snapshot()
    waiting = Path("../waiting").absolute()
    build = f"[ -e {waiting} ] || {{ echo broken >app; touch {waiting}; sleep 100; }}; make -s"
    stuck = start("check", "--build", build)
    wait_until(waiting.exists)
    assert regressed("--build", build) == {"first"}
    stuck.send_signal(signal.SIGKILL)
    stuck.communicate()
    assert regressed("--build", build) == {"first"}
    assert snapshot() == before


@pytest.mark.slow
def test_a_hook_can_run_it_and_a_build_can_ask_git():
    start_project()
    git("tag", "v1")
    hook = (
        f"#!/bin/sh\nexec {BENCHCLI} check HEAD --build 'git describe --tags | grep v1 && make -s'"
    )
    write(".git/hooks/pre-commit", hook, 0o755)
    for work, code in (100001, 0), (120000, 1):
        set_work(first=work)
        words = [
            "git",
            "-c",
            "user.name=a",
            "-c",
            "user.email=a@example.invalid",
            "commit",
            "-am",
            "a",
        ]
        assert subprocess.run(words, env=environment(), capture_output=True).returncode == code


@pytest.mark.slow
def test_markdown_fits_a_comment():
    start_repository()
    write("a.sh", "seq 1000")
    commit()
    write("a.sh", "seq 90000")
    sizes = ", ".join(map(str, range(12)))
    write(
        "benchcli.ini",
        f"[{'<' * 3000} {{n}}]\nscript = a.sh\nparameter n = {sizes}\nphases = yes\n".replace(
            "<" * 3000, "<@" * 3000
        ),
    )
    text = benchcli("check", "--all", "--format", "markdown", "-j2", code=1).stdout
    assert text.startswith("Regression in 12 of 12") and 20_000 < len(text) < 65_536


def test_a_terminal_shows_the_stage():
    start_project()
    shown = on_terminal("check")
    assert "the base: building" in shown and "the work tree: [1/2]" in shown


ARCHIVE = """CFLAGS = -O2
app: main.c lib.a
\tgcc $(CFLAGS) main.c lib.a -o app
lib.a: $(patsubst %.c,%.o,$(wildcard work*.c))
\tar rs lib.a $^
"""
WORK = '#include "size.h"\nvolatile long n; void work(void) {{ while (n < SIZE * {}) n++; }}'


@pytest.mark.parametrize("change", ["flags", "header", "rename", "source"])
def test_a_change_that_make_would_miss_is_built(change):
    start_repository()
    write("Makefile", ARCHIVE)
    write(".gitignore", "app\n*.[ao]\n")
    write("size.h", "#ifndef SIZE\n#define SIZE 100000\n#endif\n")
    write("main.c", "void work(void); int main(void) { work(); }")
    write("work.c", WORK.format(1))
    write("work_other.c", "int other;")
    commit()
    if change == "flags":
        write("Makefile", ARCHIVE.replace("-O2", "-O2 -DSIZE=200000"))
    elif change == "header":
        write("size.h", "#define SIZE 200000\n")
    else:
        os.remove("work.c")
        write("work.c" if change == "source" else "work_new.c", WORK.format(2))
    assert regressed("app", "--build", f"make >>{Path('../log').absolute()}") == {"app"}
    compiled = Path("../log").read_text().count("-o work_other.o")
    assert compiled == 2


def test_a_benchmark_that_writes_to_what_was_built_raises_no_alarm():
    start_repository()
    write("Makefile", "rows:\n\tseq 300 >rows\n")
    write("a.awk", 'END { while (i++ < 300) print i >>"rows" }')
    commit()
    assert tables("check", "--build", "make", "--", "awk", "-f", "a.awk", "rows")["changes"] == []


def test_a_copy_keeps_its_mode():
    start_repository()
    write(".gitignore", "key")
    write("key", "", 0o600)
    commit()
    benchcli("check", "--copy=key", "--expect=^600$", "--", "stat", "-c%a", "key")


def test_variables_lead_a_build_to_the_checkout_also_through_a_link():
    start_repository()
    write(".gitignore", "rows")
    write("source", "a\n" * 1000)
    commit()
    write("source", "a\n" * 90000)
    os.symlink("project", "../link")
    typed = str(Path("../link").absolute().parent.resolve() / "link")
    words = ["--build", 'cp "$TOP/source" rows', "--", "sort", "rows"]
    assert regressed(*words, env={"PWD": typed, "TOP": typed}) == {"sort rows"}


@pytest.mark.parametrize("is_active", [False, True])
@pytest.mark.slow
def test_a_build_never_changes_the_users_virtualenv(is_active):
    start_repository()
    write(".gitignore", "env")
    write("a.py", "import installed")
    write("requirements", "sum(range(1000))")
    commit()
    write("requirements", "sum(range(900000))")
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", "env"], check=True)
    text = "import shutil, sys; shutil.copy('requirements', sys.path[-1] + '/installed.py')"
    write("env/bin/installer", f"#!{os.getcwd()}/env/bin/python3\n{text}", 0o755)
    before = snapshot()
    if is_active:
        path = {"PATH": f"{os.getcwd()}/env/bin:/usr/bin:/bin"}
        assert regressed("--build=installer", "a.py", env=path)
    else:
        assert regressed("--copy=env", "--build=env/bin/installer", "--", "env/bin/python", "a.py")
    assert snapshot() == before


def test_a_project_that_is_installed_in_a_copy_is_refused():
    start_repository()
    write(".gitignore", "env")
    commit()
    note = "env/lib/shop-1.dist-info/direct_url.json"
    for source, code in ({"editable": True}, 0), ({}, 2):
        write(note, json.dumps({"url": Path().absolute().as_uri(), "dir_info": source}))
        said = benchcli("check", "--copy=env", "--", "true", code=code).stderr
    assert f"includes {note}, which is built" in said


def test_what_is_built_from_the_work_tree_is_not_copied():
    start_project()
    subprocess.run(["make", "-s"], check=True)
    assert "includes app, which is built" in refusal("check", "--copy", "app")
    write("out/CMakeCache.txt", "")
    assert "includes out/CMakeCache.txt" in refusal("check", "--copy", "out")


@pytest.mark.parametrize("way", ["link", "virtualenv"])
def test_no_path_leads_cachegrind_to_the_work_tree(way):
    start_repository()
    write(".gitignore", ".venv")
    write("src/lib.sh", "seq 1000")
    write(".venv/own.pth", f"{os.getcwd()}/src\n")
    os.symlink(f"{os.getcwd()}/src", "own")
    write("a.sh", ". own/lib.sh" if way == "link" else 'read -r at <.venv/own.pth; . "$at/lib.sh"')
    commit()
    write("src/lib.sh", "seq 90000")
    assert regressed("a.sh", "--tool=cachegrind", "--copy", ".venv") == {"a.sh"}


def test_bisect_says_what_it_lacks():
    first = start_project()
    commit()
    assert "give two commits" in refusal("bisect", f"{first}..HEAD")
    assert "Nothing was compared" in benchcli("bisect", first, "HEAD", "--build=", code=3).stdout


@pytest.mark.parametrize("included", ["size.h", "size.table", "size.c"])
@pytest.mark.parametrize("flags", ["", "-MMD"])
@pytest.mark.slow
def test_an_included_file_of_any_name_is_built(included, flags):
    start_repository()
    write("Makefile", f"CFLAGS = {flags}\napp: app.o other.o\n-include app.d\n")
    write(".gitignore", "app\n*.o\napp.d\nother.d\n")
    write("probes.d", "provider app {};")
    write("other.c", "int other;")
    write("app.c", f'#include "{included}"\nvolatile long n; int main() {{ while (n < N) n++; }}')
    write(included, "#define N 100000\n")
    commit()
    write(included, "#define N 200000\n")
    assert regressed("app", "--build", f"make >>{Path('../log').absolute()}") == {"app"}
    assert Path("../log").read_text().count("-o other.o") == 2


@pytest.mark.parametrize("changed", ["make_size.py", "size.yaml", "compile.py"])
@pytest.mark.slow
def test_a_changed_generator_or_build_script_is_built(changed):
    def write_files(grown):
        size = {
            name: 2 if name == grown else 1 for name in ("make_size.py", "size.yaml", "compile.py")
        }
        write("size.yaml", str(100000 * size["size.yaml"]))
        write("make_size.py", f"print('#define N', {size['make_size.py']} * int(input()))")
        write("compile.py", f"import os; os.system('make CFLAGS=-DTIMES={size['compile.py']}')")

    start_repository()
    write("Makefile", "app: app.o\napp.o: size.h\nsize.h:\n\tpython3 make_size.py <size.yaml >$@\n")
    write(".gitignore", "app\napp.o\nsize.h\n")
    write("app.c", '#include "size.h"\nvolatile long n; int main() { while (n < N * TIMES) n++; }')
    write_files(None)
    commit()
    write_files(changed)
    assert regressed("app", "--build", "python3 compile.py") == {"app"}


def test_a_generated_script_is_built_again():
    start_repository()
    write(".gitignore", "rows")
    write("count", "300")
    write("a.sh", "while read -r line; do :; done <rows")
    commit()
    write("count", "3000")
    assert regressed("a.sh", "--build", "test -f rows || seq $(cat count) >rows") == {"a.sh"}


def test_markdown_can_be_an_input_of_the_build():
    start_repository()
    write("Makefile", "corpus:\n\tcat *.md >corpus\n")
    write(".gitignore", "corpus")
    write("a.md", "a\n" * 1000)
    commit()
    write("a.md", "a\n" * 90000)
    for _ in range(2):
        assert regressed("--build", "make", "--", "sort", "corpus") == {"sort corpus"}


@pytest.mark.parametrize("options, builds", [([], 5), (["--incremental"], 1)])
def test_only_an_incremental_build_goes_on_from_the_last(options, builds):
    start_repository()
    write(".gitignore", "vendor")
    for count in range(1, 6):
        write("a.sh", f"[ ! -e left ] && touch left && seq {count}0000")
        commit()
    build = f"if mkdir vendor; then echo >>{Path('../builds').absolute()}; fi"
    benchcli("run", "--revisions=HEAD", "-o../h.csv", "a.sh", "--build", build, *options)
    assert take_count() == builds


def test_an_incremental_build_that_fails_is_tried_from_nothing():
    start_repository()
    write("a.sh", "true")
    commit()
    commit()
    write("benchcli.ini", "[a]\nscript = a.sh\nincremental = yes\nbuild = mkdir out")
    benchcli("run", "--revisions=HEAD", "-o../h.csv")
    assert len(read_csv("../h.csv")) == 2


def test_c_that_is_made_from_a_go_file_is_made_again():
    start_repository()
    write("Makefile", "app: app.o\napp.o: size.h\nsize.h:\n\tgrep '^#define' size.go >$@\n")
    write(".gitignore", "app\napp.o\nsize.h\n")
    write("app.c", '#include "size.h"\nvolatile long n; int main() { while (n < N) n++; }')
    write("size.go", "package size\n/*\n#define N 100000\n*/\n")
    commit()
    write("size.go", "package size\n/*\n#define N 200000\n*/\n")
    assert regressed("app", "--build", "make") == {"app"}
