"""A small gRPC client. The messages are compiled from proto/ as this is imported."""

import sys
from collections.abc import Iterator
from typing import Any

import grpc
import pyarrow as pa

from tests.support.paths import ROOT

sys.path.append(str(ROOT / "proto"))
types_pb = grpc.protos("sextant/v1/types.proto")
plan_pb = grpc.protos("sextant/v1/plan.proto")
profile_pb = grpc.protos("sextant/v1/profile.proto")
admin_pb, admin_rpc = grpc.protos_and_services("sextant/v1/admin.proto")
catalog_pb, catalog_rpc = grpc.protos_and_services("sextant/v1/catalog.proto")
planner_pb, planner_rpc = grpc.protos_and_services("sextant/v1/planner.proto")
query_pb, query_rpc = grpc.protos_and_services("sextant/v1/query.proto")
statistics_pb, statistics_rpc = grpc.protos_and_services("sextant/v1/statistics.proto")


def _request_fields(query: str | bytes, settings: dict[str, object]) -> dict[str, object]:
    return {
        "sql" if isinstance(query, str) else "substrait": query,
        "settings": {name: str(value) for name, value in settings.items()},
    }


class _Bearer(
    grpc.UnaryUnaryClientInterceptor,  # type: ignore[misc]
    grpc.UnaryStreamClientInterceptor,  # type: ignore[misc]
    grpc.StreamUnaryClientInterceptor,  # type: ignore[misc]
):
    def __init__(self, token: str) -> None:
        self._metadata = [("authorization", f"Bearer {token}")]

    def _send(self, continuation: Any, details: Any, request: Any) -> Any:
        return continuation(details._replace(metadata=self._metadata), request)

    intercept_unary_unary = intercept_unary_stream = intercept_stream_unary = _send


class Client:
    """A query is SQL as str, or Substrait as bytes. Other keywords are settings.

    A failure is a grpc.RpcError, which has code() and details().
    """

    def __init__(self, address: str, *, token: str = "", credentials: Any = None) -> None:
        options = [
            ("grpc.enable_http_proxy", 0),
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.max_receive_message_length", -1),
        ]
        if credentials is None:
            self.channel = grpc.insecure_channel(address, options)
        else:
            self.channel = grpc.secure_channel(address, credentials, options)
        if token:
            self.channel = grpc.intercept_channel(self.channel, _Bearer(token))
        self.admin = admin_rpc.AdminStub(self.channel)
        self.catalog = catalog_rpc.CatalogStub(self.channel)
        self.planner = planner_rpc.PlannerStub(self.channel)
        self.query = query_rpc.QueryStub(self.channel)
        self.stats = statistics_rpc.StatisticsStub(self.channel)

    def push(
        self, table: str, statistics: dict[str, Any], *, now: object = None, **fields: object
    ) -> Any:
        """`statistics` is the message as a dict. Other keywords are fields of the request."""
        request = statistics_pb.PushStatisticsRequest(
            table={"name": table}, statistics=statistics, **fields
        )
        if now is not None:
            request.settings["now"] = str(now)
        return self.stats.PushStatistics(request)

    def statistics(self, table: str, **fields: object) -> Any:
        request = statistics_pb.GetStatisticsRequest(table={"name": table}, **fields)
        return self.stats.GetStatistics(request)

    def plan(
        self, query: str | bytes, *, engine: str = "", text: bool = False, **settings: object
    ) -> Any:
        request = planner_pb.PlanRequest(engine=engine, **_request_fields(query, settings))
        if text:
            request.renderings.append(planner_pb.RENDERING_TEXT)
        return self.planner.Plan(request)

    def render(self, query: str, rendering: str, **fields: object) -> str:
        """The field of that name, such as "html". Other keywords are fields of the request."""
        name = f"RENDERING_{rendering.upper()}"
        request = planner_pb.PlanRequest(sql=query, renderings=[name], **fields)
        return str(getattr(self.planner.Plan(request), rendering.removesuffix("_with_values")))

    def stream(self, query: str | bytes, *, timeout: float = 120, **settings: object) -> Any:
        """The call itself: an iterator of responses, with cancel()."""
        request = query_pb.ExecuteRequest(**_request_fields(query, settings))
        return self.query.Execute(request, timeout=timeout)

    def execute(self, query: str | bytes, **settings: Any) -> pa.Table:
        """Runs one statement. The table is empty if the statement gives none."""
        parts = [
            pa.ipc.open_stream(response.arrow).read_all()
            for response in self.stream(query, **settings)
            if response.arrow
        ]
        return pa.concat_tables(parts) if parts else pa.table({})

    def rows(self, query: str | bytes, **settings: Any) -> list[tuple[Any, ...]]:
        columns = self.execute(query, **settings).columns
        return list(zip(*(column.to_pylist() for column in columns), strict=True))


def nodes(plan: Any) -> Iterator[Any]:
    """Every node of a PlanResponse, each after its inputs."""
    for fragment in plan.fragments:
        yield from fragment.nodes
