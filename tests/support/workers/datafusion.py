"""Runs in the environment that has DataFusion."""

from typing import Any

from datafusion import SessionConfig, SessionContext, substrait

from tests.support.workers.serve import serve


def _rows(frame: Any) -> list[tuple[Any, ...]]:
    rows: list[tuple[Any, ...]] = []
    for batch in frame.collect():
        rows += zip(*(column.to_pylist() for column in batch.columns), strict=True)
    return rows


class DataFusion:
    def __init__(self) -> None:
        self._context = SessionContext(SessionConfig().with_information_schema(True))

    def attach(self, table: str, path: str) -> None:
        self.rows(f"DROP TABLE IF EXISTS {table}")
        self.rows(f"CREATE EXTERNAL TABLE {table} STORED AS PARQUET LOCATION '{path}'")

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return _rows(self._context.sql(sql))

    def produce_substrait(self, sql: str) -> bytes:
        return bytes(substrait.Serde.serialize_bytes(sql, self._context))

    def substrait_rows(self, plan: bytes) -> list[tuple[Any, ...]]:
        return _rows(self._consume(plan))

    def explain_substrait(self, plan: bytes) -> str:
        return str(self._consume(plan).execution_plan().display_indent())

    def _consume(self, plan: bytes) -> Any:
        message = substrait.Serde.deserialize_bytes(plan)
        logical = substrait.Consumer.from_substrait_plan(self._context, message)
        return self._context.create_dataframe_from_logical_plan(logical)


if __name__ == "__main__":
    serve(DataFusion)
