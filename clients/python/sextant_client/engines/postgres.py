"""PostgreSQL, through psycopg."""

import time
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
import pyarrow as pa
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq import PipelineStatus, TransactionStatus
from psycopg.pq.abc import PGresult
from psycopg.rows import tuple_row
from psycopg.sql import Composable
from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import EngineCatalog, Table
from sextant.v1.planner_pb2 import SqlBundle
from sextant.v1.summary_pb2 import TableStatistics

from sextant_client.answers import Answer
from sextant_client.engines.caps import Cap
from sextant_client.engines.engine import (
    Engine,
    Place,
    database_name,
    is_plain_original,
    setting_of,
    text_literal,
)
from sextant_client.engines.postgres_caps import cap_error, capping
from sextant_client.engines.postgres_catalog import (
    Cursor,
    analyzed_statistics,
    catalog_sql,
    declared_tables,
    functions,
)
from sextant_client.engines.postgres_pipeline import (
    RELEASE,
    ROLL_BACK,
    SAVEPOINT,
    Command,
    Pipeline,
    local,
    restored_around,
)
from sextant_client.engines.postgres_values import (
    description_of,
    numbered,
    table_of_result,
    texts_of,
)
from sextant_client.errors import GuardError
from sextant_client.join_tree import JoinTree, Operator, trees_of
from sextant_client.queries import Description, Parameters, Query
from sextant_client.sources.source import ChangeMark
from sextant_client.statistics.coding import Coding

_JOINS = ("Hash Join", "Merge Join", "Nested Loop")
_FINAL_ERRORS = (
    psycopg.errors.QueryCanceled,
    psycopg.errors.LockNotAvailable,
    psycopg.errors.DeadlockDetected,
    psycopg.errors.SerializationFailure,
)
# Whether the transaction can be committed unnoticed: it has written nothing, and is not above READ
# COMMITTED, where the caller wants its snapshot kept.
_HAS_ONLY_READ = """SELECT pg_current_xact_id_if_assigned() IS NULL
                       AND current_setting('transaction_isolation') ^@ 'read'"""
# Each connection's Place, with the search path and user that PostgreSQL had reported when it was
# looked up. An outdated Place is safe, since it fails the guard.
_places: WeakKeyDictionary[psycopg.Connection[Any], tuple[object, Place]] = WeakKeyDictionary()


