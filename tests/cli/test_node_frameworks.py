"""tinybench and vitest, as npm has them. They are installed once, into the build folder."""
import fcntl
import os
import subprocess
from pathlib import Path

import pytest
from repository import commit, start_repository
from support import benchcli, needs_engine, run, tables, write

pytestmark = [needs_engine, pytest.mark.slow]


def install(package):
    """Gives the working folder a node_modules with it."""
    folder = Path(os.environ["BENCHCLI"]).parent / "npm" / package
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "node_modules/.package-lock.json").exists():
            words = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, package]
            subprocess.run(words, check=True)
    subprocess.run(["cp", "-a", folder / "node_modules", "."], check=True)


def list_files():
    return sorted(path for path in Path().rglob("*") if path.is_file())


WORK = "export function work(count) { return 'ab'.repeat(count).split('a').length; }\n"

TINYBENCH = """import {Bench} from "tinybench";
import {work} from "./work.mjs";
const bench = new Bench();
const dear = () => { work(50000); };
bench.add("plain", () => work(5000))
    .add("hooks", async () => { await null; work(10000); }, {beforeAll: dear, afterEach: dear})
    .add("throws", () => { throw new Error("broken"); });
await bench.run();
"""


def test_tinybench_counts_only_a_task_s_own_work():
    install("tinybench@6.2.6")
    write("work.mjs", WORK)
    plain, hooks, throws = run("--iterations=10", write("tasks.mjs", TINYBENCH), code=3)
    assert [row["benchmark"] for row in (plain, hooks, throws)] == ["plain", "hooks", "throws"]
    assert int(hooks["instruction"]) == pytest.approx(2 * int(plain["instruction"]), rel=0.1)
    assert throws["status"] == "failed"


def test_check_finds_doubled_work_by_counts_and_by_the_clock():
    start_repository()
    install("tinybench@6.2.6")
    write(".gitignore", "node_modules\n")
    write("work.mjs", WORK)
    write("tasks.mjs", TINYBENCH)
    commit()
    write("work.mjs", WORK.replace("repeat(count)", "repeat(2 * count)"))
    words = ["--copy=node_modules", "--seed=1", "--iterations=10", "--filter=plain", "tasks.mjs"]
    found = tables("check", "HEAD", *words, code=1)
    assert found["causes"][0]["function"] == "work"
    assert max(row["percent"] for row in found["times"]) > 30


VITEST = """import {bench, describe} from "vitest";
import {work} from "./work.mjs";
describe("outer", () => {
    bench("same", () => { work(5000 as number); });
    describe("inner", () => bench("same", () => { throw new Error("broken"); }));
    bench.skip("skipped", () => {});
});
"""


def test_vitest_runs_typescript_and_writes_no_report():
    install("vitest@2.1.9")
    write("work.mjs", WORK)
    write("vitest.config.mjs", "export default {test: {benchmark: {outputJson: 'times.json'}}};")
    write("a.bench.ts", VITEST)
    before = list_files()
    assert benchcli("run", "--list", "a.bench.ts").stdout == "outer > inner > same\nouter > same\n"
    [row] = run("--iterations=10", "--filter=outer > same", "a.bench.ts")
    assert 10 * 5000 * 20 < int(row["instruction"]) < 10 * 5000 * 500
    assert list_files() == before
