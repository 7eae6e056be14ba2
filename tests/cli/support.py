"""Drives the real binary. BENCHCLI names it; TEST_VALGRIND may name a folder to lead PATH."""
import csv
import datetime
import io
import json
import os
import platform
import re
import subprocess
import time
from pathlib import Path

import pytest

BENCHCLI = os.environ["BENCHCLI"]
ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
API = ROOT / "src/api"
PROGRAMS = Path(__file__).parent / "programs"
PATH = ":".join(filter(None, [os.environ.get("TEST_VALGRIND"), "/usr/bin:/bin"]))
PASSED_ON = (
    "TMPDIR",
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
    "ASAN_OPTIONS",
    "UBSAN_OPTIONS",
    "TSAN_OPTIONS",
    "G_SLICE",
    "G_DEBUG",
)

ENGINE = Path(BENCHCLI).with_name("benchcli-engine")
MACHINE = platform.machine()
HAS_ENGINE = MACHINE in ("x86_64", "aarch64")
needs_engine = pytest.mark.skipif(not HAS_ENGINE, reason="the engine is for x86-64 and arm64")
needs_x86 = pytest.mark.skipif(MACHINE != "x86_64", reason="needs x86-64")
engine = pytest.param("engine", marks=needs_engine)
PORTABLE = "--valgrind-arg=--engine-backend=ir"

# Root in a namespace with one user cannot become another.
HAS_ALL_USERS = "4294967295" in Path("/proc/self/uid_map").read_text()

PHP_VERSION = subprocess.check_output(["php", "-r", "echo PHP_VERSION_ID;"], env={"PATH": PATH})
FOLLOWS_PHP = int(PHP_VERSION) >= 80100 and HAS_ENGINE
needs_php_names = pytest.mark.skipif(not FOLLOWS_PHP, reason="the engine follows PHP 8.1 and later")

COUNTS = """instruction instruction_l1_miss instruction_l2_miss data data_read data_write
    data_l1_miss data_l1_miss_read data_l1_miss_write data_l2_miss data_l2_miss_read
    data_l2_miss_write l2 l2_read l2_write l2_miss l2_miss_read l2_miss_write branch
    branch_conditional branch_indirect branch_misprediction branch_conditional_misprediction
    branch_indirect_misprediction""".split()
ENGINE_COUNTS = """system_calls syncs round_trips queries io_bytes sleep_us page_faults allocations
    peak_memory predicted_cycles""".split()
FIRST_COLUMNS = [
    *"time_utc benchmark phase status".split(),
    *COUNTS,
    *"""estimated_cycles calls wall_us cpu_us peak_rss_kb counters exit_code processes output_hash
    revision label tool caches runtime libc host profile command""".split(),
]


COLUMNS = [
    *FIRST_COLUMNS,
    "threads",
    "thread_sleeps",
    "script",
    "setup",
    "subject",
    "author",
    "position",
    *ENGINE_COUNTS,
    "time_us",
]
LATER_COLUMNS = COLUMNS[len(FIRST_COLUMNS) :]


def environment(**more):
    kept = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
    return {"PATH": PATH, **kept, **more}


def without_xsl():
    """Variables for PHP. That extension seeds a table by the time, which only the engine fixes."""
    code = "echo php_ini_scanned_files();"
    files = subprocess.check_output(["php", "-r", code], env={"PATH": PATH}, text=True)
    for path in map(Path, re.findall(r"[^,\s]+", files)):
        if "xsl" not in path.name:
            write(f"../ini/{path.name}", path.read_text())
    return {"PHP_INI_SCAN_DIR": os.path.abspath("../ini")}


def benchcli(*words, code=0, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 600, **options}
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(
        [BENCHCLI, *map(str, words)], env=environment(**env or {}), encoding="utf-8", **options
    )
    if code is None:  # Any verdict will do.
        code = min(max(done.returncode, 0), 2)
    if done.returncode != code:
        print(done.stdout, done.stderr, sep="\n")  # An assertion would shorten them.
    assert done.returncode == code
    return done


def start(*words, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen([BENCHCLI, *map(str, words)], env=environment(), text=True, **options)


def tables(command, *words, **options):
    return json.loads(benchcli(command, "--format", "json", *words, **options).stdout)


def run(*words, **options):
    return tables("run", *words, **options)["results"]


def run_one(*words, **options):
    [row] = run(*words, **options)
    return row


def failed_run(*words, **options):
    """The row and the message of a run that must exit 3 with no counts."""
    done = benchcli("run", "--format", "json", *words, code=3, **options)
    [row] = json.loads(done.stdout)["results"]
    assert set(counts(row).values()) == {None}
    return row, done.stderr


def refusal(*words, **options):
    done = benchcli(*words, code=2, **options)
    assert not done.stdout
    return done.stderr


def counts(row):
    return {name: row[name] for name in COUNTS}


def write(name, text, mode=0o644):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    path.chmod(mode)
    return path


def read_csv(path, **options):
    text = Path(path).read_bytes().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline=""), strict=True, **options))


def compile_c(source, output, *flags, compiler="gcc"):
    # Clang takes the % in the tests' TMPDIR for a pattern.
    words = [compiler, "-O1", "-g", "-pthread", source, "-o", output, *flags]
    subprocess.run(words, env={"PATH": os.environ["PATH"]}, check=True)
    return Path(output).absolute()


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *words], text=True).strip()


def wait_until(condition):
    deadline = time.monotonic() + 45
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def processes_here():
    """Other processes whose working folder is this test's own."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if os.readlink(link) == os.getcwd() and int(link.parent.name) != os.getpid():
                found.append(link.parent.name)
        except OSError:
            pass
    return found


def on_terminal(*words, columns=100, env=None):
    """What a terminal shows for stdout and stderr."""
    leader, follower = os.openpty()
    subprocess.run(["stty", "cols", str(columns), "-onlcr"], stdin=follower, check=True)
    child = subprocess.Popen(
        [BENCHCLI, *map(str, words)],
        env=environment(TERM="xterm", **env or {}),
        stdin=follower,
        stdout=follower,
        stderr=follower,
    )
    os.close(follower)
    shown = b""
    try:
        while piece := os.read(leader, 65536):
            shown += piece
    except OSError:
        pass
    os.close(leader)
    assert child.wait() in (0, 1, 3), shown
    return shown.decode()


def write_history(name, *rows):
    """Each row is a dict of the columns that matter; `night` counts days from 1 January 2026."""
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for row in rows:
        usual = {"time_utc": night(row.get("night", 0)), "benchmark": "a", "status": "ok"}
        writer.writerow({**usual, **row})
    return write(name, text.getvalue())


def night(number):
    return str(datetime.datetime(2026, 1, 1, 3) + datetime.timedelta(days=number))


def phases(*words, **options):
    return {row["phase"]: row for row in run("--phases", *words, **options)}


def folded(*words):
    """From each stack of `flame` to its self cost, or to its two costs."""
    benchcli("flame", "-o", "stacks.folded", *words)
    found = [re.fullmatch(r"(.*?)((?: \d+)+)", line) for line in read_lines("stacks.folded")]
    costs = {match[1]: [int(word) for word in match[2].split()] for match in found}
    return {stack: cost[0] if len(cost) == 1 else tuple(cost) for stack, cost in costs.items()}


def read_lines(path):
    return Path(path).read_text().splitlines()


def functions(*words):
    return {row["function"]: row for row in tables("top", "--all", *words)["functions"]}
