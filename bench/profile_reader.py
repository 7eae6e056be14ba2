#!/usr/bin/env python3
"""benchcli top beside callgrind_annotate, on profiles from Xdebug and from callgrind.

Needs the package php-xdebug. Making the inputs takes a few minutes, once.
"""
import subprocess
from pathlib import Path

from harness import BENCHCLI, WORK, measure, show, side_by_side

CALL_HEAVY_PHP = r"""<?php
class Cart {
    private array $items = [];
    function add(string $name, int $price): void { $this->items[$name] = abs($price); }
    function total(): int { return array_sum(array_map(fn($p) => taxed($p), $this->items)); }
}
function taxed(int $price): int { return intdiv($price * 119, 100); }
function label(int $n): string { return strtoupper(substr(md5("item$n"), 0, 6)); }
function order(int $n): int {
    $cart = new Cart();
    for ($i = 0; $i < 5; $i++) $cart->add(label($n + $i), $n % 97);
    return $cart->total();
}
function batch(int $start): void { for ($n = 0; $n < 100; $n++) order($start + $n); }
for ($b = 0; $b < $argv[1]; $b++) batch(100 * $b);
"""

C_TO_COMPILE = """
#include <stdlib.h>
int sum(const int *a, int n) { int s = 0; for (int i = 0; i < n; i++) s += a[i] * i; return s; }
int *make(int n) { int *a = calloc(n, 4); while (n--) a[n] = n % 7 ? n : -n; return a; }
"""


def xdebug_profile(batches: int) -> Path:
    profile = WORK / f"xdebug-{batches}.out"
    if not profile.exists():
        (WORK / "calls.php").write_text(CALL_HEAVY_PHP)
        settings = ["mode=profile", "use_compression=0", f"output_dir={WORK}"]
        settings.append(f"profiler_output_name={profile.name}")
        options = [f"-dxdebug.{setting}" for setting in settings]
        php = ["php", "-n", "-dzend_extension=xdebug", *options]
        subprocess.run([*php, str(WORK / "calls.php"), str(batches)], check=True)
    return profile


def callgrind_profile(is_detailed: bool = True) -> Path:
    profile = WORK / ("cc1.out" if is_detailed else "cc1-plain.out")
    if not profile.exists():
        source = subprocess.check_output(["gcc", "-E", "-xc", "-"], input=C_TO_COMPILE.encode())
        cc1 = subprocess.check_output(["gcc", "-print-prog-name=cc1"], text=True).strip()
        valgrind = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={profile}"]
        if is_detailed:
            valgrind += ["--cache-sim=yes", "--branch-sim=yes", "--dump-instr=yes"]
            valgrind += ["--collect-jumps=yes", "--separate-callers=4"]
        compiler = [cc1, "-quiet", "-fpreprocessed", "-O0", "-o", "/dev/null"]
        subprocess.run([*valgrind, *compiler], input=source, check=True)
    return profile


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    short = xdebug_profile(200)
    profiles = [("Xdebug", short), ("callgrind", callgrind_profile())]
    for producer, profile in [*profiles, ("callgrind", callgrind_profile(is_detailed=False))]:
        [before] = side_by_side(5, lambda: measure([BENCHCLI, "top", profile]))
        peer = measure(["callgrind_annotate", "--auto=no", profile])
        [after] = side_by_side(5, lambda: measure([BENCHCLI, "top", profile]))
        what = f"top / callgrind_annotate, {producer} {profile.stat().st_size / 1e6:.1f} MB"
        show(f"{what}, CPU", (before.cpu + after.cpu) / 2, peer.cpu, "s", "at most 0.005")
        show(f"{what}, peak", after.peak_mb, peer.peak_mb, "MB", "")
    for producer, profile in profiles:
        flame, top = side_by_side(
            5,
            lambda: measure([BENCHCLI, "flame", "-o", WORK / "flame.svg", profile]),
            lambda: measure([BENCHCLI, "top", profile]),
        )
        show(f"flame / top, {producer}, CPU", flame.cpu, top.cpu, "s", "at most 3")
    long, usual = (measure([BENCHCLI, "top", path]) for path in (xdebug_profile(2000), short))
    show("peak on ten times the Xdebug file / on it", long.peak_mb, usual.peak_mb, "MB", "flat")


if __name__ == "__main__":
    main()
