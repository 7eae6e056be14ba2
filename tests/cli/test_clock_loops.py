"""A program that loops until some time has passed gets no counts. Others may read the clock."""
from pathlib import Path

import pytest
from repository import commit, start_repository
from support import benchcli, compile_c, failed_run, needs_engine, run_one, write

pytestmark = needs_engine

SOURCE = """#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
static volatile long sum;
static void work(long n) { for (long i = 0; i < SIZE * n; i++) sum += i; }
static double now(void)
{ struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
int main(int argc, char **argv)
{
    double start = now();
    if (argc > 2) fputc('x', fopen(argv[2], "a"));
    if (!strcmp(argv[1], "loops")) while (now() - start < 0.2) work(1);
    if (!strcmp(argv[1], "times-out")) for (int i = 0; i < 500 && now() - start < 99; i++) work(1);
    if (!strcmp(argv[1], "logs")) for (int i = 0; i < 500; i++) work(1), printf("%f\\n", now());
    if (!strcmp(argv[1], "polls")) while (now() - start < 0.1) work(1), usleep(5000);
    if (!strcmp(argv[1], "times-itself")) work(500), printf("%f\\n", now() - start);
}
"""
MESSAGE = "until some time has passed"


@pytest.fixture
def program():
    return compile_c(write("clock.c", SOURCE), "clock", "-DSIZE=1000")


def test_a_loop_by_the_clock_gets_no_counts(program):
    row, message = failed_run("--", program, "loops")
    assert row["status"] == "incomplete" and MESSAGE in message


def test_other_uses_of_the_clock_are_counted(program):
    for use in "times-out", "logs", "polls", "times-itself":
        assert run_one("--", program, use)["status"] == "ok"


def test_run_does_not_repeat_what_writes_a_file(program):
    run_one("--", program, "logs", "trace")
    assert Path("trace").read_text() == "x"


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ["php", "-r", "for ($end = microtime(true) + 0.2; microtime(true) < $end;) md5('x');"],
        ["python3", "-c", "import time\nt = time.time()\nwhile time.time() < t + 0.2: 9 ** 99"],
        ["python3", "-m", "timeit", "-r3", "sum(range(100))"],
    ],
    ids=["php", "python", "timeit"],
)
def test_scripts_that_loop_by_the_clock(command):
    assert MESSAGE in failed_run("--", *command)[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ["php", "-r", "for ($i = 0; $i < 2000; $i++) echo date('c'), uniqid(), md5($i);"],
        [
            "python3",
            "-c",
            "import asyncio, logging\nasync def main():\n for i in range(300):\n"
            "  await asyncio.wait_for(asyncio.sleep(0), 60); logging.error(i)\nasyncio.run(main())",
        ],
    ],
    ids=["php", "python"],
)
def test_scripts_that_only_read_the_clock(command):
    assert run_one("--", *command)["status"] == "ok"


@pytest.mark.slow
def test_check_does_not_pass_a_loop_by_the_clock_that_writes_a_file():
    start_repository()
    write("clock.c", SOURCE)
    write("benchcli.ini", "build = sh build\n[loop]\ncommand = ./clock loops report\n")
    write("build", "gcc -O1 -DSIZE=1000 clock.c -o clock")
    commit()
    write("build", "gcc -O1 -DSIZE=2000 clock.c -o clock")
    assert MESSAGE in benchcli("check", "--no-timing", code=3).stderr
