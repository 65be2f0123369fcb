import json
import os
import pty
import re
import select
import subprocess

import pytest

from tests.support.paths import PROGRAM
from tests.support.server import PATIENCE, sextant

ROWS = """SELECT * FROM (VALUES (1, 'a,"b"'), (2, ''), (3, NULL)) AS v(n, s) ORDER BY n"""


def test_formats(module_server):
    def output(name):
        return module_server.cli("sql", "-c", ROWS, "--format", name).stdout

    assert output("csv").splitlines() == ["n,s", '1,"a,""b"""', '2,""', "3,"]
    assert json.loads(output("json")) == [
        {"n": 1, "s": 'a,"b"'},
        {"n": 2, "s": ""},
        {"n": 3, "s": None},
    ]
    assert "NULL" in output("table")


def test_a_data_directory_needs_no_server(tmp_path):
    data = ("--data-dir", tmp_path / "data")
    (tmp_path / "t.csv").write_text("a,b\n1,x\n2,y\n")
    assert sextant("load", "t", tmp_path / "t.csv", *data).stdout == ""
    assert (
        sextant("sql", *data, "-c", "SELECT sum(a) FROM t", "--format", "csv").stdout == "sum\n3\n"
    )
    plan = sextant("plan", "-c", "SELECT * FROM t", "--segments", 3, "--format", "json", *data)
    response = json.loads(plan.stdout)
    assert response["rows"] == 2
    assert response["planningMicros"] > 0
    assert [fragment["instances"] for fragment in response["fragments"]] == [3, 1]


def test_a_script_stops_at_the_line_that_fails(server, tmp_path):
    script = tmp_path / "script.sql"
    text = "CREATE TABLE t (a int);\r\n-- a comment; no more\r\nSELECT b FROM t;\r\nDROP TABLE t"
    script.write_bytes(text.encode("utf-8-sig"))
    result = server.cli("sql", "-f", script, check=False)
    assert result.returncode == 1
    assert "line 3, column 8" in result.stderr
    assert server.client.rows("SELECT * FROM t") == []


def test_a_no_break_space_is_a_space_outside_quotes(module_server):
    pasted = "SELECT\u00a0a,\u00a0'x\u00a0y'\u00a0FROM (VALUES (1))\u00a0t(a)"
    assert module_server.client.rows(pasted) == [(1, "x\u00a0y")]


def test_set_holds_for_the_rest_of_a_script(module_server):
    script = "SET now = '2001-02-03'; SELECT current_date AS d"
    assert module_server.cli("sql", "-c", script, "--format", "csv").stdout == "d\n2001-02-03\n"


@pytest.mark.parametrize(
    ("arguments", "word"),
    [(["sql", "-c", "SELECT 1"], "--server"), (["plan", "-f", "missing.sql"], "missing.sql")],
)
def test_a_mistake_is_named(arguments, word):
    result = sextant(*arguments, check=False)
    assert result.returncode != 0
    assert word in result.stderr


def test_the_shell_edits_times_and_remembers(server, tmp_path):
    ours, theirs = pty.openpty()
    shell = subprocess.Popen(
        [PROGRAM, "sql", "--server", server.address],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"HOME": str(tmp_path), "TERM": "vt100"},
    )

    def type_and_await(keys, pattern):
        os.write(ours, keys.encode())
        seen = ""
        while not re.search(pattern, seen, re.DOTALL):
            assert select.select([ours], [], [], PATIENCE)[0], seen
            seen += os.read(ours, 4096).decode(errors="replace")

    try:
        type_and_await("", "sextant> ")
        type_and_await("SELECT 6 *\n", r"\.\.\.> ")
        type_and_await("7;\n", r"42.*1 row \(.* ms\).*sextant> ")
        type_and_await("SELECT nothing;\n", "no column.*sextant> ")
        type_and_await("\x10\x10\n", "42.*sextant> ")  # two entries back
        os.write(ours, b"\\q\n")
        assert shell.wait(PATIENCE) == 0
    finally:
        shell.kill()
        os.close(ours)
        os.close(theirs)
    assert "nothing" in (tmp_path / ".sextant_history").read_text()
