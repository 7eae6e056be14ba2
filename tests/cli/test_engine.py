"""What the engine sees for itself, when it is chosen, and the translations that it keeps."""
import json
import os
import random
import shutil
import stat
import subprocess
from pathlib import Path

import pytest
from support import (
    API,
    BENCHCLI,
    COUNTS,
    ENGINE,
    HAS_ALL_USERS,
    MACHINE,
    PATH,
    PORTABLE,
    PROGRAMS,
    benchcli,
    compile_c,
    counts,
    environment,
    failed_run,
    needs_engine,
    needs_x86,
    phases,
    refusal,
    run,
    run_one,
    tables,
    write,
    write_history,
)

pytestmark = needs_engine


def instructions(rows):
    return {name: row["instruction"] for name, row in rows.items()}


@pytest.mark.quick
@pytest.mark.parametrize("thread_marks", [False, True])
def test_a_tree_and_its_phases_are_counted_to_the_instruction(thread_marks):
    flags = ["-Wa,--defsym,THREAD_MARKS=1"] if thread_marks else []
    source = PROGRAMS / f"exact_tree_{MACHINE}.s"
    rows = phases(compile_c(source, "tree", "-nostdlib", "-static", *flags))
    inner = 601 + 4
    outer = (201 + 2 + 2 + 6 + 4) + (2 + 401 + 7) + (2 + 4 + inner + 3)
    main = 5 + 2 + 6 + 4
    thread = 2 + 4 + 801 + 3 + (12 if thread_marks else 0)
    expected = {"": 2 + 4 + outer + 4 + main + thread + 3, "outer": outer, "outer/inner": inner}
    expected.update({"main": main, "thread": 801 + 8} if thread_marks else {"main": main + thread})
    assert instructions(rows) == expected
    assert rows[""]["processes"] == 2
    assert {name: row["counters"] for name, row in rows.items() if row["counters"]} == (
        {"": {"n": 11}, "thread": {"n": 10}} if thread_marks else {"": {"n": 1}, "main": {"n": 1}}
    )


def test_threads_that_overlap_keep_their_own_work():
    text = """#include <benchcli.h>
        #include <pthread.h>
        static void *work(void *name) {
            benchcli_begin(name);
            for (volatile long i = 0; i < (*(char *)name - 'a' + 1) * 1000000; i++);
            benchcli_end(name);
            return 0;
        }
        int main(void) {
            pthread_t threads[3];
            work("a");
            for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, work, &"b\\0c\\0d"[2 * i]);
            for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
        }"""
    program = compile_c(write("a.c", text), "program", "-static", "-I", API)
    found = instructions(phases("--valgrind-arg=--fair-sched=yes", program))
    assert found["d"] - found["c"] == found["c"] - found["b"] == found["b"] - found["a"] > 1_000_000


@pytest.mark.parametrize("compiler, flags", [("gcc", ["-static"]), ("musl-gcc", [])])
def test_static_and_musl_programs_have_phases_and_counters(compiler, flags):
    program = compile_c(PROGRAMS / "marks.c", "marks", "-I", API, *flags, compiler=compiler)
    rows = phases("--", program, *"+a n=2 fork +b 1000 -b exit wait -a".split())
    assert [(name, row["counters"]) for name, row in rows.items()] == [
        ("", {"n": 2}),
        ("a", {"n": 2}),
        ("a/b", {}),
    ]


def test_go_has_trees_phases_and_counters(tmp_path_factory):
    variables = {**os.environ, "GOCACHE": str(tmp_path_factory.mktemp("go")), "TMPDIR": "/tmp"}
    subprocess.run(["go", "build", "-o", "go", PROGRAMS / "phases.go"], env=variables, check=True)
    rows = phases("go")
    assert rows["one"]["counters"] == {"n": 2} and rows[""]["processes"] >= 2
    assert rows["one"]["instruction"] > 30_000_000
    assert rows["two"]["instruction"] == pytest.approx(2 * rows["one"]["instruction"], rel=0.1)
    assert "several goroutines" in failed_run("--phases", "go", "--", "overlap")[1]


@pytest.mark.parametrize(
    "name, start, check",
    [
        ("a.py", "import os", 'os.path.exists("%s")'),
        ("a.py", "import os, pathlib", 'pathlib.Path(os.path.realpath("%s")).is_file()'),
        ("a.sh", "", "[ -e %s ] || :"),
        ("a.bash", "", "[[ -f %s ]] || :"),
        ("a.sh", "", "/usr/bin/test -r %s || :"),
        ("a.pl", "", '-e "%s";'),
        ("a.rb", "#!/usr/bin/ruby --disable-gems", 'File.readable?("%s")'),
        ("a.php", "<?php", 'is_file("%s");'),
    ],
)
def test_each_kind_of_check_counts_once(name, start, check):
    lines = [start, *[check % "/dev/null/benchcli/count/n=1"] * 3, ""]
    assert run_one(write(name, "\n".join(lines)))["counters"] == {"n": 3}


