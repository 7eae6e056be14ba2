"""Programs and machines that differ from the usual ones."""
import os
import resource
import subprocess
from pathlib import Path

import pytest
from support import (
    benchcli,
    compile_c,
    engine,
    failed_run,
    git,
    needs_engine,
    phases,
    run,
    run_one,
    write,
)

OPEN_MANY = "import os; [os.open('/', 0) for _ in range(2000)]"
needs_many_files = pytest.mark.skipif(
    resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 4096, reason="the hard limit is too low"
)


@needs_many_files
@pytest.mark.parametrize("tool", [engine, "cachegrind", "native"])
def test_a_program_can_raise_its_limit_of_open_files(tool):
    code = f'ulimit -Sn 3000 && exec python3 -Sc "{OPEN_MANY}"'
    assert run_one("--tool", tool, "--", "sh", "-c", code)["status"] == "ok"


@needs_many_files
@needs_engine
def test_the_engine_keeps_both_limits_as_the_kernel_would():
    inner = 'ulimit -Sn; ulimit -Sn 1024; sh -c "ulimit -Sn"'
    code = f"ulimit -Sn; ulimit -n 3000; ulimit -Hn; sh -c '{inner}'"
    shown = benchcli("run", "--show-output", "--", "sh", "-c", code).stderr
    assert shown.split() == ["1024", "3000", "3000", "1024"]


def test_auto_jobs_follow_the_affinity():
    write("benchcli.ini", "command = sh -c 'mkdir turn && sleep 0.3 && rmdir turn'\n[a]\n[b]\n")
    one = {min(os.sched_getaffinity(0))}
    rows = run("--tool=native", "-j", "auto", preexec_fn=lambda: os.sched_setaffinity(0, one))
    assert [row["status"] for row in rows] == ["ok", "ok"]


MARKED = """#include <unistd.h>
#include <sys/wait.h>
int main(void) {
    access("/dev/null/benchcli/begin/a", 0);
    if (fork() == 0) { access("/dev/null/benchcli/count/n=2", 0); _exit(0); }
    wait(0);
    access("/dev/null/benchcli/end/a", 0);
}"""


def test_the_row_names_the_programs_own_libc():
    source = write("a.c", MARKED)
    assert run_one("--tool=native", compile_c(source, "m", compiler="musl-gcc"))["libc"].startswith(
        "musl-1."
    )
    assert run_one("--tool=native", compile_c(source, "g"))["libc"].startswith("glibc-2.")
    assert run_one("--tool=native", compile_c(source, "s", "-static"))["libc"] == ""


@pytest.mark.parametrize("compiler, flags", [("musl-gcc", []), ("gcc", ["-fsanitize=address"])])
def test_native_runs_of_musl_and_sanitized_programs(compiler, flags):
    program = compile_c(write("a.c", MARKED), "a", *flags, compiler=compiler)
    for words in ([program], ["--seed=1", "--", "env", program]):
        row = phases("--tool=native", *words)["a"]
        assert row["wall_us"] > 0 and row["counters"] == {"n": 2}


@pytest.mark.parametrize("tool", [engine, "cachegrind"])
def test_a_system_call_that_valgrind_does_not_know_shows_in_the_row(tool):
    program = compile_c(write("a.c", "long syscall(long, ...); int main() { syscall(999); }"), "a")
    assert "does not know system call 999" in benchcli("run", "--tool", tool, program).stderr
    assert run_one("--tool", tool, program)["counters"] == {"valgrind.unknown_syscall.999": 1}


@needs_engine
@pytest.mark.parametrize("code, is_avx_512", [("ud2", False), ("vpxord %zmm0, %zmm0, %zmm0", True)])
def test_avx_512_is_blamed_only_where_it_ran(code, is_avx_512):
    program = compile_c(write("a.c", f'int main() {{ __asm__("{code}"); }}'), "a")
    row, message = failed_run(program)
    assert row["status"] == "signal" and ("AVX-512" in message) == is_avx_512


def test_the_environment_is_not_blamed_for_valgrinds_own_failure():
    code = "#include <pthread.h>\n#include <unistd.h>\nvoid *f(void *a) { pause(); return a; }\n"
    code += "int main() { pthread_t t; for (int i = 0; i < 9; i++) pthread_create(&t, 0, f, 0); }"
    program = compile_c(write("a.c", code), "a")
    assert (
        "--env" not in failed_run("--valgrind-arg=--max-threads=4", program, env={"OTHER": "1"})[1]
    )
    sanitized = compile_c("a.c", "b", "-fsanitize=address")
    assert "build without it" in failed_run(sanitized)[1]
    assert "--env" in failed_run("--", "false", env={"OTHER": "1"})[1]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_a_checkout_of_another_user_has_a_revision_and_runs_none_of_their_commands():
    git("init", "-q")
    write(".gitattributes", "* filter=mine\n")
    write("a.sh", ": a\n")
    git("add", ".")
    git("commit", "-qm", "first")
    commit = "g" + git("rev-parse", "--short=12", "HEAD")
    for key in ("core.fsmonitor", "filter.mine.clean", "filter.mine.process"):
        git("config", key, "touch ran; cat")
    subprocess.run(["chown", "-R", "12345", "."], check=True)
    os.utime("a.sh", (1, 1))
    assert run_one("a.sh")["revision"] == commit
    write("a.sh", ": b\n")
    assert run_one("a.sh")["revision"] == commit + "-dirty"
    assert not Path("ran").exists()


def test_a_revision_that_git_cannot_give_is_not_left_out_in_silence():
    write(".git", "gitdir: gone\n")
    assert "the rows have no revision" in benchcli("run", "--", "true").stderr
