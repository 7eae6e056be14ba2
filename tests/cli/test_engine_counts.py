"""The engine's 13 totals are cachegrind's, for the same command line and environment."""
import importlib
import os
import random
import resource
import shutil
import signal
import subprocess
import zlib
from pathlib import Path

import pytest
from support import (
    MACHINE,
    PATH,
    PHP_VERSION,
    PORTABLE,
    PROGRAMS,
    compile_c,
    counts,
    environment,
    needs_engine,
    needs_x86,
    run,
    tables,
    without_xsl,
    write,
)

pytestmark = needs_engine

TOTALS = """instruction instruction_l1_miss instruction_l2_miss data_read data_l1_miss_read
    data_l2_miss_read data_write data_l1_miss_write data_l2_miss_write branch_conditional
    branch_conditional_misprediction branch_indirect branch_indirect_misprediction""".split()
USUAL = "--I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64"
GEOMETRIES = [
    USUAL,
    "--I1=1024,1,32 --D1=1024,2,32 --LL=65536,4,32",
    "--I1=4096,2,128 --D1=49152,12,64 --LL=524288,8,32",
    "--I1=256,4,64 --D1=512,8,64 --LL=4096,64,64",
    "--I1=128,1,64 --D1=128,2,32 --LL=1572864,24,256",
    "--I1=4194304,4,64 --D1=4194304,2,32 --LL=2097152,32,64",
    "--I1=16777216,2,8388608 --D1=2097152,2,524288 --LL=134217728,8,8388608",
]
VARIABLES = {"PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0", "PYTHONDONTWRITEBYTECODE": "1"}


def start_as_benchcli_does():
    """A job in the background inherits ignored signals, which Python then treats differently."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        signal.signal(number, signal.SIG_DFL)
    for limit, value in [(resource.RLIMIT_STACK, 8 << 20), (resource.RLIMIT_NOFILE, 1024)]:
        resource.setrlimit(limit, (value, resource.getrlimit(limit)[1]))


def under_cachegrind(command, options, variables):
    """Its totals and the hash of the output, with nothing of benchcli's involved."""
    launcher = os.path.realpath(shutil.which("valgrind", path=PATH))
    launcher += ".bin" if os.path.exists(launcher + ".bin") else ""
    words = [launcher, "--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes", "--vgdb=no"]
    words += ["--vex-guest-chase=no", "--log-file=../log", "--cachegrind-out-file=../out", *options]
    if Path(command[0]).name == "php":
        command = [command[0], "-dopcache.file_update_protection=0", *command[1:]]
    done = subprocess.run(
        [*words, *command],
        env={"LD_PRELOAD": "", **environment(**variables)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        preexec_fn=start_as_benchcli_does,
    )
    totals = [int(count) for count in Path("../out").read_text().splitlines()[-1].split()[1:]]
    return dict(zip(TOTALS, totals, strict=True), output_hash=f"h{zlib.crc32(done.stdout):08x}")


def without_memory_map():
    """Since 8.3, PHP reads its own map, of which the engine leaves out valgrind's part."""
    text = """#define _GNU_SOURCE
        #include <dlfcn.h>
        #include <string.h>
        void *fopen(const char *path, const char *mode) {
            void *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
            return strcmp(path, "/proc/self/maps") ? real(path, mode) : 0;
        }"""
    return {"LD_PRELOAD": str(compile_c(write("map.c", text), "map.so", "-shared", "-fPIC", "-w"))}


def assert_equal(command, geometry=USUAL, *options, valgrind_arguments=()):
    """With each back end, the first run translates all, and the second uses what that one kept."""
    variables = {**VARIABLES, **without_xsl(), "XDG_CACHE_HOME": os.path.abspath("../cache")}
    if Path(command[0]).name == "php" and int(PHP_VERSION) >= 80300:
        variables.update(without_memory_map())
    shutil.rmtree(variables["XDG_CACHE_HOME"], ignore_errors=True)
    expected = under_cachegrind(command, [*geometry.split(), *valgrind_arguments], variables)
    words = ["--tool=engine", "--keep-env", "--runs=2", *geometry.split(), *options]
    words += [f"--valgrind-arg={argument}" for argument in valgrind_arguments]
    for backend in [[PORTABLE]] * (MACHINE == "x86_64") + [[]]:
        rows = [
            row for row in run(*backend, *words, "--", *command, env=variables) if not row["phase"]
        ]
        assert [{name: row[name] for name in expected} for row in rows] == [expected] * 2
    is_kept = bool(os.listdir("../cache/benchcli/translations"))
    assert is_kept == ("--smc-check=all" not in valgrind_arguments)
    return rows[0]


def generated(seed):
    if MACHINE == "x86_64" and "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("the generated programs need AVX2")
    generator = importlib.import_module(f"generator_{MACHINE}").Generator(seed)
    source = write(f"{seed}.s", generator.program())
    return compile_c(source, f"program-{seed}", "-nostdlib", "-static")


@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.quick), 1, 2])
@pytest.mark.parametrize("number", range(len(GEOMETRIES)))
def test_generated_programs(number, seed):
    assert_equal([generated(10 * number + seed)], GEOMETRIES[number])


