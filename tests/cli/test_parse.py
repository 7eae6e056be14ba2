"""Saved logs become the same rows."""
import gzip
import json

import pytest
from support import COUNTS, DATA, counts, refusal, tables, write

EXPECTED = json.loads((DATA / "expected.json").read_text())
LOG = DATA / "logs/cachegrind-3.19.log"


def parse(*words, **options):
    return tables("parse", *words, **options)["results"]


@pytest.mark.parametrize("name", [name for name in EXPECTED if "summaries" in EXPECTED[name]])
def test_sample_logs(name):
    wanted = [{**dict.fromkeys(COUNTS), **summary} for summary in EXPECTED[name]["summaries"]]
    assert [counts(row) for row in parse(DATA / name)] == wanted


def test_a_log_with_no_summary_is_an_error():
    assert "no-summary.log: no valgrind summary" in refusal("parse", DATA / "logs/no-summary.log")


def test_stdin_gzip_and_crlf_give_the_same_row():
    [plain] = parse(LOG)
    assert (plain["benchmark"], plain["tool"]) == ("./walk", "cachegrind-3.19.0")
    packed = write(
        "a.gz", gzip.compress(b"\xef\xbb\xbf" + LOG.read_bytes().replace(b"\n", b"\r\n"))
    )
    assert counts(parse(packed)[0]) == counts(parse("-", input=LOG.read_text())[0]) == counts(plain)


def test_rows_of_two_files_are_not_taken_for_repeats():
    rows = parse(LOG, write("other.log", LOG.read_text()))
    assert len({row["benchmark"] for row in rows}) == 2


def test_the_summary_of_a_crash_is_not_used():
    crash = (
        "==7== Process terminating with default action of signal 11 (SIGSEGV)\n==7== I refs: 5\n"
    )
    [row] = parse("-", input=crash, code=3)
    assert (row["status"], row["exit_code"], row["instruction"]) == ("signal", 139, None)
