"""Runs the examples of every page, in order, and follows its links.

A `console` block has commands after `$ `, each followed by its output if the page shows that; there
`...` stands for any text. `sql` and `python` blocks only have to succeed. Others are synopses.
"""

import doctest
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from itertools import chain

import duckdb
import pytest

from tests.support.paths import PROGRAM, ROOT, peer
from tests.support.postgres import postgres
from tests.support.proxy import Proxy, free_port
from tests.support.server import Server, sextant

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]
POSTGRES_PAGE = ROOT / "docs/guides/start-postgres.md"
SLOW_PAGES = {"start-lake.md"}  # it starts a Dask cluster
PRELUDE = 'set -o pipefail; sextant-client() { python -m sextant_client "$@"; }; '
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


def name_of(page):
    return str(page.relative_to(ROOT))


def run(folder, addresses, *command):
    """`addresses` maps those that the page gives to those of the test's own servers."""
    for shown, actual in addresses.items():
        command = [word.replace(shown, actual) for word in command]
    path = f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": folder, "env": os.environ | {"PATH": path}, "text": True}
    result = subprocess.run(command, capture_output=True, **options)
    assert result.returncode == 0, f"{command[-1]}\n{result.stderr}"
    return result.stdout


def check_command(folder, addresses, command, shown):
    output = run(folder, addresses, "bash", "-c", PRELUDE + command)
    leeway = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert not shown or doctest.OutputChecker().check_output(shown, output, leeway), (
        f"$ {command}\n{output}"
    )


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.slow] if page.name in SLOW_PAGES else [])
        for page in PAGES
        if examples(page) and page != POSTGRES_PAGE
    ],
    ids=name_of,
)
def test_the_examples_run(page, folder):
    flags = ("--backup-root", folder / "backups", "--allow-root", folder)
    with Server(folder / "served", *flags) as server:
        addresses = {"127.0.0.1:7470": server.address}
        for kind, text in examples(page):
            if kind == "python":
                run(folder, addresses, sys.executable, "-c", text)
            elif kind == "sql":
                sextant("sql", "--data-dir", folder / "data", stdin=text)
            for command, shown in COMMAND.findall(text) if kind == "console" else ():
                # The server that a page starts in the background is the one above.
                if not command.endswith("&"):
                    check_command(folder, addresses, command, shown)


@pytest.mark.slow
def test_the_page_for_postgres_speeds_up_its_query(tmp_path, monkeypatch):
    port, api = free_port(), f"127.0.0.1:{free_port()}"
    addresses = {"-p 5432": f"-p {port}", "127.0.0.1:7470": api}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PGUSER", "test")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{peer('postgres') / 'bin'}")
    settings = {"listen_addresses": "127.0.0.1", "port": str(port)}
    with postgres(settings) as admin, ExitStack() as stack:
        admin.execute("CREATE DATABASE shop")
        script = "".join(text for _, text in examples(POSTGRES_PAGE))
        for command, shown in COMMAND.findall(script):
            if not command.endswith("&"):
                check_command(tmp_path, addresses, command, shown)
                continue
            # The page's own flags, but for the ports, and with patience for a busy machine.
            words = command.replace("\\\n", "").split()[2:-1]
            flags = dict(zip(words[::2], words[1::2], strict=True))
            upstream = flags.pop("--upstream").replace(":5432", f":{port}") + "?user=test"
            flags |= {"--listen": "127.0.0.1:0", "--api": api, "--plan-seconds": "20"}
            proxy = stack.enter_context(Proxy(upstream, *chain(*flags.items())))
            proxy.await_log("(imported)")
            addresses["-p 6432"] = f"-p {proxy.port}"
        assert proxy.forms > 0


@pytest.mark.parametrize("page", PAGES, ids=name_of)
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
