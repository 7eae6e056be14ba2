"""What the benchmarks of benchcli share. Each compares benchcli with a peer in one run."""
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BENCHCLI = os.environ.get("BENCHCLI", str(ROOT / "build/benchcli"))
WORK = ROOT / "build/bench-data"

Words = Sequence[str | Path]


@dataclass
class Usage:
    wall: float
    cpu: float
    peak_mb: float


def measure(words: Words, codes: Sequence[int] = (0,)) -> Usage:
    """GNU time takes the peak, because a child of Python starts with Python's."""
    with tempfile.NamedTemporaryFile("r") as peak:
        began = time.perf_counter()
        child = subprocess.Popen(
            ["time", "-q", "-f", "%M", "-o", peak.name, *words],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in codes:
            raise SystemExit(f"exit {child.returncode} from {words}")
        return Usage(wall, usage.ru_utime + usage.ru_stime, int(peak.read()) / 1024)


def median(usages: Sequence[Usage]) -> Usage:
    return Usage(
        statistics.median(usage.wall for usage in usages),
        statistics.median(usage.cpu for usage in usages),
        statistics.median(usage.peak_mb for usage in usages),
    )


def side_by_side(rounds: int, *jobs: Callable[[], Usage]) -> list[Usage]:
    """Takes turns, so that a change in the machine's load falls on all alike."""
    taken = [[job() for job in jobs] for _ in range(rounds)]
    return [median(usages) for usages in zip(*taken)]


def show(what: str, ours: float, peer: float, unit: str, goal: str) -> None:
    print(f"{what:52} {ours:9.3f} / {peer:9.3f} {unit:2} = {ours / peer:8.4f}   {goal}", flush=True)
