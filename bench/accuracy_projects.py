"""The real projects that accuracy.py measures, with their parts and jobs."""
from dataclasses import dataclass, field
from typing import Literal

Part = Literal["fit", "held-out"]


@dataclass(frozen=True)
class Job:
    name: str
    arguments: str  # The names of inputs, and of files in accuracy/projects/, become full paths.
    same_output: bool = True


@dataclass(frozen=True)
class Program:
    """A package of conda-forge. Each release is a variant."""

    name: str
    part: Part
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
    part: Part
    package: str
    header: str
    jobs: list[Job]


# A project that weights were tuned on belongs to "fit" from then on.
PROJECTS: list[Program | Library] = [
    Program(
        "zstd",
        "fit",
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
        "fit",
        "xz",
        ["5.2.3=0", "5.2.6=h166bdaf_0", "5.6.4=hbcc6ac9_0", "5.8.3=ha02ee65_1"],
        [Job("compress", "-c -T1 -4 short.txt"), Job("decompress", "-c -T1 -d long.xz")],
        own_inputs={"long.xz": "-c -T1 -1 long.txt"},
    ),
    Program(
        "sqlite",
        "fit",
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
        "fit",
        "jq",
        ["1.5=h14c3975_1005", "1.6=h36c2ea0_1000", "1.7.1=hd590300_0", "1.8.2=h280c20c_1"],
        [Job("group", "-c -f group.jq orders.json"), Job("print", "-S .[].items orders.json")],
    ),
    Program(
        "gawk",
        "fit",
        "gawk",
        ["5.0.1=h516909a_1", "5.1.0=h7f98852_0", "5.3.1=hcd3d067_0", "5.4.1=h0a3468a_0"],
        [Job("count", "-f count.awk medium.txt"), Job("replace", "-f replace.awk medium.txt")],
    ),
    Library(
        "rapidjson",
        "fit",
        "rapidjson-dev",
        "rapidjson/document.h",
        [Job("parse", "parse orders.json"), Job("write", "write orders.json")],
    ),
    Library("uthash", "fit", "uthash-dev", "uthash.h", [Job("count", "long.txt")]),
    Library(
        "utfcpp",
        "fit",
        "libutfcpp-dev",
        "utf8cpp/utf8.h",
        [Job("validate", "validate languages.txt"), Job("convert", "convert languages.txt")],
    ),
    Program(
        "perl",
        "held-out",
        "perl",
        [
            "5.22.2.1=0",
            "5.26.2=h36c2ea0_1008",
            "5.30.3=h516909a_1",
            "5.32.1=7_hd590300_perl5",
            "5.44.0=1_h7cc23a3_perl5",
        ],
        [Job("wrap", "wrap.pl short.txt"), Job("distance", "distance.pl short.txt")],
    ),
    Program(
        "brotli",
        "held-out",
        "brotli",
        ["1.0.9=he1b5a44_3", "1.1.0=hd590300_1", "1.2.0=hed03a55_1", "1.2.1=h505cf86_0"],
        # At higher qualities, the releases differ in their output.
        [Job("compress", "-c -q 1 long.txt"), Job("decompress", "-c -d huge.br")],
        own_inputs={"huge.br": "-c -q 5 huge.txt"},
    ),
    Library(
        "nlohmann",
        "held-out",
        "nlohmann-json3-dev",
        "nlohmann/json.hpp",
        [Job("parse", "parse orders.json"), Job("pack", "pack orders.json")],
    ),
    Library(
        "fmt",
        "held-out",
        "libfmt-dev",
        "fmt/format.h",
        [Job("table", "table"), Job("floats", "floats")],
    ),
    Library(
        "eigen",
        "held-out",
        "libeigen3-dev",
        "eigen3/Eigen/Core",
        [Job("dense", "dense"), Job("sparse", "sparse")],
    ),
]
