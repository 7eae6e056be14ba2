"""The variants that accuracy.py measures, and the part that each belongs to."""
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from accuracy_packages import expand_arguments, prepare_project
from accuracy_projects import PROJECTS
from harness import ROOT, WORK

SOURCES = ROOT / "bench/accuracy"
DATA = WORK / "accuracy"
PHP = (shutil.which("php") or "php", "-n")


@dataclass(frozen=True)
class Variant:
    name: str
    job: str
    part: str
    command: tuple[str, ...]
    group: str  # "pairs" or "projects"
    same_output: bool = True

    def __str__(self) -> str:
        return f"{self.job}, {self.name}"


def part_of_pair(number: int) -> str:
    """Pairs go by the number in their name."""
    return "fit" if number % 2 else "held-out"


def compile_side(source: Path, side: str) -> Path:
    program = DATA / side / source.stem
    edited = max(path.stat().st_mtime for path in (source, SOURCES / "pair.h"))
    if not program.exists() or program.stat().st_mtime < edited:
        program.parent.mkdir(parents=True, exist_ok=True)
        macro = f"-DAFTER={int(side == 'after')}"
        subprocess.run(["gcc", "-O2", macro, source, "-pthread", "-lm", "-o", program], check=True)
    return program


def build_pairs() -> Iterator[Variant]:
    for source in sorted([*SOURCES.glob("*.c"), *SOURCES.glob("*.php")]):
        part = part_of_pair(int(source.name.split("-")[0]))
        for side in ("before", "after"):
            is_php = source.suffix == ".php"
            words = [*PHP, source, side] if is_php else [compile_side(source, side)]
            yield Variant(side, source.name, part, tuple(map(str, words)), "pairs")


def build_projects(part: str) -> Iterator[Variant]:
    for project in PROJECTS:
        if part not in ("all", project.part):
            continue
        commands = prepare_project(project)
        for job in project.jobs:
            title, arguments = f"{project.name} {job.name}", expand_arguments(job.arguments)
            for name, start in commands.items():
                command = (*start, *arguments)
                yield Variant(name, title, project.part, command, "projects", job.same_output)


def list_variants(part: str = "all") -> list[Variant]:
    """Builds the pairs and the part's projects. Any two variants of one job are a change."""
    variants = [*build_pairs(), *build_projects(part)]
    return [variant for variant in variants if part in ("all", variant.part)]
