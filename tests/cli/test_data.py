"""Misses by data, on programs whose answers can be worked out by hand."""
import csv
import gzip
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from repository import commit, start_repository
from support import (
    ENGINE_COUNTS,
    PORTABLE,
    PROGRAMS,
    benchcli,
    compile_c,
    counts,
    needs_engine,
    needs_php_names,
    refusal,
    run_one,
    tables,
    write,
)

pytestmark = needs_engine

LAYOUTS = PROGRAMS / "layouts.c"
RAISES_STACK_LIMIT = """#include <pthread.h>
#include <sys/resource.h>
static volatile char table[1 << 20];
static void *idle(void *nothing) { return nothing; }
static __attribute__((noinline)) void deep(void) {
    volatile char frame[SIZE];
    for (int i = 0; i < SIZE; i += 64) frame[i] = 1;
}
int main(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    setrlimit(RLIMIT_STACK, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    deep();
    pthread_t thread;
    pthread_create(&thread, 0, idle, 0);
    pthread_join(thread, 0);
    for (int i = 0; i < sizeof table; i += 64) table[i] = 1;
}"""


def line_of(remark, text=LAYOUTS.read_text()):
    return text[: text.index(f"/* {remark} */")].count("\n") + 1


def profile(case, *flags, options=()):
    return tables("profile", "--data", *options, "--", compile_c(LAYOUTS, "a", *flags), case)


def rows_of(found, name, field=None):
    return [row for row in found["data"] if row["name"] == name and field in (None, row["field"])]


def total(rows, column="data_l1_miss"):
    return sum(row[column] for row in rows)


@pytest.mark.quick
@pytest.mark.parametrize("options", [[], [PORTABLE]], ids=["default", "portable"])
def test_conflicts_in_a_variable(options):
    found = profile("pad", options=options)
    [image] = rows_of(found, "image")
    lines = 128 * 1024 // 16
    assert (image["first"], image["capacity"], image["conflict"]) == (lines, 0, 128 * 1024 - lines)
    assert (image["kind"], image["pattern"], image["stride"]) == ("conflict", "strided", 4096)
    assert (image["used_percent"], image["l2_miss"]) == (6.25, lines)
    assert image["file"] == str(LAYOUTS) and image["line"] > 1
    assert [row["bytes"] for row in found["sizes"]] == [4096 << n for n in range(17)]
    [curve] = [name for name in found["sizes"][0] if name.startswith("1: image")]
    assert [row[curve] for row in found["sizes"]][::2] == [128 * 1024] + [lines] * 8
    assert "rows of 4,096 bytes fall into one set" in found["advice"][0]["advice"]


@pytest.mark.quick
@pytest.mark.parametrize("flags", [["-O2"], ["-O0"]], ids=str)
def test_fields_of_an_array_on_the_heap(flags):
    found = profile("reorder", *flags)
    for field in ("key", "value"):
        [row] = rows_of(found, "struct node", f"struct node.{field}")
        assert row["data_l1_miss"] == pytest.approx(160000, rel=0.03)
        assert (row["kind"], row["pattern"], row["used_percent"]) == ("capacity", "scattered", 12.5)
        assert row["line"] == line_of("the nodes")
    assert "`key` and `value` are read together and lie 120 bytes apart" in str(found["advice"])


def test_a_block_belongs_to_the_caller_of_an_allocator_and_has_its_pointers_type():
    [row] = rows_of(profile("inline", "-O2"), "struct customer", "struct customer.limit")
    assert row["line"] == line_of("the customers")
    assert row["data_l1_miss"] == pytest.approx(160000, rel=0.03)


@pytest.mark.parametrize("options", [[], [PORTABLE]], ids=["default", "portable"])
def test_a_frame_belongs_to_its_function_whoever_uses_it(options):
    [row] = rows_of(profile("frame", options=options), "stack of frame")
    assert row["first"] == pytest.approx(10000, abs=150)
    assert row["used_percent"] < 2


