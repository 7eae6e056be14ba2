"""Changes whose real cost the instructions miss, or get the wrong way round."""
import pytest
from support import benchcli, compile_c, needs_engine, needs_x86, run_one, tables, write

pytestmark = needs_engine

PROGRAM = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
enum { N = 1 << 18 };
unsigned long words[N], sum = 7, other = 3, ten = 10, seed = 1;
struct node { struct node *next; char rest[56]; } nodes[N];
static unsigned long draw(void) { return (seed = seed * 6364136223846793005 + 1) >> 33; }
static void link_nodes(unsigned long step)
{ for (unsigned long i = 0; i < N; i++) nodes[i].next = &nodes[(i * step + 1) %% N]; }
__attribute__((noipa)) static void work(void) {
%s
}
int main(void) { work(); return !(sum + other + words[9]); }
"""

REPEAT = "for (int round = 0; round < 8; round++) "
EACH = "for (unsigned long i = 0; i < N; i++) "
CHAIN = "unsigned long a = sum, b = other; " + REPEAT + EACH + "{ %s } sum = a + b;"
WALK = "link_nodes(%d); struct node *n = nodes; " + EACH + "n = n->next; sum = (long)n;"
BRANCH = (
    EACH + "words[i] = %s; " + REPEAT + EACH + "if (words[i] & 1) ((volatile long *)&sum)[0] = i;"
)
BUFFER = (
    REPEAT * 2 + "{ char *p = %s; for (int i = 0; i < N; i += 64) ((volatile char *)p)[i] = 1; %s }"
)
CLEAR = REPEAT * 3 + '{ %s; __asm__ volatile("" ::: "memory"); }'

# Each has the faster way first.
CHANGES = {
    "division": (CHAIN % "a = ~a / 10;", CHAIN % "a = ~a / ten;"),
    "chain": (CHAIN % "a += i * i * i * i;", CHAIN % "a = a * a * i + 1;"),
    "atomic": (
        REPEAT + EACH + "++*(volatile long *)&sum;",
        REPEAT + EACH + "__sync_fetch_and_add(&sum, 1);",
    ),
    "pointer chasing": (WALK % 1, WALK % 40501),
    "random branches": (
        BRANCH % "(draw(), i < 500 ? draw() : words[i - 500])",
        BRANCH % "draw()",
    ),
    "system calls": (
        "FILE *file = tmpfile(); for (int i = 0; i < 20000; i++) fwrite(&i, 4, 1, file);",
        "int file = fileno(tmpfile()); for (int i = 0; i < 20000; i++) sum += write(file, &i, 4);",
    ),
    "fresh pages": (BUFFER % ("(char *)words", ""), BUFFER % ("sbrk(N)", "sbrk(-N);")),
    "rep string": (
        CLEAR % 'void *to = words; long size = 8192; __asm__ volatile("rep stosb" '
        ': "+D"(to), "+c"(size) : "a"(0))',
        CLEAR % "for (int i = 0; i < 1024; i++) ((volatile long *)words)[i] = 0",
    ),
}


def measure(work, history):
    program = compile_c(write("a.c", PROGRAM % work), "a", "-O2", "-w")
    return run_one("--profiles=kept", "-o", history, program)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[needs_x86] * (name == "rep string")) for name in CHANGES]
)
def test_the_slower_way_is_a_regression_on_its_line_and_the_faster_is_none(name):
    fast, slow = map(measure, CHANGES[name], ["fast.csv", "slow.csv"])
    assert slow["predicted_cycles"] > 1.1 * fast["predicted_cycles"]
    causes = tables("compare", "fast.csv", "slow.csv", code=1)["causes"]
    cause = next(row for row in causes if row["metric"] == "predicted_cycles")
    assert (cause["function"], cause["line"]) == ("work", 12)
    benchcli("compare", "slow.csv", "fast.csv")