def test_the_walk_of_open_basedir_is_no_mark():
    script = write("a.php", "<?php @file_exists('/dev/null/benchcli/begin/a');")
    rows = phases("--interpreter", "php -d open_basedir=.", script)
    assert list(rows) == ["", "startup", "script", "shutdown"]


def test_atomics_add_up_across_threads_and_processes():
    """On Arm these are a load-linked and a store-conditional, which the engine replaces."""
    text = """#include <pthread.h>
        #include <sys/mman.h>
        #include <sys/wait.h>
        #include <unistd.h>
        static struct { _Atomic long wide; _Atomic unsigned char narrow; } *sums;
        static void *add(void *unused) {
            for (int i = 0; i < 300001; i++) sums->wide += 3, sums->narrow++;
            return unused;
        }
        int main(void) {
            pthread_t thread;
            sums = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
            int is_child = fork() == 0;
            pthread_create(&thread, 0, add, 0);
            pthread_join(thread, add(0));
            if (is_child) return 0;
            wait(0);
            return sums->wide != 12 * 300001 || sums->narrow != 4 * 300001 % 256;
        }"""
    flags = ["-mno-outline-atomics"] if MACHINE == "aarch64" else []
    assert run_one(compile_c(write("a.c", text), "program", *flags))["status"] == "ok"


def test_a_cleared_environment_repeats():
    rows = run("--runs=8", "--D1=256,2,32", "--", "env", "-i", "A=1", "/bin/true")
    assert [counts(row) for row in rows] == [counts(rows[0])] * 8


def test_nothing_is_loaded_into_the_benchmark():
    run_one("--", "sh", "-c", "cat /proc/$$/maps > maps")
    assert "libc" in Path("maps").read_text()
    assert not [line for line in open("maps") if "benchcli-" in line and ENGINE.name not in line]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_profile_has_the_lines_of_a_program_that_is_gone(compiler):
    text = """static volatile int sum;
        __attribute__((noinline)) void busy(void) {
            for (int i = 0; i < 999999; i++) sum += i;
        }
        int main(void) { busy(); }"""
    compile_c(write("src/a.c", text).relative_to(Path.cwd()), "program", compiler=compiler)
    row = run_one("--profiles=kept", "--", "sh", "-c", "./program; rm program")
    [function] = tables("top", "-n1", row["profile"])["functions"]
    [line] = tables("annotate", "-n1", row["profile"])["lines"]
    assert (function["function"], line["file"], line["line"]) == (
        "busy",
        os.path.abspath("src/a.c"),
        3,
    )


def test_a_profile_has_cpp_names_from_a_separate_debug_file():
    text = """namespace shop { static volatile int sum;
        __attribute__((noinline)) static void busy(long n) { while (n--) sum = sum + 1; } }
        int main(int count, char **) { shop::busy(count * 9999999L); }"""
    compile_c(write("a.cc", text), "program", compiler="g++")
    split = "objcopy --only-keep-debug program debug; objcopy -S --add-gnu-debuglink=debug program"
    subprocess.run(split, shell=True, check=True)
    [function] = tables("top", "-n1", run_one("--profiles=kept", "program")["profile"])["functions"]
    assert (function["function"], Path(function["file"]).name) == ("shop::busy(long)", "a.cc")


@needs_x86
def test_generated_code_is_not_charged_to_a_library_that_takes_its_place():
    text = """#include <dlfcn.h>
        #include <string.h>
        #include <sys/mman.h>
        int main(void) {
            char *code = mmap(0, 1 << 20, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            /* mov $1000000, %ecx; 1: dec %ecx; jnz 1b; ret */
            memcpy(code + 8192, "\\xb9\\x40\\x42\\x0f\\0\\xff\\xc9\\x75\\xfc\\xc3", 10);
            ((void (*)(void))(code + 8192))();
            munmap(code, 1 << 20);
            return dlopen("./library.so", RTLD_NOW) == 0;
        }"""
    library = 'void never_called(void) { __asm__(".nops 500000"); }'
    compile_c(write("library.c", library), "library.so", "-shared")
    row = run_one("--profiles=kept", compile_c(write("a.c", text), "program"))
    [function] = tables("top", "-n1", row["profile"])["functions"]
    assert function["function"] == "???" and function["Ir"] > 2_000_000


