"""The engine shows the work tree at a fixed path, and the benchmark still has its real files."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import (
    BENCHCLI,
    PROGRAMS,
    benchcli,
    compile_c,
    counts,
    failed_run,
    git,
    needs_engine,
    refusal,
    run,
    run_one,
    tables,
    write,
)

pytestmark = needs_engine

LONG = "b/much/longer/path/to/the/same checkout"
READS_MAPS = """#define _GNU_SOURCE
    #include <pthread.h>
    int main(void) { pthread_attr_t found; return pthread_getattr_np(pthread_self(), &found); }"""


def make_project(folder):
    git("init", "-q", str(folder))
    compile_c(PROGRAMS / "own_name.c", f"{folder}/own_name")
    compile_c(write(f"{folder}/maps.c", READS_MAPS), f"{folder}/maps")
    write(f"{folder}/lib/words.php", "<?php function words() { return explode('/', __DIR__); }")
    write(f"{folder}/a.php", "<?php require __DIR__ . '/lib/words.php'; echo count(words());")
    write(f"{folder}/helper.py", "NAME = __file__.upper()")
    write(f"{folder}/a.py", "import helper; print(helper.NAME)")


def measure_project(folder, *options, **more):
    rows = run("--phases", *options, "own_name", "maps", "a.php", "a.py", cwd=folder, **more)
    return [(row["benchmark"], row["phase"], row["output_hash"], counts(row)) for row in rows]


def test_two_checkouts_and_two_homes_give_equal_counts():
    make_project("a")
    shutil.copytree("a", LONG)
    homes = [{"HOME": os.path.abspath(name)} for name in ("b", "b/much/longer/path")]
    assert measure_project("a", env=homes[0]) == measure_project(LONG, env=homes[1])
    assert measure_project("a", "--real-paths") != measure_project(LONG, "--real-paths")


@pytest.mark.skipif(os.getuid() != 0, reason="only root can be another user")
def test_two_users_and_two_install_folders_give_equal_counts():
    with tempfile.TemporaryDirectory(dir="/tmp") as shared:
        os.chmod(shared, 0o777)
        make_project(f"{shared}/project")
        found = []
        for user, folder in (12345, "installed"), (23456, "installed elsewhere"):
            Path(shared, folder).mkdir()
            for path in [Path(BENCHCLI), *Path(BENCHCLI).parent.glob("benchcli-*")]:
                if path.is_file():
                    shutil.copy(path, Path(shared, folder))
            own = {
                name: f"{shared}/{user}" for name in ("HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")
            }
            more = {"executable": Path(shared, folder, "benchcli"), "user": user}
            variables = {"TMPDIR": shared, **own}
            found.append(measure_project(f"{shared}/project", "--seed=1", env=variables, **more))
    assert found[0] == found[1]


def in_shell(script, *options):
    return run_one(*options, "--", "sh", "-ec", script, cwd="top/tree")


@pytest.fixture
def tree_folder():
    git("init", "-q", "top/tree")
    write("top/beside", "from beside\n")
    return Path("top/tree").absolute()


def test_files_in_and_around_the_tree_are_the_real_ones(tree_folder):
    in_shell(
        """pwd -P >> seen; mkdir -p "$PWD/new/deep"; cp "${PWD%/*}/beside" "$PWD/new/deep/copy"
        echo up > ../made; ln -s "$PWD/new" link; mv "$PWD/link/deep/copy" "$PWD/moved"
        mkdir ../mirror; cp --parents "$PWD/moved" ../mirror; rm -r "$PWD/new/deep" """
    )
    seen = (tree_folder / "seen").read_text().strip()
    assert seen.endswith("/_tree") and not os.path.exists(seen)
    assert (tree_folder / "moved").read_text() == "from beside\n"
    assert Path(f"top/mirror{seen}/moved").read_text() == "from beside\n"
    assert os.readlink(tree_folder / "link") == f"{tree_folder}/new"
    assert sorted(os.listdir("top")) == ["beside", "made", "mirror", "tree"]
    assert sorted(os.listdir(tree_folder)) == [".git", "link", "moved", "new", "seen"]


def test_the_real_path_of_the_tree_is_a_folder(tree_folder):
    write("top/tree/src/a.c", "precious")
    in_shell(
        f"""cp -r {tree_folder} ../copy; find {tree_folder} -name a.c | grep -q .; rm -r ../copy/src
        php -r 'exit((int) is_link("{tree_folder}"));'; ln -sr src/a.c ../link"""
    )
    assert Path("top/link").read_text() == "precious"


def test_text_files_get_real_paths_back(tree_folder):
    script = """<?php
        for ($i = 0; $i < 40; $i++) {
            $text = __DIR__ . "/a:" . dirname(__DIR__) . "\\n" . json_encode(__FILE__);
            file_put_contents("draft", $text);
            touch("draft", 1000);
            rename("draft", "saved$i");
        }
        file_put_contents("gone", __DIR__ . "\\0");
        unlink("gone");"""
    assert benchcli("run", write("top/tree/a.php", script), cwd=tree_folder).stderr == ""
    escaped = f"{tree_folder}/a.php".replace("/", "\\/")
    for path in tree_folder / "saved0", tree_folder / "saved39":
        assert path.read_text() == f'{tree_folder}/a:{tree_folder.parent}\n"{escaped}"'
        assert path.stat().st_mtime == 1000


@pytest.mark.parametrize("content", ['__DIR__ . "\\0"', "serialize(__DIR__)"])
def test_a_file_that_may_hold_a_length_is_left_and_named(tree_folder, content):
    script = write("top/tree/a.php", f"<?php file_put_contents('saved', {content});")
    assert f"{tree_folder}/saved holds" in benchcli("run", script, cwd=tree_folder).stderr
    assert b"/_tree" in (tree_folder / "saved").read_bytes()


def test_a_file_cache_that_checkouts_share_gives_no_counts(tree_folder):
    script = write("top/tree/a.php", "<?php echo 1;")
    php = "--interpreter=php -dopcache.enable_cli=1 -dopcache.file_cache="
    assert "another checkout" in failed_run(f"{php}{tree_folder.parent}", script)[1]
    run_one(f"{php}{tree_folder}", script)
    run_one(f"{php}{tree_folder.parent}", "--real-paths", script)


def test_relative_paths_that_a_program_works_out_lead_to_the_real_files(tree_folder):
    script = f"""import os, socket
