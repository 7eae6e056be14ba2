"""The recipes for several machines. A small script stands in for Slurm's sbatch."""
import os
import subprocess

import pytest
from support import BENCHCLI, PATH, ROOT, environment, read_csv, write

SBATCH = """#!/bin/bash
while [[ $1 == -* ]]; do
    case $1 in
    --array=1-*) count=${1#*-} count=${count##*-} ;;
    --output=*) log=${1#*=} ;;
    --partition=none) echo "sbatch: error: invalid partition" >&2 && exit 1 ;;
    esac
    shift
done
status=0
for task in $(seq "$count"); do
    SLURM_ARRAY_TASK_ID=$task sh "$@" >"${log//%a/$task}" 2>&1 || status=$?
done
exit $status
"""


def recipe(name, *words):
    tools = write("bin/sbatch", SBATCH, 0o755).parent
    os.makedirs("home", exist_ok=True)
    more = {"PATH": f"{tools}:{PATH}", "HOME": os.path.abspath("home"), "TMPDIR": os.getcwd()}
    return subprocess.run(
        [ROOT / f"scripts/benchcli-{name}", "4", "my results/h.csv", *words],
        env=environment(BENCHCLI=BENCHCLI, **more),
        capture_output=True,
        text=True,
    )


def test_slurm_shards_become_one_batch():
    write("benchcli.ini", "command = true\n[a]\n[b]\n[c]\n")
    for _ in range(2):
        done = recipe("slurm")
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    rows = read_csv("my results/h.csv")
    assert sorted(row["benchmark"] for row in rows) == list("aabbcc")
    assert len({row["time_utc"] for row in rows}) == 2
    assert all(os.path.exists(f"my results/{row['profile']}") for row in rows)
    assert sorted(os.listdir("my results")) == ["h.csv", "profiles"]


def test_a_failed_benchmark_under_slurm_keeps_its_row_and_its_message():
    write("benchcli.ini", "[a]\ncommand = true\n[b]\ncommand = false\n")
    done = recipe("slurm")
    assert done.returncode == 3 and "exited with status 1" in done.stderr
    rows = read_csv("my results/h.csv")
    assert {row["benchmark"]: row["status"] for row in rows} == {"a": "ok", "b": "failed"}


def test_a_job_that_slurm_refuses_leaves_nothing():
    write("benchcli.ini", "[a]\ncommand = true\n")
    done = recipe("slurm", "--partition=none")
    assert done.returncode == 2 and "invalid partition" in done.stderr
    assert os.listdir("my results") == []


def test_the_callers_own_output_file_loses_no_shard():
    write("benchcli.ini", "command = true\n[a]\n[b]\n[c]\n")
    assert recipe("slurm", "--output=mine-%a.txt").returncode == 0
    assert len(read_csv("my results/h.csv")) == 3 and os.path.exists("mine-1.txt")


@pytest.mark.parametrize("name", ["slurm", "parallel"])
@pytest.mark.parametrize("line, code", [("timeout = soon", 2), ("expect = never", 3)])
def test_an_error_is_told_from_a_failed_benchmark_and_other_shards_are_kept(name, line, code):
    write("benchcli.ini", f"command = true\n[a]\n[b]\n[c]\n[d]\n{line}\n")
    assert recipe(name).returncode == code
    assert "ok" in {row["status"] for row in read_csv("my results/h.csv")}
