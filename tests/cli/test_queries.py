"""Queries and round trips, with real servers that each listen on a socket of the test's own."""
import contextlib
import glob
import http.server
import os
import shutil
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest
from repository import commit, start_repository
from support import HAS_ALL_USERS, folded, needs_engine, needs_php_names, run_one, tables
from support import wait_until, write

pytestmark = needs_engine


@contextlib.contextmanager
def short_folder():
    """A socket's path has room for 107 bytes."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder)


@contextlib.contextmanager
def running(words, is_ready, **options):
    server = subprocess.Popen(words, stderr=subprocess.DEVNULL, **options)
    try:
        wait_until(lambda: subprocess.run(is_ready, capture_output=True).returncode == 0)
        yield
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="module")
def mariadb():
    with short_folder() as folder:
        key, certificate, socket = folder / "key", folder / "certificate", folder / "socket"
        words = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test".split()
        subprocess.run([*words, "-keyout", key, "-out", certificate], capture_output=True)
        words = ["/usr/sbin/mariadbd", "--no-defaults", "--skip-networking", "--skip-grant-tables"]
        words += ["--innodb=off", "--default-storage-engine=memory", f"--datadir={folder}"]
        words += [f"--socket={socket}", f"--ssl-key={key}", f"--ssl-cert={certificate}"]
        words += ["--user=root"] * (os.geteuid() == 0)
        client = ["mariadb", "--no-defaults", f"--socket={socket}", "--skip-ssl"]
        with running(words, [*client, "-e", "SELECT 1"], cwd=folder):
            yield socket


@pytest.fixture(scope="module")
def postgresql():
    if os.geteuid() == 0 and not HAS_ALL_USERS:
        pytest.skip("PostgreSQL does not run as root")
    programs = Path(max(glob.glob("/usr/lib/postgresql/*/bin/postgres"))).parent
    with short_folder() as folder:
        user = {"user": "nobody"} if os.geteuid() == 0 else {}
        if user:
            shutil.chown(folder, **user)
        data = folder / "data"
        words = [programs / "initdb", "--no-sync", "--auth=trust", "-U", "test", data]
        subprocess.run(words, cwd=folder, env={}, capture_output=True, check=True, **user)
        words = [programs / "postgres", "-D", data, "-k", folder, "-h", "", "-F"]
        address = ["-h", folder, "-U", "test"]
        with running(words, [programs / "pg_isready", *address], cwd=folder, env={}, **user):
            yield programs, address


def asked(*words):
    row = run_one("--", *words)
    return row["queries"], row["round_trips"]


def test_phps_own_driver_has_each_query_and_execution(mariadb):
    text = """<?php $db = new mysqli('localhost', 'test', '', '', 0, $argv[1]);
        for ($i = 0; $i < 7; $i++) $db->query("SELECT 'private', REPEAT('x', 300000)");
        $statement = $db->prepare('SELECT ?');
        for ($i = 0; $i < 5; $i++)
            $statement->execute([str_repeat('y', 300000)]) && $statement->get_result();
        $db->ping();"""
    words = "--profiles=kept", "-o", "h.csv", "--", "php", write("a.php", text), mariadb
    row = run_one(*words)
    assert (row["queries"], row["round_trips"]) == (12, 12 + 3)
    stacks = folded("--event=queries", row["profile"])
    by_function = {stack.split(";")[-1]: count for stack, count in stacks.items()}
    assert by_function == {"mysqli::query": 7, "mysqli_stmt::execute": 5}
    stored = subprocess.check_output(["zcat", row["profile"]]) + Path("h.csv").read_bytes()
    assert b"private" not in stored


def test_mariadbs_client_has_queries_and_over_tls_still_round_trips(mariadb):
    client = ["mariadb", "--no-defaults", f"--socket={mariadb}", "--skip-ssl-verify-server-cert"]
    for option, queries in ("--skip-ssl", 10), ("--ssl", 0):
        few, many = (asked(*client, option, "-e", "SELECT 1;" * count) for count in (1, 11))
        assert (many[0] - few[0], many[1] - few[1]) == (queries, 10)


ORDERS = """<?php
function find($db, $i) {
    return $db->query("SELECT id FROM shop.orders WHERE code = $i")->fetch_row();
}
$db = new mysqli('localhost', 'test', '', '', 0, $argv[1]);
for ($i = 0; $i < 60; $i++) find($db, $i);
"""
SCHEMA = """CREATE DATABASE IF NOT EXISTS shop; USE shop;
CREATE OR REPLACE TABLE orders (id INT, code INT INDEX)
SELECT seq AS id, seq AS code FROM seq_1_to_50000;"""


@needs_php_names
def test_a_dropped_index_fails_check_on_the_line_of_the_query(mariadb):
    start_repository()
    prepare = f"mariadb --no-defaults --socket={mariadb} --skip-ssl <schema.sql"
    write("benchcli.ini", f"[orders]\nscript = a.php\nargs = {mariadb}\nprepare = {prepare}\n")
    write("a.php", ORDERS)
    write("schema.sql", SCHEMA.replace(" INDEX", ", KEY (code)"))
    commit()
    assert tables("check")["causes"] == []
    write("schema.sql", SCHEMA.replace(" INDEX", ""))
    [cause] = tables("check", code=1)["causes"][:1]
    assert [cause[name] for name in ("metric", "function", "line")] == ["time_us", "find", 3]


def test_psql_has_each_query(postgresql):
    programs, address = postgresql
    script = write("a.sql", "SELECT repeat('x', 300000);\n" * 9)
    assert asked(programs / "psql", "-X", *address, "-f", script, "postgres") == (9, 10)


@pytest.mark.parametrize("mode", ["extended", "prepared"])
def test_postgresqls_executions_are_queries(postgresql, mode):
    programs, address = postgresql
    words = [programs / "pgbench", "-n", "-M", mode, "-f", write("a.sql", "SELECT 1;"), *address]
    few, many = (asked(*words, "-t", count, "postgres") for count in (1, 11))
    assert (many[0] - few[0], many[1] - few[1]) == (10, 10)


ROWS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 50) SELECT i FROM n"


def test_sqlite_has_one_query_for_each_run_of_a_statement():
    subprocess.run(["sqlite3", "a.db", "CREATE TABLE old (a)"], check=True)
    text = f"""<?php $db = new PDO('sqlite:a.db');
        $db->exec('CREATE TABLE new (a); INSERT INTO new {ROWS}');
        $statement = $db->prepare('SELECT a FROM new');
        for ($i = 0; $i < 3; $i++) $statement->execute() && $statement->fetchAll();
        for ($i = 0; $i < 4; $i++) $statement->execute() && $statement->fetch();
        $statement->closeCursor();
        foreach ($db->query('SELECT a FROM new LIMIT 5') as $row)
            $db->query('SELECT * FROM old');"""
    row = run_one(write("a.php", text))
    assert (row["queries"], row["round_trips"]) == (2 + 3 + 4 + 1 + 5, 0)
    assert row["syncs"] > 0
    code = f"import sqlite3; [list(sqlite3.connect('').execute('{ROWS}')) for _ in 'abc']"
    assert asked("python3", "-c", code) == (3, 0)


class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(self.server.pause)
        self.send_response(200)
        self.end_headers()
        time.sleep(self.server.pause)
        self.wfile.write(b"x" * 500000)
        time.sleep(self.server.pause)


def test_an_http_call_has_a_round_trip_to_connect_and_one_to_ask():
    with http.server.HTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        code = f"file_get_contents('http://127.0.0.1:{server.server_port}/');"
        server.pause = 0
        first = run_one("--", "php", "-r", code)
        server.pause = 0.2
        second = run_one("--", "php", "-r", code)
        server.shutdown()
    assert (first["queries"], first["round_trips"]) == (0, 2)
    assert first["system_calls"] == second["system_calls"]
