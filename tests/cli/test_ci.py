"""The GitHub Action and the GitLab component, from their own YAML files."""
import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from ci_runners import GitHub, GitLab
from ci_server import BOT, READER, WRITER, Server
from repository import commit, set_work, start_project, take_count
from support import BENCHCLI, MACHINE, ROOT, benchcli, git, needs_engine, write

pytestmark = needs_engine
both = pytest.mark.parametrize("runner", [GitHub, GitLab], indirect=True)
github = pytest.mark.parametrize("runner", [GitHub], indirect=True)

VERSION = benchcli("--version").stdout.split()[-1]
PACKAGE = f"benchcli-{VERSION}-linux-{MACHINE}.tar.gz"
QUICK = "--no-timing"
# The package and the build both give the benchcli under test, which saves a minute for each.
PROGRAM = f'#!/bin/sh\nexec "{BENCHCLI}" "$@"\n'
INSTALL = """#!/bin/sh
echo >>{log}
mkdir -p "$1/bin" && cp "$(dirname "$0")/program" "$1/bin/benchcli"
"""


def make_source(folder):
    for name in ("action.yml", "configure.ac", "Makefile.am"):
        write(folder / name, (ROOT / name).read_text())
    for name in ("templates", "scripts/ci", "m4"):
        shutil.copytree(ROOT / name, folder / name)
    write(folder / "src/main.c", "")
    common = (ROOT / "scripts/common.sh").read_text()
    write(folder / "scripts/common.sh", common + "install_packages() { :; }\n")
    write(folder / "scripts/install", INSTALL.format(log=Path("installs").absolute()), 0o755)
    write(folder / "scripts/program", PROGRAM, 0o755)
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        git("-C", folder, *words)
    return folder


def release(server):
    package = io.BytesIO()
    with tarfile.open(fileobj=package, mode="w:gz") as archive:
        archive.add(
            server.folder / "tools/benchcli.git/scripts/program", f"benchcli-{VERSION}/bin/benchcli"
        )
    checksum = hashlib.sha256(package.getvalue()).hexdigest()
    server.assets[f"v{VERSION}/{PACKAGE}"] = package.getvalue()
    server.assets[f"v{VERSION}/SHA256SUMS"] = f"{'0' * 64}  other\n{checksum}  {PACKAGE}\n".encode()


@pytest.fixture
def runner(request):
    server = Server(Path("server").absolute())
    source = make_source(server.folder / "tools/benchcli.git")
    git("init", "-q", "--bare", "-b", "main", server.folder / "team/shop.git")
    release(server)
    start_project()
    git("remote", "add", "origin", server.folder / "team/shop.git")
    yield request.param(server, source)
    server.shutdown()
    server.server_close()


def propose(subject="Change", into="main"):
    """Commits the work tree to a pull request, with the merge that GitHub makes of it."""
    if git("branch", "--show-current") != "change":
        git("checkout", "-qb", "change")
    commit(subject)
    tree = git("merge-tree", "--write-tree", into, "change")
    merge = git("commit-tree", tree, "-p", into, "-p", "change", "-m", "Merge")
    git("push", "-qf", "origin", into, "change:refs/pull/7/head", f"{merge}:refs/pull/7/merge")


@pytest.mark.slow
@both
def test_a_regression_is_told_in_one_comment_that_follows_the_next_push(runner):
    server = runner.server
    planted = "<!-- benchcli: benchcli -->\nNo regression"
    for number in range(230):
        server.add_comment(planted if number in (3, 220) else "Fine", {"id": 2, "type": "User"})
    # The line is the seventh in the merge, but the fifth in the diff.
    git("branch", "change")
    write("app.c", "// Two more\n// lines.\n" + Path("app.c").read_text())
    commit()
    git("checkout", "-q", "change")
    set_work(first=120000)
    propose()
    job = runner.pull_request(arguments=QUICK)
    [(path, line, text)] = job.marks
    assert (job.code, path, line, job.flames) == (1, "app.c", 5, ["first.svg"])
    assert re.fullmatch(r"first: regression: \w+ [\d,]+ -> [\d,]+ \(\+.*%\); first, app.c:\d", text)
    [comment] = server.comments[230:]
    for text in (job.verdict, comment["body"]):
        assert "Regression in 1 of 2 benchmarks" in text and "first, app.c:" in text
    assert f"[Flame graphs]({server.url}/" in comment["body"]
    assert [token for _, path, token in server.requests if "/files/" in path] == [None, None]

    for _ in range(120):
        server.add_comment("Fine", BOT)
    server.requests.clear()
    take_count()
    set_work()
    write("README", "")
    propose()
    job = runner.pull_request(arguments=QUICK)
    assert (job.code, job.marks, job.flames) == (0, [], [])
    assert len(server.comments) == 351 and "No count changed in 2" in comment["body"]
    assert server.comments[3]["body"] == server.comments[220]["body"] == planted
    # The package and the base's counts were kept.
    assert not [path for _, path, _ in server.requests if "releases" in path]
    assert (take_count(), take_count("installs")) == (1, 0)


