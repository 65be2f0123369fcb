"""PostgreSQL, through psycopg."""

from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager, nullcontext
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
import pyarrow as pa
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq import PipelineStatus, TransactionStatus
from psycopg.pq.abc import PGresult
from psycopg.rows import tuple_row
from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import EngineCatalog, Table
from sextant.v1.planner_pb2 import SqlBundle
from sextant.v1.summary_pb2 import TableStatistics

from sextant_client.answers import Answer
from sextant_client.engines.engine import Engine, Place, database_name, setting_of, text_literal
from sextant_client.engines.postgres_catalog import declared_tables
from sextant_client.engines.postgres_functions import overloads
from sextant_client.engines.postgres_pipeline import RELEASE, ROLL_BACK, Pipeline
from sextant_client.engines.postgres_statistics import analyzed_statistics
from sextant_client.engines.postgres_values import description_of, numbered, table_of_result
from sextant_client.errors import GuardError
from sextant_client.join_tree import JoinTree, Operator, trees_of
from sextant_client.queries import Description, Parameters, Query
from sextant_client.statistics.coding import Coding

_JOINS = ("Hash Join", "Merge Join", "Nested Loop")
_FINAL_ERRORS = (
    psycopg.errors.QueryCanceled,
    psycopg.errors.LockNotAvailable,
    psycopg.errors.DeadlockDetected,
    psycopg.errors.SerializationFailure,
)
# Under these, values are shown as an import reads them.
_STANDARD_TEXT = (
    "SET DateStyle = ISO",
    "SET IntervalStyle = postgres",
    "SET TimeZone = UTC",
    "SET extra_float_digits = 3",
    "SET bytea_output = hex",
    "SET standard_conforming_strings = on",
)
# With what the server last reported of the session. A place that is out of date fails the guard.
_places: WeakKeyDictionary[psycopg.Connection[Any], tuple[object, Place]] = WeakKeyDictionary()


