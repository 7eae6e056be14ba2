from pathlib import Path

import pytest
from support import (
    PROGRAMS,
    ROOT,
    benchcli,
    counts,
    read_csv,
    refusal,
    run,
    write,
    write_history,
)


def listed(*words):
    return benchcli("run", "--list", *words).stdout.splitlines()


def test_paths_are_relative_to_the_file_and_defaults_apply():
    write("p/s/show.sh", 'read line; echo "n=$((line + $1 + EXTRA))"; cat here.txt\n')
    write("p/in.txt", "100\n")
    write("p/work/here.txt", "found\n")
    write(
        "p/benchcli.ini",
        """env EXTRA = 3
        counter n = n=(\\d+)
        expect = ^found$
        [show]
        script = s/show.sh
        args = {size}
        parameter size = 10, 20
        stdin = in.txt
        folder = work
        [plain]
        command = echo n=7
        expect =
        """,
    )
    rows = run("p/benchcli.ini")
    assert [(row["benchmark"], row["counters"]) for row in rows] == [
        ("show (size=10)", {"n": 113}),
        ("show (size=20)", {"n": 123}),
        ("plain", {"n": 7}),
    ]
    assert [counts(row) for row in run(cwd="p")] == [counts(row) for row in rows]


def test_a_file_as_people_type_it():
    write("a b.sh", "echo 'item #1; ok'\n")
    text = """\ufeff; nightly
    [Defaults]  # for all
    TIMEOUT=10m ; long enough
    Keep_Env = False

    [ first one ]
    script = "a b.sh"   # quoted
    expect = item #1; ok # the whole line
    Phases = off
    env.NOTE = it's #plain
    """
    write("Suite.INI", text.replace("\n", "\r\n"))
    assert [(row["benchmark"], row["status"]) for row in run("Suite.INI")] == [("first one", "ok")]