def test_marks_that_cannot_be_seen_get_a_message():
    text = 'char *getenv(); int main(void) { return !!getenv("/dev/null/benchcli/begin/a"); }'
    assert list(phases(compile_c(write("a.c", text), "whole", "-static"))) == ["", "a"]
    stripped = compile_c("a.c", "stripped", "-static", "-s")
    assert "must not be stripped" in benchcli("run", "--phases", stripped).stderr


@needs_x86
@pytest.mark.parametrize("options", [[], ["--profiles=kept"], ["--profiles=kept", PORTABLE]])
def test_little_address_space_changes_no_count(options):
    """PHP's code then overflows the engine's cache, which starts afresh."""
    Path("kept").mkdir()
    line = "ulimit -v {}; exec php -n -r 'echo md5(1);'"
    rows = [
        run_one(*options, "--", "sh", "-c", line.format(size)) for size in ("90000000", "00150000")
    ]
    for row in rows:
        assert row["instruction"] == pytest.approx(rows[0]["instruction"], abs=200)


@needs_x86
@pytest.mark.parametrize("options", [[], ["--profiles=kept"]])
def test_a_program_may_lower_its_limit_on_address_space(options):
    """Its 8,191 stacks make the profile a large one."""
    functions = "".join(
        f"void f{n}(void) {{ f{n - 1}(); f{n - 1}(); }}" for n in range(1, 13)
    ).replace(";", ";\n")
    text = f"""#include <sys/resource.h>
        void f0(void) {{}} {functions}
        int main(void) {{
            int result = setrlimit(RLIMIT_AS, &(struct rlimit){{1 << 28, 1 << 28}});
            f12();
            return result;
        }}"""
    row = run_one(*options, compile_c(write("a.c", text), "program", "-g", "-O0"))
    assert row["status"] == "ok"
    if options:
        functions = tables("top", "-n1000", row["profile"])["functions"]
        assert [each["calls"] for each in functions if each["function"] == "f0"] == [4096]


def tool_of(*words, **options):
    return run_one(*words, **options)["tool"].split("-")[0]


@pytest.mark.parametrize("argument", ["--branch-sim=no", "--vex-guest-chase=yes", "--demangle=no"])
def test_an_option_that_only_cachegrind_has_makes_that_the_default(argument):
    assert tool_of(f"--valgrind-arg={argument}", "--", "true") == "cachegrind"
    said = benchcli("run", f"--valgrind-arg={argument}", "--runs=2", "--", "true").stderr
    assert said.count("measuring with cachegrind, as the engine cannot run") == 1
    assert "--valgrind-arg" in refusal(
        "run", "--tool=engine", f"--valgrind-arg={argument}", "--", "true"
    )


def test_an_option_of_valgrinds_core_keeps_the_engine():
    assert tool_of("--valgrind-arg=--main-stacksize=20000000", "--", "true") == "engine"


@pytest.mark.parametrize("content, cause", [(None, "without the engine"), ("", "does not work")])
def test_cachegrind_stands_in_for_a_missing_or_broken_engine(content, cause):
    Path("bin").mkdir()
    for path in [Path(BENCHCLI), *Path(BENCHCLI).parent.glob("benchcli-*")]:
        if path.is_file() and path != ENGINE:
            shutil.copy(path, "bin")
    if content is not None:
        write(f"bin/{ENGINE.name}", content, 0o755)
    assert tool_of("--", "true", executable="bin/benchcli") == "cachegrind"
    assert cause in refusal("run", "--tool=engine", "--", "true", executable="bin/benchcli")


def test_another_version_of_valgrind_that_is_asked_for_runs_its_cachegrind():
    real = shutil.which("valgrind", path=PATH)
    code = f"""#!/bin/sh
        case "$*" in *=cachegrind\\ --version) echo valgrind-9.9.9 ;; *) exec {real} "$@" ;; esac"""
    words = ["--valgrind", write("valgrind", code, 0o755), "--", "true"]
    assert run_one(*words)["tool"] == "cachegrind-9.9.9"
    assert "is 9.9.9; leave out --valgrind" in refusal("run", "--tool=engine", *words)


def copy_installation(folder):
    Path(folder).mkdir()
    for pattern in "benchcli", "benchcli-*", "vgpreload_*":
        for path in filter(Path.is_file, ENGINE.parent.glob(pattern)):
            shutil.copy(path, folder)


