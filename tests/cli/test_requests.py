"""PHP as a server runs it."""
import json
import os
import pwd
import shutil

import pytest
from repository import commit, start_repository
from support import (
    HAS_ALL_USERS,
    API,
    benchcli,
    counts,
    engine,
    failed_run,
    folded,
    needs_engine,
    needs_php_names,
    phases,
    read_csv,
    refusal,
    run,
    run_one,
    tables,
    write,
)

PAGE = """<?php
function render(int $rows): string {
    $text = '';
    for ($i = 0; $i < $rows; $i++)
        $text .= md5("$i");
    return $text;
}
echo strlen(render(1000));
"""
MARKED = f"""<?php require '{API}/benchcli.php';
Benchcli\\begin('req'); Benchcli\\count('queries', 3); Benchcli\\end('req');"""
TOOLS = [engine, "cachegrind", "native"]


def requests(count, *words):
    return {row["phase"]: row for row in run("--requests", count, *words)}


@needs_engine
def test_warm_is_one_request_whatever_their_number():
    write("index.php", PAGE + "".join(f"function unused{i}() {{ echo {i}; }}" for i in range(500)))
    few, many = requests(4, "index.php"), requests(20, "index.php")
    assert list(few) == ["", "cold", "warm"]
    warm = few["warm"]["instruction"]
    assert many["warm"]["instruction"] == pytest.approx(warm, rel=0.001)
    assert many[""]["instruction"] - few[""]["instruction"] == pytest.approx(16 * warm, rel=0.02)
    assert few["cold"]["instruction"] > 2 * warm
    assert few[""]["runtime"].startswith("php-")


@needs_php_names
def test_the_gate_the_cause_and_the_flame_graph_work_on_warm():
    for name, page in ("a.csv", PAGE), ("b.csv", PAGE.replace('md5("$i")', 'md5(md5("$i"))')):
        write("index.php", page)
        warm = requests(5, "index.php", "--profiles", "p", "-o", name)["warm"]
    causes = tables("compare", "a.csv", "b.csv", code=1)["causes"]
    cause = next(c for c in causes if (c["phase"], c["metric"]) == ("warm", "instruction"))
    assert (cause["function"], cause["line"]) == ("render", 5)
    profile = read_csv("b.csv")[0]["profile"]
    assert sum(folded("--phase", "warm", profile).values()) == warm["instruction"]


def test_a_suite_describes_the_request():
    write(
        "index.php",
        """<?php file_put_contents('seen', json_encode([
        $_SERVER['REQUEST_METHOD'], $_SERVER['REQUEST_URI'], $_SERVER['HTTP_HOST'], $_GET, $_COOKIE,
        $_SERVER['CONTENT_TYPE'], file_get_contents('php://input'),
        opcache_get_status()['opcache_enabled']]) . "\n", FILE_APPEND);""",
    )
    write(
        "benchcli.ini",
        """[page]
script = index.php
requests = 3
url = https://shop.example/cart?page=2
method = put
header = Cookie: user=7
header = Cookie: tab=2
header = Content-Type: application/json
body = {"count": 1}
""",
    )
    run()
    expected = ["PUT", "/cart?page=2", "shop.example", {"page": "2"}, {"user": "7", "tab": "2"}]
    expected += ["application/json", '{"count": 1}', True]
    assert [json.loads(line) for line in open("seen")] == [expected] * 3


@pytest.mark.parametrize("failure", ["http_response_code(503);", "echo 1; flush(); missing();"])
@pytest.mark.parametrize("request_number", [1, 2, 3])
def test_a_failure_of_any_request_fails_the_row(failure, request_number):
    write(
        "index.php",
        f"""<?php file_put_contents('count', 'x', FILE_APPEND);
        if (strlen(file_get_contents('count')) == {request_number}) {{ {failure} }}""",
    )
    row, message = failed_run("--requests", 3, "index.php")
    assert row["status"] == "failed"
    assert ("503" if "503" in failure else "missing()") in message.splitlines()[0]


def test_a_missing_php_cgi_names_its_package():
    write("index.php", PAGE)
    shutil.copy(shutil.which("php", path="/usr/bin"), "php")
    assert "php-cgi" in refusal("run", "--requests", 2, "--interpreter", "./php", "index.php")
    assert "add requests" in refusal("run", "--url", "/", "index.php")


