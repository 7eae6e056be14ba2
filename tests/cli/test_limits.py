"""Each stated limit, under a cap on memory and CPU time: work at it, and a refusal past it."""
import resource
import subprocess
from pathlib import Path

import pytest
from support import BENCHCLI, benchcli, failed_run, refusal, run, write

IS_SANITIZED = b"__asan_init" in Path(BENCHCLI).read_bytes()
NATIVE = ["--tool=native", "--phases"]


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (300, 300))
    # ASan reserves terabytes.
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (768 << 20, 768 << 20))


def parameters(*sizes):
    lines = [f"parameter p{i} = {','.join(map(str, range(size)))}" for i, size in enumerate(sizes)]
    return "[a]\ncommand = true {p0} {p1}\n" + "\n".join(lines)


FILES = {
    "profile line": (
        ["top"],
        lambda n: f"events: Ir\nfn={'f' * n}\n1 1\n",
        (16 << 20) - 10,
        16 << 20,
        "16 MiB",
    ),
    "events": (
        ["top"],
        lambda n: "events:" + "".join(f" e{i}" for i in range(n)) + "\nfn=f\n1 1\n",
        64,
        65,
        "64 events",
    ),
    "ids": (["top"], lambda n: f"events: Ir\nfn=({n}) f\n1 1\n", 10**7, 10**7 + 1, "limit"),
    "columns": (
        ["compare", "f.ini"],
        lambda n: "benchmark,instruction" + ",x" * (n - 2) + "\na,1\n",
        1023,
        1024,
        "1023",
    ),
    "row": (
        ["compare", "f.ini"],
        lambda n: f"benchmark,instruction,x\na,1,{'x' * n}\n",
        15 << 20,
        17 << 20,
        "16 MiB",
    ),
    "variants": (["run", "--list"], lambda n: parameters(100, n), 100, 101, "10000 benchmarks"),
    "suite lines": (
        ["run", "--list"],
        lambda n: "[a]\ncommand = true" + "\n#" * (n - 2),
        100000,
        100001,
        "100000 lines",
    ),
    "suite line": (
        ["run", "--list"],
        lambda n: "[a]\ncommand = true\n" + "#" * n,
        65536,
        65537,
        "64 KiB",
    ),
    "suite keys": (
        ["run", "--list"],
        lambda n: "[a]\ncommand = true" + "\nenv A=1" * (n - 1),
        1000,
        1001,
        "1000 keys",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_limits_on_files(name):
    words, make, most, too_many, message = FILES[name]
    write("f.ini", make(most))
    assert benchcli(*words, "f.ini", preexec_fn=cap).stdout
    write("f.ini", make(too_many))
    assert message in refusal(*words, "f.ini", preexec_fn=cap)


def test_a_suite_cannot_multiply_its_text_without_end():
    write("f.ini", f"[a]\nparameter p = {'x' * 60000}\ncommand = {'{p}' * 20000}\n")
    assert "64 KiB" in refusal("run", "--list", "f.ini", preexec_fn=cap)
    write("f.ini", "env A=\n" * 1000 + "".join(f"[{n}]\ncommand = true\n" for n in range(10000)))
    assert "64 MiB" in refusal("run", "--list", "f.ini", preexec_fn=cap)


@pytest.mark.parametrize("start, limit", [('{"results": [', "256 MiB"), ('{"a.b": 1,', "64 MiB")])
def test_endless_json_is_refused(start, limit):
    code = 'printf %s "$0"; exec yes " "'
    with subprocess.Popen(["sh", "-c", code, start], stdout=subprocess.PIPE) as source:
        assert limit in refusal("compare", "-", "-", stdin=source.stdout, preexec_fn=cap)
        source.kill()


MARKS = {
    "depth": ("mark('begin/p') for 1 .. $n", 64, "64 nested"),
    "phases": ('mark("begin/$_"), mark("end/$_") for 1 .. $n', 20000, "20,000 different"),
    "marks": ("mark($_ % 2 ? 'begin/p' : 'end/p') for 1 .. $n", 1000000, "1,000,000 marks"),
    "counters": ('mark("count/c$_=1") for 1 .. $n', 10000, "10,000 counters"),
    "name": ("mark('count/' . 'c' x $n . '=1')", 200, "200 bytes"),
}


@pytest.mark.parametrize("name", MARKS)
@pytest.mark.slow
def test_limits_on_marks(name):
    code, most, message = MARKS[name]
    start = 'use POSIX (); $n = shift; sub mark { POSIX::access("/dev/null/benchcli/@_", 0) }'
    write("m.pl", start + code)
    # Refusing the mark after the millionth shows just as well that a million fit.
    if name != "marks":
        assert run(*NATIVE, "m.pl", "--", most, preexec_fn=cap)[0]["status"] == "ok"
    assert message in failed_run(*NATIVE, "m.pl", "--", most + 1, preexec_fn=cap)[1]


def test_a_flood_of_output_takes_no_memory():
    code = "yes $(seq 300) | head -c 1G; echo; echo n=5"
    [row] = run("--tool=native", "--counter", r"n=n=(\d+)", "--", "sh", "-c", code, preexec_fn=cap)
    assert row["counters"] == {"n": 5}
