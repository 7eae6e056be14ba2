"""Translated code computes what the processor does, whichever compiler has made it."""
import subprocess
import zlib
from pathlib import Path

import pytest
from generator_arithmetic import GROUPS, ROUNDS, Generator
from support import PORTABLE, PROGRAMS, compile_c, needs_x86, run, run_one, write

pytestmark = [
    needs_x86,
    pytest.mark.skipif("avx2" not in Path("/proc/cpuinfo").read_text(), reason="needs AVX2"),
]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("options", [[], ["--valgrind-arg=--engine-portable"], ["--data"]])
def test_generated_arithmetic(seed, options):
    program = compile_c(write("a.s", Generator(seed).program()), "a", "-nostdlib", "-static")
    native = subprocess.check_output([program])
    assert len(native) == 8 * ROUNDS * GROUPS
    row = run_one(*options, *(["--profiles=kept"] if "--data" in options else []), "--", program)
    assert row["output_hash"] == f"h{zlib.crc32(native):08x}"


@pytest.mark.parametrize("flags", [[], ["-mavx2", "-mfma"]])
@pytest.mark.parametrize("options", [[], [PORTABLE], ["--profiles=kept"]])
def test_arithmetic_follows_the_rounding_mode(flags, options):
    """The second run finds kept translations from before and after the first change of mode."""
    program = compile_c(PROGRAMS / "rounding.c", "a", "-O2", "-frounding-math", *flags, "-lm")
    native = subprocess.check_output([program])
    assert len(set(native.splitlines())) == 5
    rows = run("--runs=2", *options, "--", program)
    assert [row["output_hash"] for row in rows] == [f"h{zlib.crc32(native):08x}"] * 2