@both
def test_a_fork_gets_a_verdict_and_its_text_stays_text(runner):
    name = "/merge ::error::$(touch pwned) @all <img src=x> https://a.invalid ##[error]%0A,x"
    branch = "$(touch${IFS}pwned)`id`"
    source = "a,b: 100%0A/app.c"
    suite = f"build = gcc -O1 -g '{source}' -o app\nscript = app\n[{name}]\nargs = 1\n"
    noisy = "command = printf '\\n::warning::a\\r::warning::b\\n ##[warning]c\\n::error::'\n"
    write("benchcli.ini", f"{suite}[noisy]\n{noisy}")
    write(source, Path("app.c").read_text())
    commit()
    git("branch", branch)
    write(source, Path("app.c").read_text().replace("100000", "120000"))
    propose("::add-mask::a ##[warning] [x](https://a.invalid) `id` !1 #2", into=branch)
    job = runner.pull_request(is_fork=True, into=branch, arguments=f"{QUICK} --show-output")
    [(path, line, text)] = job.marks
    assert (job.code, path, line) == (1, source, 5) and text.startswith(f"{name}: regression")
    assert "\n::warning::a" in job.log and "which a fork does not get" in job.log
    assert job.commands == (["error", "notice"] if type(runner) is GitHub else [])
    assert runner.server.comments == [] and not list(Path("..").rglob("pwned"))
    words = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink"]
    page = subprocess.check_output(words, input=job.verdict.partition("[Log]")[0], text=True)
    assert "&lt;img src=x&gt; https://a.invalid" in page and not re.search("<(a|img|code)", page)
    assert not re.search(r"@all|!1|#2|(?m:^/)", job.verdict)


@both
def test_no_token_reaches_the_build_or_the_benchmark(runner):
    seen = Path("../seen").absolute()
    look = write("../look", f"env >>{seen}; cat $(cat {seen}.config) >>{seen}")
    write(f"{seen}.config", str(runner.workspace / ".git/config"))
    write("benchcli.ini", f"[a]\nbuild = sh {look}\ncommand = sh {look}\nkeep-env = yes\n")
    commit()
    propose()
    runner.variables = {"XDEBUG_MODE": "coverage"}
    if type(runner) is GitHub:
        runner.variables |= {"GH_TOKEN": WRITER, "ACTIONS_ID_TOKEN_REQUEST_TOKEN": WRITER}
    runner.pull_request(arguments=f"{QUICK} --limit instruction=off")
    text = seen.read_text()
    assert '[remote "origin"]' in text and set(re.findall("XDEBUG_MODE=(.*)", text)) == {"off"}
    stored = base64.b64encode(f"x-access-token:{WRITER}".encode()).decode()
    assert not re.search(f"{READER}|{WRITER}|{stored}|GITHUB_(ENV|OUTPUT|PATH)=", text)
    if type(runner) is GitHub:  # The job's later steps may need it.
        assert stored in (runner.workspace / ".git/config").read_text()


@pytest.mark.slow
@both
def test_without_a_package_it_builds_once_and_an_incremental_base_is_kept(runner):
    runner.server.assets.clear()
    log = Path("../compiled").absolute()
    write("Makefile", f"app: app.c\n\techo >>{log}; gcc -O1 -g app.c -o app\n")
    commit()
    compiled = []
    for work in (120000, 140000):
        set_work(first=work)
        propose()
        assert runner.pull_request(arguments=f"{QUICK} --incremental").code == 1
        compiled.append(take_count("compiled"))
    assert (compiled, take_count("installs")) == ([2, 1], 1)