@pytest.mark.parametrize(
    "kind, most",
    [
        ("reorder", 0.62),
        ("split", 0.15),
        ("inline", 0.6),
        ("pad", 0.1),
        ("interchange", 0.15),
        ("block", 0.15),
        ("offset", 0.1),
    ],
)
def test_following_advice_cuts_the_misses(kind, most):
    before, after = profile(kind), profile(kind, "-DFIXED")
    assert before["advice"][0]["kind"] == kind
    assert kind not in [row["kind"] for row in after["advice"]]
    assert total(after["data"]) < most * total(before["data"])


def test_false_sharing_is_found_and_goes_away():
    found = profile("align")
    shared = {row["field"] for row in found["data"] if row["false_sharing"] >= 8}
    assert shared == {"struct counters.left", "struct counters.right"}
    assert found["advice"][0]["kind"] == "align"
    for other in profile("align", "-DFIXED"), profile("same-counter"), profile("in-turn"):
        assert total(other["data"], "false_sharing") == 0 and other["advice"] == []


def test_without_debug_information_there_are_offsets_and_a_hint():
    program = compile_c(LAYOUTS, "a", "-g0")
    found = tables("profile", "--data", "--", program, "reorder")
    assert {row["field"] for row in found["data"][:2]} == {"+0 of each 128", "+120 of each 128"}
    assert found["data"][0]["name"] == "allocated in reorder (2,560,000 bytes)"
    text = benchcli("profile", "--data", "--", compile_c(LAYOUTS, "a", "-s"), "pad").stdout
    assert "{data of a}" in text and "Built with -g" in text


POOL = """#include <stdlib.h>
struct small { long a, b; }; struct large { long c[3], d; };
static char *pool;
static struct small *smalls[9999]; static struct large *larges[9999];
int main(void) {
    pool = calloc(1, 1 << 20);
    for (int i = 0; i < 9999; i++)
        smalls[i] = (void *)pool, larges[i] = (void *)(pool + 16), pool += 48;
    for (int i = 0; i < 99999; i++) smalls[i * 77 % 9999]->a += larges[i * 91 % 9999]->d++;
}"""


def test_a_pool_of_several_types_gets_none():
    program = compile_c(write("a.c", POOL), "a")
    rows = [row for row in tables("profile", "--data", program)["data"] if row["line"] == 6]
    assert {row["name"] for row in rows} == {"allocated in main"}
    assert "allocator of the program's own" in benchcli("profile", "--data", program).stdout


CONTAINERS = """#include <memory>
#include <string>
#include <vector>
struct Point { float x, y; };
struct Particle { Point position; std::string label; char rest[88]; };
struct Base { virtual long get() = 0; virtual ~Base() {} };
struct Leaf : Base { char pad[100]; long value = 0; long get() override { return value; } };
int main() {
    std::vector<Particle> particles(9000); /* particles */
    std::vector<std::unique_ptr<Base>> leaves;
    for (int i = 0; i < 9000; i++) leaves.push_back(std::make_unique<Leaf>()); /* leaves */
    long sum = 0;
    for (int pass = 0; pass < 10; pass++) {
        for (auto &each : particles) sum += each.position.y;
        for (auto &each : leaves) sum += each->get();
    }
    return sum;
}"""
VECTORS = """#[derive(Clone)] struct Particle { mass: f64, rest: [u64; 15] }
struct Leaf { value: u64, pad: [u8; 100], next: Option<Box<Leaf>> }
fn main() {
    let particles = vec![Particle { mass: 1.0, rest: [0; 15] }; 9000]; /* particles */
    let mut list = None;
    for value in 0..9000 {
        list = Some(Box::new(Leaf { value, pad: [0; 100], next: list })); /* leaves */
    }
    let mut sum = 0.0;
    for _ in 0..10 {
        for each in unsafe { std::ptr::read_volatile(&&particles) } { sum += each.mass; }
        let mut next = unsafe { std::ptr::read_volatile(&&list) };
        while let Some(leaf) = next { sum += leaf.value as f64; next = &leaf.next; }
    }
    println!("{}", sum);
    std::mem::forget(list);
}"""