assert open(os.path.relpath({os.path.abspath("top/beside")!r})).read() == "from beside\\n"
own = os.path.abspath("a.py")
os.chdir("/usr")
assert os.path.samefile(os.path.relpath(own), own)
os.chdir(os.path.dirname(own))
open(os.path.expanduser("~/at home"), "w")
"""
    run_one(write("top/tree/a.py", script), cwd=tree_folder, env={"HOME": os.path.abspath("top")})
    assert Path("top/at home").exists()


def test_a_socket_in_the_tree_works():
    script = """import os, socket
server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
server.bind(os.path.abspath("socket"))
server.listen()
client.connect(os.path.abspath("socket"))"""
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        run_one("--work-tree=.", write(f"{short}/a.py", script), cwd=short)
        assert Path(short, "socket").is_socket()


def test_a_signal_interrupts_a_call_on_a_fixed_path(tree_folder):
    os.mkfifo(tree_folder / "fifo")
    script = """use Cwd; $SIG{ALRM} = sub { print "rang " }; alarm 1;
        print open(my $file, "<", getcwd() . "/fifo") ? "opened" : $!;"""
    run_one("--expect=rang Interrupted", write("top/tree/a.pl", script), cwd=tree_folder)


def test_a_file_has_one_identity_by_either_path(tree_folder):
    write("top/tree/once.php", "<?php function once() {}")
    text = f"<?php require_once __DIR__ . '/once.php'; require_once '{tree_folder}/once.php';"
    run_one(f"--interpreter=php -d open_basedir='{tree_folder}'", write("top/tree/a.php", text))


def test_messages_and_profiles_have_real_paths(tree_folder):
    _, message = failed_run(write("top/tree/a.php", "<?php missing();"), cwd=tree_folder)
    assert f"{tree_folder}/a.php" in message and "_benchcli" not in message
    program = compile_c(PROGRAMS / "calls.c", tree_folder / "calls")
    row = run_one("--profiles=kept", program, "--", "512")
    assert "fib" in [line["function"] for line in tables("top", row["profile"])["functions"]]


def test_where_paths_are_real_another_folder_is_a_change_of_setup():
    for folder in "a", LONG:
        write(f"{folder}/a.pl", "use Cwd; $x++ for 1 .. 20 * length getcwd;")
        for name, options in ("real", []), ("fixed", ["--work-tree=."]):
            benchcli(
                "run",
                "--name=a",
                "-o",
                Path(f"{name}.csv").absolute(),
                *options,
                "a.pl",
                cwd=folder,
            )
    shown = benchcli("compare", "real.csv", code=2).stdout
    assert shown.startswith(
        f"The setup differs: folder {Path('a').absolute()} -> {Path(LONG).absolute()}"
    )
    assert benchcli("compare", "fixed.csv").stdout == "No count changed in 1 benchmark.\n"
    assert "is not a folder" in refusal("run", "--work-tree=none", "--", "true")


def list_tree():
    return {path: path.stat().st_mtime_ns for path in Path().rglob("*")}


@pytest.mark.parametrize("in_git", [False, True])
def test_pythons_compiled_files_change_no_count_and_none_is_written(in_git):
    if in_git:
        git("init", "-q")
    write("shop/__init__.py", "")
    write("shop/prices.py", "".join(f"def price_{i}(n): return n + {i}\n" for i in range(99)))
    script = write("a.py", "from shop import prices; print(prices.price_7(1))")

    def measure():
        before = list_tree()
        row = run_one("--expect=^8$", script)
        assert list_tree() == before
        return counts(row)

    absent = measure()
    subprocess.run(["/usr/bin/python3", "-m", "compileall", "-q", "."], check=True)
    fresh = measure()
    os.utime("shop/prices.py", (1_700_000_000.25, 1_700_000_000.25))
    assert absent == fresh == measure()


def test_python_runs_the_source_as_it_is_now():
    script = write("a.py", "import b")
    for text in "print(1)", "print(2)":
        os.utime(write("b.py", text), (1_700_000_000, 1_700_000_000))
        run_one(f"--expect=^{text[6]}$", script)
        subprocess.run(["/usr/bin/python3", "-m", "compileall", "-q", "."], check=True)
    write("b.py", "print(")
    assert "SyntaxError" in failed_run(script)[1]
    run_one(write("c.py", "import shutil; shutil.rmtree('__pycache__')"))
