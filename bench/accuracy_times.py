"""The native runs of accuracy.py. Times are kept until a variant's command or files change."""
import hashlib
import json
import os
import random
import statistics
import subprocess
from pathlib import Path

from accuracy_variants import DATA, Variant

TIMES = DATA / "times.json"
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C", "TZ": "UTC"}


def check_outputs(variants: list[Variant]) -> None:
    expected: dict[str, bytes] = {}
    for variant in variants:
        output = subprocess.check_output(variant.command, env=ENVIRONMENT)
        if variant.same_output and expected.setdefault(variant.job, output) != output:
            raise SystemExit(f"{variant}: the output differs from that of the job's first variant")


def cpu_seconds(variant: Variant) -> float:
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    child = os.posix_spawn(variant.command[0], variant.command, ENVIRONMENT, file_actions=silence)
    _, status, usage = os.wait4(child, 0)
    if status != 0:
        raise SystemExit(f"{variant}: exit {os.waitstatus_to_exitcode(status)}")
    return float(usage.ru_utime + usage.ru_stime)


def fingerprint(variant: Variant) -> str:
    digest = hashlib.sha256(repr(variant.command).encode())
    for word in filter(os.path.isfile, variant.command):
        digest.update(Path(word).read_bytes())
    return digest.hexdigest()


def lowest_quarter(times: list[float]) -> float:
    return statistics.mean(sorted(times)[: max(1, len(times) // 4)])


def real_seconds(variants: list[Variant], runs: int, retime: bool) -> dict[Variant, float]:
    """All variants of a job are timed together, so that they meet the same machine."""
    kept: dict[str, list[float]] = json.loads(TIMES.read_text()) if TIMES.exists() else {}
    keys = {variant: fingerprint(variant) for variant in variants}
    stale_jobs = {v.job for v in variants if retime or len(kept.get(keys[v], [])) < runs}
    stale = [variant for variant in variants if variant.job in stale_jobs]
    kept.update({keys[variant]: [] for variant in stale})
    for run in range(runs):
        random.Random(run).shuffle(stale)
        for variant in stale:
            kept[keys[variant]].append(cpu_seconds(variant))
    TIMES.write_text(json.dumps(kept))
    return {variant: lowest_quarter(kept[keys[variant]]) for variant in variants}
