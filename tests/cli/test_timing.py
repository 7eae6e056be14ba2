"""check and bisect also ask the clock. Each change here is large, so that any machine sees it."""
import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from repository import commit, snapshot, start_repository
from support import API, PROGRAMS, benchcli, needs_engine, needs_php_names, read_csv, run
from support import compile_c, git, tables, write, write_history
from test_nightly import nightly

pytestmark = needs_engine

SOURCE = (PROGRAMS / "unseen.c").read_text()
STEP_BY_FOLDER = """#include <unistd.h>
static volatile char bytes[1 << 16];
int main(void) {
    char folder[4096];
    int sum = 0;
    for (char *letter = getcwd(folder, sizeof folder); *letter; letter++) sum += *letter;
    for (int i = 0; i < 2; i++) bytes[8192 + i * (sum & 1) * 64] = 1;
}"""
needs_two_processors = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two")


def line_of(remark):
    return SOURCE[: SOURCE.index(f"/* {remark} */")].count("\n") + 1


def set_switches(**values):
    values = dict(WAITS=0, WORK=0, COUNTED=0, THREADS=0, LOCKS=0) | values
    write("flags", " ".join(f"-D{name}={value}" for name, value in values.items()))


def start_program(command="./app", flags="", **values):
    start_repository()
    shutil.copy(PROGRAMS / "unseen.c", "app.c")
    shutil.copy(API / "benchcli.h", ".")
    build = f"gcc -O1 -g -pthread {flags} $(cat flags) app.c -o app"
    write("benchcli.ini", f"build = {build}\n[app]\ncommand = {command}\n")
    write(".gitignore", "/app\n/benchcli-results\n")
    set_switches(**values)
    return commit("Start")


def verdicts(found, verdict="regression"):
    return {(row["phase"], row["metric"]) for row in found["changes"] if row["verdict"] == verdict}


def first_cause(found):
    cause = next(row for row in found["causes"] if row["metric"] == "time_us")
    return cause["function"], cause["line"]


def times(found, metric):
    return {row["phase"]: row for row in found["times"] if row["metric"] == metric}


@pytest.mark.parametrize(
    "command, flags", [("./app", ""), ("./app", "-static"), ("sh -c './app | cat'", "")]
)
def test_waiting_that_no_count_shows_is_a_regression_with_its_line(command, flags):
    start_program(command, flags)
    set_switches(WAITS=40)
    found = tables("check", code=1)
    assert verdicts(found) == {("", "time_us")}
    [change] = [row for row in found["changes"] if row["metric"] == "time_us"]
    assert change["after"] - change["before"] == pytest.approx(40000, rel=0.5)
    waiting = times(found, "waiting")[""]
    assert 0 < waiting["low"] <= waiting["percent"] <= waiting["high"] and waiting["pairs"] >= 16
    assert times(found, "cpu")[""]["percent"] < waiting["percent"] / 2
    assert first_cause(found) == ("wait_for_nothing", line_of("the wait"))


def test_timing_can_be_turned_off_or_given_a_limit():
    start_program()
    set_switches(WAITS=30)
    assert tables("check", "--no-timing")["times"] == []
    for limit in "time_us=off", "time_us=9000%", "time_us=90000", "instruction=9000%":
        assert tables("check", "--limit", limit)["times"]
    write("benchcli.ini", "timing = no\n" + Path("benchcli.ini").read_text())
    assert tables("check")["times"] == []


def test_a_slower_processor_time_has_its_line_from_samples():
    start_program()
    set_switches(WORK=2)
    text = benchcli("check", "--flames", "../flames", code=1).stdout
    assert re.search(r"\napp: counts within their limits, but \d+% slower \(\d+ to \d+%\)\n", text)
    assert re.search(r"time_us .* regression +spin, app.c:\d+", text)
    assert "work_natively" in Path("../flames/app.svg").read_text()


@pytest.mark.parametrize("flags", ["", "-static"])
def test_a_phase_has_times_of_its_own(flags):
    start_program(flags=flags)
    set_switches(WAITS=20)
    found = tables("check", "--phases", code=1)
    assert verdicts(found) == {("", "time_us"), ("changed", "time_us")}
    assert list(times(found, "cpu")) == ["", "same", "changed"]


def test_the_clock_clears_counts_that_it_contradicts_but_not_a_limit_of_the_users():
    start_program(WORK=3)
    set_switches(COUNTED=5)
    text = benchcli("check").stdout
    assert re.search(r"\napp: predicted cycles \+\d+%, but \d+% faster \(\d+ to \d+%\)\n", text)
    found = tables("check", "--limit", "instruction=2%", code=1)
    assert verdicts(found) == {("", "instruction")}
    assert ("", "predicted_cycles") in verdicts(found, "cleared")
    benchcli("check", "--no-timing", code=1)


