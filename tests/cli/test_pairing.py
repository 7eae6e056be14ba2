"""check passes only what it has compared, or what is really new."""
import os
import socket
import threading
from pathlib import Path

import pytest
from repository import commit, start_repository
from support import benchcli, git, needs_engine, read_csv, refusal, tables, write
from test_check import regressed

pytestmark = [needs_engine, pytest.mark.slow]

# Long enough for git to know it under another name.
SCRIPT = ". ./lib.sh\n" + "".join(f"# Remark number {i}.\n" for i in range(9))


def start_library(**files):
    start_repository()
    write("lib.sh", "seq 1000")
    for name, text in files.items():
        write(name.replace("_", ".").replace("..", "/"), text)
    commit()
    write("lib.sh", "seq 90000")


def missing(*words, code=0):
    found = tables("check", *words, code=code)["missing"]
    return {row["benchmark"]: row["reason"] for row in found}


@pytest.mark.parametrize("way", ["moved", "staged", "committed"])
@pytest.mark.parametrize("words", [["bench"], ["bench/b.sh"], ["--", "sh", "bench/b.sh"], []])
def test_a_renamed_file_is_paired_with_its_old_self(way, words):
    start_library(bench__a_sh=SCRIPT, benchcli_ini="[old]\nscript = bench/a.sh")
    git("checkout", "-qb", "topic")
    os.rename("bench/a.sh", "bench/b.sh")
    write("benchcli.ini", "[new]\nscript = bench/b.sh")
    if way != "moved":
        git("add", "-A") if way == "staged" else commit()
    found = tables("check", "main", *words, code=1)
    assert found["missing"] == [] and len({row["benchmark"] for row in found["changes"]}) == 1


def test_a_renamed_phpbench_class_is_paired():
    text = "<?php\nclass {}Bench {{\n" + "    // A remark.\n" * 9
    text += "    function benchSum() {{ array_sum(range(1, {})); }}\n}}"
    start_library(SumBench_php=text.format("Sum", 1000))
    os.remove("SumBench.php")
    write("TotalBench.php", text.format("Total", 9000))
    assert regressed("TotalBench.php") == {"TotalBench::benchSum"}


def test_a_section_is_paired_if_it_is_unchanged_or_says_what_it_was():
    old = "[a]\ncommand = sh lib.sh\n[b]\ncommand = sh b.sh {n}\nparameter n = 1, 2\n"
    start_library(b_sh=". ./lib.sh", benchcli_ini=old)
    os.remove("b.sh")
    write("c.sh", "sh lib.sh")
    new = old.replace("[a]", "[first]").replace("[b]", "[second]").replace(" b.sh", " c.sh")
    write("benchcli.ini", new)
    assert missing(code=1) == {
        **{f"second (n={n})": "gained" for n in (1, 2)},
        **{f"b (n={n})": "removed" for n in (1, 2)},
    }
    assert "suite key was" in benchcli("check", "--filter=n=", code=2).stdout
    write("benchcli.ini", new + "was = b")
    assert missing(code=1) == {}
    assert regressed() == {"first", "second (n=1)", "second (n=2)"}


def test_a_section_whose_script_was_replaced_runs_its_old_one():
    start_library(a_sh=". ./lib.sh", benchcli_ini="[a]\nscript = a.sh")
    write("other.sh", "sh lib.sh")
    write("benchcli.ini", "[a]\nscript = other.sh")
    assert regressed() == {"a"}


def test_was_joins_a_history():
    write("bench/a.sh", "seq 1000")
    write("benchcli.ini", "[old]\nscript = bench\n[one]\nscript = bench/a.sh")
    benchcli("run", "-o", "h.csv")
    write("bench/a.sh", "seq 90000")
    suite = "[new]\nscript = bench\nwas = older\nwas = old\n[two]\nscript = bench/a.sh\nwas = one\n"
    write("benchcli.ini", suite)
    benchcli("run", "-o", "h.csv", "--baseline", "h.csv", code=1)
    for command, table in ("compare", "changes"), ("trend", "steps"):
        found = tables(command, "h.csv", code=1)[table]
        assert {row["benchmark"] for row in found} == {"new: a.sh", "two"}
    benchcli("report", "h.csv", "-o", "wide.csv")
    assert [bool(row["two"]) for row in read_csv("wide.csv")] == [True, True]
    assert read_csv("h.csv")[0]["benchmark"] == "old: a.sh"
    write("benchcli.ini", suite + "[one]\ncommand = true")
    assert 'benchcli.ini:7: was: "one" is or was the name of another' in refusal("run")