def test_a_copy_shows_nothing_of_its_place_and_needs_its_library():
    copy_installation("a: b")
    words = ["--", "grep", "vgpreload", "/proc/self/maps"]
    moved, expected = run_one(*words, executable="a: b/benchcli"), run_one(*words)
    assert (moved["output_hash"], counts(moved)) == (expected["output_hash"], counts(expected))
    [library] = Path("a: b").glob("vgpreload_*")
    library.unlink()
    assert str(library) in failed_run(*words, executable="a: b/benchcli")[1]


def test_a_thread_can_start_while_another_ends():
    text = """#include <pthread.h>
        static void *nothing(void *unused) { return unused; }
        int main(void) {
            pthread_t threads[8];
            for (int round = 0; round < 40; round++) {
                for (int i = 0; i < 8; i++) pthread_create(&threads[i], 0, nothing, 0);
                for (int i = 0; i < 8; i++) pthread_join(threads[i], 0);
            }
        }"""
    rows = run("-j8", "--runs=16", compile_c(write("a.c", text), "program"))
    assert {row["threads"] for row in rows} == {321}


@needs_x86
def test_a_moved_copy_gives_the_same_counts_with_no_valgrind_on_the_system():
    copy_installation("bin")
    words = ["--", "sh", "-c", "grep -c vgpreload /proc/self/maps; php -n -r 'echo 1;'"]
    expected = run_one(*words)
    launcher = Path(shutil.which("valgrind", path=PATH)).resolve()
    tools = launcher.parents[1] / "libexec/valgrind"
    hide = f"""mount -t tmpfs none {tools}
        for file in {launcher} {launcher}.bin; do
            [ ! -e $file ] || mount --bind /dev/null $file
        done
        bin/benchcli run --tool=cachegrind -- true || exec bin/benchcli run --format=json "$@" """
    if subprocess.run(["unshare", "-Urm", "true"]).returncode != 0:
        pytest.skip("needs user namespaces")
    done = subprocess.run(
        ["unshare", "-Urm", "sh", "-ec", hide, "sh", *words],
        env=environment(),
        capture_output=True,
        text=True,
    )
    [row] = json.loads(done.stdout)["results"]
    assert done.stderr.count("\n") == 1 and "valgrind was not found" in done.stderr
    for name in ("tool", "output_hash", *COUNTS):
        assert row[name] == expected[name]


@needs_x86
def test_a_32_bit_program_is_left_to_cachegrind():
    source = write("a.s", ".globl _start; _start: mov $1, %eax; xor %ebx, %ebx; int $0x80\n")
    program = compile_c(source, "old", "-m32", "-nostdlib", "-static")
    assert "32-bit" in refusal("run", "--tool=engine", program)
    assert "--tool=cachegrind" in failed_run("--", "sh", "-c", "./old; true")[1]


def test_a_history_goes_on_from_cachegrind_to_the_engine():
    for tool, steps, code in [
        ("cachegrind", 1000, None),
        ("engine", 1000, 0),
        ("cachegrind", 1200, 1),
    ]:
        write("a.php", f"<?php for ($i = 0; $i < {steps}; $i++) $a[] = md5($i);")
        benchcli(
            "run", "--phases", "--tool", tool, "--label", tool + str(steps), "-o", "h.csv", "a.php"
        )
        if code is not None:
            other = "engine1000" if code else "cachegrind1000"
            assert "tool " in benchcli("compare", "h.csv", "--before", other, code=code).stdout
        if code == 0:
            benchcli("trend", "h.csv")


@pytest.mark.parametrize(
    "metric, allowed", [("instruction", 1), ("estimated_cycles", 7), ("data_l1_miss", 25)]
)
def test_what_the_probe_can_explain_is_no_regression(metric, allowed):
    def exit_code(first_tool, rise):
        before = {"night": 0, "tool": first_tool, metric: 1_000_000}
        write_history(
            "h.csv", before, {"night": 1, "tool": "engine-3.19.0", metric: 1_000_000 + rise}
        )
        words = [BENCHCLI, "compare", f"--limit={metric}=0", "h.csv"]
        return subprocess.run(words, env=environment(), capture_output=True).returncode

    assert exit_code("cachegrind-3.19.0", allowed * 10_000) == 0
    assert exit_code("cachegrind-3.19.0", allowed * 10_000 + 1) == 1
    assert exit_code("engine-3.19.0", 1) == 1
    assert exit_code("engine-3.18.0", 1) == 2