@needs_php_names
@pytest.mark.parametrize(
    "change, metric",
    [
        ("(new SQLite3(':memory:'))->exec('SELECT 1');", "queries"),
        ("$more = str_repeat('y', 9 << 20);", "peak_memory"),
    ],
)
def test_the_clock_never_clears_queries_or_memory(change, metric):
    start_repository()
    write("a.php", "<?php usleep(60000);")
    commit()
    write("a.php", f"<?php {change}")
    assert ("", metric) in verdicts(tables("check", "a.php", code=1))


@needs_two_processors
def test_more_threads_that_finish_sooner_pass_and_a_lock_that_serialises_them_does_not():
    start_program(THREADS=1)
    set_switches(THREADS=2, COUNTED=24)
    benchcli("check", "--no-timing", code=1)
    assert times(tables("check"), "waiting")[""]["high"] < 0
    commit()
    set_switches(THREADS=2, COUNTED=24, LOCKS=1)
    found = tables("check", code=1)
    assert verdicts(found) == {("", "time_us")}
    assert first_cause(found) == ("take_share", line_of("the lock"))


def test_a_wait_after_threads_that_overlap_is_seen_and_idle_threads_are_not_blamed():
    start_program(THREADS=4)
    set_switches(THREADS=4, WAITS=30)
    found = tables("check", code=1)
    [change] = [row for row in found["changes"] if row["metric"] == "time_us"]
    assert change["after"] - change["before"] == pytest.approx(30000, rel=0.5)
    assert first_cause(found) == ("wait_for_nothing", line_of("the wait"))


PHP_WAIT = "$pair = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0); $read = [$pair[0]]; "
PHP_WAIT += "stream_select($read, $none, $none, 0, MICROSECONDS);"


def php_wait(microseconds):
    return PHP_WAIT.replace("MICROSECONDS", str(microseconds))


@needs_php_names
def test_a_warm_request_is_timed_without_the_cold_one():
    start_repository()
    page = "<?php\nfunction page() {{\n{}\n}}\n"
    page += "if (opcache_get_status(false)['opcache_statistics']['hits']) page(); else {{ {} }}"
    write("page.php", page.format(php_wait(1000), php_wait(1000)))
    commit()
    write("page.php", page.format(php_wait(1000), php_wait(30000)))
    assert list(
        times(tables("check", "--requests=4", "--limit=time_us=300%", "page.php"), "cpu")
    ) == ["warm"]
    write("page.php", page.format(php_wait(9000), php_wait(1000)))
    found = tables("check", "--requests=4", "page.php", code=1)
    assert verdicts(found) == {("warm", "time_us")} and first_cause(found) == ("page", 3)


PHPBENCH = f"""<?php class WaitBench {{
    function prepare() {{ {php_wait("1000 * BEFORE")} }}
    /** @BeforeMethods("prepare") */
    function benchWait() {{ {php_wait("1000 * WITHIN")} }}
}}"""
GOOGLE = """#include <benchmark/benchmark.h>
#include <poll.h>
static void wait(int time) { pollfd none = {-1}; poll(&none, 1, time); }
static void waits(benchmark::State &state) { wait(BEFORE); for (auto _ : state) wait(WITHIN); }
BENCHMARK(waits)->Iterations(2);
BENCHMARK_MAIN();"""
GO = """package x
import ("syscall"; "testing")
var sum int
func wait(time int64) {
    for i := 0; i < 1000000; i++ { sum += i }
    syscall.Select(1, &syscall.FdSet{}, nil, nil, &syscall.Timeval{Usec: 1000 * time})
}
func BenchmarkWait(b *testing.B) {
    wait(BEFORE); b.ResetTimer()
    for i := 0; i < b.N; i++ { wait(WITHIN) }
}"""


@pytest.mark.parametrize(
    "name, text, words",
    [
        ("WaitBench.php", PHPBENCH, ["WaitBench.php"]),
        ("a.cc", GOOGLE, ["--build=g++ a.cc -o a -lbenchmark", "a"]),
        ("a_test.go", GO, ["--build=go test -vet=off -c -o a a_test.go", "--iterations=2", "a"]),
    ],
    ids=["phpbench", "google", "go"],
)
@pytest.mark.slow
def test_a_framework_is_timed_only_while_its_timer_runs(name, text, words):
    start_repository()
    write(".gitignore", "/a\n")
    write(name, text.replace("BEFORE", "2").replace("WITHIN", "2"))
    commit()
    env = {"HOME": os.path.abspath("../home")}
    write(name, text.replace("BEFORE", "40").replace("WITHIN", "2"))
    assert tables("check", "--limit=time_us=200%", *words, env=env)["times"]
    write(name, text.replace("BEFORE", "2").replace("WITHIN", "12"))
    assert ("", "time_us") in verdicts(tables("check", *words, env=env, code=1))