def test_a_benchmark_that_vanished_is_named():
    start_library(bench__a_sh="true", bench__b_sh="seq 9")
    os.remove("bench/b.sh")
    for _ in range(2):
        assert missing("bench") == {"bench/b.sh": "removed"}
    os.rename("bench/a.sh", "bench/c.sh")
    write("bench/c.sh", "echo something else")
    assert "Nothing could be compared" in benchcli("check", "bench", code=2).stdout


@pytest.mark.parametrize("words", [["a.sh"], ["--", "sh", "a.sh"], []])
def test_a_benchmark_that_fails_at_the_base_is_an_error(words):
    suite = "[a]\ncommand = sh a.sh\n[b]\ncommand = true"
    start_library(a_sh="echo broken; exit 1", benchcli_ini=suite)
    write("a.sh", "true")
    assert "failed" in missing(*words, code=2).values()
    assert "| broken" in benchcli("check", *words, code=2).stderr
    commit()
    assert "| broken" in benchcli("bisect", "HEAD~", "HEAD", *words, code=2).stderr


def test_a_program_that_the_bases_prepare_step_fails_to_make_is_not_new():
    suite = "[a]\nprepare = gcc a.c -o a\nscript = a"
    start_library(a_c="broken", benchcli_ini=suite, _gitignore="a")
    write("a.c", "int main(void) {}")
    assert missing(code=2) == {"a": "failed"}


def test_a_go_benchmark_that_fails_before_its_parts_is_an_error():
    text = """package x\nimport "testing"
        func BenchmarkA(b *testing.B) {{ {}; b.Run("part", func(b *testing.B) {{}}) }}"""
    start_library(go_mod="module x")
    write("x_test.go", text.format("b.Fatal()"))
    commit()
    write("x_test.go", text.format("b.Log()"))
    variables = {"GOCACHE": os.path.abspath("../go"), "HOME": os.path.abspath("..")}
    benchcli("check", "--build=go test -c -vet=off", "--", "./x.test", code=2, env=variables)


def test_bisect_does_not_pass_a_rise_that_comes_with_another_setup():
    start_library(a_py="import b", b_py="")
    write("b.py", "sum(range(900000)) is 1")
    commit()
    assert "python_compiled" in benchcli("bisect", "HEAD~", "HEAD", "a.py", code=2).stderr
    benchcli("bisect", "HEAD~", "HEAD", "a.py", "--ignore-setup", code=1)


def test_what_the_base_does_not_have_is_new():
    start_library(a_sh='[ "$1" = old ]', benchcli_ini="[old]\ncommand = sh a.sh old\n")
    write("a.sh", '[ "$1" != "" ]')
    write("b.sh", "true")
    write("benchcli.ini", Path("benchcli.ini").read_text() + "[new]\ncommand = sh a.sh new\n")
    assert missing() == {"new": "gained"}
    assert missing("b.sh") == {"b.sh": "gained"}
    assert missing("--", "sh", "b.sh") == {"sh b.sh": "gained"}


def test_a_framework_that_the_base_cannot_list_is_an_error():
    text = "<?php class SumBench { function benchSum() {} }"
    start_library(SumBench_php=text + " missing();")
    write("SumBench.php", text)
    assert "the base: " in benchcli("check", "SumBench.php", code=2).stderr


@pytest.mark.parametrize(
    "folder, lock",
    [("vendor", "composer.lock"), ("web/node_modules", "yarn.lock"), ("py/env", "py/uv.lock")],
)
def test_copied_packages_beside_a_changed_lock_file_are_an_error(folder, lock):
    start_repository()
    write(".gitignore", folder)
    write(f"{folder}/library/work.sh", "seq 1000")
    write(f"{folder}/pyvenv.cfg", "")
    write("a.sh", f". {folder}/library/work.sh")
    write(lock, "1")
    first = commit()
    benchcli("check", "a.sh", "--copy", folder)
    write(lock, "2")
    assert f"its {lock} is not" in benchcli("check", "a.sh", "--copy", folder, code=2).stderr
    benchcli("check", "a.sh", "--copy", folder, "--copy", lock)
    commit()
    assert f"its {lock} is not" in refusal("bisect", first, "HEAD", "a.sh", "--copy", folder)
    benchcli("run", "--revisions=HEAD", "-o../h.csv", "a.sh", "--copy", folder, code=3)
    assert len(read_csv("../h.csv")) == 1