class Postgres(Engine):
    profile = dialect = "postgres"
    tells_names = False
    refusals = ()  # a refusal shows when the form is described

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    @contextmanager
    def _cursor(self) -> Iterator[psycopg.Cursor[tuple[Any, ...]]]:
        """A failure leaves the user's transaction usable, and none is left open that was not."""
        connection = self._connection
        is_alone = (
            connection.autocommit
            and not connection.read_only
            and not Pipeline(connection).is_nested
        )
        with (
            nullcontext() if is_alone else connection.transaction(),
            psycopg.Cursor(connection, row_factory=tuple_row) as cursor,
        ):
            yield cursor

    def _result(self, sql: str, parameters: Parameters = None) -> PGresult:
        with self._cursor(), self._connection.cursor() as cursor:
            # A prepared statement would keep the plan of other settings.
            cursor.execute(sql, parameters, prepare=False)
            if cursor.pgresult is None:  # it is the caller's pipeline, and has yet to be sent
                self._connection.execute("SELECT").fetchall()
            assert cursor.pgresult is not None
            return cursor.pgresult

    def execute(self, sql: str, parameters: Parameters = None) -> pa.Table:
        return table_of_result(self._connection, self._result(sql, parameters))

    def answer(self, sql: str) -> Answer:
        result, encoding = self._result(sql), self._connection.info.encoding
        rows = (
            (result.get_value(row, i) for i in range(result.nfields))
            for row in range(result.ntuples)
        )
        texts = [
            tuple(None if each is None else bytes(each).decode(encoding) for each in row)
            for row in rows
        ]
        return Answer(description_of(self._connection, result), texts)

    def find_place(self) -> Place:
        reported = [
            *map(self._connection.info.parameter_status, ("search_path", "session_authorization"))
        ]
        known = _places.get(self._connection)
        if known is None or known[0] != reported:
            ((name, cluster, schemas),) = self.rows(
                """SELECT current_database()::text, system_identifier::text,
                          current_schemas(false)::text[] FROM pg_control_system()"""
            )
            place = Place(database_name(name, f"{cluster} {name}"), tuple(schemas))
            known = _places[self._connection] = reported, place
        return known[1]

    def forget_place(self) -> None:
        super().forget_place()
        _places.pop(self._connection, None)

    def takes_plans(self, *, always: bool) -> bool:
        session = self._connection.pgconn
        is_ready = session.transaction_status in (TransactionStatus.IDLE, TransactionStatus.INTRANS)
        return is_ready and session.pipeline_status == PipelineStatus.OFF

    def query_of(self, sql: str, parameters: Parameters) -> Query:
        """Each kind of cursor has its own style."""
        with self._connection.cursor() as cursor:
            if isinstance(cursor, psycopg.ClientCursor):
                return Query(cursor.mogrify(sql, parameters))
            is_raw = isinstance(cursor, psycopg.RawCursor)
        return Query.of(sql, parameters) if is_raw else numbered(sql, parameters)

    def _dumped(self, query: Query) -> tuple[Sequence[Any], Transformer]:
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
        commands = [*pipeline.opening(read_only=False), *pipeline.describe(sql, parameter_types)]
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

    def execute_guarded(
        self, bundle: SqlBundle, query: Query, description: Description
    ) -> pa.Table:
        """In one round trip, or two for a side effect within the caller's transaction.

        A read runs as READ ONLY. If a view should call something that writes, that fails before it
        has done so, and the original runs.
        """
        pipeline = Pipeline(self._connection)
        values, dumper = self._dumped(query)
        names = [setting_of(statement) for statement in bundle.settings]
        must_keep = pipeline.is_nested and bundle.has_side_effects
        commands: list[Any] = [*pipeline.opening(read_only=not bundle.has_side_effects)]
        guard_at = len(commands)
        commands.append(bundle.guard)
        if must_keep:
            earlier = ", ".join(f"current_setting({text_literal(name)})" for name in names if name)
            commands.append(f"SELECT {earlier}")
        commands += [
            f"SET LOCAL {each[4:]}" if setting_of(each) else each for each in bundle.settings
        ]
        query_at = len(commands)
        commands.append(
            pipeline.execute(bundle.query, values, description.parameter_types, dumper.formats)
        )
        commands += [] if all(names) else bundle.restore

        results: list[PGresult] = []
        try:
            results = pipeline.send(commands, [] if must_keep else pipeline.closing())
        finally:
            if must_keep and not self._connection.broken:
                self._leave_savepoint(pipeline, [*filter(None, names)], results[guard_at + 1 :][:1])
        if failure := pipeline.first_failure(results):
            position, error = failure
            if position < query_at and not self.is_final(error):
                raise GuardError(str(error)) from error
            raise error
        return table_of_result(self._connection, results[query_at])

    def _leave_savepoint(
        self, pipeline: Pipeline, names: list[str], earlier: list[PGresult]
    ) -> None:
        if not earlier or self._connection.pgconn.transaction_status == TransactionStatus.INERROR:
            pipeline.send_or_raise(ROLL_BACK)
            return
        restoring = [
            pipeline.execute(
                "SELECT set_config($1, $2, true)", [name.encode(), earlier[0].get_value(0, i)]
            )
            for i, name in enumerate(names)
        ]
        pipeline.send_or_raise([*restoring, RELEASE])

    def is_final(self, error: Exception) -> bool:
        return isinstance(error, _FINAL_ERRORS) or self._connection.closed

    @contextmanager
    def _under(self, settings: Sequence[str]) -> Iterator[None]:
        """In a transaction that is rolled back, which undoes any setting, even behind a pooler."""
        pipeline = Pipeline(self._connection)
        try:
            pipeline.send_or_raise([*pipeline.opening(read_only=False), *settings])
            yield
        finally:
            if not self._connection.closed:
                pipeline.send_or_raise(ROLL_BACK if pipeline.is_nested else ["ROLLBACK"])

    @contextmanager
    def configured(self, bundle: SqlBundle) -> Iterator[None]:
        with self._under(bundle.settings):
            yield

    def setting(self, name: str) -> str:
        return str(self.rows(f"SELECT current_setting({text_literal(name)})")[0][0])

    def join_trees(self, sql: str) -> list[JoinTree]:
        with self._cursor() as cursor:
            (((explained,),),) = cursor.execute(f"EXPLAIN (FORMAT json) {sql}", prepare=False)
        return trees_of(_operator(explained["Plan"]))

    def relations(self, names: Set[str] | None = None) -> Iterator[Table]:
        with self._under(_STANDARD_TEXT), self._cursor() as cursor:
            tables = declared_tables(cursor, None if names is None else list(names))
        yield from tables

    def functions(self) -> EngineCatalog:
        with self._cursor() as cursor:
            return EngineCatalog(dialect=self.dialect, overloads=overloads(cursor))

    def statistics(self, table: Table, *, scan: bool) -> TableStatistics | None:
        with self._under(_STANDARD_TEXT):
            return super().statistics(table, scan=scan)

    def kept_statistics(self, table: Table) -> TableStatistics | None:
        with self._cursor() as cursor:
            return analyzed_statistics(cursor, table, self.table_sql(table))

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
        # ANALYZE extrapolates from sampled rows, and can be several times too low. This counts a
        # share of the hashes exactly.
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
