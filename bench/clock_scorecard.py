#!/usr/bin/env python3
"""How often `check` agrees with real time, on an idle machine or beside busy processes.

The changes are those of accuracy.py, whose needs and times it shares: pairs of small programs, and
releases and builds of real projects. Each is checked as a slowdown, and the other way round as a
speed-up. An unchanged benchmark differs only in a comment, so that it is still timed.
"""
import argparse
import contextlib
import itertools
import json
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from accuracy import Change, list_changes
from accuracy_times import ENVIRONMENT, real_seconds
from accuracy_variants import Variant, list_variants
from harness import BENCHCLI

SUITE_SIZE = 200


@dataclass
class Result:
    accused: set[int]
    seconds: float


def commit_scripts(folder: Path, variants: list[Variant], remark: str) -> None:
    for number, variant in enumerate(variants):
        (folder / f"{number}.sh").write_text(f"exec {shlex.join(variant.command)} # {remark}\n")
    identity = ["-c", "user.name=scorecard", "-c", "user.email=scorecard@example.invalid"]
    for words in ["add", "."], ["commit", "-qm", remark]:
        subprocess.run(["git", *identity, *words], cwd=folder, check=True)


def check(changes: list[Change], options: list[str]) -> Result:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
        commit_scripts(folder, [before for before, _ in changes], "earlier")
        commit_scripts(folder, [after for _, after in changes], "changed")
        began = time.perf_counter()
        words = [BENCHCLI, "check", "HEAD~", ".", "--fresh", "--format=json", *options]
        # The real times were taken with these, and the locale changes a program's work.
        words += [f"--env={name}={value}" for name, value in ENVIRONMENT.items()]
        done = subprocess.run(words, cwd=folder, stdout=subprocess.PIPE)
        seconds = time.perf_counter() - began
    if done.returncode > 1:
        raise SystemExit(f"check exited with {done.returncode}")
    rows = json.loads(done.stdout)["changes"]
    names = {row["benchmark"] for row in rows if row["verdict"] == "regression"}
    return Result({int(Path(name).stem) for name in names}, seconds)


def check_in_suites(changes: list[Change], options: list[str]) -> Result:
    total = Result(set(), 0)
    for first in range(0, len(changes), SUITE_SIZE):
        result = check(changes[first : first + SUITE_SIZE], options)
        total.accused |= {first + number for number in result.accused}
        total.seconds += result.seconds
    return total


@contextlib.contextmanager
def busy_processes(count: int) -> Iterator[None]:
    words = [sys.executable, "-c", "while True: pass"]
    children = [subprocess.Popen(words, start_new_session=True) for _ in range(count)]
    try:
        yield
    finally:
        for child in children:
            child.kill()
            child.wait()


def read_variants(path: Path) -> list[Variant]:
    entries = json.loads(path.read_text())
    return [Variant(e["name"], e["job"], "", tuple(e["command"]), "projects") for e in entries]


def thin_out(changes: list[Change], most: int) -> list[Change]:
    count = min(most, len(changes))
    return [changes[i * len(changes) // count] for i in range(count)]


def show(title: str, members: set[int], timed: Result, counted: Result | None) -> None:
    cells = [f"{len(members & r.accused)} of {len(members)}" for r in (timed, counted) if r]
    ratio = f"{timed.seconds / counted.seconds:.2f}x" if counted else ""
    print(f"{title:36}", *(f"{cell:>12}" for cell in [*cells, ratio]), flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--busy", type=int, default=0, metavar="N", help="processes beside it")
    parser.add_argument("--jobs", default="1", help="for check")
    parser.add_argument("--changes", type=int, default=100, metavar="N", help="of each direction")
    parser.add_argument("--unchanged", type=int, default=1000, metavar="N")
    parser.add_argument("--counts", action="store_true", help="also check with --no-timing")
    parser.add_argument(
        "--variants",
        type=Path,
        metavar="FILE",
        help="take these instead, such as builds of your own commits: "
        "a JSON array of objects with a job, a name and a command",
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    variants = read_variants(arguments.variants) if arguments.variants else list_variants()
    real = real_seconds(variants, 24, False)
    ordered = [(a, b) if real[a] < real[b] else (b, a) for a, b in list_changes(variants)]
    ratio = {change: real[change[1]] / real[change[0]] for change in ordered}
    large = sorted((change for change in ordered if ratio[change] >= 1.05), key=ratio.__getitem__)
    slower = thin_out(large, arguments.changes)
    shortest = sorted(variants, key=real.__getitem__)[: SUITE_SIZE // 4]
    same = [(v, v) for v in itertools.islice(itertools.cycle(shortest), arguments.unchanged)]

    def from_ratio(least: float) -> set[int]:
        return {number for number, change in enumerate(slower) if ratio[change] >= least}

    sets = [
        (slower, True, {"slowdowns of 10%, found": from_ratio(1.1), "of 5%": from_ratio(1.05)}),
        ([(b, a) for a, b in slower], False, {"speed-ups of 5%, accused": from_ratio(1 / 0.95)}),
        (same, False, {"no change, flagged": set(range(len(same)))}),
    ]
    print(f"{'':36} {'check':>12}", *[f"{'--no-timing':>12} {'time':>12}"] * arguments.counts)
    options = ["--jobs", arguments.jobs]
    with busy_processes(arguments.busy):
        for changes, is_slower, groups in sets:
            if not changes:
                continue
            timed = check_in_suites(changes, options)
            counts = [*options, "--no-timing"]
            counted = check_in_suites(changes, counts) if arguments.counts else None
            for title, members in groups.items():
                show(title, members, timed, counted)
            for number in sorted(set().union(*groups.values())):
                if (number in timed.accused) != is_slower:
                    before, after = changes[number]
                    percent = 100 * (real[after] / real[before] - 1)
                    print(f"  wrong: {before} -> {after.name}, {percent:+.1f}%", flush=True)


if __name__ == "__main__":
    main()
