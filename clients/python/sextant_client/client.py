"""The client for Sextant's gRPC API."""

import itertools
import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Self

import pyarrow as pa
from sextant.v1 import catalog_pb2 as catalog
from sextant.v1 import history_pb2 as history
from sextant.v1 import planner_pb2 as planner
from sextant.v1 import profile_pb2 as profiles
from sextant.v1 import query_pb2 as query_service
from sextant.v1 import statistics_pb2 as statistics_service
from sextant.v1.summary_pb2 import TableStatistics
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.column_types import table_of
from sextant_client.errors import SextantError
from sextant_client.files.opening import Rows, open_rows
from sextant_client.names import DEFAULT_SCHEMA, parse_name
from sextant_client.reports import Reports
from sextant_client.source_calls import SourceCalls
from sextant_client.statistics.numbers import read_numbers
from sextant_client.statistics.rows import summarise_rows
from sextant_client.transport import IN_TURNS, TO_ONE_SERVER, Transport
from sextant_client.values import Scalar, to_value

Settings = Mapping[str, object]
Rendering = Literal[
    "text",
    "sql",
    "sql_rewrite_only",
    "substrait",
    "fragment_sql",
    "fragment_substrait",
    "dot",
    "html",
    "reasons",
    "dump",
    "dump_with_values",
]

_QUERY_START = re.compile(r"[\s(]*(select|with|values|table|explain)\b", re.IGNORECASE)
_WRITING_WORD = re.compile(r"\b(insert|update|delete|merge|into)\b", re.IGNORECASE)