@needs_x86
@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_the_last_level_without_vector_instructions(geometry):
    assert_equal([generated(100)], geometry, "--valgrind-arg=--engine-portable")


@pytest.mark.parametrize(
    "argument",
    [
        "--smc-check=all",
        "--vex-guest-max-insns=3",
        "--vex-iropt-level=0",
        "--px-default=allregs-at-each-insn",
        "--px-file-backed=allregs-at-mem-access",
    ],
)
def test_options_of_valgrinds_core(argument):
    assert_equal([generated(101)], valgrind_arguments=[argument])


@pytest.mark.parametrize(
    "option", ["--phases", pytest.param("--profiles=profiles", marks=pytest.mark.quick)]
)
def test_phases_and_profiles_change_no_count(option):
    script = write("a.php", "<?php file_exists('/dev/null/benchcli/count/n=1'); echo md5('a');")
    Path("profiles").mkdir()
    assert_equal([generated(102)], USUAL, option)
    assert_equal(["/usr/bin/php", script], USUAL, option)


@pytest.mark.parametrize("geometry", GEOMETRIES[:3])
@pytest.mark.parametrize("flags", [[], ["-static"]])
def test_c(flags, geometry):
    assert_equal([compile_c(PROGRAMS / "calls.c", "calls", *flags), "512"], geometry)


@pytest.mark.parametrize(
    "interpreter, text",
    [
        ("php", "<?php for (; @$i++ < 9999;) $a[md5($i)] = $i; ksort($a); echo json_encode($a);"),
        ("php", "<?php echo preg_match_all('/(a|b)+c/', str_repeat('ababc x', 999));"),
        ("python3", "import json, re; print(re.findall('1+', json.dumps(list(range(9999)))))"),
        ("perl", "my %h = map { $_ => sqrt } 1..9999; print join ',', map $h{$_}, sort keys %h;"),
    ],
)
def test_interpreters(interpreter, text):
    assert_equal([f"/usr/bin/{interpreter}", write("script", text)])


def library(name, steps):
    text = f"""static volatile long cells[4096];
        static __attribute__((noinline)) long {name}_loop(void)
        {{ for (int i = 0; i < {steps}; i++) cells[i * 9 % 4096] += {steps}; return cells[9]; }}
        long work(void) {{ return {name}_loop(); }}"""
    return compile_c(write(f"{name}.c", text), f"{name}.so", "-shared", "-fPIC")


def test_libraries_that_take_turns_at_one_address():
    libraries = [library("first", 100_000), library("other", 300_000)] * 2
    command = [compile_c(PROGRAMS / "loader.c", "loader"), *libraries]
    row = assert_equal(command, USUAL, "--profiles=profiles")
    by_hand, ours = (
        {
            line["function"]: line["Ir"]
            for line in tables("top", "--match=_loop$", path)["functions"]
        }
        for path in ("../out", row["profile"])
    )
    assert ours == by_hand and 2.9 < ours["other_loop"] / ours["first_loop"] < 3.1


