"""Follows docs/tutorial.md as a reader would, and checks that the page shows the real output."""
import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support import BENCHCLI, ROOT, counts, environment, needs_php_names, read_csv, run_one, write

PAGE = ROOT / "docs/tutorial.md"


@dataclass
class File:
    name: str
    text: str


@dataclass
class Command:
    words: list
    output: str
    code: int = 0


def read_commands(block):
    """A command must exit 0, unless the page shows another code with `echo $?`."""
    commands = []
    for line, output in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
        if line == "echo $?":
            commands[-1].code = int(output)
        else:
            commands.append(Command(shlex.split(line), output))
    return commands


def read_page():
    """The files and commands in page order. A file's name ends the sentence before its block."""
    actions = []
    for intro, language, block in re.findall(r"(?ms)(.*?)^```(\w*)\n(.*?)^```$", PAGE.read_text()):
        if language == "php":
            [name] = re.findall(r"`([\w.]+)`:\s*\Z", intro)
            actions.append(File(name, block))
        else:
            assert language == "console" and block.startswith("$ "), block
            actions += read_commands(block)
    return actions


def execute(words):
    """Standard output is a terminal, as the reader's is. Standard error is not, so no progress."""
    assert words[0] == "benchcli"
    leader, follower = os.openpty()
    subprocess.run(["stty", "cols", "120", "-onlcr"], stdin=follower, check=True)
    child = subprocess.Popen(
        [BENCHCLI, *words[1:]],
        env=environment(TERM="xterm", NO_COLOR="1"),
        stdin=subprocess.DEVNULL,
        stdout=follower,
        stderr=subprocess.PIPE,
    )
    os.close(follower)
    output = b""
    try:
        while piece := os.read(leader, 65536):
            output += piece
    except OSError:  # Linux reports the end of a terminal's output as EIO.
        pass
    os.close(leader)
    _, messages = child.communicate()
    assert messages == b""
    return Command(words, output.decode(), child.returncode)


def masked(output):
    """The words of each line, without what depends on the machine or the PHP version."""
    output = re.sub(r" \(?g[0-9a-f]{7,}(-dirty)?\)?", "", output)
    output = re.sub(r"\b\d[\d,.]*", "N", output)
    return [" ".join(line.split()) for line in output.splitlines()]


@needs_php_names
def test_the_tutorial_finds_the_regression_and_shows_the_real_output(monkeypatch):
    Path("shop").mkdir()
    monkeypatch.chdir("shop")
    first_versions, results = {}, {}
    for action in read_page():
        if isinstance(action, File):
            write(action.name, action.text)
            first_versions.setdefault(action.name, action.text)
        else:
            real = execute(action.words)
            results.setdefault(action.words[1], real)
            shown = masked(action.output.removesuffix("...\n"))
            end = len(shown) if action.output.endswith("...\n") else None
            assert (real.code, masked(real.output)[:end]) == (action.code, shown)

    assert results["compare"].code == 1
    blame = r" predicted_cycles .* regression  Stock::has, stock.php:13, in in_array\n"
    assert re.search(blame, results["compare"].output)
    assert " in_array " in results["profile"].output.splitlines()[1]

    before, after = read_csv("history.csv")
    assert before["output_hash"] == after["output_hash"]

    write("stock.php", first_versions["stock.php"])
    restored = counts(run_one("orders.php"))
    assert restored == {name: int(value) for name, value in counts(before).items()}
