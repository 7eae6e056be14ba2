"""PHP is asked for its setup again only if it has started from other files."""
import os
import time
from pathlib import Path

import pytest
from support import compile_c, needs_engine, run_one, write

pytestmark = needs_engine

COUNTER = """#define _GNU_SOURCE
    #include <stdlib.h>
    #include <string.h>
    __attribute__((constructor)) static void count(int count, char **words) {
        char name[] = "asked/XXXXXX";
        if (count > 2 && strstr(words[count - 1], "benchcli-setup")) mkdtemp(name);
    }"""


def let_files_age():
    """No answer is kept for files that have just changed."""
    time.sleep(3.1)


@pytest.fixture(name="measure")
def measure_fixture():
    """A function that gives a run's setup, and whether PHP was asked for it."""
    library = compile_c(write("counter.c", COUNTER), "counter.so", "-shared", "-fPIC", "-w")
    settings = "max_input_vars=11", "max_input_nesting_level=${LIMIT}", "sendmail_from=hunter2@x"
    write("ini/a.ini", "\n".join(settings))
    write("a.php", "<?php\n")
    Path("asked").mkdir()
    variables = {"PHP_INI_SCAN_DIR": "ini", "XDG_CACHE_HOME": os.path.abspath("../cache")}

    def measure(*words, limit=100):
        before = len(os.listdir("asked"))
        options = [f"--env=LD_PRELOAD={library}", f"--env=LIMIT={limit}"]
        row = run_one(*options, *(words or ["a.php"]), env=variables)
        return row["setup"].split(), len(os.listdir("asked")) > before

    return measure


def test_a_kept_setup_is_the_same_and_has_no_secret(measure):
    let_files_age()
    setup, was_asked = measure()
    assert was_asked and "php.max_input_vars=11" in setup
    assert measure() == measure(write("b.php", "<?php echo 1;")) == (setup, False)
    [kept] = Path("../cache/benchcli/setups").iterdir()
    assert "max_input_vars" in kept.read_text() and "hunter2" not in kept.read_text()
    kept.write_text(kept.read_text().replace("max_input_vars=11", "max_input_vars=12"))
    assert [measure(), measure()] == [(setup, True), (setup, False)]


def test_any_change_is_seen(measure):
    let_files_age()
    assert [measure()[1], measure()[1]] == [True, False]
    assert "php.max_input_nesting_level=200" in measure(limit=200)[0]
    assert "php.max_input_vars=9" in measure("--", "php", "-dmax_input_vars=9", "a.php")[0]

    settings = Path("ini/a.ini")
    times = settings.stat()
    settings.write_text(settings.read_text().replace("11", "12"))
    os.utime(settings, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert [measure()[1], measure()[1]] == [True, True]
    write("later.ini", "max_input_vars=13\n")
    let_files_age()
    assert "php.max_input_vars=12" in measure()[0]

    os.symlink("../later.ini", "ini/b.ini")
    assert "php.max_input_vars=13" in measure()[0]
    os.remove("ini/b.ini")
    assert "php.max_input_vars=12" in measure()[0]


def test_a_script_that_starts_php_is_always_asked(measure):
    """What it gives PHP may come from anywhere."""
    script = '#!/bin/sh\nread digits < digits\nexec php -dmax_input_vars=$digits "$@"\n'
    write("bin/php", script, 0o755)
    let_files_age()
    for digits in 5, 6:
        write("digits", f"{digits}\n")
        assert f"php.max_input_vars={digits}" in measure("--interpreter=bin/php", "a.php")[0]


def test_a_file_that_came_and_went_is_a_change(measure):
    """PHP is asked a moment after the benchmark has started, and may have seen it."""
    let_files_age()
    assert [measure()[1], measure()[1]] == [True, False]
    write("ini/b.ini", "max_input_vars=13\n")
    os.remove("ini/b.ini")
    let_files_age()
    assert [measure()[1], measure()[1]] == [True, False]
