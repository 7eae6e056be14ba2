#!/usr/bin/env python3
"""benchcli run beside the same valgrind command typed by hand."""
import shutil

from harness import BENCHCLI, ROOT, WORK, Usage, measure, show, side_by_side

SCRIPT = ROOT / "bench/examples/strings.php"
BY_HAND = [
    *["env", "-i", shutil.which("valgrind") or "valgrind", "--tool=cachegrind"],
    *["--cache-sim=yes", "--branch-sim=yes", "--vex-guest-chase=no", "--trace-children=yes"],
    *["--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64", "--vgdb=no"],
    f"--cachegrind-out-file={WORK}/by-hand.out",
    shutil.which("php") or "php",
]


def serial_loop(scripts: list[str]) -> Usage:
    return Usage(sum(measure([*BY_HAND, script]).wall for script in scripts), 0, 0)


def flood(size: str) -> Usage:
    return measure([BENCHCLI, "run", "--expect", "y", "--", "sh", "-c", f"yes | head -c {size}"])


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    ours, peer = side_by_side(
        15, lambda: measure([BENCHCLI, "run", SCRIPT]), lambda: measure([*BY_HAND, SCRIPT])
    )
    show("one run / valgrind by hand, wall", ours.wall, peer.wall, "s", "at most 1.03")

    suite = [str(shutil.copy(SCRIPT, WORK / f"suite-{i}.php")) for i in range(6)]
    ours, peer = side_by_side(
        3, lambda: measure([BENCHCLI, "run", "-j2", *suite]), lambda: serial_loop(suite)
    )
    show("6 scripts at -j2 / serial loop, wall", ours.wall, peer.wall, "s", "at most 0.56")
    show(
        "peak of any process, 4 GB of output / 4 MB",
        flood("4G").peak_mb,
        flood("4M").peak_mb,
        "MB",
        "flat",
    )


if __name__ == "__main__":
    main()
