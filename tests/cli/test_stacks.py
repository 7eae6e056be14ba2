"""The engine's profiles have the right stacks, lines and phases, and change no count."""
import gzip
import subprocess
from pathlib import Path

import pytest
from support import (
    MACHINE,
    PORTABLE,
    PROGRAMS,
    benchcli,
    compile_c,
    counts,
    folded,
    functions,
    needs_engine,
    needs_x86,
    phases,
    refusal,
    run_one,
    tables,
    write,
)

pytestmark = needs_engine

HARDENING = "-fcf-protection" if MACHINE == "x86_64" else "-mbranch-protection=bti"


def build(*flags, compiler="g++"):
    return compile_c(PROGRAMS / "stacks.cc", "stacks", "-O2", *flags, compiler=compiler)


def spins(profile):
    """From the stack above each spin, without the frames of libc, to its thousands of steps."""
    own = {name for name, row in functions(profile).items() if row["file"].endswith("stacks.cc")}
    found = {}
    for stack, cost in folded("--event=Dw", profile).items():
        names = [name.removesuffix("()") for name in stack.split(";") if name in own | {"(folded)"}]
        if names[-1:] == ["spin"] and cost >= 1000:
            found[" ".join(names[:-1])] = found.get(" ".join(names[:-1]), 0) + cost // 1000
    return found


@pytest.mark.parametrize(
    "compiler, flags, options",
    [
        pytest.param("g++", [], [PORTABLE], marks=pytest.mark.quick),
        pytest.param("g++", [], [], marks=needs_x86),
        ("g++", ["-static"], []),
        ("g++", ["-fno-plt", HARDENING], []),
        pytest.param("clang++", [], [], marks=needs_x86),
    ],
)
def test_every_way_to_call_and_return_gives_the_right_stack(compiler, flags, options):
    row = run_one("--profiles=kept", *options, build(*flags, compiler=compiler))
    assert spins(row["profile"]) == {
        "main": 22,
        "main tail": 10,
        "main tail_by_pointer tail": 11,
        "main after_longjmp": 12,
        "main after_throw": 26,
        "main after_signals": 30,
        "main after_signals leave handler": 28,
        "main inlined": 21,
        "main" + " down" * 41: 19,
        "main with_threads": 170,
        "worker": 320,
        "main with_child": 36,
        "main with_coroutine": 24,
        "coroutine": 20,
    }
    [callee] = [
        name
        for name in functions("--callees=tail_to_library", row["profile"])
        if "_dl_" not in name and "vgnU" not in name
    ]
    assert (
        "memset" in callee
        and functions("--callers", callee, row["profile"])["tail_to_library"]["calls"] == 2
    )


def test_deep_recursion_is_cut_short_and_nothing_is_lost():
    row = run_one("--profiles=kept", build(), "--", "100000")
    found = spins(row["profile"])
    [deepest] = [stack for stack in found if "down" in stack]
    assert deepest.endswith(" down") and 990 < deepest.count("down") < 1000
    assert found[deepest] == 19 and found["main"] == 22
    assert functions(row["profile"])["down"]["calls"] == 100001
    assert sum(folded(row["profile"]).values()) == row["instruction"]


def test_self_and_inclusive_instructions_equal_callgrinds():
    program = compile_c(PROGRAMS / "calls.c", "calls", "-O1", "-fno-inline")
    profiles = [
        run_one(f"--tool={tool}", "--profiles=kept", program)["profile"]
        for tool in ("engine", "callgrind")
    ]
    for options in [], ["--inclusive"]:
        ours, theirs = (functions(*options, profile) for profile in profiles)
        for name in "main", "walk", "ping", "pong", "spin", "fib":
            assert (ours[name]["Ir"], ours[name]["calls"]) == (
                theirs[name]["Ir"],
                theirs[name]["calls"],
            )


@pytest.mark.parametrize(
    "command",
    [["./stacks", "9"], ["python3", "-c", "import json"], ["sh", "-c", "php -r 'md5(1);'"]],
)
def test_a_profile_changes_no_count_and_adds_up(command):
    build()
    Path("kept").mkdir()
    plain, row = (run_one(*options, "--", *command) for options in ([], ["--profiles=kept"]))
    assert command[0] == "sh" or counts(row) == counts(plain)
    [parsed] = tables("parse", row["profile"])["results"]
    assert counts(parsed) == counts(row)
    assert sum(folded("--event=l2_miss", row["profile"]).values()) == row["l2_miss"]
    write("plain.out", gzip.decompress(Path(row["profile"]).read_bytes()))
    listing = subprocess.run(
        ["callgrind_annotate", "--auto=no", "plain.out"], capture_output=True, text=True
    )
    assert f"{row['instruction']:,}" in listing.stdout and listing.stderr == ""


