#!/usr/bin/env python3
"""Every command that reads files, in every format, on a small and a large input.

The floor is `gzip -dcf` of the same files, which only reads them. running.py and revisions.py have
the commands that measure.
"""
import shutil
import subprocess
import sys
from pathlib import Path

from harness import BENCHCLI, ROOT, WORK, Usage, Words, measure, show, side_by_side
from history import make_history

FOLDER = WORK / "sweep"
FORMATS = ["text", "csv", "json", "markdown"]


def make_profile(name: str, *command: str | Path) -> Path:
    path = FOLDER / name
    if not path.exists():
        measure([BENCHCLI, "profile", "-o", path, "--", *command])
    return path


def make_log(runs: int) -> Path:
    words = ["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=/dev/null"]
    text = subprocess.run([*words, "true"], capture_output=True, text=True, check=True).stderr
    process = text.split("==")[1]
    path = FOLDER / f"{runs}.log"
    path.write_text("".join(text.replace(process, str(1000 + n)) for n in range(runs)))
    return path


def time_command(
    size: str, words: list[str], inputs: Words, output: str = "", *after: Path
) -> None:
    def run() -> Usage:
        if output:
            (FOLDER / output).unlink(missing_ok=True)
        target: Words = ["-o", FOLDER / output] if output else []
        return measure([BENCHCLI, *words, *target, *inputs, *after], codes=(0, 1))

    ours, floor = side_by_side(3, run, lambda: measure(["gzip", "-dcf", *inputs]))
    what = f"{size}: {' '.join(words)} {output}"
    show(what, ours.wall, floor.wall, "s", f"peak {ours.peak_mb:.0f} MB")


def sweep(size: str, history: Path, profiles: list[Path], log: Path) -> None:
    commands: list[tuple[list[str], Words]] = [
        (["compare"], [history]),
        (["trend", "--all"], [history]),
        (["parse"], [log]),
        (["top"], profiles[:1]),
        (["top", "--all"], profiles[:1]),
        (["top", "--inclusive"], profiles[:1]),
        (["annotate"], profiles[:1]),
        (["diff"], profiles),
        (["annotate", "--diff"], profiles),
    ]
    for words, inputs in commands:
        for name in FORMATS:
            time_command(f"{size} {Path(inputs[0]).suffix}", [*words, "--format", name], inputs)
    for output in "report.html", "report.csv", "report.xlsx":
        time_command(size, ["report"], [history], output)
    for output in "flame.svg", "flame.folded", "flame.json":
        time_command(size, ["flame"], profiles, output)
    time_command(size, ["merge"], [history], "merged.csv")
    time_command(size, ["merge"], profiles, "merged.out")
    time_command(size, ["prune"], [history], "", FOLDER / "none")


def main() -> None:
    (FOLDER / "none").mkdir(parents=True, exist_ok=True)
    scripts = [ROOT / "bench/shop/orders.php", ROOT / "bench/examples/sort.php"]
    small = [make_profile(f"{script.stem}.out", "php", script) for script in scripts]
    sweep("small", make_history(10), small, make_log(1))
    python = shutil.which("python3", path="/usr/bin") or sys.executable
    large = [
        make_profile(f"{module}.out", python, "-m", module, ROOT / "tests/cli/test_phases.py")
        for module in ("dis", "ast")
    ]
    sweep("large", make_history(1000), large, make_log(20000))


if __name__ == "__main__":
    main()
