"""How the cost grows with a suite's parameter."""
import pytest
from support import benchcli, compile_c, tables, write

PROGRAM = """#include <stdlib.h>
int main(int argc, char **argv)
{ long n = atol(argv[1]); for (volatile long i = 0; i < WORK; i++); }"""
SUITE = """[work]
script = work
parameter n = 100, 300, 1000
parameter other = 100, x
args = {n} {other}
"""


def measure(work, output):
    compile_c(write("work.c", PROGRAM), "work", f"-DWORK={work}")
    return benchcli("run", "-o", output, "--format", "text").stdout


def test_the_summary_has_the_exponent_and_compare_its_change():
    write("benchcli.ini", SUITE)
    summary = measure("50 * n", "a.csv")
    assert "work (n={n}, other=x)    100 to 1000  n^1.00" in summary
    assert "total" not in summary
    measure("70 * n", "b.csv")
    assert "growth" not in tables("compare", "a.csv", "b.csv", code=1)
    measure("n * n", "c.csv")
    changes = tables("compare", "a.csv", "c.csv", code=1)["growth"]
    assert [(c["before"], c["after"]) for c in changes] == [pytest.approx((1, 2), abs=0.02)] * 2
