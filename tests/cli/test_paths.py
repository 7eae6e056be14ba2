"""A benchmark sees its real paths. In a checkout, what leads to the work tree stays out of it."""
import os
import tempfile
from pathlib import Path

import pytest
from repository import commit, snapshot, start_repository
from support import benchcli, compile_c, git, needs_engine, read_csv, refusal, run, tables, write
from test_check import regressed

pytestmark = needs_engine

LONG = "b/much/longer/path/to/the/same checkout"


def test_another_folder_is_a_change_of_setup_however_much_it_moves():
    write("a/a.pl", "use Cwd; $x++ for 1 .. 2000 * length getcwd;")
    for words in ("init", "-q"), ("add", "."), ("commit", "-qm", "a"):
        git("-C", "a", *words)
    git("clone", "-q", "a", LONG)
    for folder in "a", LONG:
        benchcli("run", "-o", Path("h.csv").absolute(), "a.pl", cwd=folder)
    before, after = (int(row["instruction"]) for row in read_csv("h.csv"))
    assert after > 1.2 * before
    assert benchcli("compare", "h.csv", code=2).stdout.startswith(
        f"The setup differs: folder {Path('a').absolute()} -> {Path(LONG).absolute()}"
    )
    assert {step["verdict"] for step in tables("trend", "h.csv")["steps"]} == {"setup"}


def test_the_keys_for_fixed_paths_are_ignored_with_one_message():
    start_repository()
    suite = "work-tree = gone\nreal_paths = no\n[a]\ncommand = pwd\n[b]\ncommand = true\n"
    write("benchcli.ini", suite + "real-paths = yes")
    commit()
    for words in ["run", "--show-output"], ["check"]:
        said = benchcli(*words).stderr
        assert said.count("are ignored") == 1 and "benchcli.ini:1: work-tree" in said
    assert run("--filter=a", f"--expect=^{os.getcwd()}$")[0]["status"] == "ok"
    assert "--real-paths" in refusal("run", "--real-paths")


def test_both_sides_exist_at_once_at_paths_of_one_length_and_name():
    start_repository()
    log = Path("../log").absolute()
    write("a.sh", f"pwd >>{log}; for side in $(cat {log}); do [ -d $side ] || exit; done; seq 9")
    commit()
    benchcli("check", "a.sh", code=None)
    first, second = map(Path, set(log.read_text().split()))
    assert len(str(first)) == len(str(second)) and first.name == second.name == "project"


WAYS = {
    "path": "{tree}/lib/work.sh",
    "home": "~/project/lib/work.sh",
    "link": "{top}/site/lib/work.sh",
    "link to the file": "{top}/site/work.sh",
    "relative link": "{top}/site/near/work.sh",
    "link above": "{top}/site/top/project/lib/work.sh",
    "dots": "{top}/site/..//project/./lib/../lib/work.sh",
}


def make_ways_into_tree():
    """Returns the variables and the words for WAYS."""
    top = Path().absolute()
    start_repository()
    write("lib/work.sh", "seq 1000")
    os.mkdir(top / "site")
    links = {"lib": "{}/project/lib", "work.sh": "{}/project/lib/work.sh", "top": "{}"}
    for name, target in {**links, "near": "../project/lib"}.items():
        os.symlink(target.format(top), top / "site" / name)
    return {"HOME": str(top)}, {"top": top, "tree": top / "project"}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_into_the_work_tree_leads_to_the_revisions_own_file(way):
    variables, places = make_ways_into_tree()
    path = WAYS[way].format(**places)
    write("a.sh", f"cd /; . {path}")
    write("b.sh", f"cd {os.path.dirname(path)}; sh {os.path.basename(path)}")
    commit()
    write("lib/work.sh", "seq 90000")
    assert regressed("a.sh", "b.sh", env=variables) == {"a.sh", "b.sh"}


