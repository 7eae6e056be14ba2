"""
Lists the tests that use pytest-benchmark, or runs one. benchcli passes this to python -c, with:

    (TEST-FILE | PYTEST | -m pytest) [ARGUMENT]... JOB

JOB is JSON. It has the iterations, and to run a test also its file and id.
"""
import gc
import itertools
import json
import os
import sys
import tempfile
import time
from typing import Any, Callable, Dict, Iterator, List

START, STOP = b"/dev/null/benchcli/timer/start", b"/dev/null/benchcli/timer/stop"
NO_MARK = b"/dev/null/none"

# With these, a plugin keeps to one process, traces nothing, and leaves no files.
PLUGIN_ARGUMENTS = {
    "pytest_benchmark.plugin": ["--benchmark-enable", "--benchmark-only"],
    "pytest_cov.plugin": ["--no-cov"],
    "xdist.plugin": ["-n0", "--dist=no"],
}
UNWANTED_OPTIONS = """xmlpath benchmark_save benchmark_autosave benchmark_compare
    benchmark_compare_fail benchmark_cprofile""".split()


def make_timer(warmups: int) -> Callable[[], float]:
    """pytest-benchmark reads it before and after each round."""
    marks = itertools.chain([NO_MARK] * 2 * warmups, itertools.cycle([START, STOP]))

    def timer() -> float:
        os.access(next(marks), os.F_OK)
        return time.perf_counter()

    gc.collect()
    return timer


def take_charge(fixture_class: Any, iterations: int) -> None:
    pedantic = fixture_class._raw_pedantic

    def run_plain(self: Any, function_to_benchmark: Any, *args: Any, **kwargs: Any) -> Any:
        result = function_to_benchmark(*args, **kwargs)
        self._add_stats = lambda stats: None
        self._timer = make_timer(0)
        runner = self._make_runner(function_to_benchmark, args, kwargs)
        self._make_stats(iterations).update(runner(range(iterations)))
        return result

    def run_pedantic(self: Any, target: Any, **options: Any) -> Any:
        self._add_stats = lambda stats: None
        self._timer = make_timer(options["warmup_rounds"])
        return pedantic(self, target, **options)

    fixture_class._raw = run_plain
    fixture_class._raw_pedantic = run_pedantic


def is_benchmark(item: Any) -> bool:
    from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

    return (
        "benchmark" in getattr(item, "fixturenames", ())
        and not evaluate_skip_marks(item)
        and not evaluate_xfail_marks(item)
    )


def describe_cases(items: List[Any], iterations: int) -> Iterator[List[Any]]:
    """Gives the name, the long name, the iterations and the job of each."""
    files = {item.nodeid.partition("::")[0] for item in items}
    are_distinct = len(set(map(os.path.basename, files))) == len(files)
    for item in items:
        file, _, rest = item.nodeid.partition("::")
        name = f"{os.path.basename(file)}::{rest}" if are_distinct else item.nodeid
        code = getattr(item.function, "__code__", None)
        is_pedantic = code is not None and "pedantic" in code.co_names
        job = {"iterations": iterations, "file": item.module.__file__, "id": item.nodeid}
        yield [name, item.nodeid, 0 if is_pedantic else iterations, json.dumps(job)]


def make_plugin(pytest: Any, job: Dict[str, Any], scratch: str) -> Any:
    class Plugin:
        arguments: List[str] = []
        cases: List[List[Any]] = []
        problem = ""
        has_benchmarks = False

        def pytest_cmdline_parse(self, args: List[str]) -> None:
            """pytest adds its addopts to this very list, and parses it after loading plugins."""
            self.arguments = args
            # As it loads, pytest-benchmark has git look at the project, and write its index.
            os.putenv("GIT_DIR", os.devnull)

        def pytest_load_initial_conftests(self) -> None:
            os.unsetenv("GIT_DIR")
            if "GIT_DIR" in os.environ:
                os.putenv("GIT_DIR", os.environ["GIT_DIR"])

        def pytest_plugin_registered(self, plugin: Any) -> None:
            name = getattr(plugin, "__name__", "")
            self.arguments += PLUGIN_ARGUMENTS.get(name, [])
            if name != "pytest_benchmark.plugin":
                return
            self.has_benchmarks = True
            self.arguments.append(f"--benchmark-storage={scratch}")
            # Parsing this option empties its file.
            for place, word in reversed(list(enumerate(self.arguments))):
                if word.partition("=")[0] == "--benchmark-json":
                    del self.arguments[place : place + (1 if "=" in word else 2)]

        def pytest_cmdline_main(self, config: Any) -> None:
            for name in UNWANTED_OPTIONS:
                setattr(config.option, name, None)
            if "id" in job:
                config.args[:] = [job["file"]]
                config.option.pyargs = False
                take_charge(
                    sys.modules["pytest_benchmark.fixture"].BenchmarkFixture, job["iterations"]
                )

        def pytest_collectreport(self, report: Any) -> None:
            if report.failed and not self.problem:
                last_line = report.longreprtext.splitlines()[-1]
                self.problem = f"{report.nodeid}: {last_line.replace('E   ', '', 1)}"

        def pytest_collection_modifyitems(self, items: List[Any]) -> None:
            if "id" in job:
                items[:] = [item for item in items if item.nodeid == job["id"]][:1]
            else:
                items[:] = filter(is_benchmark, items)

        def pytest_collection_finish(self, session: Any) -> None:
            if "id" not in job:
                self.cases = list(describe_cases(session.items, job["iterations"]))

        def pytest_runtest_call(self, item: Any) -> None:
            self.fixture = item.funcargs["benchmark"]

        def pytest_runtest_logreport(self, report: Any) -> None:
            if report.skipped:
                self.problem = "the test was skipped as it ran; mark it with skipif instead"
            elif report.when == "call" and report.passed and self.fixture.has_error:
                self.problem = "the benchmark raised an exception before its iterations were done"

    for name, hook in vars(Plugin).items():
        if name.startswith("pytest_"):
            pytest.hookimpl(tryfirst=True)(hook)
    return Plugin()


def main(first: str, *rest: str) -> Any:
    *arguments, job_text = rest
    job = json.loads(job_text)
    is_test_file = first.endswith(".py")
    if first == "-m":
        del arguments[0]
    if sys.path[0] == "":
        sys.path[0] = os.getcwd() if is_test_file or first == "-m" else os.path.dirname(first)
    if is_test_file:
        arguments.insert(0, first)
    sys.argv[:] = ["pytest", *arguments]
    sys.dont_write_bytecode |= not sys.pycache_prefix
    try:
        import pytest
    except ImportError:
        return f"{sys.executable} has no pytest; install it, or use --interpreter"

    with tempfile.TemporaryDirectory() as scratch:
        plugin = make_plugin(pytest, job, scratch)
        own = ["-q", "-o", f"cache_dir={scratch}", *([] if "id" in job else ["--collect-only"])]
        status = pytest.main([*arguments, *own], [plugin])
    if "id" in job:
        return plugin.problem or int(status)
    if not plugin.has_benchmarks:
        way_out = "install it, or use --interpreter"
        return f"{sys.executable} has no pytest-benchmark; {way_out}" if is_test_file else 0
    for case in plugin.cases:
        print("\nbenchcli-case", json.dumps(case))
    return plugin.problem or (0 if status == pytest.ExitCode.NO_TESTS_COLLECTED else int(status))


sys.exit(main(*sys.argv[1:]))