def test_inlined_code_is_one_function_under_its_caller():
    write("sum.h", "static volatile int sum;\nstatic inline void add(int i)\n{\n    sum += i;\n}")
    text = '#include "sum.h"\nint main(void)\n{\nfor (int i = 0; i < 99999; i++)\nadd(i);\n}'
    profile = run_one("--profiles=kept", compile_c(write("a.c", text), "a"))["profile"]
    rows = [
        row
        for row in tables("top", "--all", profile)["functions"]
        if row["function"] in ("main", "add")
    ]
    assert sorted((row["function"], Path(row["file"]).name, row["Dw"]) for row in rows) == [
        ("add", "sum.h", 99999),
        ("main", "a.c", 0),
    ]
    assert list(functions("--callers=add", profile)) == ["main"]


THREADS = """#include <pthread.h>
    #include <unistd.h>
    static volatile int sum;
    static void mark(const char *path) { (void)!access(path, F_OK); }
    __attribute__((noipa)) static void first(void) { for (int i = 0; i < 100000; i++) sum++; }
    __attribute__((noipa)) static void second(void) { for (int i = 0; i < 200000; i++) sum++; }
    static void *helper(void *marks) {
        if (marks) mark("/dev/null/benchcli/begin/other");
        second();
        if (marks) mark("/dev/null/benchcli/end/other");
        return 0;
    }
    int main(int count, char **words) {
        pthread_t thread;
        for (int i = 0; i < 2; i++) {
            mark("/dev/null/benchcli/begin/outer");
            mark("/dev/null/benchcli/begin/inner");
            first();
            mark("/dev/null/benchcli/end/inner");
            pthread_create(&thread, 0, helper, i && count > 1 ? words : 0);
            pthread_join(thread, 0);
            mark("/dev/null/benchcli/end/outer");
        }
    }"""


@pytest.mark.parametrize("words", [[], ["both threads mark"]])
def test_each_phase_of_a_profile_equals_its_row(words):
    rows = phases("--profiles=kept", compile_c(write("a.c", THREADS), "a"), "--", *words)
    assert len(rows) == 3 + len(words)
    for name, row in rows.items():
        options = [f"--phase={name}"] * bool(name)
        for event in "instruction", "data_l1_miss", "branch_misprediction":
            assert sum(folded(*options, "-e", event, rows[""]["profile"]).values()) == row[event]
    assert ("second" in functions("--phase=outer", rows[""]["profile"])) == (not words)
    assert "outer/inner" in refusal("top", "--phase=none", rows[""]["profile"])


def test_a_go_program_keeps_its_stacks_when_they_move_and_switch():
    text = """package main
        var sink int
        //go:noinline
        func spin(n int) { for i := 0; i < n; i++ { sink = i } }
        //go:noinline
        func down(n int) { var pad [64]int; if n > 0 { down(n - 1) }; sink = pad[n%64] }
        //go:noinline
        func serve(turn chan int) { for range turn { spin(100000) } }
        func main() {
            turn := make(chan int)
            go serve(turn)
            down(300)
            for i := 0; i < 5; i++ { turn <- i; spin(200000) }
            turn <- 0
        }"""
    variables = {"PATH": "/usr/bin:/bin", "GOCACHE": str(Path("cache").absolute()), "HOME": "/"}
    subprocess.run(["go", "build", "-o", "a", write("a.go", text)], env=variables, check=True)
    stacks = folded("--event=Dw", run_one("--profiles=kept", "a")["profile"])
    by_caller = {}
    for stack, cost in stacks.items():
        if stack.endswith("main.spin"):
            caller = stack.split(";")[-2]
            by_caller[caller] = by_caller.get(caller, 0) + cost
    assert by_caller["main.main"] // 100000 == 10 and by_caller["main.serve"] // 100000 in (5, 6)


def test_merged_profiles_keep_their_stacks():
    profile = run_one("--profiles=kept", "--", "true")["profile"]
    benchcli("merge", "-o", "sum.out", profile, profile)
    assert folded("sum.out") == {stack: 2 * cost for stack, cost in folded(profile).items()}
    write("bad.out", Path("sum.out").read_text().replace("#frame=1 ", "#frame=99999 ", 1))
    assert "damaged" in refusal("flame", "-o", "a.svg", "bad.out")
