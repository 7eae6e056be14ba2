"""A small C project in git, whose work is set by each commit."""
import hashlib
import os
from pathlib import Path

from support import git, write

SOURCE = """#include <stdlib.h>
static volatile long sum;
__attribute__((noipa)) static void first(void)
{{
    for (long i = 0; i < {first}; i++) sum += i;
}}
__attribute__((noipa)) static void second(void)
{{
    for (long i = 0; i < {second}; i++) sum ^= i;
}}
int main(int argc, char **argv) {{ atoi(argv[1]) == 1 ? first() : second(); {extra} }}
"""
SUITE = """build = echo >>{log}; make -s
script = app
prepare = echo >>{log}.runs
[first]
args = 1
[second]
args = 2
"""


def set_work(first=100000, second=100000, extra=""):
    write("app.c", SOURCE.format(first=first, second=second, extra=extra))


def commit(subject="change"):
    git("add", "-A")
    git("commit", "-q", "--allow-empty", "-m", subject)
    return git("rev-parse", "--short=12", "HEAD")


def start_repository():
    git("init", "-q", "-b", "main", "project")
    os.chdir("project")


def start_project():
    log = Path("builds").absolute()
    start_repository()
    write("benchcli.ini", SUITE.format(log=log))
    write("Makefile", "app: app.c\n\tgcc -O1 -g app.c -o app\n")
    write(".gitignore", "/app\n*.csv\n")
    set_work()
    return commit("Start")


def take_count(name="builds"):
    """How often it has built, or with "builds.runs" has run a benchmark, since the last call."""
    path = Path("..", name)
    count = len(path.read_text()) if path.exists() else 0
    path.write_text("")
    return count


def snapshot():
    """Every file of the work tree and of .git."""
    files = [path for path in Path().rglob("*") if path.is_file()]
    return {
        path: (path.stat().st_mtime_ns, hashlib.md5(path.read_bytes()).digest()) for path in files
    }
