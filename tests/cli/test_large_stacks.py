"""What becomes of stacks that are very deep, or very many."""
import pytest
from support import (
    PORTABLE,
    benchcli,
    compile_c,
    folded,
    functions,
    needs_php_names,
    phases,
    run,
    tables,
    write,
)

pytestmark = needs_php_names

SPIN = "function spin($n) { while ($n--); }"


def chain(depth, steps):
    text = "".join(f"function f{n}() {{ f{n + 1}(); }}\n" for n in range(depth))
    return f"<?php {SPIN}\n{text}function f{depth}() {{ spin({steps}); }}\nf0();"


def test_what_is_folded_makes_inclusive_costs_lower_bounds_but_not_a_function():
    rows = phases("--profiles=kept", write("a.php", chain(4100, 999999)))
    profile = rows[""]["profile"]
    assert sum(folded(profile).values()) == rows[""]["instruction"]
    assert {row["bound"] for row in functions("--inclusive", profile).values()} == {"at least"}
    assert {row["bound"] for row in functions("--callers=f9", profile).values()} == {"at least"}
    assert "past the limit on stacks" in benchcli("top", "--inclusive", profile).stdout
    assert "bound" not in functions(profile)["spin"]
    exact = phases("--function=f4050", "a.php")["f4050"]["instruction"]
    assert exact > functions(profile)["spin"]["Ir"] > 999999


@pytest.mark.parametrize("depth, causes", [(3900, ["f3900"]), (4100, [])])
def test_a_change_in_what_is_folded_has_no_cause(depth, causes):
    for steps in 99999, 999999:
        benchcli("run", "-o", "h.csv", "--profiles=kept", write("a.php", chain(depth, steps)))
    found = tables("compare", "h.csv", code=1)["causes"]
    assert [row["function"] for row in found if row["metric"] == "instruction"] == causes


def test_deep_recursion_through_several_functions_keeps_inclusive_costs_and_callers():
    text = f"""<?php {SPIN}
        function a($n) {{ $n < 0 ? spin(999999) : ($n % 3 ? b($n) : c($n)); }}
        function b($n) {{ $n > 1 ? a($n - 1) : late(); }}
        function c($n) {{ a($n - 1); }}
        function late() {{ c(-5); }}
        function start() {{ a(9000); }}"""
    [row] = run("--profiles=kept", write("a.php", text + "start();"))
    found = functions("--inclusive", row["profile"])
    spin = found["spin"]["Ir"]
    assert "(folded)" not in found and spin < found["late"]["Ir"] < spin + 9999
    assert [found[name]["calls"] for name in "abc"] == [9001, 6000, 3001]
    callers = functions("--callers=c", row["profile"])
    assert (callers["a"]["calls"], callers["late"]["calls"]) == (3000, 1)
    assert callers["late"]["Ir"] < spin + 9999 and callers["a"]["Ir"] == found["c"]["Ir"]


def branches(name, depth):
    """Each function calls the next from two lines, so the stacks double at each level."""
    calls = [f"{name}{n + 1}();\n" * 2 for n in range(depth)] + ["mt_rand();"]
    return "".join(f"function {name}{n}() {{\n{body}}}\n" for n, body in enumerate(calls))


@pytest.mark.slow
def test_a_cold_request_leaves_room_for_the_warm_ones():
    is_warm = "opcache_get_status(false)['opcache_statistics']['hits']"
    text = f"<?php {branches('cold', 19)}{branches('warm', 14)}{is_warm} ? warm0() : cold0();"
    rows = phases("--requests=4", "--profiles=kept", write("a.php", text))
    profile = rows[""]["profile"]
    assert "(folded)" in functions("--inclusive", "--phase=cold", profile)
    found = functions("--inclusive", "--phase=warm", profile)
    assert "(folded)" not in found and found["warm14"]["calls"] == 2**14
    assert found["{php}"]["Ir"] == rows["warm"]["instruction"]


def test_many_stacks_in_many_requests_add_up():
    text = f"<?php {branches('f', 14)}f0();"
    rows = phases("--requests=6", "--profiles=kept", write("a.php", text))
    profile = rows[""]["profile"]
    for name in "cold", "warm":
        found = functions("--inclusive", "--phase", name, profile)
        assert found["f14"]["calls"] == 2**14
        assert found["{php}"]["predicted_cycles"] == rows[name]["predicted_cycles"]
    assert functions(profile)["f14"]["calls"] == 6 * 2**14


def test_profile_shows_a_warm_request_unless_it_is_told_another_phase():
    write("a.php", f"<?php {SPIN} spin(9);")

    def count(*words):
        rows = tables("profile", "--all", "--requests=3", *words, "a.php")["functions"]
        return {row["function"]: row["calls"] for row in rows}

    assert count()["spin"] == count("--phase=cold")["spin"] == 1 and count("--phase=")["spin"] == 3
    assert count() == count("--phase=warm") != count("--phase=cold")


@pytest.mark.parametrize("options", [[], [PORTABLE]])
def test_many_stacks_of_code_without_lines_add_up(options):
    """The engine sends its sums at each mark, and with so little room also when they fill it."""
    depth = 16
    bodies = [f"f{n + 1}(); g{n + 1}();" for n in range(depth)] + ["steps++;"]
    text = "#include <stdlib.h>\nvolatile int steps;\n"
    for n in reversed(range(depth + 1)):
        text += f"void f{n}() {{ {bodies[n]} }} void g{n}() {{ {bodies[n]} }}\n"
    text += """int main() {
        getenv("/dev/null/benchcli/begin/calls"); f0(); getenv("/dev/null/benchcli/end/calls"); }"""
    compile_c(write("a.c", text), "a", "-O0", "-g0", "-static")
    rows = phases("--profiles=kept", *options, "--", "sh", "-c", "ulimit -v 1000000; exec ./a")
    found = functions("--phase=calls", rows[""]["profile"])
    assert "(folded)" not in found
    assert sum(row["Ir"] for row in found.values()) == rows["calls"]["instruction"]
    assert sum(row["I1mr"] for row in found.values()) == rows["calls"]["instruction_l1_miss"]
    for n in range(1, depth + 1):
        first, second = found[f"f{n}"], found[f"g{n}"]
        assert first["calls"] == second["calls"] == 2 ** (n - 1)
        assert first["Ir"] == second["Ir"]