@pytest.mark.parametrize("way", ["home", "link"])
def test_a_build_that_reads_the_work_tree_is_refused(way):
    variables, places = make_ways_into_tree()
    write(".gitignore", "built.sh")
    write("Makefile", f"built.sh:\n\tcp {WAYS[way].format(**places)} $@\n")
    first = commit()
    write("lib/work.sh", "seq 90000")
    words = ["--build=make", "--", "sh", "built.sh"]
    assert "build reads lib/work.sh" in benchcli("check", *words, env=variables, code=2).stderr
    commit()
    assert "build reads lib/work.sh" in refusal("bisect", first, "HEAD", *words, env=variables)


@pytest.mark.parametrize("way", ["home", "link"])
def test_a_prepare_step_that_reads_the_work_tree_is_refused(way):
    variables, places = make_ways_into_tree()
    write("benchcli.ini", "[made]\ncommand = sh made.sh\nprepare = sh reset.sh\n")
    write("reset.sh", f"cp {WAYS[way].format(**places)} made.sh")
    commit()
    write("lib/work.sh", "seq 90000")
    assert "prepare step reads lib/work.sh" in benchcli("check", env=variables, code=2).stderr


def test_jobs_side_by_side_are_not_taken_for_each_others_readers():
    start_repository()
    write(
        "benchcli.ini",
        "".join(f"[{n}]\ncommand = true\nprepare = sleep 0.0{n}\n" for n in "123456"),
    )
    write("lib/work.sh", "seq 9")
    commit()
    write("lib/work.sh", "seq 90000")
    assert benchcli("check", "-j3").stderr == ""


def test_a_file_that_is_opened_during_one_prepare_step_does_not_change_the_verdict():
    variables, _ = make_ways_into_tree()
    write("benchcli.ini", "[made]\ncommand = sh made.sh\nprepare = sh reset.sh\n")
    # Only the base's first step opens it.
    opens = "grep -q 90000 made.sh || ! mkdir ~/opened || cat ~/site/work.sh"
    write("reset.sh", f"cp lib/work.sh made.sh; {opens}")
    commit()
    write("lib/work.sh", "seq 90000")
    assert regressed(env=variables) == {"made"}
    assert os.path.exists("../opened")


def test_a_file_that_is_opened_during_one_build_only_costs_another():
    variables, _ = make_ways_into_tree()
    commit()
    write("lib/work.sh", "seq 90000")
    # The second build is the base's.
    build = "echo >>~/builds; [ $(wc -l <~/builds) != 2 ] || cat ~/site/work.sh"
    assert regressed("--build", build, "lib/work.sh", env=variables) == {"lib/work.sh"}
    assert Path("../builds").read_text() == "\n" * 3


def test_a_file_that_only_the_work_tree_has_is_not_there_for_the_base():
    variables, _ = make_ways_into_tree()
    write("a.sh", "for file in ~/project/lib/*.sh; do . $file; done; [ ! -e ~/project/ignored ]")
    write(".gitignore", "ignored")
    commit()
    write("ignored", "")
    write("lib/more.sh", "seq 90000")
    assert regressed("a.sh", env=variables) == {"a.sh"}


@pytest.mark.parametrize("tool", ["engine", "cachegrind", "callgrind", "native"])
def test_no_write_reaches_the_work_tree(tool):
    variables, _ = make_ways_into_tree()
    write(".gitignore", "results\nnew\n")
    write("old", "kept")
    write(
        "a.sh",
        """echo lost >~/project/results; mkdir -p ~/project/new/deep; chmod 600 ~/site/work.sh
        mv ~/project/old ~/site/lib; ln -s x ~/site/near/link; rm -rf ~/site/lib/; exit 0""",
    )
    commit()
    write("results", "mine")
    before = snapshot()
    done = benchcli("check", "--tool", tool, "a.sh", env=variables, code=3 * (tool != "engine"))
    assert snapshot() == before and sorted(os.listdir("lib")) == ["work.sh"]
    assert not os.path.exists("new") and os.stat("lib/work.sh").st_mode & 0o777 == 0o644
    assert tool == "engine" or "project/results, which leads into the work tree" in done.stderr