@pytest.mark.slow
def test_python_is_timed_with_compiled_files_and_with_marks_that_only_the_kernel_sees():
    start_repository()
    mark = "os.path.exists('/dev/null/benchcli/{}/work')".format
    write("a.py", f"import os, part; {mark('begin')}; {mark('end')}")
    write("part.py", "")
    commit()
    write("part.py", "def unused(n):\n" + "    n = [n * 3 + 1, {n: n}]\n" * 5000)
    loose = [f"--limit={name}=100%" for name in ("instruction", "estimated_cycles", "peak_memory")]
    found = tables("check", "--phases", *loose, "a.py", code=None)
    assert list(times(found, "cpu")) == ["", "work"] and times(found, "cpu")[""]["low"] < 100


def check_script(before, after, *words, code=0):
    start_repository()
    write("a.sh", before)
    commit()
    write("a.sh", after)
    return benchcli("check", "--format=json", *words, "a.sh", code=code)


def test_a_benchmark_that_reaches_into_the_work_tree_is_not_timed_and_writes_nothing_there():
    os.symlink("project", "link")
    script = f"echo >{os.path.abspath('link')}/file"
    done = check_script(script + " # a", script + " # b")
    assert "a.sh was not timed, as it reaches into the work tree" in done.stderr
    assert json.loads(done.stdout)["times"] == [] and not os.path.exists("file")


@pytest.mark.parametrize("run_number", [3, 6], ids=["in its trial", "in a pair"])
def test_a_later_native_run_cannot_write_to_the_work_tree_either(run_number):
    os.symlink("project", "link")
    log, link = os.path.abspath("log"), os.path.abspath("link")
    script = f"echo >>{log}; [ $(wc -l <{log}) != {run_number} ] || echo >{link}/file || :"
    loose = [f"--limit={name}=off" for name in ("instruction", "estimated_cycles")]
    done = check_script(script + " # a", script + " # b", *loose)
    assert "was not timed, as it reaches" in done.stderr and not os.path.exists("file")


def test_a_benchmark_whose_later_runs_skip_its_work_is_not_timed():
    script = "[ -e done ] || {{ seq {} | sort >done; }}"
    done = check_script(script.format(5000), script.format(10000), code=1)
    assert "a.sh was not timed, as its first run differs" in done.stderr


def test_a_benchmark_that_cannot_run_twice_is_not_timed():
    done = check_script("mkdir made # a", "mkdir made # b")
    assert "a.sh was not timed, as in one more native run it exited with" in done.stderr


@pytest.mark.parametrize("words, is_told", [("$LD_PRELOAD", True), ("$$", False), ("same", False)])
def test_other_output_in_a_native_run_is_told(words, is_told):
    done = check_script(f"echo {words} # a", f"echo {words} # b")
    assert ("a.sh prints something else under valgrind" in done.stderr) == is_told


def test_only_a_benchmark_whose_files_changed_is_timed_and_no_base_is_remembered_for_it():
    start_repository()
    write("benchcli.ini", "[a]\ncommand = cat part\n[b]\ncommand = cat benchcli.ini\n")
    write("part", "a")
    commit()
    write("README", "")
    for _ in range(2):
        done = benchcli("check")
    assert "its counts are from an earlier check" in done.stdout
    write("part", "b")
    before = snapshot()
    assert {row["benchmark"] for row in tables("check")["times"]} == {"a"}
    assert snapshot() == before


def test_a_changed_file_that_is_read_through_a_link_from_outside_has_it_timed(tmp_path):
    start_repository()
    link = tmp_path / "current"
    write("benchcli.ini", f'[a]\nprepare = ln -sfn "$PWD" {link}\ncommand = cat {link}/part\n')
    write("part", "a")
    commit()
    write("README", "")
    assert not tables("check").get("times")
    write("part", "b")
    assert {row["benchmark"] for row in tables("check")["times"]} == {"a"}