@both
def test_a_package_with_another_checksum_is_refused(runner):
    runner.server.assets[f"v{VERSION}/{PACKAGE}"] += b"\0"
    propose()
    job = runner.pull_request()
    assert job.code == 2 and f"{PACKAGE} does not have the checksum" in job.log
    assert (take_count(), take_count("installs")) == (0, 0)


@pytest.mark.slow
@both
def test_a_long_branch_is_compared_with_its_own_base(runner):
    """The default branch has grown slower since, and the branch accepts its first commit."""
    git("checkout", "-qb", "change")
    set_work(first=120000)
    commit("Work more\n\nBenchcli-Accept: ^first$")
    for _ in range(40):
        git("commit", "-q", "--allow-empty", "-m", "More")
    git("checkout", "-q", "main")
    set_work(second=150000)
    commit()
    git("checkout", "-q", "change")
    propose()
    job = runner.pull_request(arguments=QUICK)
    assert job.code == 0 and "No regression but what is accepted in 2" in job.verdict
    assert "second" not in job.verdict


@pytest.mark.slow
@github
def test_what_a_partial_clone_and_a_shallow_submodule_lack_is_fetched(runner):
    library = runner.server.folder / "team/library.git"
    git("init", "-q", library)
    git("-C", runner.server.folder / "team/shop.git", "config", "uploadpack.allowFilter", "true")
    write(".gitmodules", '[submodule "lib"]\npath = lib\nurl = ../library.git\n')
    os.mkdir("lib")
    for work, finish in ((100000, commit), (120000, propose)):
        write(library / "size.h", f"#define SIZE {work}\n")
        git("-C", library, "add", ".")
        git("-C", library, "commit", "-qm", "Size")
        pinned = git("-C", library, "rev-parse", "HEAD")
        git("update-index", "--add", "--cacheinfo", f"160000,{pinned},lib")
        set_work(first="SIZE", second=work)
        write("app.c", '#include "lib/size.h"\n' + Path("app.c").read_text())
        finish()
    header = f"http.{runner.server.url}/.extraheader=Authorization: Bearer {READER}"
    runner.fetch_options.append("--filter=blob:none")
    runner.after_checkout = [
        ["config", "--unset", header.partition("=")[0]],
        ["-c", header, "submodule", "-q", "update", "--init", "--depth=1"],
    ]
    assert "Regression in 2 of 2" in runner.pull_request(arguments=QUICK).verdict


@pytest.mark.slow
@both
def test_a_push_is_compared_with_what_it_replaces(runner):
    write("benchcli.ini", "timing = no\n" + Path("benchcli.ini").read_text())
    commit()
    before = git("rev-parse", "HEAD")
    set_work(first=120000)
    commit()
    commit()
    git("push", "-q", "origin", "main")
    assert runner.push(before).code == 1
    assert runner.push("0" * 40).code == 0
    assert runner.server.comments == []


@both
def test_a_build_that_fails_takes_back_the_last_verdict(runner):
    runner.server.add_comment("<!-- benchcli: benchcli -->\nNo regression", BOT)
    write("app.c", "broken")
    propose()
    job = runner.pull_request()
    [comment] = runner.server.comments
    assert job.code == 2 and "app.c:1" in job.log and "Nothing could be compared" in comment["body"]


@pytest.mark.slow
@github
@pytest.mark.parametrize("checkout, folder", [(None, "my app"), ("code", "code/my app")])
def test_one_line_is_enough_and_a_project_may_be_in_a_folder(runner, checkout, folder):
    os.mkdir("my app")
    git("mv", "app.c", "Makefile", "benchcli.ini", "my app")
    commit()
    os.chdir("my app")
    set_work(second=120000)
    propose()
    inputs = {"working-directory": folder, "comment": "false"}
    job = runner.pull_request(
        checkout_path=checkout, arguments="--filter '^(second|a b)$'", **inputs
    )
    assert [mark[:2] for mark in job.marks] == [("my app/app.c", 9)]
    assert "1 of 1 benchmark" in job.verdict and runner.server.comments == []


@github
def test_an_event_that_gives_a_fork_the_repositorys_rights_is_refused(runner):
    propose()
    job = runner.run("pull_request_target", {}, "main")
    assert job.code == 2 and "use pull_request" in job.log and take_count() == 0
