#!/usr/bin/env python3
"""Makes the README's pictures from bench/shop, with two planted regressions. Needs chromium."""
import os
import shutil
import subprocess
from pathlib import Path

from harness import BENCHCLI, ROOT, WORK

SHOP = WORK / "shop"
SUITE = """[orders]
command = php orders.php

[import]
command = php -r 'require "shop.php"; load_stock(20000);'

[prices]
command = php -r 'require "shop.php"; for ($i = 0; $i < 20000; $i++) format_price($i);'
"""
COMMITS = [
    ("Add the shop", "", ""),
    ("Name the prices' unit", "$prices = [];", "$prices = []; // in cents"),
    (
        "Trim the zeros of prices",
        "number_format($cents / 100, 2)",
        "rtrim(number_format($cents / 100, 2), '0')",
    ),
    ("Say when an item is back", "sold out", "back soon"),
    (
        "Simplify the stock lookup",
        "isset($this->prices[$id])",
        "in_array($id, array_keys($this->prices))",
    ),
    ("Close the list items", "back soon", "back soon</li>"),
]


def run(*words: str | Path, codes: tuple[int, ...] = (0,)) -> None:
    done = subprocess.run(words, cwd=SHOP, capture_output=True, text=True)
    if done.returncode not in codes:
        raise SystemExit(done.stderr)


def photograph(page: str, picture: str, height: int) -> None:
    options = ["--headless", "--hide-scrollbars", f"--window-size=1100,{height}"]
    options += ["--no-sandbox"] * (os.geteuid() == 0)
    run("chromium", *options, f"--screenshot={ROOT / 'docs' / picture}", (SHOP / page).as_uri())


def main() -> None:
    shutil.rmtree(SHOP, ignore_errors=True)
    shutil.copytree(ROOT / "bench/shop", SHOP)
    (SHOP / "benchcli.ini").write_text(SUITE)
    run("git", "init")
    run("git", "add", ".")
    source = SHOP / "shop.php"
    identity = ["-c", "user.name=example", "-c", "user.email=example@example.invalid"]
    for subject, old, new in COMMITS:
        source.write_text(source.read_text().replace(old, new))
        run("git", *identity, "commit", "-am", subject)
    run(BENCHCLI, "run", "--revisions", "HEAD", "-o", "history.csv", "--profiles", "profiles")
    run(BENCHCLI, "report", "history.csv", "-o", "report.html")
    sides = ["--before", "HEAD~2", "--after", "HEAD~1"]
    run(BENCHCLI, "flame", "history.csv", "--filter", "orders", *sides, "-o", "flame.svg")
    photograph("report.html", "report.png", 980)
    photograph("flame.svg", "flame.png", 340)


if __name__ == "__main__":
    main()
