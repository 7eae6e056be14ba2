"""The real projects that accuracy.py measures, and their jobs."""
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Job:
    name: str
    arguments: str  # The names of inputs, and of files in accuracy/projects/, become full paths.
    same_output: bool = True


@dataclass(frozen=True)
class Program:
    """A package of conda-forge. Each release is a variant."""

    name: str
    executable: str
    releases: list[str]  # VERSION=BUILD, for x86-64
    jobs: list[Job]
    extra_options: dict[str, str] = field(default_factory=dict)  # by version
    # Further inputs, each with the arguments that make the first release print it.
    own_inputs: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Library:
    """Headers from Debian, with the driver accuracy/projects/NAME.cc. Each build is a variant."""

    name: str
    package: str
    header: str
    jobs: list[Job]


# Every other project is held out, so add new ones at the end.
PROJECTS: list[Program | Library] = [
    Program(
        "zstd",
        "zstd",
        [
            "1.3.8=h3b9ef0a_1003",
            "1.4.5=h6597ccf_2",
            "1.5.0=ha95c52a_0",
            "1.5.5=hfc55251_0",
            "1.5.7=hb78ec9c_7",
        ],
        [
            Job("compress", "-q -c -3 --single-thread long.txt", same_output=False),
            Job("decompress", "-q -c -d huge.zst"),
        ],
        # Without it, these read and write in other threads.
        extra_options={"1.5.5": "--no-asyncio", "1.5.7": "--no-asyncio"},
        own_inputs={"huge.zst": "-q -c -3 --single-thread huge.txt"},
    ),
    Program(
        "xz",
        "xz",
        ["5.2.3=0", "5.2.6=h166bdaf_0", "5.6.4=hbcc6ac9_0", "5.8.3=ha02ee65_1"],
        [Job("compress", "-c -T1 -4 short.txt"), Job("decompress", "-c -T1 -d long.xz")],
        own_inputs={"long.xz": "-c -T1 -1 long.txt"},
    ),
    Program(
        "sqlite",
        "sqlite3",
        [
            "3.24.0=h62e350d_1001",
            "3.32.3=h4cf870e_1",
            "3.39.4=h4ff8645_0",
            "3.46.1=h9eae976_0",
            "3.53.3=hbc0de68_0",
        ],
        [
            Job("update", "-batch -bail -init update.sql :memory: .quit"),
            Job("report", "-batch -bail -init report.sql :memory: .quit"),
        ],
    ),
    Program(
        "jq",
        "jq",
        ["1.5=h14c3975_1005", "1.6=h36c2ea0_1000", "1.7.1=hd590300_0", "1.8.2=h280c20c_1"],
        [Job("group", "-c -f group.jq orders.json"), Job("print", "-S .[].items orders.json")],
    ),
    Program(
        "gawk",
        "gawk",
        ["5.0.1=h516909a_1", "5.1.0=h7f98852_0", "5.3.1=hcd3d067_0", "5.4.1=h0a3468a_0"],
        [Job("count", "-f count.awk medium.txt"), Job("replace", "-f replace.awk medium.txt")],
    ),
    Library(
        "rapidjson",
        "rapidjson-dev",
        "rapidjson/document.h",
        [Job("parse", "parse orders.json"), Job("write", "write orders.json")],
    ),
    Library("uthash", "uthash-dev", "uthash.h", [Job("count", "long.txt")]),
    Library(
        "utfcpp",
        "libutfcpp-dev",
        "utf8cpp/utf8.h",
        [Job("validate", "validate languages.txt"), Job("convert", "convert languages.txt")],
    ),
]