def test_parameters_expand_in_every_combination():
    write(
        "benchcli.ini",
        """parameter cache = "32768,8,64", "65536,8,64"
        [n{n}]
        parameter n = 1,2
        command = awk 'BEGIN {{exit}}' {n} '${HOME}'
        D1 = {cache}
        [other]
        command = true
        """,
    )
    assert listed() == [f"n{n} (cache={d1},8,64)" for d1 in (32768, 65536) for n in (1, 2)] + [
        "other"
    ]
    [row] = run("--filter", "n2.*655")
    assert "D1=65536/8/64" in row["caches"]
    assert row["command"].endswith("'BEGIN {exit}' 2 '${HOME}'")
    assert "D1=4096/8/64" in run("--filter", "n2.*655", "--D1", "4096,8,64")[0]["caches"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("[a]\ncommand = true\ntimeuot = 1", ':3: unknown key "timeuot"'),
        ("[a]\ncommand = true\n\n[a]", ":4: the section [a] is repeated from benchcli.ini:1"),
        ("[a]\ncommand = true\ncommand = false", ":3: this section has that key already"),
        ("[a]\ncommand true", ":2: this is not KEY = VALUE"),
        ("[a\n", ":1: a section starts with"),
        ("[a]\ntimeout = 1", ":1: [a] needs either a script or a command"),
        ("[a]\ncommand = ls | wc", ":2: command: no shell reads this line"),
        ("[a]\ncommand = echo 'x", ':2: command: "echo \'x" is empty, or has a quote'),
        ("[a]\ncommand = echo {sise}\nparameter size = 1", ":2: command: {sise} is no parameter"),
        ("[a]\ncommand = true\nparameter size = 1, 2", ':3: parameter: "size=1, 2" is not used'),
        ("[a]\ncommand = echo {n}\nparameter n = 1,000", ':3: parameter: "n=1,000" is ambiguous'),
        ("[a]\ncommand = echo {n}\nparameter n = [1, 2]", ':3: parameter: "n=[1, 2]" is ambig'),
        ("[a]\ncommand = true\nphases = maybe", ':3: phases: "maybe" is not yes or no'),
        ("[a]\ncommand = true\ntimeout = soon", ':3: timeout: "soon" is not a time'),
        ("[a]\ncommand = true\nlimit = 2%", ':3: limit: "2%" is not METRIC'),
        ("[a]\ncommand = true\ninterpreter = php", ':3: interpreter: "php" has no script'),
        ("[a]\rcommand = true\r", ":1: a line ends in a bare CR"),
        (b"[caf\xe9]\n", ":1: the text is not UTF-8"),
        ("# nothing\n", " has no benchmark"),
        (
            "[a]\ncommand = echo {a}{b}{c}{d}{e}\n"
            + "".join(f"parameter {name} = 0,1,2,3,4,5,6,7,8,9\n" for name in "abcde"),
            ":1: the suite expands past 10000 benchmarks",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_line(text, message):
    write("benchcli.ini", text)
    assert "benchcli.ini" + message in refusal("run")


def test_prepare_runs_unmeasured_before_each_run_and_may_build_the_program():
    write(
        "benchcli.ini",
        f"""[loop]
        prepare = echo x >>log; gcc -nostdlib -static '{PROGRAMS}/exact_loop.s' -o loop; : >in
        script = loop
        stdin = in
        runs = 2
        """,
    )
    rows = run("-j2")
    assert Path("log").read_text() == "x\nx\n"
    assert [counts(row) for row in rows] == [counts(run("loop")[0])] * 2


def test_a_failed_prepare_fails_only_its_benchmark():
    write(
        "benchcli.ini",
        """[broken]
        prepare = echo no compiler >&2; exit 4
        command = ./program
        [idle]
        prepare = true
        command = ./program
        [slow]
        prepare = sleep 100
        timeout = 0.2
        command = true
        [fine]
        command = true
        """,
    )
    message = benchcli("run", "-o", "h.csv", code=3).stderr
    assert [row["status"] for row in read_csv("h.csv")] == ["failed", "failed", "timeout", "ok"]
    assert "its prepare step exited with status 4" in message and "| no compiler" in message
    assert "after its prepare step, benchcli.ini:" in message


def test_compare_and_trend_use_the_limits_of_the_suite():
    rows = [
        {"night": night, "benchmark": name, "instruction": count}
        for night, count in enumerate([1000, 1050])
        for name in "ab"
    ]
    write_history("p/h.csv", *rows)
    write("p/benchcli.ini", "command = true\n[a]\nlimit instruction = 10%\n[b]\nlimit = nodse=1\n")
    for command in ("compare", "trend"):
        benchcli(command, "p/h.csv", "--filter", "a")
        benchcli(command, "p/h.csv", "--filter", "a", "--limit", "instruction=2%", code=1)
        assert "benchcli.ini:5: limit: nodse is not" in refusal(command, "p/h.csv")
        assert (
            "The limits are from p/benchcli.ini."
            in benchcli(command, "p/h.csv", "--filter=a").stdout
        )
        assert "p/benchcli.ini" in benchcli(command, "p/h.csv", "--filter=a", "--format=csv").stderr


def test_a_limit_for_a_counter_of_a_benchmark_that_failed_is_no_misspelling():
    rows = [{"night": n, "benchmark": "a", "instruction": 1} for n in (0, 1)]
    write_history("h.csv", *rows, {"night": 1, "benchmark": "b", "status": "failed"})
    write("benchcli.ini", "command = true\nlimit nodes = 1\n[a]\n[b]\n")
    benchcli("trend", "h.csv")
    benchcli("compare", "h.csv", code=3)
    write("benchcli.ini", "command = true\nlimit instructions = 0%\n[a]\n[b]\n")
    for command in ("compare", "trend"):
        assert "which is near instruction" in refusal(command, "h.csv")


def test_shards_are_stable_and_cover_the_suite_once():
    names = [f"case {number}" for number in range(40)]
    write("benchcli.ini", "command = true\n" + "".join(f"[{name}]\n" for name in names))
    shares = [listed("--shard", f"{number}/3") for number in (1, 2, 3)]
    assert sorted(sum(shares, [])) == sorted(names) and min(map(len, shares)) > 5
    write("benchcli.ini", "command = true\n" + "".join(f"[{name}]\n" for name in names[1:]))
    assert listed("--shard", "2/3") == [name for name in shares[1] if name != names[0]]
    for wrong in ("0/3", "4/3", "3", "a/b"):
        assert "is not I/N" in refusal("run", "--shard", wrong)


def test_the_example_suite_runs():
    rows = run("-j2", ROOT / "bench/examples/benchcli.ini")
    assert {row["status"] for row in rows} == {"ok"}
    assert len({row["benchmark"] for row in rows}) == 5


def test_how_to_run_a_script_is_settled_after_prepare():
    write("benchcli.ini", "[a]\nprepare = cp source made\nscript = made\nruns = 2\n")
    for name in ("sh", "bash"):
        write("source", f"#!/usr/bin/env {name}\n")
        first, second = run()
        assert first["command"] == second["command"] == f"/usr/bin/{name} {Path('made').absolute()}"
        assert first["runtime"].startswith("dash" if name == "sh" else "bash")


@pytest.mark.parametrize(
    "lines, cause",
    [
        ("script = gone.php", "benchcli.ini:3: "),
        ("command = no-such-command", "no-such-command: command not found"),
        ("script = benchcli.ini", "cannot tell how to run"),
        ("command = true\nfolder = gone", "benchcli.ini:5: folder: "),
        ("command = true\nstdin = gone", "benchcli.ini:5: stdin: "),
    ],
)
def test_a_benchmark_that_cannot_start_fails_alone(lines, cause):
    write("benchcli.ini", f"[a]\ncommand = true\n[b]\n{lines}\n[c]\ncommand = true\n")
    assert cause in benchcli("run", "-j2", "-o", "h.csv", code=3).stderr
    assert [row["status"] for row in read_csv("h.csv")] == ["ok", "failed", "ok"]