def test_other_misses_alone_do_not_have_an_untouched_benchmark_timed():
    start_repository()
    write("a.c", STEP_BY_FOLDER)
    program = compile_c("a.c", "../a")
    commit()
    write("README", "")
    found = tables("check", "--", program)
    assert "data_l1_miss" in {row["metric"] for row in found["changes"]}
    assert not found.get("times")


def test_one_slow_run_does_not_accuse_a_work_tree_that_is_its_base(tmp_path):
    start_repository()
    write("a.sh", f"if mkdir {tmp_path}/has-run 2>/dev/null; then sleep 0.5; fi")
    commit()
    assert "No regression" in benchcli("check", "--tool=native", "a.sh").stdout


def test_the_native_tool_has_a_gate_in_check():
    start_program()
    set_switches(WORK=2)
    for _ in range(2):
        found = tables("check", "--tool=native", code=1)
        assert verdicts(found) == {("", "time_us")} and first_cause(found)[0] == "spin"


@pytest.mark.parametrize(
    "before, after, code, said",
    [
        ([10], [98], 1, "Regression"),
        ([10], [15], 0, "these runs cannot tell"),
        ([10, 11, 12, 10, 11], [15, 16, 15, 17, 15], 1, "Regression"),
        ([10, 11] * 9 + [30], [13, 14] * 9 + [13], 1, "Regression"),
        ([100, 101] * 10, [107, 108] * 10, 0, "No regression"),
        ([10, 20] * 10, [20, 12] * 10, 0, "No regression"),
    ],
)
@pytest.mark.parametrize("column", ["cpu_us", "time_us"])
def test_stored_times_have_a_gate(before, after, code, said, column):
    rows = [
        {"night": night, "tool": "native", column: 1000 * time}
        for night, runs in enumerate([before, after])
        for time in runs
    ]
    assert said in benchcli("compare", write_history("h.csv", *rows), code=code).stdout


def test_a_native_row_has_its_time_without_that_in_the_queue():
    spin = "i=0; while [ $((i += 1)) -lt 20000 ]; do :; done"
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0))), "sh", "-c"]
    with subprocess.Popen([*pinned, "while :; do :; done"], start_new_session=True) as busy:
        rows = run("--tool=native", "--runs=5", "--", *pinned, spin)
        busy.kill()
    best = min(rows, key=lambda row: row["time_us"] / row["cpu_us"])
    assert best["time_us"] < 1.2 * best["cpu_us"] < sum(row["wall_us"] for row in rows) / 5


@pytest.mark.slow
def test_bisect_finds_a_slowdown_past_a_rise_that_the_clock_clears():
    first = start_program(WORK=3)
    for values in dict(WORK=3), dict(COUNTED=5), dict(COUNTED=5):
        set_switches(**values)
        commit()
    set_switches(COUNTED=5, WAITS=90)
    guilty = commit("Wait")
    commit()
    found = tables("bisect", first, "main", code=1)
    [culprit] = found["culprit"]
    assert (culprit["revision"], culprit["metric"]) == ("g" + guilty, "time_us")
    assert (culprit["function"], culprit["line"]) == ("wait_for_nothing", line_of("the wait"))
    assert times(found, "waiting")[""]["low"] > 0


def test_the_nightly_mail_and_report_have_a_slowdown_until_it_is_mended():
    start_program()
    options = ["--bisect", "--build", "gcc -O1 -g -pthread $(cat flags) app.c -o app"]

    def headline():
        page = Path("benchcli-results/report.html").read_text()
        return html.unescape(re.search("<p id=headline[^>]*>(.*)</p>", page)[1]), page

    assert nightly(*options) == ""
    set_switches(WAITS=30)
    guilty = commit("Wait")
    commit()
    place = f"wait_for_nothing, app.c:{line_of('the wait')}"
    mail = nightly(*options, code=1)
    assert f'{guilty} "Wait"' in mail and place in mail
    commit()
    assert nightly(*options) == ""
    said, page = headline()
    assert said.startswith("1 of 1 benchmark is worse") and guilty in said and place in page
    assert [bool(row["time_us"]) for row in read_csv("benchcli-results/bisected.csv")] == [True] * 2
    set_switches()
    commit()
    assert nightly(*options) == ""
    assert "Regressions that were fixed" in headline()[1] or "partly undone" in headline()[1]


def test_the_nightly_job_times_a_commit_that_replaces_the_last_nights():
    start_program()
    options = ["--bisect", "--build", "gcc -O1 -g -pthread $(cat flags) app.c -o app"]
    commit()
    assert nightly(*options) == ""
    set_switches(WAITS=30)
    git("commit", "-qam", "Rewritten", "--amend")
    assert '"Rewritten"' in nightly(*options, code=1)
