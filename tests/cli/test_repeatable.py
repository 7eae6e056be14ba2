"""The same benchmark gives the same 24 counts, however benchcli was started."""
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import ENGINE, compile_c, counts, on_terminal, read_csv, run, run_one, write

SCRIPTS = {
    "a.php": "<?php $a = []; for ($i = 0; $i < 999; $i++) $a['k' . $i] = $i; echo count($a);",
    "a.py": "print(len({str(i) for i in range(999)}))",
    "a.pl": "my %h = map { $_ => 1 } 1..999; print scalar(keys %h);",
    "a.sh": "i=0; while [ $i -lt 99 ]; do i=$((i + 1)); done; echo $i",
    "a.bash": "for ((i = 0; i < 99; i++)); do a[i]=$i; done; echo ${#a[@]}",
    # With gems, Ruby collects garbage at start-up, and reads the clock to time that.
    "a.rb": "#!/usr/bin/ruby --disable-gems\nputs (1..999).to_h { |i| [i.to_s, i] }.size",
}
CLUTTER = {f"CLUTTER_{i}": "x" * i for i in range(30)}
CLUTTER.update(LANG="de_DE.UTF-8", VALGRIND_OPTS="--cache-sim=no", PYTHONUNBUFFERED="1")


def start_oddly():
    os.dup2(0, 7)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.signal(signal.SIGQUIT, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    for limit, value in (resource.RLIMIT_STACK, 4 << 20), (resource.RLIMIT_NOFILE, 500):
        resource.setrlimit(limit, (value, resource.getrlimit(limit)[1]))


def pid_digits():
    child = subprocess.Popen(["true"])
    child.wait()
    return len(str(child.pid))


def three_ways(target):
    plain = run_one(target)
    odd = run("-j2", "--runs=2", f"./{target.name}", env=CLUTTER, preexec_fn=start_oddly)
    on_terminal("run", "-o", "terminal.csv", target, env=CLUTTER)
    shown = {name: int(count) for name, count in counts(read_csv("terminal.csv")[-1]).items()}
    return [counts(plain), *map(counts, odd), shown]


@pytest.mark.parametrize("name", [*SCRIPTS, "c"])
def test_cron_a_cluttered_shell_and_a_terminal_agree(name):
    if name == "c":
        source = write("a.c", '#include <stdio.h>\nint main(void) { return puts("hi") < 0; }')
        target = compile_c(source, "program")
    else:
        target = write(name, SCRIPTS[name])
    write(".valgrindrc", "--branch-sim=no\n")
    write("terminal.csv", "")
    # A shell spells out its parent's id, at a cost that depends on the number of digits. And under
    # any tool, about one Ruby in thirty finds another leftover value when it scans its stack. A
    # dependence on the environment would show in every try.
    for _ in range(5):
        digits = pid_digits()
        found = three_ways(target)
        if pid_digits() == digits and (name != "a.rb" or found == [found[0]] * 4):
            break
    if name == "a.rb" and run_one(target)["threads"] > 1:
        # Since 3.3, Ruby starts a timer thread, whose timing moves a hundred instructions.
        instructions = [row["instruction"] for row in found]
        assert max(instructions) - min(instructions) < 500
    else:
        assert found == [found[0]] * 4


def test_a_forking_program_repeats(tree):
    first, second = run("--runs=2", "--", tree, "fork-exec", 1000)
    assert counts(first) == counts(second)


def test_a_seed_fixes_random_numbers():
    script = write("a.php", "<?php echo mt_rand(), random_int(0, PHP_INT_MAX);")
    first, second = run("--seed=1", "--runs=2", script)
    assert first["output_hash"] == second["output_hash"]
    assert run_one("--seed=2", script)["output_hash"] != first["output_hash"]


def shown_environment(*options, env):
    run_one(*options, "--", "sh", "-c", "env > seen", env=env)
    return dict(line.split("=", 1) for line in Path("seen").read_text().splitlines())


def test_variables_that_select_code_are_kept_and_others_dropped():
    given = {"PYTHONPATH": "/a", "PHPRC": "/b", "LD_LIBRARY_PATH": "/c", "EDITOR": "ed"}
    seen = shown_environment("--env", "SIZE=3", env=given)
    assert [seen.get(name) for name in [*given, "SIZE"]] == ["/a", "/b", "/c", None, "3"]
    assert shown_environment("--keep-env", env=given)["EDITOR"] == "ed"


def test_the_callers_interpreter_is_used_and_leads_the_path():
    write("own/perl", '#!/bin/sh\necho "$PATH" > seen\n', 0o755)
    own = Path("own").absolute()
    run_one(write("script", "#!/usr/bin/env perl\n"), env={"PATH": f"{own}:/usr/bin:/bin"})
    assert Path("seen").read_text().startswith(f"{own}:/usr/local/sbin:")


def test_a_virtualenv_is_not_lost():
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", "venv"], check=True)
    script = write("a.py", "import sys; print(sys.prefix)")
    path = f"{Path('venv/bin').absolute()}:/usr/bin:/bin"
    assert run_one("--expect", "/venv$", script, env={"PATH": path})["status"] == "ok"


def test_a_version_managers_shim_is_not_measured():
    write("shims/perl", '#!/bin/sh\nexec /usr/bin/perl "$@"\n', 0o755)
    script = write("a.pl", "1;")
    behind = run_one(script, env={"PATH": f"{Path('shims').absolute()}:/usr/bin:/bin"})
    assert behind["command"] == f"/usr/bin/perl {script}"


def test_benchcli_works_from_a_folder_with_a_space(tree):
    Path("my tools").mkdir()
    for path in [*ENGINE.parent.glob("benchcli*"), *ENGINE.parent.glob("vgpreload_*")]:
        if path.is_file():
            shutil.copy(path, "my tools")
    assert run_one("--", tree, "fork", 1, executable="my tools/benchcli")["processes"] == 2
