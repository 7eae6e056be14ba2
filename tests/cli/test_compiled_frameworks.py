"""The benchmarks of Catch2 and Criterion.rs get a row each, with only their own work."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from repository import commit, start_repository
from support import (
    BENCHCLI,
    PATH,
    benchcli,
    compile_c,
    failed_run,
    needs_engine,
    refusal,
    run,
    run_one,
    tables,
    write,
)

pytestmark = [needs_engine, pytest.mark.slow]

CATCH2 = """#define CATCH_CONFIG_ENABLE_BENCHMARKING
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
extern "C" void spin(long count);
TEST_CASE("plain") { REQUIRE(true); }
TEST_CASE("a, [b] <c>", "[!benchmark]") {
    spin(900000);
    int calls = 0;
    BENCHMARK("sum") { spin(1000); calls++; };
    REQUIRE(calls > 0);
    SECTION("more") {
        BENCHMARK_ADVANCED("three")(Catch::Benchmark::Chronometer meter) {
            spin(900000);
            std::vector<int> sizes(meter.runs(), 3000);
            meter.measure([&](int i) { spin(sizes.at(i)); });
        };
    }
}
TEST_CASE("throws") { BENCHMARK("late", i) { if (i > 5) throw std::runtime_error("no disk"); }; }
TEST_CASE("fails first") { REQUIRE(false); BENCHMARK("never") {}; }
TEST_CASE("hidden", "[.]") { abort(); }
"""
CRITERION = """use criterion::*;
extern "C" { #[link_name = "spin"] fn c_spin(count: i64); }
fn spin(count: i64) { unsafe { c_spin(count) } }
#[inline(never)]
fn read_clock() { black_box(std::time::Instant::now()); }
fn all(c: &mut Criterion) {
    c.bench_function("sum", |b| { spin(900000); b.iter(|| spin(1000)) });
    c.bench_function("sum", |b| b.iter(|| spin(2000)));
    c.benchmark_group("a (b)").bench_with_input("three", &3000, |b, n| b.iter(|| spin(*n)));
    c.bench_function("batched", |b| b.iter_batched(
        || { read_clock(); spin(9000) }, |_| spin(1000), BatchSize::SmallInput));
    c.bench_function("broken", |b| b.iter(|| panic!("no disk")));
}
criterion_group!(benches, all);
criterion_main!(benches);
"""
CARGO = """[package]
name = "x"
version = "0.1.0"
edition = "2018"
[dependencies]
criterion = { version = "0", default-features = false }
[profile.release.package."*"]
opt-level = 0
"""
DEBIAN_CRATES = """[source.crates-io]
replace-with = "debian"
[source.debian]
directory = "/usr/share/cargo/registry"
"""
SPIN = """static volatile long sum;
void spin(long count) { for (long i = 0; i < FACTOR * count; i++) sum += i; }
"""
BUILD_SPIN = "gcc -O1 -g -shared -fPIC spin.c -o libspin.so"


def write_spin(factor):
    write("spin.c", SPIN.replace("FACTOR", str(factor)))


def build_spin():
    """The work is in a library of the working folder, so each framework is built only once."""
    write_spin(1)
    subprocess.run(BUILD_SPIN, shell=True, check=True)


def build_catch2():
    words = ["-O0", "-g0", "-L.", "-lspin", "-Wl,-rpath,."]
    return compile_c(write("../bench.cc", CATCH2), "../bench", *words, compiler="g++")


def build_criterion():
    write("../crate/Cargo.toml", CARGO)
    write("../crate/.cargo/config.toml", DEBIAN_CRATES)
    write("../crate/src/main.rs", CRITERION)
    words = f"cargo rustc -q --offline --release -- -L{os.getcwd()} -lspin -Clink-arg=-Wl,-rpath,."
    # Criterion itself takes a minute to compile, so that is kept beside benchcli's build.
    kept = Path(BENCHCLI).with_name("test-crates")
    variables = {"PATH": PATH, "CARGO_HOME": str(kept), "CARGO_TARGET_DIR": str(kept)}
    subprocess.run(words.split(), cwd="../crate", env=variables, check=True)
    return Path(shutil.copy(kept / "release/x", "..")).resolve()


@pytest.mark.parametrize(
    "build, expected",
    [
        (
            build_catch2,
            {
                "a, [b] <c>/sum": 1,
                "a, [b] <c>/more/three": 3,
                "throws/late": None,
                "fails first": None,
            },
        ),
        (
            build_criterion,
            {"sum": 1, "sum #2": 2, "a (b)/three": 3, "batched": 1, "broken": None},
        ),
    ],
    ids=["catch2", "criterion"],
)
def test_rows_iterations_and_check(build, expected):
    start_repository()
    build_spin()
    program = build()
    rows = run("-j2", program, code=3)
    assert [row["benchmark"] for row in rows] == list(expected)
    for row, size in zip(rows, expected.values()):
        assert row["status"] == ("ok" if size else "failed")
        if size:
            assert row["instruction"] == pytest.approx(size * 600000, rel=0.2)
    tenth = run_one("--iterations", "10", "--filter", "sum$", "--", program)
    assert tenth["instruction"] == pytest.approx(rows[0]["instruction"] / 10, rel=0.05)
    unlisted = f"{program} {'--bench' if build is build_criterion else '[!benchmark]'}"
    assert "until some time" in failed_run("--", "sh", "-fc", unlisted)[1]
    assert sorted(os.listdir()) == [".git", "libspin.so", "spin.c"]

    os.remove("libspin.so")
    write("benchcli.ini", f"build = {BUILD_SPIN}\n[all]\nscript = {program}\n")
    commit()
    write_spin("1 /* as before */")
    benchcli("check", "--filter", "three")
    write_spin(2)
    found = tables("check", "--filter", "three", code=1)
    assert found["causes"][0]["function"] == "spin"
    assert max(time["percent"] for time in found["times"] if time["metric"] == "cpu") > 30

    build_spin()
    subprocess.run(["strip", program], check=True)
    if build is build_catch2:
        assert "do not strip" in refusal("run", program)
    else:
        assert "stripped" in benchcli("run", "--filter", "three", program, code=3).stderr
