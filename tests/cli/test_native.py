from pathlib import Path

from support import counts, failed_run, on_terminal, phases, read_csv, refusal, run, run_one, write

NATIVE = "--tool=native"


def test_a_native_row_has_times_and_no_counts(marks):
    row = run_one(NATIVE, "--valgrind", "/no/valgrind", "--", marks, "sleep", 200, "memory", 64)
    assert set(counts(row).values()) == {None} and (row["tool"], row["caches"]) == ("native", "")
    assert row["wall_us"] >= 200_000 + row["cpu_us"] // 2 and row["cpu_us"] > 0
    assert 64 << 10 <= row["peak_rss_kb"] < 70 << 10
    assert {run_one(marks)[name] for name in ("wall_us", "cpu_us", "peak_rss_kb")} == {None}


def test_each_phase_has_its_own_time_and_peak(marks):
    words = "+big memory 64 -big +idle sleep 200 -idle +child fork memory 32 exit wait -child"
    rows = phases(NATIVE, "--", marks, *words.split())
    assert rows["idle"]["wall_us"] >= 200_000 + rows["idle"]["cpu_us"] // 2
    assert rows["child"]["cpu_us"] > rows["idle"]["cpu_us"]
    assert {name: round(row["peak_rss_kb"] / 32768) for name, row in rows.items()} == {
        "": 2,
        "big": 2,
        "idle": 0,
        "child": 1,
    }


def test_a_shell_phase_takes_in_its_children(marks):
    mark = "[ -r /dev/null/benchcli/%s ]\n"
    lines = [
        mark % f"begin/{size}" + f"'{marks}' memory {size} +in -in\n" + mark % f"end/{size}"
        for size in (64, 32)
    ]
    rows = phases(NATIVE, write("a.sh", "".join(lines) + "true"))
    assert {name: round(row["peak_rss_kb"] / 32768) for name, row in rows.items()} == {
        "": 2,
        "64": 2,
        "64/in": 0,
        "32": 1,
        "32/in": 0,
    }


def test_the_peak_does_not_take_in_that_of_benchcli():
    code = "seq -f %0150g=1 9000 >stats"
    rows = run(NATIVE, "--runs", 12, "--counters-from", "stats", "--", "sh", "-c", code)
    assert rows[-1]["peak_rss_kb"] < rows[0]["peak_rss_kb"] + 1000


def test_warm_ups_run_first_and_give_no_row():
    words = [NATIVE, "--warmup", 2, "--runs", 3, "--counter", r"n=(\d+)"]
    rows = run(*words, "--", "sh", "-c", "echo >>log; wc -l <log")
    assert [row["counters"]["n"] for row in rows] == [3, 4, 5]
    assert Path("log").read_text() == "\n" * 5


def test_the_text_view_has_the_median_and_spread():
    write("s.sh", "echo >> runs; sleep 0.$(($(wc -l < runs) * 7 % 4))")
    shown = on_terminal("run", NATIVE, "--runs", 3, "-o", "h.csv", "--", "sh", "s.sh")
    low, median, high = sorted(int(row["wall_us"]) for row in read_csv("h.csv"))
    assert "3 native runs" in shown
    [line] = [line for line in shown.splitlines() if "wall time" in line]
    spread = f"{100 * (high - low) / median:.2f}%"
    assert line.split()[3:] == [f"{median:,}", f"{low:,}", f"{high:,}", spread]


def test_failures_and_options_that_need_valgrind():
    assert failed_run(NATIVE, "--", "false")[0]["wall_us"] is None
    assert failed_run(NATIVE, "--timeout", "0.1", "--", "sleep", "60")[0]["status"] == "timeout"
    assert "needs valgrind" in refusal("run", NATIVE, "--profiles", "p", "--", "true")