def test_a_remembered_base_only_confirms_that_nothing_changed():
    loop = "BEGIN {{ for (i = 0; i < {}; i++) print i }}".format
    outside = write("outside.awk", loop(20000))
    start_repository()
    write("benchcli.ini", f"[a]\ncommand = awk -f {outside} -f a.awk\n")
    write("a.awk", loop(1000))
    commit()
    assert ["earlier check" in benchcli("check").stdout for _ in "ab"] == [False, True]
    write(outside, loop(10))
    write("a.awk", loop(10000))
    assert regressed() == {"a"}
    benchcli("check", "--copy=a.awk")
    assert regressed() == {"a"}
    git("checkout", "-q", "a.awk")
    write(outside, loop(90000))
    assert tables("check")["changes"] == []


@pytest.fixture
def server():
    """Its first answers ask for more work, as from a cache that is yet to fill."""
    listener = socket.create_server(("127.0.0.1", 0))
    answers = []

    def serve():
        while True:
            try:
                connection, _ = listener.accept()
            except OSError:
                return
            with connection:
                connection.sendall(b"%06d\n" % (answers.pop(0) if answers else 1000))

    thread = threading.Thread(target=serve)
    thread.start()
    yield listener.getsockname()[1], answers
    listener.shutdown(socket.SHUT_RDWR)
    thread.join()
    listener.close()


@pytest.mark.parametrize(
    "first_answers, own, code", [([90000, 30000], 1000, 0), ([1000, 51000], 51000, 1)]
)
def test_both_sides_run_in_turn_until_a_server_has_settled(server, first_answers, own, code):
    port, answers = server
    text = f"""<?php $count = fgets(fsockopen('127.0.0.1', {port}));
        for ($i = $count + OWN; $i > 0; $i--);"""
    start_repository()
    write("a.php", text.replace("OWN", "1000"))
    first = commit()
    write("a.php", text.replace("OWN", str(own)) + " ")
    answers[:] = first_answers
    shown = benchcli("check", "a.php", code=code).stdout
    assert "helped" not in shown and answers == []
    commit()
    answers[:] = first_answers
    benchcli("bisect", first, "HEAD", "a.php", code=code)


def test_a_server_that_never_settles_is_no_pass(server):
    port, answers = server
    answers[:] = range(100000, 900000, 10000)
    start_repository()
    write("a.php", f"<?php for ($i = +fgets(fsockopen('127.0.0.1', {port})); $i > 0; $i--);")
    commit()
    assert "reset its server" in benchcli("check", "a.php", code=2).stderr


def test_a_cache_outside_the_checkouts_raises_no_alarm_and_one_inside_hides_nothing():
    start_repository()
    fill = "[ -e {0} ] || {{ . ./lib.sh; : >{0}; }}"
    write("lib.sh", "seq 50000")
    write("outside.sh", fill.format(Path("../filled").absolute()))
    write("inside.sh", fill.format("filled"))
    commit()
    assert "helped" not in benchcli("check", "outside.sh").stdout
    commit()
    os.remove("../filled")
    benchcli("bisect", "HEAD~", "HEAD", "outside.sh")
    write("lib.sh", "seq 90000")
    assert regressed("inside.sh") == {"inside.sh"}


def test_work_that_varies_has_neither_helped_nor_hurt():
    """Each run takes the next amount. The first pair rises, and so does the median of five."""
    amounts = write("amounts", "\n".join("40 10 30 20 35 15 25 22 38 12 11 39".split()))
    start_repository()
    write("a.sh", f"read n <{amounts}; sed -i 1d {amounts}; seq ${{n}}0000")
    commit()
    changes = tables("check", "a.sh")["changes"]
    assert {row["verdict"] for row in changes if row["metric"] == "instruction"} == {"noise"}
    assert amounts.read_text() == ""


def test_a_fall_beside_changed_output_has_not_helped():
    start_library(a_sh="seq 200000", b_sh="seq 200000 >/dev/null")
    write("a.sh", "seq 9")
    write("b.sh", "seq 9 >/dev/null")
    changes = tables("check", "a.sh", "b.sh")["changes"]
    assert {row["benchmark"]: row["verdict"] for row in changes if row["metric"] == "data"} == {
        "a.sh": "changed output",
        "b.sh": "helped",
    }


def test_a_repository_with_sha_256_works():
    git("init", "-q", "-b", "main", "--object-format=sha256", "project")
    os.chdir("project")
    write("a.sh", "seq 1000")
    first = commit()
    write("a.sh", "seq 90000")
    assert regressed("a.sh", "--build", "git describe --always") == {"a.sh"}
    last = commit()
    assert tables("bisect", first, "HEAD", "a.sh", code=1)["culprit"][0]["revision"] == f"g{last}"