@needs_engine
def test_the_jit_is_turned_on_and_recorded():
    write("jit.php", "<?php exit(opcache_get_status()['jit']['on'] ? 0 : 1);")
    assert "php.opcache.jit=tracing" in run_one("--jit", "jit.php")["setup"]


@pytest.mark.parametrize("tool", TOOLS)
def test_each_request_of_php_cgi_has_its_stages_and_marks_once(tool):
    write("index.php", MARKED)
    rows = phases("--tool", tool, "--", "php-cgi", "-T", 5, "index.php")
    assert set(rows) == {"", "startup", "script", "script/req", "shutdown"}
    assert rows["script"]["calls"] == rows["script/req"]["calls"] == 5
    assert rows[""]["counters"] == {"queries": 15}


@needs_engine
def test_a_fresh_file_costs_php_cgi_what_an_old_one_does():
    write("index.php", PAGE)
    fresh = run_one("--", "php-cgi", "-T", 3, "index.php")
    os.utime("index.php", (1e9, 1e9))
    old = run_one("--", "php-cgi", "-T", 3, "index.php")
    assert counts(old)["instruction"] == pytest.approx(fresh["instruction"], rel=0.001)


@pytest.mark.skipif(not HAS_ALL_USERS, reason="PHP sets its groups in order to preload")
@pytest.mark.parametrize("tool", TOOLS)
def test_preloading_is_part_of_start_up(tool):
    preload = write("preload.php", "<?php class Loaded {}")
    write(
        "loop.php",
        "<?php for ($i = 0; $i < 1e6; $i++); file_exists('/dev/null/benchcli/count/n=1');",
    )
    user = pwd.getpwuid(os.getuid()).pw_name
    php = f"php -dopcache.enable_cli=1 -dopcache.preload={preload} -dopcache.preload_user={user}"
    rows = phases("--tool", tool, "--interpreter", php, "loop.php")
    assert rows["script"]["counters"] == {"n": 1}


@needs_engine
def test_a_page_with_a_session_runs_again_and_keeps_its_files():
    write("sessions/sess_mine", "a|i:1;")
    write("index.php", "<?php session_save_path('sessions'); session_start(); $_SESSION['a'] = 1;")
    assert [requests(6, "index.php")[""]["status"] for _ in range(3)] == ["ok"] * 3
    assert len(os.listdir("sessions")) == 1 + 3 * 6


@needs_engine
@pytest.mark.parametrize(
    "before, after, change",
    [
        ("", "http_response_code(404); exit('Not found');", "200 -> 404"),
        ("header('Location: /');", "", "302 -> 200"),
        ("", "if (!@mkdir('seen')) http_response_code(403);", "200 -> 200,403"),
    ],
)
def test_a_request_whose_status_changed_fails(before, after, change):
    start_repository()
    write("index.php", f"<?php {before} echo 'Status: 418 is text\r\n<p>';")
    first = commit()
    requests(3, "index.php", "-o", "../h.csv")
    write("index.php", f"<?php {after} echo 'Status: 418 is text\r\n<p>';")
    commit()
    for command in ["check", first], ["bisect", first, "HEAD"]:
        done = benchcli(*command, "--requests=3", "index.php", code=3)
        assert f"HTTP status {change}" in done.stdout + done.stderr
    requests(3, "index.php", "-o", "../h.csv")
    assert f"HTTP status {change}" in benchcli("compare", "../h.csv", code=3).stdout


@needs_engine
def test_only_warm_requests_are_gated_by_default():
    unused = "function unused($n) {" + "$n = $n * 3 + 1;" * 5000 + "}"
    for page in PAGE, PAGE + unused:
        write("index.php", page)
        requests(3, "index.php", "-o", "h.csv")
    for command in "compare", "trend":
        benchcli(command, "h.csv")
        benchcli(command, "h.csv", "--limit=instruction=1%", code=1)
    write("index.php", PAGE.replace("1000", "1100"))
    requests(3, "index.php", "-o", "h.csv")
    for command, table in ("compare", "changes"), ("trend", "steps"):
        found = tables(command, "h.csv", code=1)[table]
        assert {row["phase"] for row in found if row["verdict"] == "regression"} == {"warm"}


@needs_php_names
def test_compiling_adds_no_calls():
    write("lib.php", "<?php function limit() { return strtolower('A') . str_repeat('b', 3); }")
    write("index.php", "<?php function load() { require 'lib.php'; return limit(); } load();")
    assert requests(3, "--function=load", "index.php")["load"]["calls"] == 3
