#!/usr/bin/env python3
"""
Usage: running.py [short] [long] [native] [suite] [memory]
The whole of benchcli run, beside cachegrind typed by hand with both simulations.
It needs the packages time, php-parser, python3, gzip, zstd and sqlite3.
"""
import csv
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from harness import BENCHCLI, ROOT, WORK, Usage, Words, measure, side_by_side

CACHE = WORK / "cache"
EXAMPLES = ROOT / "bench/examples"
BUILT = Path(BENCHCLI).parent / "bench/examples"
BY_HAND = [
    *["env", "-i", "PYTHONHASHSEED=0", shutil.which("valgrind") or "valgrind"],
    *["--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes", "--vex-guest-chase=no"],
    *["--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64", "--vgdb=no"],
    f"--cachegrind-out-file={WORK}/by-hand.out",
]
PHP = "/usr/bin/php"
PORTABLE = "--valgrind-arg=--engine-backend=ir"
QUERIES = """
    create table t (a integer primary key, b text, c integer);
    with recursive n (i) as (select 1 union all select i + 1 from n where i < 120000)
    insert into t select i, printf('%x', i * 2654435761 % 1000003), i * 7919 % 1000 from n;
    create index by_b on t (b);
    select c, count(*), max(b) from t group by c order by 2 desc limit 3;
"""


def by_engine(*words: str | Path) -> Usage:
    return measure([BENCHCLI, "run", "--tool=engine", "-o", WORK / "rows.csv", *words])


def first_run(command: Words) -> Usage:
    shutil.rmtree(CACHE, ignore_errors=True)
    return by_engine("--", *command)


def by_portable_back_end(command: Words) -> Usage:
    """The first of its two runs makes the translations that the second uses."""
    by_engine(PORTABLE, "--", *command)
    return by_engine(PORTABLE, "--", *command)


def compare(name: str, command: Words, rounds: int) -> tuple[float, float, float]:
    """Prints a line, and returns the speed-ups of a first run, a later one and a portable one."""
    peer, first, later, portable = side_by_side(
        rounds,
        lambda: measure([*BY_HAND, *command]),
        lambda: first_run(command),
        lambda: by_engine("--", *command),
        lambda: by_portable_back_end(command),
    )
    row = list(csv.DictReader((WORK / "rows.csv").open()))[-1]
    print(
        f"{name:16} {int(row['instruction']) / 1e6:7,.0f} M"
        f" {100 * int(row['data_l1_miss']) / int(row['data']):5.1f}% {peer.cpu:9.2f} s"
        f" {peer.cpu / first.cpu:8.1f}x {peer.cpu / later.cpu:5.1f}x"
        f" {max(first.peak_mb, later.peak_mb) / peer.peak_mb:7.2f}"
        f" {peer.cpu / portable.cpu:8.1f}x",
        flush=True,
    )
    return peer.cpu / first.cpu, peer.cpu / later.cpu, peer.cpu / portable.cpu


def print_heading() -> None:
    print(f"\n{'':13} instructions D1 miss cachegrind first run   kept  memory  portable")


def short_programs() -> None:
    print_heading()
    (WORK / "empty.php").write_text("<?php\n")
    for script in [WORK / "empty.php", *sorted(EXAMPLES.glob("*.php"))]:
        compare(script.name, [PHP, script], 9)
    for name in ("branches", "matrix", "passes"):
        compare(name, [BUILT / name], 9)


def make_inputs() -> None:
    library = sorted(Path("/usr/lib").glob("python3*/**/*.py"))
    (WORK / "text").write_bytes(b"".join(path.read_bytes() for path in library)[:10_000_000])
    [decimal] = Path("/usr/lib").glob("python3*/_pydecimal.py")
    (WORK / "source.py").write_bytes(decimal.read_bytes() * 2)
    headers = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True).split()
    source = ROOT / "src/parse/callgrind/body.c"
    gcc = ["gcc", "-E", "-D_GNU_SOURCE", f"-I{ROOT}/src", *headers, "-o"]
    subprocess.run([*gcc, WORK / "source.i", source], check=True)


def list_long_programs() -> dict[str, Words]:
    make_inputs()
    parser = sorted(Path("/usr/share/php/PhpParser").glob("*.php"))
    cc1 = subprocess.check_output(["gcc", "-print-prog-name=cc1"], text=True).strip()
    return {
        "php-parse": [PHP, "/usr/bin/php-parse", "--pretty-print", *parser * 2],
        "python tokenize": ["/usr/bin/python3", "-m", "tokenize", WORK / "source.py"],
        "gzip": ["/usr/bin/gzip", "-c", WORK / "text"],
        "sqlite3": ["/usr/bin/sqlite3", ":memory:", QUERIES],
        "cc1 -O2": [cc1, "-quiet", "-O2", WORK / "source.i", "-o", "/dev/null"],
        "zstd -12": ["/usr/bin/zstd", "--single-thread", "-12", "-c", WORK / "text"],
    }


def long_programs() -> None:
    commands = list_long_programs()
    print_heading()
    first, later, portable = zip(*(compare(name, command, 3) for name, command in commands.items()))
    print(
        f"{'geometric mean':45} {statistics.geometric_mean(first):8.1f}x"
        f" {statistics.geometric_mean(later):5.1f}x {statistics.geometric_mean(portable):16.1f}x"
    )


def compare_with_native(name: str, command: Words) -> None:
    by_engine("--", *command)
    native, ours = side_by_side(3, lambda: measure(command), lambda: by_engine("--", *command))
    print(f"{name:16} {ours.cpu / native.cpu:5.1f} times a native run", flush=True)


def native_runs() -> None:
    print()
    for name, command in list_long_programs().items():
        compare_with_native(name, command)


def suite() -> None:
    examples = [EXAMPLES / name for name in ("hash_lookup.php", "sort.php", "strings.php")]
    scripts = [shutil.copy(examples[i % 3], WORK / f"suite-{i}.php") for i in range(12)]

    def serial_loop() -> Usage:
        return Usage(sum(measure([*BY_HAND, PHP, script]).wall for script in scripts), 0, 0)

    def with_empty_cache() -> Usage:
        shutil.rmtree(CACHE, ignore_errors=True)
        return by_engine("-j2", *scripts)

    peer, first, later = side_by_side(
        3, serial_loop, with_empty_cache, lambda: by_engine("-j2", *scripts)
    )
    print(
        f"\n12 PHP scripts at -j2, beside a serial loop of {peer.wall:.1f} s:"
        f" {peer.wall / first.wall:.1f}x at first, {peer.wall / later.wall:.1f}x later"
    )


def memory() -> None:
    def peak(size: str) -> float:
        return by_engine("--expect", "y", "--", "sh", "-c", f"yes | head -c {size}").peak_mb

    def peak_of_loop(steps: int) -> float:
        return by_engine("--", PHP, "-r", f"for ($i = 0; $i < {steps}; $i++) md5($i);").peak_mb

    peak("4M")
    print(f"\npeak memory with 4 GB of output, beside 4 MB: {peak('4G') / peak('4M'):.2f}")
    peak_of_loop(10**4)
    print(f"with 1,000 times the steps: {peak_of_loop(10**7) / peak_of_loop(10**4):.2f}")


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    os.environ["XDG_CACHE_HOME"] = str(CACHE)
    parts = {
        "short": short_programs,
        "long": long_programs,
        "native": native_runs,
        "suite": suite,
        "memory": memory,
    }
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
