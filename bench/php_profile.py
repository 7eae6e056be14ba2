#!/usr/bin/env python3
"""`benchcli profile` beside plain callgrind on PHP: its time, and what it adds to counts."""
import json
import subprocess
from pathlib import Path

from harness import BENCHCLI, ROOT, WORK, measure, show, side_by_side

CALLS_ONLY = """<?php
function fib(int $n): int { return $n < 2 ? $n : fib($n - 1) + fib($n - 2); }
echo fib(27);
"""


def table(name: str, *words: str | Path) -> list[dict[str, int]]:
    output = subprocess.check_output([BENCHCLI, *words, "--format", "json"])
    rows: list[dict[str, int]] = json.loads(output)[name]
    return rows


def time_script(script: Path, goal: str) -> None:
    ours_file, plain_file = WORK / "php.out", WORK / "plain.out"
    plain = ["valgrind", "--tool=callgrind", "--cache-sim=yes", "--branch-sim=yes"]
    plain += ["--LL=8388608,16,64", f"--callgrind-out-file={plain_file}", "php", str(script)]
    ours, peer = side_by_side(
        3, lambda: measure([BENCHCLI, "profile", "-o", ours_file, script]), lambda: measure(plain)
    )
    show(f"profile / callgrind, {script.name}", ours.wall, peer.wall, "s", goal)
    functions = table("functions", "top", "--all", ours_file)
    [row] = table("results", "run", "--tool=callgrind", script)
    added = sum(function["Ir"] for function in functions) - row["instruction"]
    calls = sum(function["calls"] or 0 for function in functions)
    print(f"  adds {added:,} instructions ({added / row['instruction']:.1%}) for {calls:,} calls")


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    for example in sorted((ROOT / "bench/examples").glob("*.php")):
        time_script(example, "at most 1.5")
    (WORK / "calls_only.php").write_text(CALLS_ONLY)
    time_script(WORK / "calls_only.php", "the worst case")
