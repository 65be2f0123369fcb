"""Substrait's messages, as Sextant declares them, and the public plans."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import json_format

from tests.support.client import Client, planner_pb

plan_pb = grpc.protos("sextant/substrait/v1/plan.proto")


def exported(client: Client, sql: str, engine: str = "", **settings: object) -> bytes:
    """Sextant's plan for the query."""
    request = planner_pb.PlanRequest(
        sql=sql,
        engine=engine,
        renderings=["RENDERING_SUBSTRAIT"],
        settings={name: str(value) for name, value in settings.items()},
    )
    return bytes(client.planner.Plan(request).substrait)


def from_json(text: str | bytes) -> Any:
    return json_format.Parse(text, plan_pb.Plan(), ignore_unknown_fields=True)


def messages(message: Any) -> Iterator[Any]:
    """The message, and all that are within it."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for child in value if field.is_repeated else [value]:
                yield from messages(child)


def without_placeholders(sql: str) -> str:
    """The public queries write a table as '{name}'."""
    return re.sub(r"'\{(\w+)\}'", r"\1", sql)


def tpch_sql(plan: Path) -> str:
    """Of a public plan by Isthmus or DuckDB."""
    return without_placeholders((plan.parents[1] / "tpch-sql" / f"{plan.name[:3]}.sql").read_text())
