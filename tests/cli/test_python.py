"""Python's compiled files raise no alarm, and a script sees them and its warnings as they are."""
import os
import subprocess
from pathlib import Path

import pytest
from support import benchcli, counts, failed_run, needs_engine, run_one, write

pytestmark = needs_engine

PRICES = "".join(f"def price_{i}(n): return n + {i}\n" for i in range(99))


def compile_all(*options):
    subprocess.run(["/usr/bin/python3", "-m", "compileall", "-qf", *options, "."], check=True)


def list_tree():
    return {path: path.stat().st_mtime_ns for path in Path().rglob("*")}


def test_compiled_files_raise_no_alarm_and_none_is_written():
    write("shop/__init__.py", "")
    write("shop/prices.py", PRICES)
    script = write("a.py", "from shop import prices; print(prices.price_7(1))")

    def measure():
        before = list_tree()
        row = run_one("-o", "../h.csv", "--expect=^8$", script)
        assert list_tree() == before
        return counts(row)

    absent = measure()
    compile_all()
    fresh = measure()
    assert benchcli("compare", "../h.csv").stdout.startswith("No regression")
    assert fresh["instruction"] == pytest.approx(absent["instruction"], rel=0.001)
    os.utime("shop/prices.py", (1_700_000_000.25, 1_700_000_000.25))
    assert measure() == fresh
    compile_all("--invalidation-mode=checked-hash")
    write("shop/prices.py", PRICES + "# A remark.\n")
    assert measure()["instruction"] == pytest.approx(fresh["instruction"], abs=200)


def test_python_runs_the_source_as_it_is_now():
    script = write("a.py", "import b")
    for text in "print(1)", "print(2)":
        os.utime(write("b.py", text), (1_700_000_000, 1_700_000_000))
        run_one(f"--expect=^{text[6]}$", script)
        compile_all()
    write("b.py", "print(")
    assert "SyntaxError" in failed_run(script)[1]


def test_a_file_that_is_never_checked_is_the_one_that_runs():
    write("b.py", "print('compiled')")
    compile_all("--invalidation-mode=unchecked-hash")
    write("b.py", "print('source')")
    run_one("--expect=^compiled$", write("a.py", "import b"))


def test_a_script_finds_the_folder_of_compiled_files():
    write("out/module.py", "")
    compile_all()
    text = """import os; os.path.exists('out'); os.path.isdir('out')
print(sorted(os.listdir('out')), os.stat('out').st_nlink)"""
    links = os.stat("out").st_nlink
    run_one(rf"--expect=^\['__pycache__', 'module.py'\] {links}$", write("a.py", text))


def test_a_warning_of_the_compiler_reaches_the_script():
    write("warns.py", PRICES + "if price_1(1) is 1: pass")
    script = write("a.py", "import warns")
    assert "SyntaxError" in failed_run("--interpreter=python3 -W error", script)[1]
    compile_all()
    assert "Warning" not in benchcli("run", "-o", "../h.csv", "--show-output", script).stderr
    os.utime("warns.py", (1, 1))
    run_one("-o", "../h.csv", "--expect=SyntaxWarning", script)
    assert "python_compiled (unset) -> warns.py" in benchcli("compare", "../h.csv", code=2).stdout
