import os
import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("browser", "support")

from browser import Browser  # noqa: E402
from support import API, PROGRAMS, compile_c  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session", autouse=True)
def steady_access_times():
    """A file's first reading sets its access time, which moves the counts of a later import."""
    for path in Path("/usr/lib").glob("python3.*/**/*"):
        if path.suffix in (".py", ".so") and path.is_file():
            with path.open("rb", buffering=0) as file:
                file.read(1)


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Each test works in a folder of its own, and must leave no temporary file."""
    for name in ("work", "temp %p"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp %p"))
    yield
    assert os.listdir(tmp_path / "temp %p") == []


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    return compile_c(PROGRAMS / "tree.c", tmp_path_factory.mktemp("bin") / "tree")


@pytest.fixture(scope="session")
def static_tree(tmp_path_factory):
    return compile_c(PROGRAMS / "tree.c", tmp_path_factory.mktemp("bin") / "tree", "-static")


@pytest.fixture(scope="session")
def marks(tmp_path_factory):
    return compile_c(PROGRAMS / "marks.c", tmp_path_factory.mktemp("bin") / "marks", "-I", API)


@pytest.fixture(scope="session")
def musl_tree(tmp_path_factory):
    output = tmp_path_factory.mktemp("bin") / "tree"
    return compile_c(PROGRAMS / "tree.c", output, compiler="musl-gcc")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    started = Browser(tmp_path_factory.mktemp("browser"))
    yield started
    started.close()
