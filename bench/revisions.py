#!/usr/bin/env python3
"""check beside the same job typed by hand, and what the git commands add to their runs."""
import os
import shutil
import subprocess

from harness import BENCHCLI, WORK, Usage, measure, side_by_side
from running import BY_HAND, CACHE, EXAMPLES, PHP

PROJECT = WORK / "project"
OTHER = WORK / "project-base"
SCRIPTS = [f"bench/suite-{i}.php" for i in range(12)]
COMMITS = 8


def git(*words: str) -> None:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


def make_project() -> None:
    """It has 1,000 tracked files that the benchmarks do not read."""
    for folder in PROJECT, OTHER:
        shutil.rmtree(folder, ignore_errors=True)
    (PROJECT / "bench").mkdir(parents=True)
    os.chdir(PROJECT)
    for i, script in enumerate(SCRIPTS):
        shutil.copy(EXAMPLES / ("hash_lookup.php", "sort.php", "strings.php")[i % 3], script)
    for i in range(1000):
        (PROJECT / f"src/{i % 40}").mkdir(parents=True, exist_ok=True)
        (PROJECT / f"src/{i % 40}/{i}.php").write_text(f"<?php // {i}\n" * 200)
    git("init", "-b", "main")
    for i in range(COMMITS + 1):
        (PROJECT / "notes").write_text(str(i))
        git("add", "-A")
        git("commit", "-m", str(i))


def total(usages: list[Usage]) -> Usage:
    return Usage(sum(usage.wall for usage in usages), 0, 0)


def by_hand() -> Usage:
    usages = [measure(["git", "worktree", "add", "--detach", OTHER, "HEAD~"])]
    usages += [
        measure([*BY_HAND, PHP, tree / name]) for tree in (OTHER, PROJECT) for name in SCRIPTS
    ]
    return total([*usages, measure(["git", "worktree", "remove", OTHER])])


def check(*words: str) -> Usage:
    return measure([BENCHCLI, "check", "HEAD~", "bench", "-j2", *words])


def check_with_no_cache() -> Usage:
    shutil.rmtree(CACHE, ignore_errors=True)
    return check()


def run(*words: str) -> Usage:
    (WORK / "past.csv").unlink(missing_ok=True)
    return measure([BENCHCLI, "run", "bench", "-j2", "-o", WORK / "past.csv", *words])


def main() -> None:
    os.environ["XDG_CACHE_HOME"] = str(CACHE)
    make_project()
    peer, cold, first, second, runs = side_by_side(
        3,
        by_hand,
        check_with_no_cache,
        lambda: check("--fresh"),
        check,
        lambda: run("--profiles", str(WORK / "profiles")),
    )
    print(
        f"check at -j2, beside {peer.wall:.1f} s by hand: "
        f"{peer.wall / cold.wall:.1f}x with no translations,"
    )
    print(
        f"  {peer.wall / first.wall:.1f}x for both sides, "
        f"{peer.wall / second.wall:.1f}x the second time"
    )
    print(f"the second check, beside its runs alone: {second.wall / runs.wall:.3f}")
    past, plain = side_by_side(
        3,
        lambda: run("--revisions", f"HEAD~{COMMITS}.."),
        lambda: total([run() for _ in range(COMMITS)]),
    )
    print(f"run --revisions, beside its runs alone: {past.wall / plain.wall:.3f}")


if __name__ == "__main__":
    main()
