#!/usr/bin/env python3
"""Each command that reads files, on inputs that are large in one way: 8 times the size beside 1.

An argument is a pattern for the shapes and commands to take.
"""
import csv
import datetime
import random
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from harness import BENCHCLI, WORK, Usage, measure

FOLDER = WORK / "shapes"
COLUMNS = """time_utc benchmark phase status instruction data_l1_miss predicted_cycles time_us
    counters revision label host setup thread_sleeps command""".split()

Row = dict[str, int | str]
Shape = Callable[[int], Iterable[Row]]


def row(batch: int, count: int, **cells: int | str) -> Row:
    time = datetime.datetime(2020, 1, 1) + datetime.timedelta(hours=batch)
    usual: Row = {"time_utc": str(time), "benchmark": "a", "status": "ok", "instruction": count}
    more: Row = {"data_l1_miss": count // 9, "predicted_cycles": count}
    return {**usual, **more, "revision": f"g{batch:06x}abcdef", **cells}


def each(count: int, make: Callable[[int], Row]) -> Iterator[Row]:
    return map(make, range(count))


def rising(count: int, make: Callable[[int], Row]) -> Iterator[Row]:
    """Three batches of that many rows, each with a rise."""
    return (row(b, 10**6 * (2 + b) + n * b) | make(n) for b in range(3) for n in range(count))


def name_counters(count: int, value: int) -> str:
    return " ".join(f"c{n:05}={value + n}" for n in range(count))


def noise(batch: int) -> int:
    return round(random.Random(batch).gauss(10**7, 10**5))


HISTORIES: dict[str, Shape] = {
    "benchmarks": lambda k: rising(1000 * k, lambda n: {"benchmark": f"b{n}"}),
    "phases": lambda k: rising(1000 * k, lambda n: {"phase": f"p{n}" if n else ""}),
    "runs": lambda k: rising(1000 * k, lambda n: {}),
    "parameters": lambda k: rising(1000 * k, lambda n: {"benchmark": f"b{n // 4} (n={n % 4 + 1})"}),
    "machines": lambda k: rising(250 * k, lambda n: {"benchmark": f"b{n}", "host": f"h{n}"}),
    "counters": lambda k: each(9, lambda n: row(n, 10**6, counters=name_counters(1000 * k, n))),
    "failures": lambda k: rising(1000 * k, lambda n: {"benchmark": f"b{n}", "status": "failed"}),
    "new names": lambda k: each(2000 * k, lambda n: row(n // 20, 10**6, benchmark=f"b{n}")),
    "hosts": lambda k: each(2000 * k, lambda n: row(n, 10**6 + n, host=f"h{n}")),
    "hosts in turn": lambda k: each(2000 * k, lambda n: row(n, noise(n), host=f"h{n % 7}")),
    "labels": lambda k: each(2000 * k, lambda n: row(n, 10**6 + n, label=f"v{n}")),
    "setups": lambda k: each(2000 * k, lambda n: row(n, 10**6 << n % 2, setup=f"cpu=c{n}")),
    "steps": lambda k: each(2000 * k, lambda n: row(n, 10**6 << n % 2)),
    "stairs": lambda k: each(2000 * k, lambda n: row(n, round(10**6 * 1.03 ** (n % 500)))),
    "drift": lambda k: each(2000 * k, lambda n: row(n, 10**6 + 900 * n)),
    "noise": lambda k: each(2000 * k, lambda n: row(n, noise(n), thread_sleeps=50)),
    "noisy steps": lambda k: each(
        2000 * k, lambda n: row(n, noise(n) + n // 20 % 2 * 700000, thread_sleeps=50)
    ),
    "times": lambda k: each(2000 * k, lambda n: row(n // 3, 0, time_us=noise(n))),
    "long commands": lambda k: each(
        4, lambda n: row(n, 10**6, command=f"run {n} " + "-u a=b --token=c 'd' " * 400 * k)
    ),
    "newest first": lambda k: each(2000 * k, lambda n: row(2000 * k - n, noise(n // 50))),
}


def function(name: str, cost: int, file: str = "a.c", *callees: int) -> str:
    calls = "".join(f"cfn=f{callee}\ncalls=1 1\n2 {cost}\n" for callee in callees)
    return f"fl={file}\nfn={name}\n1 {cost}\n{calls}"


def vary(number: int, side: int) -> int:
    return 100 + random.Random(number).randrange(900) * (1 + side)


def graph(count: int, side: int, callees: Callable[[int], Iterable[int]]) -> Iterator[str]:
    return (function(f"f{n}", vary(n, side), "a.c", *callees(n)) for n in range(count))


def stacks(count: int, side: int, parent: Callable[[int], int], phases: int = 0) -> Iterator[str]:
    """As the engine keeps them. The source's lines differ between the two sides."""
    yield from (function(f"f{n}", vary(n, side)) for n in range(count))
    yield "#stacks\n#name=a.c\n"
    for n in range(count):
        yield f"#name=f{n}\n#function={n + 2} 1 1\n#frame={parent(n)} {n + 1} 1 {n}\n"
        yield f"#sample={n + 1} {2 + n if n < phases else 0} 1 {n + 1} 1 {vary(n, side)}\n"
    chance = random.Random(side)
    yield "#source=1 " + "".join(f"{chance.randrange(50):04x}" for _ in range(count)) + "\n"


PROFILES: dict[str, Callable[[int, int], Iterable[str]]] = {
    "functions": lambda k, side: graph(5000 * k, side, lambda n: ()),
    "one name": lambda k, side: (
        function("init", vary(n, side), f"/v{side}/d{n}/mod.c") for n in range(1000 * k)
    ),
    "renamed": lambda k, side: (function(f"v{side}_{n}", vary(n, 0)) for n in range(5000 * k)),
    "long names": lambda k, side: (
        function(f"f{n}<{'std::pair<a, b>, ' * 200 * k}c>(int)", vary(n, side)) for n in range(50)
    ),
    "lines": lambda k, side: [
        "fl=a.c\nfn=f0\n",
        *(f"{n + 1} {vary(n + side * 7, side)}\n" for n in range(5000 * k)),
    ],
    "chain": lambda k, side: graph(2000 * k, side, lambda n: [n + 1]),
    "cycle": lambda k, side: graph(2000 * k, side, lambda n: [(n + 1) % (2000 * k), n // 2]),
    "one callee": lambda k, side: graph(5000 * k, side, lambda n: [0] if n else []),
    "layers": lambda k, side: graph(1000 * k, side, lambda n: range(n + 1, n + 9)),
    "deep stack": lambda k, side: stacks(500 * k, side, lambda n: n),
    "wide stack": lambda k, side: stacks(5000 * k, side, lambda n: min(n, 1)),
    "stack phases": lambda k, side: stacks(1000 * k, side, lambda n: n // 4, 1000 * k),
}

OTHERS: dict[str, Callable[[int, int], Iterable[str]]] = {
    "shaders": lambda k, side: (
        f"s/{n}.shader_test - type: 0, gpr: {n % 40}, inst: {vary(n, side)}\n"
        for n in range(5000 * k)
    ),
    "llvm": lambda k, side: [
        "{\n",
        ",\n".join(f'"pass{n}.Count": {vary(n, side)}' for n in range(1000 * k)),
        "\n}\n",
    ],
    "log": lambda k, side: (
        f"=={n + 1}== Command: ./b{n}\n=={n + 1}== I   refs: {vary(n, side)}\n"
        for n in range(2000 * k)
    ),
}

ON_HISTORIES = [
    "compare h.csv",
    "compare h.csv --all --format json",
    "trend h.csv",
    "trend h.csv --new --format markdown",
    "trend h.csv --all --format csv",
    "report h.csv -o out.html",
    "report h.csv -o out.xlsx",
    "report h.csv -o out.csv --phases",
    "merge h.csv h.csv -o out.csv",
    "prune h.csv .",
]
ON_PROFILES = [
    "top 0",
    "top 0 --all --inclusive --format json",
    "top 0 --callers f0",
    "diff 0 1",
    "diff 0 1 --inclusive --all",
    "annotate 0",
    "annotate --diff 0 1",
    "flame 0 1 -o out.svg",
    "flame 0 -o out.speedscope.json",
    "merge 0 1 -o out.out",
    "compare kept.csv",
    "report kept.csv -o out.html",
]


def write_history(folder: Path, shape: Shape, size: int) -> None:
    with (folder / "h.csv").open("w") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(shape(size))


def write_sides(folder: Path, name: str, size: int) -> None:
    kept = "time_utc,benchmark,status,instruction,profile\n"
    for side in 0, 1:
        text = "".join((PROFILES | OTHERS)[name](size, side))
        (folder / str(side)).write_text("events: Ir\n" * (name in PROFILES) + text)
        total = sum(map(int, re.findall(r"(?m)^(?!2 )\d+ (\d+)$", text)))
        kept += f"2026-01-0{side + 1} 00:00:00,a,ok,{total + side * total // 9},{side}\n"
    (folder / "kept.csv").write_text(kept)
    (folder / "a.c").write_text("line();\n" * 5000 * size)


def make_input(name: str, size: int) -> Path:
    folder = FOLDER / f"{name}-{size}"
    folder.mkdir(parents=True, exist_ok=True)
    if name in HISTORIES:
        write_history(folder, HISTORIES[name], size)
    else:
        write_sides(folder, name, size)
    return folder


def time_command(folder: Path, command: str) -> Usage:
    """One that takes over a minute is stopped."""
    for old in folder.glob("out.*"):
        old.unlink()
    words = ["env", "-C", str(folder), "timeout", "60", BENCHCLI, *command.split()]
    return measure(words, codes=(0, 1, 2, 3, 124))


def main() -> None:
    wanted = re.compile(sys.argv[1] if len(sys.argv) > 1 else "")
    for shapes, commands in (
        (list(HISTORIES), ON_HISTORIES),
        (list(PROFILES), ON_PROFILES),
        (list(OTHERS), ["compare 0 1", "compare 0 1 --all --format markdown"]),
    ):
        for name in shapes:
            chosen = [command for command in commands if wanted.search(f"{name}: {command}")]
            folders = [make_input(name, size) for size in (1, 8) if chosen]
            for command in chosen:
                small, large = (time_command(folder, command) for folder in folders)
                print(
                    f"{name + ': ' + command:56} {large.cpu:7.3f} s {large.cpu / small.cpu:5.1f}x"
                    f" {large.peak_mb:5.0f} MB {large.peak_mb / small.peak_mb:5.1f}x",
                    flush=True,
                )


if __name__ == "__main__":
    main()
