#!/usr/bin/env python3
"""
Usage: profiling.py [NAME]...
A run that keeps a profile, beside a plain run and beside callgrind with both simulations, and one
with --data beside a plain run.
It needs the packages that running.py needs, and php-twig and nlohmann-json3-dev.
"""
import os
import shutil
import statistics
import subprocess
import sys

from harness import ROOT, WORK, Words, measure, side_by_side
from running import BY_HAND, CACHE, PHP, by_engine, list_long_programs

PROFILES = WORK / "profiles"
CALLGRIND = [word.replace("cachegrind", "callgrind") for word in BY_HAND]
FIBONACCI = "function fib($n) { return $n < 2 ? $n : fib($n - 1) + fib($n - 2); } fib(32);"
JSON = """#include <nlohmann/json.hpp>
int main() {
    nlohmann::json list;
    for (int i = 0; i < 200; i++) list.push_back({{"id", i}, {"tags", {"a", std::to_string(i)}}});
    for (int i = 0; i < 600; i++) list = nlohmann::json::parse(list.dump());
}"""


def list_programs() -> dict[str, Words]:
    programs = list_long_programs()
    compiler = ["g++", "-O2", "-g", "-xc++", "-", "-o", str(WORK / "json")]
    subprocess.run(compiler, input=JSON, text=True, check=True)
    programs["nlohmann/json"] = [WORK / "json"]
    programs["PHP fibonacci"] = [PHP, "-r", FIBONACCI]
    programs["sort.php"] = [PHP, ROOT / "bench/examples/sort.php"]
    return programs


def compare(name: str, command: Words) -> tuple[float, float, float]:
    shutil.rmtree(PROFILES, ignore_errors=True)
    peer = measure([*CALLGRIND, *command])
    plain, profiled, with_data = side_by_side(
        3,
        lambda: by_engine("--", *command),
        lambda: by_engine("--profiles", PROFILES, "--", *command),
        lambda: by_engine("--data", "--profiles", WORK / "data-profiles", "--", *command),
    )
    shutil.rmtree(WORK / "data-profiles")
    size = max(path.stat().st_size for path in PROFILES.iterdir()) / 1e6
    print(
        f"{name:16} {profiled.cpu:7.2f} s {peer.cpu / profiled.cpu:9.1f}x"
        f" {profiled.cpu / plain.cpu:9.2f} {profiled.peak_mb:6.0f} MB {size:6.2f} MB"
        f" {with_data.cpu / plain.cpu:7.2f} {with_data.peak_mb:6.0f} MB",
        flush=True,
    )
    return peer.cpu / profiled.cpu, profiled.cpu / plain.cpu, with_data.cpu / plain.cpu


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    os.environ["XDG_CACHE_HOME"] = str(CACHE)
    programs = list_programs()
    print(f"{'':17} CPU time  callgrind plain run      peak   profile  --data      peak")
    faster, slower, data = zip(
        *(compare(name, programs[name]) for name in sys.argv[1:] or programs)
    )
    mean = statistics.geometric_mean
    print(f"{'geometric mean':26} {mean(faster):9.1f}x {mean(slower):9.2f} {mean(data):27.2f}")


if __name__ == "__main__":
    main()
