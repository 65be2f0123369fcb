"""A throwaway PostgreSQL, reached through a socket in a folder of its own."""

import io
import os
import pwd
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from tests.support.paths import peer
from tests.support.tpc import Suite

Connection = psycopg.Connection[tuple[Any, ...]]


def ordinary_account() -> dict[str, Any]:
    """Options for `subprocess`, for a program that refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    return {"user": "nobody", "group": pwd.getpwnam("nobody").pw_gid, "extra_groups": []}


@contextmanager
def postgres(settings: Mapping[str, str] | None = None) -> Iterator[Connection]:
    """A connection that commits each statement. Strings compare by bytes; the zone is UTC."""
    with tempfile.TemporaryDirectory(prefix="postgres") as name:
        folder = Path(name)
        prefix = peer("postgres")
        if account := ordinary_account():
            shutil.chown(folder, "nobody")

        def run(program: str, *arguments: str) -> None:
            command = [str(prefix / "bin" / program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **account)

        locale = ("--no-locale", "--locale-provider=builtin", "--builtin-locale=C.UTF-8")
        run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", *locale)
        options = f"-k {folder} -h '' -c fsync=off -c jit=off -c timezone=GMT"
        options += "".join(f" -c {name}={value}" for name, value in (settings or {}).items())
        run("pg_ctl", "start", "-l", "log", "-o", options)
        try:
            with psycopg.connect(
                host=name,
                port=(settings or {}).get("port"),
                user="test",
                dbname="postgres",
                autocommit=True,
                prepare_threshold=None,
            ) as connection:
                yield connection
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def copy_rows(connection: Connection, table: str, rows: pa.Table) -> None:
    """Adds the rows to an existing table, and analyses it."""
    with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv)") as copy:
        for batch in rows.to_batches(max_chunksize=100_000):
            text = io.BytesIO()
            pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
            copy.write(text.getvalue())
    connection.execute(f"ANALYZE {table}")


def load_suite(connection: Connection, suite: Suite) -> None:
    """Makes the suite's tables, without keys, and fills them."""
    connection.execute(suite.plain_schema())
    for table, path in suite.files.items():
        copy_rows(connection, table, pyarrow.parquet.read_table(path))