def test_a_heap_that_reaches_past_valgrind_itself():
    text = """#include <stdlib.h>
        int main(void) {
            volatile char *low = malloc(5 << 20), *high = malloc(2000L << 20);
            for (unsigned i = 0, x = 1; i < 999999; i++, x = x * 1664525 + 1013904223)
                low[(x >> 8) % (4200 << 10)] += high[(x >> 7) % (4100 << 10)];
        }"""
    assert_equal([compile_c(write("a.c", text), "program")])


def test_a_function_that_the_program_has_valgrind_wrap():
    text = """#include <stdio.h>
        #include <stdlib.h>
        #include <valgrind/valgrind.h>
        long I_WRAP_SONAME_FNNAME_ZU(libcZdsoZa, atol)(const char *text) {
            OrigFn original; long result;
            VALGRIND_GET_ORIG_FN(original); CALL_FN_W_W(result, original, text);
            return result + 1;
        }
        int main(int count, char **words) {
            long (*volatile convert)(const char *) = atol;
            return printf("%ld", convert("1")) < 0;
        }"""
    row = assert_equal([compile_c(write("a.c", text), "program", "-O0")])
    assert row["output_hash"] == f"h{zlib.crc32(b'2'):08x}"


def test_signals_and_cachegrinds_requests():
    text = """#include <signal.h>
        #include <valgrind/valgrind.h>
        static volatile int sum;
        static void add(int number) { for (int i = 0; i < 999; i++) sum += number; }
        int main(void) {
            signal(SIGUSR1, add); raise(SIGUSR1);
            VALGRIND_DO_CLIENT_REQUEST_STMT(VG_USERREQ_TOOL_BASE('C', 'G') + 1, 0, 0, 0, 0, 0);
            add(1);
            VALGRIND_DO_CLIENT_REQUEST_STMT(VG_USERREQ_TOOL_BASE('C', 'G'), 0, 0, 0, 0, 0);
            add(2);
        }"""
    assert_equal([compile_c(write("a.c", text), "program")])


@pytest.mark.parametrize("options", [[], [PORTABLE], [PORTABLE, "--profiles=../kept"]])
def test_a_caught_fault_loses_no_more_than_its_block(options):
    text = """#include <setjmp.h>
        #include <signal.h>
        static sigjmp_buf back;
        static void leave(int number) { siglongjmp(back, number); }
        int main(void) {
            signal(SIGSEGV, leave);
            for (volatile int i = 0; i < 100; i++)
                if (!sigsetjmp(back, 1))
                    i % 2 ? *(volatile int *)8 = 1 : (((void (*)(void))0)(), 0);
        }"""
    program = compile_c(write("a.c", text), "program")
    expected = under_cachegrind([program], USUAL.split(), {})
    first, second = run("--tool=engine", "--keep-env", "--runs=2", *options, program)
    assert counts(first) == counts(second)
    assert 0 <= expected["instruction"] - first["instruction"] <= 100 * 60


@needs_x86
def test_long_blocks_run_right_just_after_they_are_copied():
    """With a string copy, about one such run in thirty crashed on AMD's Zen 5."""
    pick = random.Random(1)
    lines = [".globl _start", ".lcomm cells, 4000000", "_start: lea cells(%rip), %rbx"]
    for _ in range(3000):
        size = pick.randint(20, 58)
        lines += [f"add %rax, {pick.randrange(3_000_000)}(%rbx)" for _ in range(size)]
        lines += ["jmp 1f", "nop", "1:"]
    lines += ["mov $60, %eax", "xor %edi, %edi", "syscall", ""]
    program = compile_c(write("long.s", "\n".join(lines)), "long", "-nostdlib", "-static")
    assert len({row["instruction"] for row in run("--runs=100", program)}) == 1
