"""Runs the examples of every page, in order, and follows its links.

A `console` block has commands after `$ `, each followed by its output if the page shows that; there
`...` stands for any text. `sql` and `python` blocks only have to succeed. Others are synopses.
"""

import doctest
import os
import re
import subprocess
import sys

import duckdb
import pytest

from tests.support.paths import PROGRAM, ROOT
from tests.support.server import Server, sextant

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
SHOP = """
    CREATE TABLE customer AS SELECT range AS id, 'land ' || range % 20 AS country FROM range(5000);
    CREATE TABLE orders AS SELECT range AS id, range * 7 % 5000 AS customer,
        (range % 997 / 4)::decimal(9, 2) AS total, if(range % 50 = 0, 'void', 'paid') AS status,
        timestamp '2025-01-01' + to_minutes(range) AS placed FROM range(100000);
"""
QUERY = """SELECT country, sum(total) FROM orders JOIN customer c ON c.id = customer
WHERE status = 'paid' GROUP BY country"""


def examples(page):
    blocks = BLOCK.findall(page.read_text())
    return [(kind, text) for kind, text in blocks if kind in ("console", "sql", "python")]


@pytest.fixture
def folder(tmp_path):
    """Has the files that the pages speak of."""
    with duckdb.connect(tmp_path / "shop.db") as shop:
        shop.execute(SHOP)
        for table in ("orders", "customer"):
            shop.table(table).write_parquet(str(tmp_path / f"{table}.parquet"))
    (tmp_path / "query.sql").write_text(QUERY)
    sextant("sql", "--data-dir", tmp_path / "data", stdin="SELECT 1")
    (tmp_path / "backups").mkdir()
    (tmp_path / "build").symlink_to(PROGRAM.parents[1])
    return tmp_path


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, folder):
    path = f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"
    prelude = 'set -o pipefail; sextant-client() { python -m sextant_client "$@"; }; '
    flags = ("--backup-root", folder / "backups", "--allow-root", folder)
    with Server(folder / "served", *flags) as server:

        def run(*command):
            words = [word.replace("127.0.0.1:7470", server.address) for word in command]
            options = {"cwd": folder, "env": os.environ | {"PATH": path}, "text": True}
            result = subprocess.run(words, capture_output=True, **options)
            assert result.returncode == 0, f"{command[-1]}\n{result.stderr}"
            return result.stdout

        for kind, text in examples(page):
            if kind == "python":
                run(sys.executable, "-c", text)
            elif kind == "sql":
                sextant("sql", "--data-dir", folder / "data", stdin=text)
            for command, shown in COMMAND.findall(text) if kind == "console" else ():
                # The server that a page starts in the background is the one above.
                output = "" if command.endswith("&") else run("bash", "-c", prelude + command)
                leeway = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                assert not shown or doctest.OutputChecker().check_output(shown, output, leeway), (
                    f"$ {command}\n{output}"
                )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", BLOCK.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings], (
                link
            )


@pytest.mark.parametrize(("command", "page"), [("serve", "operations.md"), ("proxy", "proxy.md")])
def test_every_flag_of_a_service_is_in_the_manual(command, page):
    manual = (ROOT / "docs/guides" / page).read_text()
    flags = set(re.findall(r"--[a-z-]+", sextant(command, "--help").stdout)) - {"--help"}
    assert {flag for flag in flags if f"`{flag}" not in manual} == set()
