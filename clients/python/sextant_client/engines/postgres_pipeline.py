"""Sends PostgreSQL several statements in one round trip, and leaves its session as it was.

This works below psycopg's cursors. They would wait for an answer after BEGIN, and forget every
prepared statement of the session on a ROLLBACK.
"""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any

import psycopg
from psycopg import generators
from psycopg.pq import ExecStatus, Format, TransactionStatus
from psycopg.pq.abc import PGresult

from sextant_client.engines.engine import setting_of, text_literal

Command = Callable[[], None]  # queues one message, which gets one result

SAVEPOINT = "SAVEPOINT sextant"
RELEASE = f"RELEASE {SAVEPOINT}"
ROLL_BACK = [f"ROLLBACK TO {SAVEPOINT}", RELEASE]


def local(statements: Sequence[str]) -> list[str]:
    return [f"SET LOCAL {each[4:]}" if setting_of(each) else each for each in statements]


def restored_around(names: Sequence[str], commands: Sequence[str | Command]) -> list[str | Command]:
    """Wraps the commands so that the named settings are restored afterwards.

    The earlier values are kept in a cursor of two rows. Its subqueries read the settings once, for
    the first row, and each row sets them. So the MOVE before the commands saves the values, and the
    MOVE after them restores the values for the rest of the transaction.
    """
    if not names:
        return [*commands]
    calls = (
        f"set_config({name}, (SELECT current_setting({name})), true)"
        for name in map(text_literal, names)
    )
    two_rows = f"SELECT {', '.join(calls)} FROM (VALUES (1), (2)) AS t"
    declare = f"DECLARE sextant NO SCROLL CURSOR FOR {two_rows}"
    return [declare, "MOVE sextant", *commands, "MOVE sextant", "CLOSE sextant"]


class Pipeline:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection, self._pq = connection, connection.pgconn
        with connection.lock:  # another thread may be in the middle of a statement
            self.status = self._pq.transaction_status
        self.is_nested = self.status != TransactionStatus.IDLE

    def opening(self, *, read_only: bool) -> list[str]:
        """Begins a transaction or, within the caller's own, a savepoint."""
        if self.is_nested:
            return [SAVEPOINT, *["SET LOCAL transaction_read_only = on"] * read_only]
        if self._connection.autocommit:  # psycopg then ignores its transaction modes
            return ["BEGIN READ ONLY" if read_only else "BEGIN"]
        access = {True: " READ ONLY", False: " READ WRITE", None: ""}[
            read_only or self._connection.read_only
        ]
        level = self._connection.isolation_level
        return [
            "BEGIN" + access + (f" ISOLATION LEVEL {level.name.replace('_', ' ')}" if level else "")
        ]

    def closing(self) -> list[str]:
        """Ends what `opening` began.

        COMMIT is safe after a failure too, since it then rolls back.
        """
        return ROLL_BACK if self.is_nested else ["COMMIT"]

    def execute(
        self,
        sql: str,
        values: Sequence[Any] | None = None,
        types: Sequence[int] = (),
        formats: Sequence[Format] | None = None,
    ) -> Command:
        return partial(
            self._pq.send_query_params, self._encoded(sql), values, types or None, formats
        )

    def describe(self, sql: str, types: Sequence[int]) -> list[Command]:
        """Two commands, of which the second returns the statement's description."""
        prepare = partial(self._pq.send_prepare, b"", self._encoded(sql), types or None)
        return [prepare, partial(self._pq.send_describe_prepared, b"")]

    def send(self, commands: Sequence[str | Command], always: Sequence[str] = ()) -> list[PGresult]:
        """Returns each command's result, in order.

        After a failure, only those in `always` still run.
        """
        batches = [
            [self.execute(each) if isinstance(each, str) else each for each in batch]
            for batch in (commands, always)
            if batch
        ]
        with self._connection.lock:
            self._pq.enter_pipeline_mode()
            try:
                return self._connection.wait(self._exchange(batches))
            finally:
                if not self._connection.broken:
                    self._pq.exit_pipeline_mode()

    def _exchange(self, batches: list[list[Command]]) -> Generator[Any, Any, list[PGresult]]:
        for batch in batches:
            for command in batch:
                command()
            self._pq.pipeline_sync()
        yield from generators.send(self._pq)
        results: list[PGresult] = []
        for _ in batches:
            # A cancel that arrives between two statements adds an error of its own.
            own: list[PGresult] = []
            while not own or own[-1].status != ExecStatus.PIPELINE_SYNC:
                own += yield from generators.fetch_many(self._pq)
            results += own[:-1]
        return results

    def first_failure(self, results: Sequence[PGresult]) -> tuple[int, psycopg.Error] | None:
        for position, result in enumerate(results):
            if result.status == ExecStatus.FATAL_ERROR:
                return position, psycopg.errors.error_from_result(
                    result, self._connection.info.encoding
                )
        return None

    def send_or_raise(
        self, commands: Sequence[str | Command], always: Sequence[str] = ()
    ) -> list[PGresult]:
        results = self.send(commands, always)
        if failure := self.first_failure(results):
            raise failure[1]
        return results

    def _encoded(self, sql: str) -> bytes:
        return sql.encode(self._connection.info.encoding)
