#!/usr/bin/env python3
"""Long histories: compare beside libcsv alone, and trend and report beside compare."""
import csv
import datetime
import random
import subprocess
from pathlib import Path

from harness import BENCHCLI, ROOT, WORK, measure, show, side_by_side

BENCHMARKS = 100


def make_history(nights: int) -> Path:
    """One real row, repeated with steps; every other benchmark has threads and is noisy."""
    path = WORK / f"history-{nights}.csv"
    if path.exists():
        return path
    script = ROOT / "bench/examples/sort.php"
    real = subprocess.check_output([BENCHCLI, "run", str(script)], text=True)
    [row] = csv.DictReader(real.splitlines())
    counts = {name: int(value) for name, value in row.items() if value.isdigit() and int(value) > 9}
    chance = random.Random(1)
    levels = [1.0] * BENCHMARKS
    with path.open("w") as file:
        writer = csv.DictWriter(file, list(row), lineterminator="\n")
        writer.writeheader()
        for night in range(nights):
            row["time_utc"] = str(datetime.datetime(1998, 1, 1, 3) + datetime.timedelta(night))
            row["revision"] = f"g{chance.getrandbits(48):012x}"
            for number in range(BENCHMARKS):
                if chance.random() < 0.005:
                    levels[number] *= chance.choice([0.93, 1.07])
                scale = levels[number] * (1 + number % 2 * chance.gauss(0, 0.003))
                scaled = {name: int(count * scale) for name, count in counts.items()}
                own = {"benchmark": f"bench/case-{number}.php", "thread_sleeps": number % 2 * 50}
                writer.writerow({**row, **scaled, **own})
    return path


def time_history(nights: int) -> None:
    history = make_history(nights)
    rows = f"{BENCHMARKS * nights:,} rows"
    # An old report is read before it is replaced, and may be far larger than the new one.
    for old in WORK.glob("report.*"):
        old.unlink()
    peer, compare, trend, only_new, page, table = side_by_side(
        3,
        lambda: measure([ROOT / "build/bench/csv_only", history]),
        lambda: measure([BENCHCLI, "compare", history], codes=(0, 1)),
        lambda: measure([BENCHCLI, "trend", history], codes=(0, 1)),
        lambda: measure([BENCHCLI, "trend", "--new", history], codes=(0, 1)),
        lambda: measure([BENCHCLI, "report", history, "-o", WORK / "report.html"]),
        lambda: measure([BENCHCLI, "report", history, "-o", WORK / "report.csv"]),
    )
    show(f"compare / libcsv alone, {rows}, CPU", compare.cpu, peer.cpu, "s", "at most 3")
    show(f"compare / libcsv alone, {rows}, peak", compare.peak_mb, peer.peak_mb, "MB", "flat")
    show(f"trend / libcsv alone, {rows}, wall", trend.wall, peer.wall, "s", "")
    show(f"compare / libcsv alone, {rows}, wall", compare.wall, peer.wall, "s", "")
    # Half of a workbook's time is zlib's, and most of the rest libxlsxwriter's printf calls.
    book = measure([BENCHCLI, "report", history, "-o", WORK / "report.xlsx"])
    usages = {"trend": trend, "trend --new": only_new, ".html": page, ".csv": table, ".xlsx": book}
    for name, usage in usages.items():
        goal = "no goal" if usage is book else "at most 5"
        remark = f"{goal}; peak {usage.peak_mb:.0f} MB"
        show(f"{name} / compare, {rows}, CPU", usage.cpu, compare.cpu, "s", remark)


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    time_history(1000)
    time_history(10000)
