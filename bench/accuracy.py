#!/usr/bin/env python3
"""How well benchcli's estimates follow real CPU time, over the changes between variants of a job.

The error is that of a change's ratio, as a geometric mean. "Wrong" counts the changes of over 10%
for which the estimate moved the other way, or by under 1%. Tune weights on the part "fit" only.

The pairs are in accuracy/, and the real projects are listed with their parts in
accuracy_projects.py. Only the projects of the chosen part are built. They need x86-64, micromamba,
and Debian's g++ and clang. "fit" also needs rapidjson-dev, uthash-dev and libutfcpp-dev, and
"held-out" needs nlohmann-json3-dev, libfmt-dev and libeigen3-dev.
"""
import argparse
import itertools
import json
import math
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from accuracy_times import ENVIRONMENT, check_outputs, real_seconds
from accuracy_variants import Variant, list_variants
from harness import BENCHCLI

__all__ = ["Variant", "list_variants"]

ESTIMATES = ("instruction", "estimated_cycles", "predicted_cycles")

Values = dict[Variant, float]
Change = tuple[Variant, Variant]


@dataclass
class Score:
    error_percent: float
    wrong: int
    large_changes: int


def count(variant: Variant) -> dict[str, float]:
    """Leaves out the estimates that were not measured."""
    settings = [f"--env={name}={value}" for name, value in ENVIRONMENT.items()]
    words = [BENCHCLI, "run", "--format", "json", *settings, "--", *variant.command]
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{variant}: benchcli failed:\n{done.stderr}")
    row = json.loads(done.stdout)["results"][0]
    return {name: float(row[name]) for name in ESTIMATES if row.get(name)}


def take_estimates(variants: list[Variant]) -> dict[str, Values]:
    with ThreadPoolExecutor(2) as pool:
        rows = dict(zip(variants, pool.map(count, variants)))
    return {name: {v: row[name] for v, row in rows.items() if name in row} for name in ESTIMATES}


def list_changes(variants: list[Variant]) -> list[Change]:
    return [(a, b) for a, b in itertools.combinations(variants, 2) if a.job == b.job]


def score(changes: list[Change], real: Values, estimate: Values) -> Score:
    # Each change is taken in the direction in which it is slower, so its order does not matter.
    slowdowns = [sorted(change, key=lambda variant: real[variant]) for change in changes]
    ratios = [(real[b] / real[a], estimate[b] / estimate[a]) for a, b in slowdowns]
    error = statistics.mean(abs(math.log(guess / truth)) for truth, guess in ratios)
    large = [guess for truth, guess in ratios if truth > 1.1]
    return Score(100 * math.expm1(error), sum(guess < 1.01 for guess in large), len(large))


def quotient(top: float, bottom: float) -> str:
    return f"{top / bottom:.2f}" if bottom else "-"


def show_scores(title: str, variants: list[Variant], real: Values, of: dict[str, Values]) -> None:
    changes = list_changes(variants)
    if not changes:
        print(f"\n{title}: not measured")
        return
    print(f"\n{f'{title}: {len(changes)} changes':36} {'error':>8} {'wrong':>5}")
    scores = {}
    for name, values in of.items():
        if not all(variant in values for variant in variants):
            print(f"{name:36} not measured")
            continue
        found = scores[name] = score(changes, real, values)
        print(f"{name:36} {found.error_percent:7.1f}% {found.wrong:5} of {found.large_changes}")
    new, old = scores.get("predicted_cycles"), scores.get("estimated_cycles")
    if new and old:
        errors = quotient(new.error_percent, old.error_percent)
        wrongs = quotient(new.wrong, old.wrong)
        print(f"{'predicted_cycles / estimated_cycles':36} {errors:>8} {wrongs:>5}")


def show_details(variants: list[Variant], real: Values, estimates: dict[str, Values]) -> None:
    """Ratios are to the job's first variant."""
    print(f"{'':48} {'real':>16}", *(f"{name:>16}" for name in estimates))
    print(f"{'':48} {'ms':>8} {'ratio':>7}", *[f"{'ratio':>8} {'per ns':>7}"] * len(estimates))
    firsts: dict[str, Variant] = {}
    for variant in variants:
        first, seconds = firsts.setdefault(variant.job, variant), real[variant]
        cells = [
            f"{values[variant] / values[first]:8.3f} {values[variant] / seconds / 1e9:7.2f}"
            if variant in values and first in values
            else f"{'-':>8} {'-':>7}"
            for values in estimates.values()
        ]
        print(f"{variant!s:48} {seconds * 1e3:8.2f} {seconds / real[first]:7.3f}", *cells)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--part", choices=["fit", "held-out", "all"], default="held-out")
    parser.add_argument("--runs", type=int, default=24, metavar="N", help="native runs of each")
    parser.add_argument("--retime", action="store_true", help="do not use the kept times")
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--details", action="store_true", help="list each variant")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    variants = list_variants(arguments.part)
    if arguments.build_only:
        return
    check_outputs(variants)
    real = real_seconds(variants, arguments.runs, arguments.retime)
    estimates = take_estimates(variants)
    if arguments.details:
        show_details(variants, real, estimates)
    for group in ("pairs", "projects"):
        members = [variant for variant in variants if variant.group == group]
        show_scores(f"{group}, {arguments.part}", members, real, estimates)


if __name__ == "__main__":
    main()