@pytest.mark.parametrize("tool", ["cachegrind", "native"])
def test_other_tools_refuse_a_result_that_reached_the_work_tree(tool):
    variables, _ = make_ways_into_tree()
    write("a.c", '#include <stdio.h>\nint main(int n, char **v) { fopen(v[1], "r"); }')
    program = compile_c("a.c", "../a", "-static")
    commit()
    for path, code in ("lib/work.sh", 0), (f"{variables['HOME']}/site/work.sh", 3):
        benchcli("check", "--tool", tool, "--", program, path, code=code)


def test_listing_a_framework_stays_out_of_the_work_tree_too():
    start_repository()
    text = f"""<?php file_put_contents('{os.getcwd()}/results', 'lost');
        class SumBench {{
            function sizes() {{ yield 'n' => [(int) file_get_contents('{os.getcwd()}/size')]; }}
            /** @ParamProviders({{"sizes"}}) */
            function benchSum($given) {{ array_sum(range(1, $given[0])); }}
        }}"""
    write("SumBench.php", text)
    write("size", "1000")
    commit()
    write("size", "9000")
    assert regressed("SumBench.php") == {"SumBench::benchSum (n)"}
    assert not os.path.exists("results")


def test_a_link_outside_is_itself_and_the_way_out_of_the_tree_is_real():
    variables, _ = make_ways_into_tree()
    write("../beside", "")
    write("a.sh", "set -e; [ -L ~/site/work.sh ]; cat ~/project/../beside /dev/stdin; git log")
    commit()
    benchcli("check", "a.sh", "--stdin=lib/work.sh", "--expect=seq 1000", env=variables)


def test_a_socket_and_an_interrupted_call_go_to_the_checkout():
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        os.chdir(short)
        start_repository()
        text = f"""use IO::Socket::UNIX; use POSIX; my $tree = "{os.getcwd()}";
            unlink "socket", "fifo"; my $server = IO::Socket::UNIX->new(Local => "$tree/socket",
            Listen => 1); IO::Socket::UNIX->new(Peer => "socket") or die;
            mkfifo("fifo", 0600); $SIG{{ALRM}} = sub {{ print "rang " }}; alarm 1;
            print open(my $file, "<", "$tree/fifo") ? "opened" : $!;"""
        write("a.pl", text)
        commit()
        words = ["--revisions=HEAD", "-o../h.csv", "--expect=rang Interrupted", "a.pl"]
        benchcli("run", *words, env={"XDG_CACHE_HOME": short})
        assert sorted(os.listdir()) == [".git", "a.pl"]
        os.chdir("/")


def test_a_cache_in_the_work_tree_holds_no_checkout():
    start_repository()
    write(".gitignore", ".cache")
    write("a.sh", "seq 1000")
    commit()
    write("a.sh", "seq 90000")
    os.mkdir("../temporary")
    folders = {"XDG_CACHE_HOME": ".cache", "TMPDIR": "../temporary"}
    variables = {name: os.path.abspath(path) for name, path in folders.items()}
    assert regressed("a.sh", env=variables) == {"a.sh"}
    assert os.listdir(".cache/benchcli/translations") and not list(Path(".cache").rglob("a.sh"))


def test_a_file_cache_that_revisions_share_gives_no_counts():
    start_repository()
    write("a.php", "<?php echo 1;")
    commit()
    php = "--interpreter=php -dopcache.enable_cli=1 -dopcache.file_cache="
    outside = f"{php}{os.path.dirname(os.getcwd())}"
    assert "another revision" in benchcli("check", outside, "a.php", code=3).stderr
    benchcli("check", f"{php}{os.getcwd()}", "a.php")
    benchcli("run", outside, "a.php")
