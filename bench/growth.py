#!/usr/bin/env python3
"""Shapes of input that could take quadratic time or memory: ten times the size beside one time."""
import csv
import datetime
from collections.abc import Callable, Iterable
from pathlib import Path

from harness import BENCHCLI, WORK, Usage, measure, show, side_by_side

FOLDER = WORK / "growth"
COLUMNS = ["time_utc", "benchmark", "phase", "status", "instruction", "host", "profile"]

Row = tuple[int, str, str, int, str, str]


def write_history(name: str, rows: Iterable[Row]) -> Path:
    """Each row has a second, a benchmark, a phase, a count, a host and a profile."""
    path = FOLDER / name
    with path.open("w") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for second, benchmark, phase, *rest in rows:
            time = datetime.datetime(2026, 1, 1) + datetime.timedelta(seconds=second)
            writer.writerow([time, benchmark, phase, "ok", *rest])
    return path


def write_profile(name: str, functions: int, cost: int) -> str:
    lines = "".join(f"fn=f{number}\n1 {cost}\n" for number in range(functions))
    (FOLDER / name).write_text("events: Ir\nfl=a.c\n" + lines)
    return name


def own_batches(size: int) -> Callable[[], Usage]:
    rows = ((n, f"b{n % (300 * size)}", "", 1000, "", "") for n in range(900 * size))
    history = write_history(f"own-{size}.csv", rows)
    return lambda: measure([BENCHCLI, "report", history, "-o", FOLDER / "report.xlsx"])


def close_batches(size: int) -> Callable[[], Usage]:
    files = [
        write_history(f"{host}-{size}.csv", ((n, "a", "", 1, host, "") for n in range(2000 * size)))
        for host in "xy"
    ]

    def merge() -> Usage:
        (FOLDER / "merged.csv").unlink(missing_ok=True)
        return measure([BENCHCLI, "merge", "-o", FOLDER / "merged.csv", *files])

    return merge


def many_steps(size: int) -> Callable[[], Usage]:
    """The view has the latest 40 steps, so the others should cost next to nothing."""
    levels = [(10 + n % 2, write_profile(f"step-{n}.out", 5000, 10 + n % 2)) for n in range(4)]
    rows = (
        (n, "a", "", 5000 * levels[n // 3 % 4][0], "", levels[n // 3 % 4][1])
        for n in range(3 * 40 * size)
    )
    history = write_history(f"steps-{size}.csv", rows)
    return lambda: measure([BENCHCLI, "trend", history], codes=(1,))


def phases_and_functions(size: int) -> Callable[[], Usage]:
    functions = 5000 * size
    names = [write_profile(f"wide-{size}-{n}.out", functions, 10 + n) for n in (0, 1)]
    rows = (
        (n, "a", f"p{phase}" if phase else "", functions * (10 + n), "", "" if phase else names[n])
        for n in (0, 1)
        for phase in range(100 * size)
    )
    history = write_history(f"wide-{size}.csv", rows)
    return lambda: measure([BENCHCLI, "trend", "--all", history], codes=(1,))


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for shape in (own_batches, close_batches, many_steps, phases_and_functions):
        small, large = side_by_side(3, shape(1), shape(10))
        name = shape.__name__.replace("_", " ")
        show(f"{name}: 10x / 1x, CPU", large.cpu, small.cpu, "s", "at most about 10")
        show(f"{name}: 10x / 1x, peak", large.peak_mb, small.peak_mb, "MB", "at most about 10")
