#!/usr/bin/env python3
"""False alarms and misses of the default gate, beside a limit of 1% on valgrind's instructions.

Each change is made in a git checkout of a program in scorecard/, and judged from one run of each
side. It exits 1 unless benchcli has none of either. --quick takes the programs that the tests'
packages can run, and leaves out valgrind.
"""
import argparse
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import BENCHCLI, ROOT

PYTHON = "/usr/bin/python3"


@dataclass
class Program:
    name: str
    source: str
    build: str
    command: str
    unused_function: str  # with BODY for its statements
    statement: str  # with N for a number
    comment: str = "//"
    repeats: bool = True
    is_quick: bool = False


C_FUNCTION = "int unused(volatile int n) { BODY return n; }"
PHP_FUNCTION = "function unused($n) { BODY return $n; }"
PROGRAMS = [
    Program(
        "C, Jansson",
        "main.c",
        "gcc -O2 -fno-toplevel-reorder main.c -l:libjansson.a -o app",
        "./app",
        C_FUNCTION,
        "n = n * N + 1;",
        is_quick=True,
    ),
    Program(
        "C++, nlohmann/json",
        "main.cc",
        "g++ -O2 main.cc -o app",
        "./app",
        C_FUNCTION,
        "n = n * N + 1;",
    ),
    Program(
        "Rust, collections",
        "main.rs",
        "rustc --edition 2021 -O -C link-dead-code main.rs -o app",
        "./app",
        "#[allow(dead_code)] fn unused() { BODY }",
        'println!("N");',
    ),
    Program(
        "Go, encoding/json",
        "main.go",
        "go build -o app main.go",
        "./app",
        "func unused() { BODY }\nvar kept = unused\nfunc init() { if kept == nil { kept() } }",
        "fmt.Println(N);",
        repeats=False,
        is_quick=True,
    ),
    Program("PHP, Twig", "page.php", "", "php page.php", PHP_FUNCTION, "$n = $n * N + 1;"),
    Program(
        "PHP, a short script",
        "short.php",
        "",
        "php short.php",
        PHP_FUNCTION,
        "$n = $n * N + 1;",
        is_quick=True,
    ),
    Program(
        "Python, difflib",
        "main.py",
        f"cp $({PYTHON} -Ic 'import difflib, textwrap; print(difflib.__file__, textwrap.__file__)')"
        f" . && {PYTHON} -m compileall -q .",
        f"{PYTHON} main.py",
        "def unused(n): BODY return n",
        "n = n * N + 1;",
        comment="#",
        is_quick=True,
    ),
    Program("Ruby, ERB", "main.rb", "", "ruby main.rb", "def unused(n) BODY end", "n *= N;", "#"),
    Program("Node, Acorn", "main.js", "", "node main.js", "function unused(n) { BODY }", "n *= N;"),
    Program(
        "Java, regex",
        "Main.java",
        "javac Main.java",
        "java Main",
        "static void unused(int n) { BODY }",
        "n *= N;",
        repeats=False,
    ),
]


@dataclass
class Change:
    name: str
    is_regression: bool = False
    edit: Callable[[str], str] = lambda source: source
    after_build: str = ""
    folder: str = "a"


@dataclass
class Measurement:
    results: Path
    plain_instructions: int

    def row(self) -> Any:
        return json.loads(self.results.read_text())["results"][0]

    def judged_instructions(self) -> int:
        return int(self.row()["script"].get("instruction", self.row()["instruction"]))


@dataclass
class Score:
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    rises: list[tuple[str, float, int]] = field(default_factory=list)


def shell(command: str, folder: Path) -> str:
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{command} failed in {folder}:\n{done.stderr}")
    return done.stdout + done.stderr


def count_with_valgrind(program: Program, folder: Path) -> int:
    options = "--tool=cachegrind --cache-sim=no --cachegrind-out-file=/dev/null"
    [count] = re.findall(
        r"I +refs: +([\d,]+)", shell(f"valgrind {options} {program.command}", folder)
    )
    return int(count.replace(",", ""))


def measure(program: Program, change: Change, scratch: Path, with_valgrind: bool) -> Measurement:
    """All changes but one are made at the same path, as in one checkout."""
    folder = scratch / change.folder
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    source = (ROOT / "bench/scorecard" / program.source).read_text()
    (folder / program.source).write_text(change.edit(source))
    for command in ("git init -q", program.build, change.after_build):
        shell(command, folder)
    results = scratch / f"{change.name}.json"
    results.write_text(shell(f"'{BENCHCLI}' run --format json -- {program.command}", folder))
    return Measurement(results, count_with_valgrind(program, folder) if with_valgrind else 0)


def set_constant(name: str, value: int) -> Callable[[str], str]:
    return lambda source: re.sub(rf"\b({name}(: usize)? = )\d+", rf"\g<1>{value}", source, 1)