class Postgres(Engine):
    profile = dialect = "postgres"
    tells_names = False
    refusals = ()  # a refusal shows when the form is described

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    @contextmanager
    def _cursor(self, settings: Sequence[str]) -> Iterator[Cursor]:
        """A cursor under the settings.

        The user's transaction survives a failure, and no new one stays open.
        """
        with self._under(settings), Cursor(self._connection, row_factory=tuple_row) as cursor:
            yield cursor

    def _read(self, sql: str) -> PGresult:
        pipeline = Pipeline(self._connection)
        commands = [*pipeline.opening(read_only=True), sql]
        return pipeline.send_or_raise(commands, pipeline.closing())[len(commands) - 1]

    def execute(self, sql: str, parameters: Parameters = None) -> pa.Table:
        """For the client's own queries, which take no parameters and only read."""
        return table_of_result(self._connection, self._read(sql))

    def answer(self, sql: str) -> Answer:
        result = self._read(sql)
        columns = (texts_of(self._connection, result, column) for column in range(result.nfields))
        return Answer(description_of(self._connection, result), list(zip(*columns, strict=True)))

    def execute_original(
        self, sql: str, parameters: Parameters, *, has_side_effects: bool
    ) -> pa.Table:
        """Runs the query as psycopg would.

        The exception is that a plain read or a failure leaves no new transaction open.
        """
        connection = self._connection
        begins = (
            not connection.autocommit
            and self.takes_plans(always=True)
            and not Pipeline(connection).is_nested
        )
        with connection.cursor(row_factory=tuple_row) as cursor:
            try:
                cursor.execute(sql, parameters, prepare=False)
                if connection.pgconn.pipeline_status != PipelineStatus.OFF:
                    connection.execute(
                        "SELECT"
                    ).fetchall()  # the caller's pipeline has yet to be sent
            except psycopg.Error:
                if begins and not connection.closed and Pipeline(connection).is_nested:
                    Pipeline(connection).send(["ROLLBACK"])
                raise
            result, is_query = cursor.pgresult, (cursor.statusmessage or "").startswith("SELECT")
        if begins and is_query and not has_side_effects and self.rows(_HAS_ONLY_READ) == [(True,)]:
            Pipeline(connection).send_or_raise(["COMMIT"])
        return pa.table({}) if result is None else table_of_result(connection, result)

    def find_place(self) -> Place:
        reported = [
            *map(self._connection.info.parameter_status, ("search_path", "session_authorization"))
        ]
        known = _places.get(self._connection)
        if known is None or known[0] != reported:
            ((name, cluster, schemas),) = self.rows(catalog_sql("place"))
            place = Place(database_name(name, f"{cluster} {name}"), tuple(schemas))
            known = _places[self._connection] = reported, place
        return known[1]

    def forget_place(self) -> None:
        super().forget_place()
        _places.pop(self._connection, None)

    def takes_plans(self, *, always: bool) -> bool:
        with self._connection.lock:  # another thread may be in the middle of a statement
            session = self._connection.pgconn
            status, mode = session.transaction_status, session.pipeline_status
        return (
            status in (TransactionStatus.IDLE, TransactionStatus.INTRANS)
            and mode == PipelineStatus.OFF
        )

    def query_of(self, sql: str, parameters: Parameters) -> Query:
        """Converts the placeholders, whose style depends on the connection's class of cursor."""
        written: object = sql
        if isinstance(written, bytes):
            sql = written.decode(self._connection.info.encoding)
        elif isinstance(written, Composable):
            sql = written.as_string(self._connection)
        with self._connection.cursor() as cursor:
            if isinstance(cursor, psycopg.ClientCursor):
                return Query(cursor.mogrify(sql, parameters))
            is_raw = isinstance(cursor, psycopg.RawCursor)
        return Query.of(sql, parameters) if is_raw else numbered(sql, parameters)

    def _dumped(self, query: Query) -> tuple[Sequence[Any], psycopg.abc.Transformer]:
        transformer = Transformer(self._connection)
        return transformer.dump_sequence(
            query.values, [PyFormat.AUTO] * len(query.values)
        ), transformer

    def parameter_kinds(self, query: Query) -> tuple[int, ...]:
        return (self._dumped(query)[1].types or ()) if query.values else ()

    def describe(self, sql: str, parameters: Parameters = None) -> Description:
        query = self.query_of(sql, parameters)
        return self._described(query.text, self.parameter_kinds(query))

    def _described(self, sql: str, parameter_types: Sequence[int]) -> Description:
        pipeline = Pipeline(self._connection)
        commands: list[str | Command] = [
            *pipeline.opening(read_only=False),
            *pipeline.describe(sql, parameter_types),
        ]
        results = pipeline.send_or_raise(commands, pipeline.closing())
        return description_of(self._connection, results[len(commands) - 1])

    def describe_both(self, bundle: SqlBundle, query: Query) -> tuple[Description, Description]:
        """The form is given the types that PostgreSQL infers for the original's parameters."""
        original = self._described(query.text, self.parameter_kinds(query))
        try:
            return original, self._described(bundle.query, original.parameter_types)
        except psycopg.Error as error:
            if self.is_final(error):
                raise
            raise GuardError(f"postgres refused Sextant's form: {error}") from error

    def can_cap(self) -> bool:
        return True

    def execute_guarded(
        self, bundle: SqlBundle, query: Query, description: Description, cap: Cap | None = None
    ) -> pa.Table:
        """Runs the guard, the settings and the form in one round trip.

        A read runs as READ ONLY. If it reaches something that writes, it fails before the write,
        and the original runs instead.
        """
        pipeline = Pipeline(self._connection)
        opening = pipeline.opening(read_only=not bundle.has_side_effects)
        # Without autocommit, committing a side effect is left to the caller.
        stays_open = pipeline.is_nested or (
            bundle.has_side_effects and not self._connection.autocommit
        )
        if stays_open and not pipeline.is_nested:
            opening.append(SAVEPOINT)
        values, dumper = self._dumped(query)
        types = description.parameter_types or self.parameter_kinds(query)
        form = pipeline.execute(bundle.query, values, types, dumper.formats)
        names = [setting_of(statement) for statement in bundle.settings]
        pinned: list[str | Command] = [
            *local(bundle.settings),
            *([capping(cap)] if cap else []),
            form,
            *([] if all(names) else bundle.restore),
        ]
        if stays_open:
            changed = [*filter(None, names), *["statement_timeout"] * bool(cap)]
            pinned = [*restored_around(changed, pinned), RELEASE]
        commands: list[str | Command] = [*opening, *filter(None, [bundle.guard]), *pinned]
        place = commands.index(form)

        start = time.monotonic()
        results = pipeline.send(commands, [] if stays_open else ["COMMIT"])
        failure = pipeline.first_failure(results)
        if failure is None:
            if cap and (late := cap_error(results[place - 1], None, time.monotonic() - start)):
                raise late
            return table_of_result(self._connection, results[place])
        position, error = failure
        has_started = position >= place
        stop = (
            cap_error(results[place - 1], error, time.monotonic() - start)
            if cap and has_started
            else None
        )
        # If the original itself fails, the caller's transaction stays aborted, as it would without
        # Sextant.
        is_own = (
            has_started and is_plain_original(bundle, query) and not self.is_refused_write(error)
        )
        retries = not is_own and self.may_retry(
            error, has_side_effects=has_started and bundle.has_side_effects
        )
        if stays_open and (stop or retries):
            pipeline.send_or_raise(ROLL_BACK)
        elif (
            not stays_open and not self._connection.closed and Pipeline(self._connection).is_nested
        ):
            pipeline.send(["ROLLBACK"])  # the cap has hit the COMMIT
        if not has_started and not self.is_final(error):
            raise GuardError(str(error)) from error
        raise stop or error

    def is_refused_write(self, error: Exception) -> bool:
        return isinstance(error, psycopg.errors.ReadOnlySqlTransaction)

    def is_final(self, error: Exception) -> bool:
        return isinstance(error, _FINAL_ERRORS) or self._connection.closed

    @contextmanager
    def _under(self, settings: Sequence[str]) -> Iterator[None]:
        """Applies the settings in a transaction or savepoint of their own.

        They end with it, even behind a connection pooler.
        """
        pipeline = Pipeline(self._connection)
        try:
            pipeline.send_or_raise([*pipeline.opening(read_only=False), *local(settings)])
            yield
        finally:
            if not self._connection.closed:
                pipeline.send_or_raise(pipeline.closing())

    @contextmanager
    def configured(self, bundle: SqlBundle) -> Iterator[None]:
        with self._under(bundle.settings):
            yield
            for statement in [] if all(map(setting_of, bundle.settings)) else bundle.restore:
                self._connection.execute(statement, prepare=False)

    def setting(self, name: str) -> str:
        return str(self.rows(f"SELECT current_setting({text_literal(name)})")[0][0])

    def join_trees(self, sql: str) -> list[JoinTree]:
        with self._cursor([]) as cursor:
            (((explained,),),) = cursor.execute(f"EXPLAIN (FORMAT json) {sql}", prepare=False)
        return trees_of(_operator(explained["Plan"]))

    def relations(self, names: Set[str] | None = None) -> Iterator[Table]:
        with self._cursor([catalog_sql("settings")]) as cursor:
            tables = declared_tables(cursor, None if names is None else list(names))
        yield from tables

    def functions(self) -> EngineCatalog:
        with self._cursor([catalog_sql("settings")]) as cursor:
            return functions(cursor)

    def statistics(self, table: Table, *, scan: bool) -> TableStatistics | None:
        with self._under([catalog_sql("settings")]):
            return super().statistics(table, scan=scan)

    def change_mark(self, table: Table) -> ChangeMark | None:
        with self._cursor([catalog_sql("settings")]) as cursor:
            cursor.execute(catalog_sql("changes"), [super().table_sql(table)], prepare=False)
            return next((ChangeMark(*row) for row in cursor), None)

    def kept_statistics(self, table: Table) -> TableStatistics | None:
        with self._cursor([catalog_sql("settings")]) as cursor:
            return analyzed_statistics(cursor, table)

    def value_sql(self, column: Table.Column) -> str:
        name = super().value_sql(column)
        coding = Coding(column.type)
        if coding.is_text:
            return f'{name}::text COLLATE "C"'
        if coding.is_point_in_time:
            return f"CASE WHEN {name} BETWEEN '0001-01-02' AND '9999-12-30' THEN {name} END"
        if coding.is_decimal:
            whole_digits = column.type.precision - column.type.scale
            rounded = f"round({name}, {column.type.scale})"
            return f"CASE WHEN abs({rounded}) < 1e{whole_digits} THEN {rounded} END"
        return f"nullif({name}, '24:00')" if column.type.id == types.TYPE_ID_TIME else name

    def distinct_sql(self, value: str, sampled: int) -> str:
        # ANALYZE extrapolates from sampled rows, and can be several times too low. Instead, count
        # exactly the values whose hash is a multiple of `share`, and scale up.
        share = max(1, sampled // 2000)
        chosen = f"hashtext(({value})::text) % {share} = 0"
        return f"count(DISTINCT {value}) FILTER (WHERE {chosen}) * {share}"


def _operator(node: dict[str, Any]) -> Operator:
    return Operator(
        table=node.get("Relation Name", ""),
        is_join=node["Node Type"] in _JOINS,
        is_subplan=node.get("Parent Relationship") in ("InitPlan", "SubPlan"),
        inputs=[_operator(child) for child in node.get("Plans", [])],
    )
