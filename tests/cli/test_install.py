import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import BENCHCLI, ENGINE, FOLLOWS_PHP, ROOT, benchcli, environment, write

BUILD = Path(BENCHCLI).parent


def output_of(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def options_by_command():
    commands = re.findall(r"(?m)^  ([a-z]+)  ", benchcli("--help").stdout)
    assert len(commands) >= 10
    pattern = r"(?m)^  (?:-\w,|   ) (--[\w-]+)"
    return {name: re.findall(pattern, benchcli(name, "--help").stdout) for name in commands}


def test_an_installed_copy_works_for_an_ordinary_user_and_uninstalls():
    with tempfile.TemporaryDirectory(dir="/tmp") as stage:
        os.chmod(stage, 0o755)
        make = ["make", "-s", "-C", BUILD, f"DESTDIR={stage}", "prefix=/opt/b"]
        output_of(*make, "install", env=environment())
        prefix = Path(stage, "opt/b")
        for name in """bin/benchcli-nightly include/benchcli.h share/benchcli/benchcli.php
                share/man/man1/benchcli.1 share/bash-completion/completions/benchcli
                share/zsh/site-functions/_benchcli share/doc/benchcli/docs/php.md""".split():
            assert (prefix / name).is_file()
        pages = [
            {page.name for page in folder.glob("docs/*.md")}
            for folder in (ROOT, prefix / "share/doc/benchcli")
        ]
        assert pages[0] == pages[1]
        if ENGINE.exists():
            notice = (prefix / "share/doc/benchcli/licenses/NOTICE").read_text()
            for name in re.findall(r"(?m)^    (\S+)$", notice):
                assert (prefix / "lib/benchcli" / name).is_file()
            assert "vgpreload_core" in notice and "@" not in notice
            assert (prefix / "share/doc/benchcli/licenses/GPL-3.0.txt").is_file()

        work = write(f"{stage}/work/a.php", "<?php function mine() {} mine();").parent
        suite = f"[a]\nscript = a.php\nphp-functions = {FOLLOWS_PHP}\nphases = yes\n"
        write(work / "benchcli.ini", suite)
        work.chmod(0o777)
        user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
        options = {
            "cwd": work,
            "env": environment(TMPDIR=str(work), XDG_CACHE_HOME="", HOME=str(work)),
            **user,
        }
        assert output_of(prefix / "bin/benchcli-nightly", **options) == ""
        [profile] = work.glob("benchcli-results/profiles/*")
        assert ("engine-" in (work / "benchcli-results/history.csv").read_text()) == ENGINE.exists()
        top = output_of(prefix / "bin/benchcli", "top", profile, **options)
        assert ("mine" if FOLLOWS_PHP else "whole profile") in top

        assert output_of(prefix / "bin/benchcli-parallel", "1", "h.csv", **options) == ""
        assert (work / "h.csv").is_file()

        shutil.rmtree(work)
        output_of(*make, "uninstall", env=environment())
        assert [
            path for path in prefix.rglob("*") if path.is_file() or "benchcli" in path.name
        ] == []


@pytest.mark.parametrize("name", ["my tools", "a:b", "a; b", "$LIB"])
def test_a_copy_loads_its_libraries_from_any_folder(name, marks):
    os.mkdir(name)
    for path in [BENCHCLI, *BUILD.glob("benchcli-*.so"), BUILD / "benchcli-supervisor"]:
        shutil.copy(path, name)
    os.symlink(f"{name}/benchcli", "link")
    words = ["run", "--tool=native", "--phases", "--format=json", "--", marks, "+mine", "-mine"]
    moved = json.loads(output_of("./link", *words, env=environment()))["results"]
    assert "mine" in [row["phase"] for row in moved]


def test_the_manual_has_every_option(options_by_command):
    page = output_of("groff", "-man", "-ww", "-Tascii", "-P-cbou", BUILD / "benchcli.1")
    sections = dict(re.findall(r"(?ms)^   ([a-z]+)\n(.*?)(?=^ {0,3}\S)", page))
    for command, options in options_by_command.items():
        assert re.findall(r"(?m)^ {5,7}(?:-\w, )?(--[\w-]+)", sections[command]) == options


def test_bash_completes_commands_options_and_choices(options_by_command):
    def complete(*words):
        code = '. "$0"; COMP_WORDS=(benchcli "$@") COMP_CWORD=$#; _benchcli; echo "${COMPREPLY[@]}"'
        return output_of("bash", "-c", code, BUILD / "completions/benchcli", *words).split()

    assert complete("pr") == ["profile", "prune"]
    for command, options in options_by_command.items():
        assert complete(command, "--") == options
    assert complete("run", "--tool", "ca") == ["cachegrind", "callgrind"]
    assert complete("run", "--tool", "=", "n") == ["native"]
    assert complete("run", "scr") == []


def test_zsh_is_given_every_option(options_by_command):
    code = '_arguments() { print -rl -- "$@"; }; words=(benchcli $2 --) CURRENT=3; . $1'
    for command, options in options_by_command.items():
        given = output_of("zsh", "-fc", code, "zsh", BUILD / "completions/_benchcli", command)
        assert re.findall(r"(?m)^\*(--[\w-]+)", given) == options


def test_the_docs_show_only_real_options_and_link_to_real_places(options_by_command):
    example = r"(?m)^    (?:\$ )?(?:build/)?benchcli (\w+)(.*?)(?: -- .*| #.*)?$"
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        text = page.read_text()
        for command, rest in re.findall(example, text):
            assert set(re.findall(r" (--[\w-]+)", rest)) <= set(options_by_command[command]), page
        for name, anchor in re.findall(r"\]\(([\w/.]*)#?([\w-]*)\)", text):
            target = (page.parent / (name or page.name)).read_text(errors="replace")
            headings = re.findall(r"(?m)^#+ (.*)", target)
            anchors = [re.sub(r"[^\w -]", "", line.lower()).replace(" ", "-") for line in headings]
            assert anchor in ["", *anchors], page


def test_only_a_long_help_has_headings():
    sections = dict(re.findall(r"(?m)^(\S.*):\n((?: .*\n)+)", benchcli("run", "--help").stdout))
    assert "--url" in sections["Web requests to PHP"] and "--output" in sections["Options"]
    assert re.findall(r"(?m)^(\S.*):$", benchcli("flame", "--help").stdout) == ["Options"]
