"""Installs and builds accuracy.py's projects. What is there already is kept."""
import platform
import shutil
import subprocess
from pathlib import Path

from accuracy_inputs import INPUTS, generate_input
from accuracy_projects import Library, Program
from harness import ROOT, WORK

SOURCES = ROOT / "bench/accuracy/projects"
DATA = WORK / "accuracy/packages"
INPUT_FOLDER = DATA / "inputs"
BUILDS = ("g++ -O1", "g++ -O2", "g++ -O3", "g++ -Os", "g++ -O2 -march=haswell", "clang++ -O2")
COMPILER_PACKAGES = {"g++": "g++", "clang++": "clang"}

Commands = dict[str, list[str]]  # by the variant's name


def is_stale(product: Path, *sources: Path) -> bool:
    return not product.exists() or any(product.stat().st_mtime < s.stat().st_mtime for s in sources)


def expand_word(word: str) -> str:
    if word in INPUTS:
        return str(generate_input(word, INPUT_FOLDER))
    paths = (folder / word for folder in (SOURCES, INPUT_FOLDER))
    return str(next(filter(Path.is_file, paths), word))


def expand_arguments(arguments: str) -> list[str]:
    return [expand_word(word) for word in arguments.split()]


def install_release(program: Program, release: str) -> Path:
    prefix = DATA / program.name / release.replace("=", "-")
    finished = prefix / "installed"
    if not finished.exists():
        package = f"{program.name}={release}"
        if not shutil.which("micromamba"):
            raise SystemExit(f"Install micromamba in PATH, to get {package} from conda-forge.")
        shutil.rmtree(prefix, ignore_errors=True)
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(prefix)]
        source = ["--override-channels", "--channel", "conda-forge"]
        if subprocess.run([*create, *source, package]).returncode != 0:
            raise SystemExit(f"micromamba could not install {package} from conda-forge.")
        finished.touch()
    return prefix / "bin" / program.executable


def install_releases(program: Program) -> Commands:
    commands = {}
    for release in program.releases:
        version = release.split("=")[0]
        options = program.extra_options.get(version, "").split()
        commands[version] = [str(install_release(program, release)), *options]
    first = next(iter(commands.values()))
    for name, arguments in program.own_inputs.items():
        words = [*first, *expand_arguments(arguments)]
        if is_stale(INPUT_FOLDER / name, *filter(Path.is_file, map(Path, words))):
            (INPUT_FOLDER / name).write_bytes(subprocess.check_output(words))
    return commands


def require_packages(library: Library, compiler: str) -> None:
    if not shutil.which(compiler):
        raise SystemExit(f"There is no {compiler}. Run: apt install {COMPILER_PACKAGES[compiler]}")
    include = f"#include <{library.header}>\n".encode()
    probe = subprocess.run([compiler, "-E", "-x", "c++", "-"], input=include, capture_output=True)
    if probe.returncode != 0:
        raise SystemExit(f"There is no {library.header}. Run: apt install {library.package}")


def compile_driver(library: Library, build: str) -> Path:
    source = SOURCES / f"{library.name}.cc"
    program = DATA / library.name / build.replace(" ", "")
    if is_stale(program, source, SOURCES / "driver.h"):
        compiler, *options = build.split()
        require_packages(library, compiler)
        program.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([compiler, *options, "-DNDEBUG", source, "-o", program], check=True)
    return program


def prepare_project(project: Program | Library) -> Commands:
    """Gives the words that come before a job's arguments."""
    if platform.machine() != "x86_64":
        raise SystemExit("The projects' releases and builds are for x86-64 only.")
    if isinstance(project, Program):
        return install_releases(project)
    return {build: [str(compile_driver(project, build))] for build in BUILDS}