def assert_containers(program, source, field, leaf_fields):
    found = tables("profile", "--data", program)
    [row] = rows_of(found, "struct Particle", f"struct Particle.{field}")
    assert (row["line"], row["capacity"]) == (
        line_of("particles", source),
        pytest.approx(90000, rel=0.12),
    )
    rows = [row for row in rows_of(found, "struct Leaf") if row["field"].endswith(leaf_fields)]
    assert {row["line"] for row in rows} == {line_of("leaves", source)}
    assert total(rows) > 85000


@pytest.mark.parametrize(
    "compiler, level",
    [
        ("g++", "-O2"),
        pytest.param("g++", "-O0", marks=pytest.mark.slow),
        pytest.param("clang++", "-O2", marks=pytest.mark.slow),
    ],
)
def test_containers_of_cpp_have_the_users_line_and_type(compiler, level):
    program = compile_c(write("a.cc", CONTAINERS), "a", level, "-gdwarf-4", compiler=compiler)
    assert_containers(program, CONTAINERS, "position.y", (".value",))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc")
def test_those_of_rust():
    subprocess.run(["rustc", "-O", "-g", "-Awarnings", write("a.rs", VECTORS)], check=True)
    assert_containers(Path("a").absolute(), VECTORS, "mass", (".value", ".next"))


PHP = """<?php
for ($n = 0; $n < 20000; $n++) {
    $names[] = str_repeat('x', 90) . $n;
    $pairs[] = [$n, $n];
}
for ($pass = 0; $pass < 9; $pass++) foreach ($names as $name) $length = strlen($name);
for ($pass = 0; $pass < 18; $pass++) foreach ($pairs as $pair) $first = $pair[0];
"""
PYTHON = """names, pairs = [], []
for n in range(20000):
    names.append("x" * 90 + str(n))
    pairs.append((n * 0.5, None, None))
for _ in range(9): length = sum(map(len, names))
for _ in range(18): first = max(pair[0] for pair in pairs)
"""


@pytest.mark.parametrize(
    "name, text",
    [pytest.param("a.php", PHP, marks=needs_php_names), ("a.py", PYTHON)],
    ids=["php", "python"],
)
def test_a_scripts_data_belongs_to_the_line_that_made_it(name, text):
    rows = [
        row
        for row in tables("profile", "--data", write(name, text))["data"]
        if row["file"].endswith(name)
    ]
    strings, arrays = (total([row for row in rows if row["line"] == line]) for line in (3, 4))
    assert 9 * 20000 < strings < 25 * 20000
    assert 18 * 20000 < arrays < 60 * 20000


def keep(*command):
    return run_one("--data", "--profiles=kept", "--", *command)


@pytest.mark.parametrize("case", ["inline", "align"])
def test_a_kept_profile_adds_up_to_the_row_of_a_plain_run(case):
    Path("kept").mkdir()
    program = compile_c(LAYOUTS, "a")
    plain, row = run_one("--", program, case), keep(program, case)
    if case != "align":
        assert counts(row) == counts(plain)
        assert [row[name] for name in ENGINE_COUNTS] == [plain[name] for name in ENGINE_COUNTS]
    rows = tables("top", "--by=data", row["profile"])["data"]
    assert (total(rows), total(rows, "l2_miss")) == (row["data_l1_miss"], row["l2_miss"])


@pytest.mark.parametrize("case", ["inline", "pad"])
def test_the_paths_for_avx2_find_what_the_portable_ones_do(case):
    options = ["--valgrind-arg=--engine-portable"]
    assert profile(case)["data"] == profile(case, options=options)["data"]