def insert(text: str) -> Callable[[str], str]:
    return lambda source: re.sub(r"(/\*|#) unused code( \*/)?", lambda _: text, source)


def harmless_changes(program: Program, is_quick: bool) -> Iterator[Change]:
    yield Change("no change")
    yield Change("a comment", edit=insert(f"{program.comment} A remark.\n" * 20))
    yield Change("another checkout", folder="a/checkout/with/a/much-longer-path")
    yield Change("less work", edit=set_constant("ROUNDS", 90))
    for size in (3, 17) if is_quick else (1, 3, 6, 11, 17, 40):
        body = " ".join(program.statement.replace("N", str(i + 3)) for i in range(size))
        function = program.unused_function.replace("BODY", body)
        yield Change(f"an unused function of {size} statements", edit=insert(function))
    if program.source.endswith(".py"):
        yield Change("no compiled files", after_build="rm -r __pycache__")
        yield Change("stale compiled files", after_build="touch -d yesterday *.py")


def regressions(program: Program, rounds_for_percent: float) -> Iterator[Change]:
    for percent in (2, 10, 25) if program.repeats else (10, 25):
        rounds = 100 + math.ceil(percent * rounds_for_percent)
        yield Change(f"{percent}% more work", True, set_constant("ROUNDS", rounds))
    if program.source == "main.c":
        yield Change("more cache misses", True, set_constant("STRIDE", 17))
        yield Change("more mispredictions", True, set_constant("PATTERN", 1 << 20))


def list_rises(before: Path, after: Path) -> Iterator[tuple[str, float, int]]:
    """Of each count that only the engine has, in percent and in events."""
    old, new = (json.loads(path.read_text())["results"][0] for path in (before, after))
    for name in list(old)[list(old).index("system_calls") : list(old).index("time_us")]:
        yield name, 100 * (new[name] - old[name]) / max(old[name], 1), new[name] - old[name]


def show_rises(title: str, rises: list[tuple[str, float, int]]) -> None:
    print(f"\nThe largest rises from harmless changes, {title}:")
    for name in dict.fromkeys(rise[0] for rise in rises):
        percents, amounts = zip(*(rise[1:] for rise in rises if rise[0] == name))
        print(f"{name:22} {max(percents):13.2f}% {max(amounts):14,}")


def score(program: Program, is_quick: bool) -> Score:
    found = Score()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        base = measure(program, Change("base"), scratch, not is_quick)
        # A JIT makes later rounds cheaper, so their cost is taken from a nearby number of them.
        more = measure(program, Change("more", edit=set_constant("ROUNDS", 200)), scratch, False)
        rounds = base.judged_instructions() / (
            more.judged_instructions() - base.judged_instructions()
        )
        for change in [*harmless_changes(program, is_quick), *regressions(program, rounds)]:
            after = measure(program, change, scratch, not is_quick)
            words = [BENCHCLI, "compare", str(base.results), str(after.results)]
            verdict = subprocess.run(words, capture_output=True, text=True)
            kind = "regressions" if change.is_regression else "harmless"
            found.counts[kind] += 1
            if not change.is_regression:
                found.rises += list_rises(base.results, after.results)
            if verdict.returncode != change.is_regression:
                found.counts[f"wrong {kind}"] += 1
                found.faults.append(
                    f"{program.name}, {change.name}:\n{verdict.stdout}{verdict.stderr}"
                )
            if (after.plain_instructions > 1.01 * base.plain_instructions) != change.is_regression:
                found.counts[f"plain wrong {kind}"] += 1
    return found


def show_row(name: str, counts: Counter[str], is_quick: bool) -> None:
    cells = [
        f"{counts[f'{rule}wrong {kind}']} of {counts[kind]}"
        for rule in ([""] if is_quick else ["", "plain "])
        for kind in ("harmless", "regressions")
    ]
    print(f"{name:22}", *(f"{cell:>14}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("only", nargs="?", default="", help="a pattern for the programs' names")
    arguments = parser.parse_args()
    is_quick: bool = arguments.quick
    programs = [
        program
        for program in PROGRAMS
        if (program.is_quick or not is_quick) and re.search(arguments.only, program.name)
    ]
    headings = ["false alarms", "misses"] + ([] if is_quick else ["1%: alarms", "1%: misses"])
    print(f"{'program':22}", *(f"{heading:>14}" for heading in headings))
    total = Score()
    rises: dict[bool, list[tuple[str, float, int]]] = {}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for program, found in zip(programs, pool.map(lambda p: score(p, is_quick), programs)):
            show_row(program.name, found.counts, is_quick)
            total.counts += found.counts
            total.faults += found.faults
            rises.setdefault(program.repeats, []).extend(found.rises)
    show_row("all", total.counts, is_quick)
    for repeats, group in rises.items():
        show_rises("in programs that repeat" if repeats else "in Go and Java", group)
    if total.faults:
        sys.exit("\n".join(["", *total.faults]))


if __name__ == "__main__":
    main()
