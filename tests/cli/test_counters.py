from pathlib import Path

import pytest
from support import engine, benchcli, failed_run, phases, refusal, run, run_one, write

NATIVE = "--tool=native"


def shell(code):
    return ["--", "sh", "-c", code]


@pytest.mark.parametrize("tool", [engine, "cachegrind", "callgrind", "native"])
def test_a_counter_belongs_to_the_run_and_each_open_phase(marks, tool):
    words = "z=1 +a z=2 +b z=-7 a.b=0 -b fork z=100 exit -a wait z=1000".split()
    rows = phases("--tool", tool, "--", marks, *words)
    assert list(rows[""]["counters"].items()) == [("a.b", 0), ("z", 1096)]
    assert (rows["a"]["counters"]["z"], rows["a/b"]["counters"]["z"]) == (95, -7)


def test_counters_from_output_add_up():
    code = r"printf '3 nodes, 1,200 nodes\r\nlevel -4\n'; printf '5 nodes' >&2"
    patterns = ["--counter", r"nodes=([\d,]+) nodes", "--counter", r"level=^level (\S+)$"]
    assert run_one(*patterns, *shell(code))["counters"] == {"level": -4, "nodes": 1208}


def test_a_counter_that_is_not_found_or_not_whole():
    pattern = ["--counter", r"n=took (\S+)", NATIVE]
    assert "no line of output matches" in benchcli("run", *pattern, "--", "true").stderr
    for value in ("1.5", "1,5", "9" * 30):
        assert "not a whole number" in failed_run(*pattern, *shell(f"echo took {value}"))[1]
    assert "NAME=REGEX" in refusal("run", "--counter", "n", "--", "true")
    assert "--counter" in refusal("run", "--counter", "n=(", "--", "true")


@pytest.mark.parametrize(
    "text",
    [
        '{"dce.Removed": 4, "time.pass.wall": 1.5e-3}',
        "# note\ndce.Removed=4\n",
        "\ufeffdce.Removed: 4\r\n",
    ],
)
def test_counters_from_a_file_that_each_run_writes(text):
    write("source", text)
    rows = run(
        NATIVE, "--runs", 6, "-j", 3, "--counters-from", "stats", *shell("cat source >stats")
    )
    assert [row["counters"] for row in rows] == [{"dce.Removed": 4}] * 6


@pytest.mark.parametrize(
    "code, cause",
    [
        ("true", "which is stale"),
        ("echo n=2 >>stats", "whose start is stale"),
        ("rm stats", "did not write"),
        ("echo n=x >stats", "stats:1:"),
    ],
)
def test_a_stale_or_bad_file_is_never_used(code, cause):
    write("stats", "n=1\n")
    row, message = failed_run(NATIVE, "--counters-from", "stats", *shell(code))
    assert row["counters"] == {} and cause in message
    assert code != "true" or Path("stats").read_text() == "n=1\n"


def test_the_limit_on_counters():
    code = "seq 10001 | sed 's/$/=1/' >stats"
    assert (
        "limit of 10,000 counters"
        in failed_run(NATIVE, "--counters-from", "stats", *shell(code))[1]
    )