class Cache:
    """A cache of its own, and a program whose work depends on its mappings and descriptors."""

    TEXT = """#include <dirent.h>
        #include <stdio.h>
        int main(void) {
            int lines = 0;
            FILE *maps = fopen("/proc/self/maps", "r");
            for (int byte; (byte = getc(maps)) != EOF;) lines += byte == '\\n';
            for (DIR *folder = opendir("/proc/self/fd"); readdir(folder);) lines++;
            for (volatile int i = 0; i < STEPS; i++);
            return printf("%d", lines) < 0;
        }"""

    def __init__(self):
        self.home = os.path.abspath("cache")
        self.folder = Path(self.home, "benchcli/translations")
        self.build(1000)
        self.expected = self.measure()
        [self.file] = self.folder.iterdir()

    def build(self, steps):
        compile_c(write("a.c", self.TEXT), "program", f"-DSTEPS={steps}")

    def measure(self, *words, home=None):
        rows = run(*words, "program", env={"XDG_CACHE_HOME": home or self.home})
        [result] = {(row["output_hash"], *counts(row).values()) for row in rows}
        return result

    def is_rewritten_by_a_run(self):
        os.link(self.file, "before")
        assert self.measure() == self.expected
        is_same = self.file.samefile("before")
        os.remove("before")
        return not is_same


@pytest.fixture
def cache():
    return Cache()


def test_kept_translations_are_private_and_used(cache):
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (cache.folder, cache.file)]
    assert modes == [0o700, 0o600]
    assert not cache.is_rewritten_by_a_run()


def test_a_damaged_file_changes_no_count_and_is_mended(cache):
    whole = cache.file.read_bytes()
    generator = random.Random(1)
    versions = [b"", whole[:20], whole[: len(whole) // 2], whole[:24] + bytes(len(whole))]
    for start, end, count in [(0, 8, 1), (16, 24, 1), (24, 30_000, 999), (40_000, len(whole), 999)]:
        damaged = bytearray(whole)
        for _ in range(count):
            damaged[generator.randrange(start, end)] ^= 1 << generator.randrange(8)
        versions.append(damaged)
    for damaged in versions:
        cache.file.write_bytes(damaged)
        assert cache.measure("--runs=2") == cache.expected
        assert not cache.is_rewritten_by_a_run()


def test_a_file_of_other_settings_is_not_used(cache):
    other = cache.measure("--D1=1024,2,32")
    [other_file] = set(cache.folder.iterdir()) - {cache.file}
    other_file.write_bytes(other_file.read_bytes()[:8] + cache.file.read_bytes()[8:])
    assert cache.measure("--D1=1024,2,32") == other != cache.expected


def test_a_file_that_others_could_have_written_is_not_used(cache):
    cache.file.chmod(0o666)
    assert cache.is_rewritten_by_a_run()
    if os.geteuid() == 0 and HAS_ALL_USERS:
        os.chown(cache.file, 65534, 65534)
        assert cache.is_rewritten_by_a_run()
    cache.file.unlink()
    cache.folder.chmod(0o777)
    assert cache.measure() == cache.expected and not os.listdir(cache.folder)


@pytest.mark.parametrize("home", ["/dev/null", "/proc/none", "relative"])
def test_a_cache_that_cannot_be_made_changes_no_count(cache, home):
    assert cache.measure(home=home) == cache.expected
    assert not os.path.exists("relative")


def test_a_profile_changes_no_count_of_a_program_that_reads_its_mappings():
    plain, profiled = (
        run_one(*words, "--", "grep", "-c", "root", "/etc/passwd")
        for words in ([], ["--profiles=kept"])
    )
    assert counts(plain) == counts(profiled)


def test_a_rebuilt_program_gets_its_own_counts(cache):
    cache.build(3000)
    assert cache.measure() == cache.measure(home="/dev/null") != cache.expected
    cache.build(1000)
    assert not cache.is_rewritten_by_a_run()


def test_runs_side_by_side_share_a_cold_cache(cache):
    shutil.rmtree(cache.home)
    assert cache.measure("-j4", "--runs=8") == cache.expected
    assert list(cache.folder.iterdir()) == [cache.file] and not cache.is_rewritten_by_a_run()


def test_the_files_used_longest_ago_go_first(cache):
    for age in (1, 2, 3):
        os.truncate(write(cache.folder / f"{age}", ""), 400 << 20)
        os.utime(cache.folder / f"{age}", (0, 1e9 - age))
    cache.file.unlink()
    cache.measure()
    assert sorted(os.listdir(cache.folder)) == sorted(["1", "2", cache.file.name])
