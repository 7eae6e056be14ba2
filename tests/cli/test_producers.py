"""Files as other programs really write them."""
import glob
import gzip
import subprocess
import zlib

import pytest
from support import DATA, benchcli, compile_c, environment, refusal, tables, write

CASES = DATA / "producers"


def changes(*files):
    found = tables("compare", *files)["changes"]
    return {(row["benchmark"], row["metric"]): (row["before"], row["after"]) for row in found}


def test_shader_db_lines_of_most_drivers():
    folder = CASES / "shader-db-lines"
    name = "shaders/demo/1.shader_test (FS SIMD8)"
    assert changes(folder / "before.txt", folder / "after.txt") == {
        (name, "inst"): (200, 220),
        (name, "spills"): (0, 2),
        (name, "fills"): (0, 3),
    }
    assert changes(folder / "radeonsi-before.txt", folder / "radeonsi-after.txt") == {
        ("shaders/demo/2.shader_test", "Code Size"): (900, 990)
    }


def test_shader_db_fractions_and_stages():
    line = "a - b.test - MESA_SHADER_FRAGMENT shader: 3 inst, {} cycles, 1 (ss)\n"
    line += "c - Shader Stats: SGPRS: 8 Code Size: 4 DivergentLoop: 0, Outputs: {}, (PS, W64)\n"
    assert changes(write("1", line.format(1, 2)), write("2", line.format("1.250000", 3))) == {
        ("a - b.test (MESA_SHADER_FRAGMENT)", "cycles_x1000"): (1000, 1250),
        ("c (PS)", "Outputs"): (2, 3),
    }
    assert changes("1", write("3", line.format("1.0", 2))) == {}
    benchcli("compare", "1", "2", "--limit", "cycles=1%", code=1)
    write("cut", "a - FS shader: 3 inst, 4 cycles, 0:0 spills:fills\nb - FS shader: 3 inst, 4 cyc")
    assert "cut:2: " in refusal("parse", "cut")
    assert "cut:1: " in refusal("parse", write("cut", "a - FS shader: 3 inst, 14"))


def costs(event, *words):
    return {row["function"]: row[event] for row in tables("top", *words)["functions"]}


def test_calls_that_were_not_counted():
    path = CASES / "unknown-call-count/samples.out"
    benchcli("merge", "-o", "merged", path)
    for profile in (path, "merged"):
        assert costs("Samples", profile) == {"Cart::total": 23, "usort": 7, "<main>": 2}
        assert costs("Samples", "--inclusive", profile)["<main>"] == 32
        assert set(costs("calls", profile).values()) == {None}


def test_samples_without_a_line():
    path = CASES / "samples-without-lines/wall.out"
    benchcli("merge", "-o", "merged", path, path)
    assert (
        costs("share", path)
        == costs("share", "merged")
        == {"(no line)": 70, "Job#run": 30, "Array#sort": 0}
    )
    assert costs("Instructions", "--inclusive", path)["Job#run"] == 100
    write("summary-only", path.read_text().replace("totals: 100", ""))
    assert costs("share", "summary-only") == {"Job#run": 100, "Array#sort": 0}


def test_the_empty_file_of_separate_threads_is_passed_over():
    paths = sorted((CASES / "empty-thread-base").iterdir())
    benchcli("merge", "-o", "merged", *paths)
    assert sum(costs("Ir", *paths).values()) == sum(costs("Ir", "merged").values()) == 9400
    assert len(tables("parse", *paths)["results"]) == 2
    assert "empty" in refusal("top", paths[0]) and "empty" in refusal(
        "top", write("e", ""), paths[1]
    )


def test_hashes_are_no_part_of_a_rust_functions_name():
    folder = CASES / "rust-mangled-hash"
    found = tables("diff", folder / "before.out", folder / "after.out")["functions"]
    assert [(row["function"], row["change"]) for row in found] == [("main", 30)]
    text = "events: Ir\nfn=shop[{0}]::f::<core[{0}]::a>\n1 {1}\nfn=_RNvCs{2}_4shop1g\n1 7\n"
    before = write("1", text.format("0123456789abcdef", 5, "1234"))
    after = write("2", text.format("fedcba987654321", 6, "abcd"))
    found = tables("diff", before, after)["functions"]
    assert [(row["function"], row["change"]) for row in found] == [("shop::f::<core::a>", 1)]


XDEBUG = "version: 1\ncreator: xdebug 3.2.0 (PHP 8.2.0)\ncmd: a.php\npositions: line\n\n"
XDEBUG += "events: Time_(10ns) Memory_(bytes)\n\nfl=(1) a.php\nfn=(1) f\n1 500 0\n\n"


def unfinished_gzip(text):
    packer = zlib.compressobj(wbits=31)
    return packer.compress(text.encode()) + packer.flush(zlib.Z_SYNC_FLUSH)


@pytest.mark.parametrize("pack", [str.encode, lambda t: gzip.compress(t.encode()), unfinished_gzip])
@pytest.mark.parametrize("end", ["", "fl=(1)\nfn=(1)\n1 12", "fl=(", "cfn=(1)\ncalls=1 0 0\n"])
def test_an_xdebug_profile_that_is_cut_short_is_shown_but_never_judged(pack, end):
    path = write("cut", pack(XDEBUG + end))
    for command in ("top", "annotate"):
        assert "is cut short" in benchcli(command, path).stdout
        assert "is cut short" in benchcli(command, "--format=json", path).stderr
    assert costs("Time_(10ns)", path) == {"f": 500}
    for words in (["diff", path], ["compare", path], ["merge", "-o", "sum"], ["parse"]):
        assert "cut:" in refusal(*words, path)


def test_a_log_with_forks_has_no_total():
    program = compile_c(
        write("f.c", "int fork(), wait(); int main() { fork(); fork(); while (wait(0) > 0); }"), "f"
    )
    words = ["valgrind", "--tool=cachegrind", "--cachegrind-out-file=/dev/null", program]
    write("log", subprocess.run(words, env=environment(), capture_output=True).stderr)
    done = benchcli("parse", "--format=text", "log")
    assert done.stderr.count("repeats its parent's counts") == 3 and "total" not in done.stdout
    assert {row["before"] for row in tables("compare", "log", "log")["totals"]} == {None}
    words[2:3] = ["--cachegrind-out-file=out.%p", "--log-file=log.%p"]
    subprocess.run(words, env=environment(), check=True)
    for pattern in ("out.*", "log.*"):
        done = benchcli("parse", "--format=text", *glob.glob(pattern))
        assert done.stderr.count("may be a forked") == 3 and "total" not in done.stdout