def test_each_command_reads_a_kept_profile():
    Path("kept").mkdir()
    program = compile_c(LAYOUTS, "a")
    first = keep("sh", "-c", f"{program} reorder && {program} pad")["profile"]
    found = tables("top", "--by=data", first)
    assert total(rows_of(found, "image")) == 128 * 1024
    benchcli("merge", "-o", "sum.out", first, first)
    assert total(rows_of(tables("top", "--by=data", "sum.out"), "image")) == 2 * 128 * 1024
    text = benchcli("top", "--by=data", "--format=csv", "--table=sizes", first).stdout
    assert [int(row["misses"]) for row in csv.DictReader(text.splitlines())] == [
        row["misses"] for row in found["sizes"]
    ]
    parts = [
        row
        for row in tables("annotate", "--all", first)["data"]
        if row["line"] == line_of("both fields")
    ]
    assert {row["field"] for row in parts[:2]} == {"struct node.key", "struct node.value"}
    assert "-> struct node.key: " in benchcli("annotate", "--event=D1mr", first).stdout
    compile_c(LAYOUTS, "a", "-DFIXED")
    second = keep("sh", "-c", f"{program} reorder && {program} pad")["profile"]
    changes = {
        (row["field"] or row["name"], row["event"]): row
        for row in tables("diff", first, second)["data"]
    }
    assert changes["struct node.value", "data_l1_miss"]["after"] == 0
    assert changes["image", "data_l1_miss"]["percent"] < -90
    plain = run_one("--profiles=kept", "--", program, "pad")["profile"]
    assert "make it with --data" in refusal("top", "--by=data", plain)
    assert "only some of the profiles" in refusal("top", "--by=data", plain, first)
    write("bad.out", re.sub("#misses=\\d+", "#misses=99999", gzip.open(first, "rt").read(), 1))
    assert re.search("bad.out:\\d+: .*damaged", refusal("top", "--by=data", "bad.out"))


PHASES = """#include <unistd.h>
static volatile char early[1 << 20], late[1 << 19];
int main(void) {
    for (int i = 0; i < sizeof early; i += 64) early[i] = 1;
    (void)!access("/dev/null/benchcli/begin/late", F_OK);
    for (int i = 0; i < sizeof late; i += 64) late[i] = 1;
    (void)!access("/dev/null/benchcli/end/late", F_OK);
}"""


def test_a_phase_has_its_own_data():
    found = tables("profile", "--data", "--phase=late", compile_c(write("a.c", PHASES), "a"))
    assert total(rows_of(found, "early")) == 0
    assert total(rows_of(found, "late")) == pytest.approx(8192, abs=1)
    assert found["sizes"][0]["misses"] == pytest.approx(8192, abs=20)


LOOPS = """static volatile char rows[200][4160], large[1 << 22];
int main(void) {
    for (int round = 0; round < 12; round++) {
        for (int x = 0; x < 900 * (1 + round % 3); x++)
            for (int y = 0; y < 200; y++) rows[y][x] = 1;
        for (int x = 0; x < 1 << 22; x += 8) large[x] = 1;
        for (int x = 0; x < 3000; x++) for (int y = 0; y < 90; y++) rows[y][x] = 1;
    }
}"""


@pytest.mark.slow
def test_sampled_sizes_are_within_five_percent():
    program = compile_c(write("a.c", LOOPS), "a")
    sampled, exact = (
        tables("profile", "--data", *options, program)["sizes"] for options in ([], ["--phase="])
    )
    assert sampled[0] != exact[0] and sampled[3:] == exact[3:]
    for row, exact_row in zip(sampled, exact):
        assert list(row.values())[:4] == pytest.approx(list(exact_row.values())[:4], rel=0.05)