class Client:
    """A connection to a server, which threads may share. A failed call raises SextantError.

    A query is SQL as `str`, or a Substrait plan as `bytes`. `timeout`, in seconds, and `settings`
    are the defaults for each call. While the server is unreachable or busy, a call that is safe to
    repeat is sent up to `retries` more times. `credentials` are a `grpc.ChannelCredentials`, and
    `token` is a bearer token. If the address resolves to several servers, calls go to them in turn.
    """

    def __init__(
        self,
        address: str,
        *,
        timeout: float | None = 30,
        retries: int = 3,
        settings: Settings | None = None,
        credentials: Any = None,
        token: str | None = None,
    ) -> None:
        self._transport = Transport(address, timeout, retries, credentials, token, IN_TURNS)
        # Measured plans and their reports stay with one server, since only that one takes its
        # tickets.
        self._measured = Transport(address, timeout, retries, credentials, token, TO_ONE_SERVER)
        self.reports = Reports(self._measured)
        self.source_calls = SourceCalls(self._transport, lambda: self._merged(None))
        self.settings = dict(settings or {})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.reports.close()
        self._measured.close()
        self._transport.close()

    def plan(
        self,
        query: str | bytes,
        parameters: Sequence[Scalar] = (),
        *,
        engine: str = "",
        render: Sequence[Rendering] = (),
        what_if: Sequence[planner.WhatIf] = (),
        measuring: planner.Measuring | None = None,
        settings: Settings | None = None,
        timeout: float | None = None,
    ) -> planner.PlanResponse:
        request = planner.PlanRequest(
            engine=engine,
            what_if=what_if,
            measuring=measuring,
            renderings=[f"RENDERING_{name.upper()}" for name in render],
            **self._query_fields(query, parameters, settings),
        )
        transport = self._transport if measuring is None else self._measured
        return transport.call("Planner/Plan", request, planner.PlanResponse, timeout)

    def stream(
        self,
        query: str | bytes,
        parameters: Sequence[Scalar] = (),
        *,
        settings: Settings | None = None,
        timeout: float | None = None,
    ) -> pa.RecordBatchReader:
        """Runs a statement, and gives its rows as they come. Dropping the reader cancels it."""
        request = query_service.ExecuteRequest(**self._query_fields(query, parameters, settings))
        responses = self._transport.stream(
            "Query/Execute",
            request,
            query_service.ExecuteResponse,
            timeout,
            repeatable=_only_reads(query),
        )
        parts = (pa.ipc.open_stream(response.arrow) for response in responses if response.arrow)
        first = next(parts, None)
        if first is None:
            return pa.RecordBatchReader.from_batches(pa.schema([]), [])
        batches = itertools.chain(first, itertools.chain.from_iterable(parts))
        return pa.RecordBatchReader.from_batches(first.schema, batches)

    def execute(
        self,
        query: str | bytes,
        parameters: Sequence[Scalar] = (),
        *,
        settings: Settings | None = None,
        timeout: float | None = None,
    ) -> pa.Table:
        """Runs a statement. The table has no columns if the statement gives no rows."""
        return self.stream(query, parameters, settings=settings, timeout=timeout).read_all()

    def push(
        self,
        table: str | QualifiedName,
        data: TableStatistics | Mapping[str, Any] | Rows,
        *,
        append: bool = False,
        partition: str = "",
        key: str | None = None,
        observed_at: datetime | None = None,
        timeout: float | None = None,
    ) -> statistics_service.PushStatisticsResponse:
        """Sends a table's statistics. `data` is either ready statistics, or rows to summarise here.

        A missing table is declared with the columns of the rows. A push that repeats the `key` of
        an earlier one changes nothing. By default a random key is used, so that retries are safe.
        """
        name = self._name(table)
        request = statistics_service.PushStatisticsRequest(
            table=name,
            statistics=self._statistics(name, data),
            mode="MODE_APPEND" if append else "MODE_REPLACE",
            partition=partition,
            idempotency_key=key or uuid.uuid4().hex,
            settings=self._merged(None),
        )
        if observed_at is not None:
            request.statistics.observed_at.FromDatetime(observed_at)
        return self._transport.call(
            "Statistics/PushStatistics", request, statistics_service.PushStatisticsResponse, timeout
        )

    def report_rows(
        self, plan: planner.PlanResponse, rows: Mapping[int, float], *, timeout: float | None = None
    ) -> int:
        """Reports a finished plan's actual row counts, by node id.

        Returns how many were learned.
        """
        fragments = planner.PlanResponse(fragments=plan.fragments)
        request = statistics_service.ReportRowsRequest(plan=fragments, rows=rows)
        return self._transport.call(
            "Statistics/ReportRows", request, statistics_service.ReportRowsResponse, timeout
        ).learned

    def shapes(self, limit: int = 20, *, by_time_saved: bool = False) -> list[history.Shape]:
        """Lists the shapes in the history of the server that `run` uses, ranked by time used."""
        request = history.ListShapesRequest(limit=limit, by_time_saved=by_time_saved)
        self.reports.flush()
        return [
            *self._measured.call("History/ListShapes", request, history.ListShapesResponse).shapes
        ]

    def table(self, name: str | QualifiedName) -> catalog.Table | None:
        request = catalog.GetTableRequest(name=self._name(name))
        try:
            return self._transport.call("Catalog/GetTable", request, catalog.GetTableResponse).table
        except SextantError as error:
            if error.code != "NOT_FOUND":
                raise
            return None

    def statistics(self, table: str | QualifiedName) -> TableStatistics | None:
        """Returns the statistics that the caller's role may see, without the sample."""
        request = statistics_service.GetStatisticsRequest(table=self._name(table))
        response = self._transport.call(
            "Statistics/GetStatistics", request, statistics_service.GetStatisticsResponse
        )
        return response.statistics if response.HasField("statistics") else None

    def tables(self) -> Iterator[QualifiedName]:
        request = catalog.ListTablesRequest()
        while True:
            page = self._transport.call("Catalog/ListTables", request, catalog.ListTablesResponse)
            yield from page.names
            if not page.more:
                return
            request.after.CopyFrom(page.names[-1])

    def profile(self, name: str) -> profiles.Profile:
        request = profiles.GetProfileRequest(name=name)
        return self._transport.call(
            "Catalog/GetProfile", request, profiles.GetProfileResponse
        ).profile

    def declare(
        self, entry: catalog.Table | catalog.View | catalog.EngineCatalog | profiles.Profile
    ) -> None:
        """Declares a foreign table, a view, or an engine's functions or profile, or replaces it."""
        if isinstance(entry, catalog.EngineCatalog):
            put = catalog.PutEngineCatalogRequest(catalog=entry)
            self._transport.call("Catalog/PutEngineCatalog", put, catalog.PutEngineCatalogResponse)
        elif isinstance(entry, profiles.Profile):
            profile = profiles.PutProfileRequest(profile=entry)
            self._transport.call("Catalog/PutProfile", profile, profiles.PutProfileResponse)
        elif isinstance(entry, catalog.View):
            view = catalog.PutViewRequest(view=entry)
            self._transport.call("Catalog/PutView", view, catalog.PutViewResponse)
        else:
            table = catalog.PutTableRequest(table=entry)
            self._transport.call("Catalog/PutTable", table, catalog.PutTableResponse)

    def drop_table(self, name: str | QualifiedName) -> None:
        """Does nothing if there is no such table."""
        request = catalog.DropTableRequest(name=self._name(name))
        try:
            self._transport.call("Catalog/DropTable", request, catalog.DropTableResponse)
        except SextantError as error:
            if error.code != "NOT_FOUND":
                raise

    def _statistics(self, name: QualifiedName, data: Any) -> TableStatistics:
        if isinstance(data, TableStatistics):
            return data
        if isinstance(data, Mapping):
            return read_numbers(data)
        declared = self.table(name)
        reader = open_rows(data, declared)
        table = declared or table_of(name, reader.schema)
        summary = summarise_rows(reader, table)
        if declared is None:
            self._declare_if_missing(table)
        return summary

    def _declare_if_missing(self, table: catalog.Table) -> None:
        request = catalog.PutTableRequest(table=table, must_be_new=True)
        try:
            self._transport.call("Catalog/PutTable", request, catalog.PutTableResponse)
        except SextantError as error:
            if error.code != "ALREADY_EXISTS":
                raise

    def _name(self, name: str | QualifiedName) -> QualifiedName:
        if not isinstance(name, str):
            return name
        first_schema = self._merged(None).get("search_path", "").partition(",")[0].strip()
        return parse_name(name, first_schema or DEFAULT_SCHEMA)

    def _merged(self, settings: Settings | None) -> dict[str, str]:
        merged = {**self.settings, **(settings or {})}
        return {name: _setting_text(value) for name, value in merged.items()}

    def _query_fields(
        self, query: str | bytes, parameters: Sequence[Scalar], settings: Settings | None
    ) -> dict[str, Any]:
        return {
            "sql" if isinstance(query, str) else "substrait": query,
            "parameters": [to_value(parameter) for parameter in parameters],
            "settings": self._merged(settings),
        }


def _setting_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _only_reads(query: str | bytes) -> bool:
    """Whether the statement is safe to retry.

    When in doubt it says no, which only costs the retry.
    """
    if isinstance(query, bytes):
        return True
    return _QUERY_START.match(query) is not None and _WRITING_WORD.search(query) is None
