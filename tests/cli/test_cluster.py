"""The recipes for several machines, on a real Slurm and under GNU parallel."""
import os
import signal
import subprocess
from pathlib import Path

import pytest
import slurm
import support
from support import BENCHCLI, ROOT, environment, processes_here, read_csv, wait_until, write

pytestmark = pytest.mark.slow
both = pytest.mark.parametrize("name", ["slurm", "parallel"])
HISTORY = "my results/h.csv"


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with slurm.cluster() as variables, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", variables["SLURM_CONF"])
        yield


def start(name, *words, count=3, history=HISTORY):
    home = Path(os.environ["TMPDIR"]).with_name("home")
    home.mkdir(exist_ok=True)
    more = {"HOME": str(home), "TMPDIR": str(home), "SLURM_CONF": os.environ["SLURM_CONF"]}
    return subprocess.Popen(
        [ROOT / f"scripts/benchcli-{name}", str(count), history, *words],
        env=environment(BENCHCLI=BENCHCLI, **more),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def finish(child):
    said, _ = child.communicate(timeout=300)
    return child.returncode, said


def recipe(*words, **options):
    return finish(start(*words, **options))


def queue():
    return subprocess.check_output(["squeue", "--noheader", "--format=%F"], text=True).split()


def statuses():
    return sorted((row["benchmark"], row["status"]) for row in read_csv(HISTORY))


def start_endless(name, *words):
    """Two benchmarks are finished when this returns, and the third is running."""
    endless = "sh -c 'touch started; sleep 600'"
    write("benchcli.ini", f"command = true\n[a]\n[b]\n[c]\ncommand = {endless}\n")
    child = start(name, *words, count=1)
    wait_until(Path("started").exists)
    return child


@both
def test_shards_become_one_batch_at_any_path(name):
    folder = Path("-a %j %a\\b\\\\ '\"{} {1} $x *\né\n").absolute()
    write(folder / "benchcli.ini", "command = true\n[a]\n[b]\n[c]\n")
    os.chdir(folder)
    history = Path(folder.name, "h %j.csv\n")
    for _ in range(2):
        assert recipe(name, "--", "--host", "all {}", history=history) == (0, "")
    rows = read_csv(history)
    assert sorted(row["benchmark"] for row in rows) == list("aabbcc")
    assert len({row["time_utc"] for row in rows}) == 2
    assert {row["host"] for row in rows} == {"all {}"}
    assert all((history.parent / row["profile"]).is_file() for row in rows)
    assert sorted(os.listdir(history.parent)) == [history.name, "profiles"]
    assert sorted(os.listdir()) == [folder.name, "benchcli.ini"]


@both
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_the_shards_and_keeps_the_finished_rows(name, number):
    child = start_endless(name)
    (os.killpg if number == signal.SIGINT else os.kill)(child.pid, number)
    status, said = finish(child)
    assert status == -number and "rows that were finished" in said
    assert statuses() == [("a", "ok"), ("b", "ok")]
    assert sorted(os.listdir("my results")) == ["h.csv", "profiles"]
    assert processes_here() == []


def test_an_interrupt_cancels_shards_that_are_waiting():
    write("benchcli.ini", "[a]\ncommand = true\n")
    wait_until(lambda: not queue())
    child = start("slurm", "--hold", "--wait", "--quiet")
    wait_until(queue)
    os.killpg(child.pid, signal.SIGINT)
    assert finish(child)[0] == -signal.SIGINT
    assert queue() == [] and os.listdir("my results") == []


def test_a_job_that_slurm_ends_keeps_its_finished_rows():
    child = start_endless("slurm", "--job-name=endless")
    subprocess.run(["scancel", "--name=endless"], check=True)
    status, said = finish(child)
    assert status == 2 and "shard 1 of 1 did not finish (CANCELLED on n1)" in said
    assert statuses() == [("a", "ok"), ("b", "ok")]


def test_a_benchmark_that_gets_the_jobs_signal_first_gives_no_row():
    write(
        "benchcli.ini", "[a]\ncommand = true\n[b]\ncommand = sh -c 'echo $$ >pid; exec sleep 600'\n"
    )
    os.mkdir("my results")
    child = support.start("run", "-o", HISTORY)
    wait_until(lambda: os.path.exists("pid") and os.path.getsize("pid"))
    child.send_signal(signal.SIGSTOP)
    benchmark = int(Path("pid").read_text())
    os.kill(benchmark, signal.SIGTERM)
    wait_until(lambda: str(benchmark) not in processes_here())
    child.terminate()
    child.send_signal(signal.SIGCONT)
    finish(child)
    assert statuses() == [("a", "ok")]


@both
def test_a_failed_benchmark_keeps_its_row_and_its_message(name):
    write("benchcli.ini", "[a]\ncommand = true\n[b]\ncommand = false\n")
    status, said = recipe(name)
    assert status == 3 and "exited with status 1" in said
    assert statuses() == [("a", "ok"), ("b", "failed")]


@both
def test_an_error_in_one_shard_keeps_the_others(name):
    write("benchcli.ini", "command = true\n[a]\n[b]\n[c]\n[d]\ntimeout = soon\n")
    assert recipe(name, count=4)[0] == 2
    assert "ok" in {row["status"] for row in read_csv(HISTORY)}


@pytest.mark.parametrize(
    "option, message", [("--partition=none", "invalid partition"), ("--test-only", "no job")]
)
def test_a_job_that_slurm_does_not_start_leaves_nothing(option, message):
    write("benchcli.ini", "[a]\ncommand = true\n")
    status, said = recipe("slurm", option)
    assert status == 2 and message in said and "did not finish" not in said
    assert os.listdir("my results") == []


def test_the_callers_own_output_file_loses_no_shard():
    write("benchcli.ini", "command = true\n[a]\n[b]\n[c]\ncommand = false\n")
    assert recipe("slurm", "--output=mine-%a.txt")[0] == 3
    assert len(read_csv(HISTORY)) == 3
    assert any("exited with status 1" in log.read_text() for log in Path().glob("mine-?.txt"))


def test_rows_that_cannot_be_merged_are_kept_with_a_command_that_adds_them():
    write("benchcli.ini", "[a]\ncommand = true\n")
    notes = write(HISTORY, "my notes\n")
    status, said = recipe("parallel")
    assert status == 2 and notes.read_text() == "my notes\n"
    notes.unlink()
    command = said.splitlines()[-1].replace("benchcli", '"$0"', 1)
    subprocess.run(["bash", "-c", command, BENCHCLI], env=environment(), check=True)
    assert statuses() == [("a", "ok")]


def test_a_mistake_is_refused_before_the_queue():
    for history, message in [("h.csv", "no benchcli.ini"), (".", "folder"), ("--hold", "before")]:
        status, said = recipe("slurm", history=history)
        assert status == 2 and message in said
    assert os.listdir() == []