BURSTS = """static volatile char large[1 << 22], rows[100][4160];
int main(void) {
    for (int round = 0; round < 40; round++) {
        for (int x = 0; x < 1 << 24; x += 64) large[x % (1 << 22)] = 1;
        for (int x = 0; x < 25; x++) for (int y = 0; y < 100; y++) rows[y][x] = 1;
    }
}"""


@pytest.mark.slow
def test_a_size_whose_sample_is_too_small_is_left_empty():
    program = compile_c(write("a.c", BURSTS), "a")
    sampled, exact = (
        tables("profile", "--data", *options, program)["sizes"] for options in ([], ["--phase="])
    )
    [rows] = [name for name in exact[0] if "rows" in name]
    assert exact[0][rows] == pytest.approx(100000, rel=0.01) and sampled[0][rows] is None
    assert "--phase=" in benchcli("profile", "--data", program).stdout
    assert sampled[0]["misses"] == pytest.approx(exact[0]["misses"], rel=0.01)
    assert sampled[3:] == exact[3:]


@pytest.mark.slow
def test_ten_million_live_blocks():
    text = """#include <stdlib.h>
struct link { struct link *next; long value; };
int main(void) {
    struct link *list = 0;
    for (int i = 0; i < 10000000; i++) {
        struct link *link = malloc(sizeof *link);
        *link = (struct link){list, 0}, list = link;
    }
    for (; list; list = list->next) if (list->value) return 1;
}"""
    found = tables("profile", "--data", compile_c(write("a.c", text), "a"))
    assert total(rows_of(found, "struct link"), "capacity") == pytest.approx(5000000, rel=0.01)


ORDERS = """struct order {{ long key; char note[{}]; }};
static volatile struct order orders[20000];
int main(void) {{
    for (int i = 0; i < 200000; i++) orders[i % 20000].key++;
}}"""


def test_check_names_the_data_behind_more_misses():
    start_repository()
    write(".gitignore", "/a\n")
    write("a.c", ORDERS.format(8))
    commit()
    write("a.c", ORDERS.format(128))
    text = benchcli("check", "--no-timing", "--build=gcc -O1 -g a.c -o a", "a", code=1).stdout
    assert "main, a.c:4; `struct order` grew from 16 to 136 bytes" in text


def test_what_cannot_work_is_refused():
    assert "--data needs --profiles" in refusal("run", "--data", "--", "true")
    assert "only the engine" in refusal(
        "run", "--data", "--profiles=p", "--tool=cachegrind", "--", "true"
    )
    assert "lines of 64 bytes" in refusal("profile", "--data", "--D1=32768,8,32", "--", "true")
    assert "not for data" in refusal("profile", "--data", "--inclusive", "--", "true")
    assert "add --by data" in refusal("top", "-o", "a.html", "a.out")


def test_the_page_replaces_only_itself():
    words = ["profile", "--data", "-o", "a.html", "--", compile_c(LAYOUTS, "a"), "<b>", "reorder"]
    assert benchcli(*words).stdout == benchcli(*words).stdout == ""
    page = Path("a.html").read_text()
    assert (
        "<b>key</b>" in page
        and "&lt;b&gt;" in page
        and "http" not in page.replace("http-equiv", "")
    )
    for own in page.replace("<h2>Data", "<h2>My data"), "<p>my notes":
        write("a.html", own)
        assert "left alone" in refusal(*words)
        assert Path("a.html").read_text() == own


@pytest.mark.parametrize("size", [2 << 20, 32 << 20])
def test_a_stack_whose_limit_is_raised_holds_its_frames_and_nothing_else(size):
    program = compile_c(write("a.c", RAISES_STACK_LIMIT), "a", f"-DSIZE={size}")
    found = tables("profile", "--data", program)
    assert total(rows_of(found, "table")) == pytest.approx((1 << 20) / 64, abs=1)
    assert "deep" in found["data"][0]["name"]
    assert found["data"][0]["data_l1_miss"] == pytest.approx(size / 64, abs=2)
