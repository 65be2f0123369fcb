"""Plans and their reasons, on a terminal."""

import os
import pty
import re
import subprocess
import termios
from contextlib import suppress

import pytest

from tests.support.paths import PROGRAM
from tests.support.server import sextant

COLOUR = re.compile("\x1b\\[[\\d;]*m")


def on_terminal(*words, columns=200, **variables):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, columns))
    output = b""
    with subprocess.Popen([PROGRAM, *words], stdout=theirs, env={"TERM": "xterm", **variables}):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                output += chunk
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("columns", [80, 120])
def test_every_plan_fits_the_width(shop, tpch, columns):
    for query in tpch.queries.values():
        text = shop.client.plan(query, text=True, segments=8, text_width=columns).text
        assert max(map(len, text.splitlines())) <= columns, text


def test_a_terminal_gets_colours_and_its_own_width(shop, tpch):
    words = ("plan", "--segments", "8", "-c", tpch.queries[3])
    remote = (*words, "--server", shop.address)
    plain = shop.cli(*words, "--set", "text_width=90").stdout
    coloured = on_terminal(*remote, columns=90)
    assert "\x1b[1;33mGather" in coloured and COLOUR.sub("", coloured) == plain
    assert on_terminal(*remote, columns=90, NO_COLOR="1") == plain


def test_analyze_marks_only_the_bad_estimate(client):
    client.execute("CREATE TABLE t AS SELECT n FROM generate_series(1, 9000) g(n)")
    series = (
        "SELECT n FROM generate_series(1, 9000) g(n) WHERE n % 2 + n % 3 = 7 OR n % 900 = n + 1"
    )

    def marks(query):
        return [line for (line,) in client.rows(f"EXPLAIN ANALYZE {query}") if "! " in line]

    assert marks("SELECT n FROM t WHERE n < 3000") == []
    assert "times fewer rows than estimated" in marks(series)[0]


def test_the_reasons_show_what_a_rule_changed(shop):
    query = "SELECT o_orderkey FROM orders LEFT JOIN customer ON c_custkey = o_custkey"
    text = shop.cli("plan", "--why", "-c", query).stdout
    assert "remove_unused_join" in re.search("Rules that fired: (.*)", text)[1]
    step = text.split("Rule prune_columns, with remove_unused_join\n")[1].split("\n\n")[0]
    assert re.search("^- .*customer", step, re.MULTILINE)
    assert not re.search(r"^\+ .*customer", step, re.MULTILINE)
    without = shop.cli("plan", "--why", "-c", query, "--set", "disabled_rules=remove_unused_join")
    assert "remove_unused_join" not in without.stdout


def test_each_join_lists_its_runners_up(shop, tpch):
    text = shop.client.render(tpch.queries[5], "reasons", settings={"segments": "8"})
    joins = [part for part in text.split("\n\n") if re.match(r".* Join.* in fragment \d", part)]
    assert len(joins) == 5
    for join in joins:
        labels = re.findall(r"^  (\S+) +cost=[\d.]+", join, re.MULTILINE)
        assert labels[0] == "chosen" and set(labels[1:]) == {"runner-up"}, join


def test_asking_why_changes_no_plan(shop, tpch):
    for query in tpch.queries.values():
        words = ("plan", "--segments", "8", "-c", query)
        assert shop.cli(*words, "--why").stdout.endswith(shop.cli(*words).stdout)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("sextant re", {"repair", "replay", "restore"}),
        ("sextant stats p", {"push"}),
        ("sextant plan --seg", {"--segments"}),
        ("sextant plan --format d", {"dot", "dump"}),
    ],
)
def test_the_shell_completes(line, offered):
    call = f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}; _sextant; echo ${{COMPREPLY[@]}}"
    script = sextant("completion", "bash").stdout + call
    assert set(subprocess.check_output(["bash", "-c", script], text=True).split()) == offered


def test_the_help_of_every_command_has_an_example():
    commands = re.findall(r"^  (\w+)  ", sextant("--help").stdout.split("SUBCOMMANDS")[1], re.M)
    assert len(commands) > 10
    for command in commands:
        assert re.search(rf"Examples?:\n.*sextant {command}", sextant(command, "--help").stdout)
