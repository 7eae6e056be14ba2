#!/usr/bin/env python3
"""The cost of a mark under each tool, beside a bare checkpoint, and its temp space."""
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import BENCHCLI, ROOT, WORK, Usage, measure, show, side_by_side

BARE = """
#include "probe/cachegrind/checkpoint.h"
#include <stdlib.h>
int main(int argc, char **argv)
{
    for (int i = atoi(argv[argc - 1]); i > 0; i--)
        checkpoint_take();
}
"""


def folder_size(folder: str) -> int:
    total = 0
    for path in Path(folder).glob("*/*"):
        try:
            total += path.stat().st_size
        except FileNotFoundError:
            pass
    return total


def run_marks(tool: str, marks: int) -> tuple[float, int]:
    """The seconds, and the most bytes seen in the temp folder."""
    words = ["run", "--phases", "--tool", tool, "--", WORK / "marks", "repeat", str(marks // 2)]
    with tempfile.TemporaryDirectory() as temp:
        began, largest = time.perf_counter(), 0
        child = subprocess.Popen(
            [BENCHCLI, *map(str, words)],
            env={**os.environ, "TMPDIR": temp},
            stdout=subprocess.DEVNULL,
        )
        while child.poll() is None:
            largest = max(largest, folder_size(temp))
            time.sleep(0.02)
        if child.returncode != 0:
            raise SystemExit(f"exit {child.returncode}")
        return time.perf_counter() - began, largest


def run_bare(tool: str, count: int) -> float:
    with tempfile.TemporaryDirectory() as temp:
        options = [f"--tool={tool}", "--cache-sim=yes", "--branch-sim=yes", "--vgdb=no"]
        options += ["--LL=8388608,16,64", f"--{tool}-out-file={temp}/%p"]
        return measure(["valgrind", *options, WORK / "bare", str(count)]).wall


def cpu_of_marks(tool: str, marks: int) -> float:
    words = ["run", "--phases", "--tool", tool, "--", WORK / "marks", "repeat", str(marks // 2)]
    return measure([BENCHCLI, *map(str, words)]).cpu


def compare_engine(marks: int) -> None:
    def each(tool: str, count: int) -> Usage:
        cpu_of_marks(tool, 2)
        return Usage(0, 1e6 * (cpu_of_marks(tool, count) - cpu_of_marks(tool, 0)) / count, 0)

    ours, peer = side_by_side(
        3, lambda: each("engine", 1_000_000), lambda: each("cachegrind", marks)
    )
    show("CPU time of a mark: cachegrind / engine", peer.cpu, ours.cpu, "us", "aim: 1,000")


def main() -> None:
    marks = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    WORK.mkdir(parents=True, exist_ok=True)
    (WORK / "bare.c").write_text(BARE)
    gcc = ["gcc", "-O2", "-D_GNU_SOURCE", f"-I{ROOT}/src", f"-I{ROOT}/src/api", "-o"]
    subprocess.run(
        [*gcc, WORK / "bare", WORK / "bare.c", ROOT / "src/probe/cachegrind/checkpoint.c"],
        check=True,
    )
    subprocess.run([*gcc, WORK / "marks", ROOT / "tests/cli/programs/marks.c"], check=True)
    for tool in ("cachegrind", "callgrind"):
        seconds, largest = run_marks(tool, marks)
        ours = 1000 * (seconds - run_marks(tool, 0)[0]) / marks
        bare = 1000 * (run_bare(tool, marks // 10) - run_bare(tool, 0)) / (marks // 10)
        show(f"{tool}: one of {marks} marks / a checkpoint", ours, bare, "ms", "goal: about 1")
        print(f"  most temp space seen: {largest / 1e6:.2f} MB")
    compare_engine(marks // 10)
    print(f"native: {run_marks('native', 100_000)[0] * 10:.1f} us for each of 100000 marks")


if __name__ == "__main__":
    main()
