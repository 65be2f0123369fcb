"""sextant-client, as a user runs it, on each engine."""

import os
import subprocess
import sys
from shutil import copytree, ignore_patterns

import duckdb
import pytest
from sextant.v1.types_pb2 import QualifiedName

from tests.support.drivers import environment
from tests.support.paths import ROOT
from tests.support.postgres import load_suite, postgres

SLOW = [pytest.param(name, marks=pytest.mark.slow) for name in ("datafusion", "spark")]


@pytest.fixture
def command(server, tmp_path):
    def run(verb, kind, *words, stdin=None):
        words = [verb, kind, *map(str, words), "--server", server.address]
        return subprocess.run(
            [sys.executable, "-m", "sextant_client", *words],
            input=stdin,
            env=environment(kind),
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )

    return run


@pytest.fixture
def target(engine, tpch):
    if engine != "postgres":
        yield tpch.folder
        return
    with postgres() as connection:
        load_suite(connection, tpch)
        yield connection.info.dsn


@pytest.mark.parametrize("engine", ["duckdb", "postgres", *SLOW])
def test_import_then_verify(command, engine, target, tpch):
    imported = command("import", engine, target)
    assert imported.returncode == 0, imported.stderr
    assert ".lineitem: 60,175 rows" in imported.stdout and "warning" not in imported.stderr

    files = [tpch.folder / f"q{number:02}.sql" for number in (3, 5)]
    verified = command("verify", engine, target, "--runs", 1, "-f", *files)
    assert verified.returncode == 0, verified.stdout + verified.stderr
    for line in ("the same 10 rows", "the same 5 rows"):
        assert line in verified.stdout
    assert verified.stdout.count("explain   as intended") == 2, verified.stdout


def test_verify_fails_if_the_catalog_lies(command, server, tmp_path):
    with duckdb.connect(tmp_path / "shop.db") as source:
        # The guard takes a view's declared constraints on trust.
        source.execute("CREATE VIEW t AS SELECT NULL::int AS id FROM range(2)")
    server.script("CREATE FOREIGN TABLE t (id int NOT NULL)")
    result = command("verify", "duckdb", "shop.db", "-c", "SELECT id FROM t WHERE id IS NULL")
    assert result.returncode == 1
    assert "DIFFERENT: 0 rows in place of 2" in result.stdout


def test_verify_names_a_file_that_the_engine_refuses_and_goes_on(command, tmp_path):
    (tmp_path / "bad.sql").write_text("SELECT CAST('x' || i AS int) AS n FROM range(3) t(i)")
    (tmp_path / "good.sql").write_text("SELECT i FROM range(3) t(i)")
    result = command("verify", "duckdb", ".", "-f", "bad.sql", "good.sql")
    assert result.returncode == 1
    assert result.stderr.startswith("error: bad.sql: Conversion Error")
    assert "the same 3 rows" in result.stdout


def test_files_do_not_replace_a_databases_table(command, api, tmp_path):
    with duckdb.connect(tmp_path / "shop.db") as source:
        source.execute("CREATE SCHEMA public; CREATE TABLE public.t (id int PRIMARY KEY)")
        source.execute("INSERT INTO public.t FROM range(50)")
        source.sql("SELECT 1 AS id FROM range(3)").write_parquet(str(tmp_path / "t.parquet"))
    command("import", "duckdb", "shop.db")
    for _ in range(2):
        database = command("import", "parquet", ".").stderr.split("--set database=")[1].strip()
        assert api.plan("TABLE t").rows == 50
        assert api.plan("TABLE t", settings={"database": database}).rows == 3
    assert not api.table(QualifiedName(catalog=database, schema="public", name="t")).keys


def test_import_reads_a_dump_from_standard_input(command):
    result = command("import", "pg-dump", "-", stdin="CREATE TABLE public.t (\n a integer\n);")
    assert (result.returncode, result.stdout) == (0, "public.t\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("import", "parquet", "absent"), "No such file"),
        (("import", "parquet", "."), "no table was imported"),
        (("import", "parquet", sys.executable), "give the folder that holds it"),
        (("import", "duckdb", "absent.db"), "does not exist"),
        (("verify", "duckdb", ".", "-c", "SELECT * FROM nowhere"), "NOT_FOUND"),
    ],
)
def test_a_failure_is_one_message(command, words, cause):
    result = command(*words)
    assert result.returncode == 1
    assert cause in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_installed_client_works_by_itself(server, tmp_path, way):
    checkout = tmp_path / "checkout"
    for folder in ("proto", "clients/python"):
        copytree(ROOT / folder, checkout / folder, ignore=ignore_patterns("__pycache__"))
    alone = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(line, *words, cwd=checkout, **more):
        return subprocess.check_output([*line.split(), *words], cwd=cwd, env=alone | more)

    offline = "--no-index --no-deps --no-build-isolation"
    if way == "wheel":
        run(f"pip wheel {offline} ./clients/python")
        (source,) = checkout.glob("*.whl")
    else:
        for step in ("init", "add .", "-c user.name=test -c user.email=test commit -m client"):
            run(f"git {step}")
        source = f"git+{checkout.as_uri()}#subdirectory=clients/python"
    site = tmp_path / "site"
    run(f"pip install {offline} --target", site, source)

    duckdb.sql("FROM range(70)").write_parquet(str(tmp_path / "t.parquet"))
    line = f"site/bin/sextant-client import parquet . --server {server.address}"
    run(line, cwd=tmp_path, PYTHONPATH=str(site))
    use = f"import sextant_client as s; print(s.Client('{server.address}').plan('TABLE t').rows)"
    assert run("python -c", use, cwd=site) == b"70.0\n"


def test_a_name_sends_no_escapes_to_the_terminal(command, tmp_path):
    with duckdb.connect(tmp_path / "shop.db") as source:
        source.execute('CREATE TABLE "sales\x1b[2J\x9b" AS SELECT 1 AS id')
    imported = command("import", "duckdb", "shop.db")
    assert r"sales\u001b[2J\u009b: 1 rows" in imported.stdout
    refused = command("verify", "duckdb", "shop.db", "-c", 'TABLE "none\x1b[2J"')
    assert "none" in refused.stderr and "\x1b" not in refused.stderr
