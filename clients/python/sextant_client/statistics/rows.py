"""Summarises rows in one pass, in memory that does not grow with them."""

import functools
import os
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.compute as pc
from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import Table
from sextant.v1.summary_pb2 import TableStatistics
from xxhash import xxh3_64_intdigest

from sextant_client.files import File, open_files
from sextant_client.statistics.coding import MICROS_PER_HOUR, Coding, value_counts
from sextant_client.statistics.sketch import LowestHashes
from sextant_client.statistics.summary import (
    MOST_FREQUENT_VALUES,
    SAMPLE_ROWS,
    ColumnCounts,
    summarise,
    summarised_columns,
)

_CHUNK_ROWS = 500_000  # a value is hashed once in each chunk that has it


class ArrowStream(Protocol):
    """An Arrow table or reader, or a DataFrame of pandas, Polars or DuckDB."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Rows = ArrowStream | File | Sequence[File]


def open_rows(rows: Rows, table: Table | None = None) -> pa.RecordBatchReader:
    """Where files give no types, the text columns of `table` are read as text."""
    if hasattr(rows, "__arrow_c_stream__"):
        return pa.RecordBatchReader.from_stream(rows)
    if isinstance(rows, str | os.PathLike):
        rows = [rows]
    if not isinstance(rows, Sequence):
        raise TypeError(f"a {type(rows).__name__} is neither statistics, rows nor files")
    columns = table.columns if table else ()
    texts = {column.name.lower() for column in columns if column.type.id == types.TYPE_ID_STRING}
    return open_files(rows, texts).scanner().to_reader()


class _ColumnCounter:
    def __init__(self, column: Table.Column) -> None:
        self.coding = Coding(column.type)
        self._counts = ColumnCounts(frequencies=Counter() if self.coding.is_listed else None)
        self._hashes = LowestHashes()

    def add(self, values: pa.Array | pa.ChunkedArray) -> None:
        coding, counts = self.coding, self._counts
        counts.nulls += values.null_count
        if not coding.is_counted or values.null_count == len(values):
            return
        distinct, rows = pc.value_counts(values.drop_null()).flatten()
        encoded = map(coding.hashed_bytes(), distinct.to_pylist())
        self._hashes.add(map(xxh3_64_intdigest, encoded), rows.to_pylist())
        ends = [*counts.bounds, *pc.min_max(distinct).as_py().values()]
        counts.bounds = [min(ends), max(ends)]
        if self._hashes.distinct() > MOST_FREQUENT_VALUES:
            counts.frequencies = None
        if counts.frequencies is not None:
            counts.frequencies.update(dict(value_counts(coding.shortened(values))))
        if coding.is_point_in_time:
            if coding.kind.id != types.TYPE_ID_DATE:
                hours = pc.round_to_multiple(values, MICROS_PER_HOUR, round_mode="down")
                values = pc.divide(hours, MICROS_PER_HOUR)
            counts.slots.update(dict(value_counts(values)))

    def finish(self) -> ColumnCounts:
        if self.coding.is_counted:
            self._counts.distinct = self._hashes.distinct()
            self._counts.sketch = self._hashes.message()
        return self._counts


class _GroupCounter:
    def __init__(self, columns: list[Table.Column]) -> None:
        self.names = [column.name for column in columns]
        self.hashes = LowestHashes()
        self._encoders = [Coding(column.type).hashed_bytes() for column in columns]

    def add(self, plain: dict[str, pa.Array]) -> None:
        keys = pa.table({str(position): plain[name] for position, name in enumerate(self.names)})
        groups = keys.group_by(keys.column_names).aggregate([([], "count_all")]).to_pydict()
        rows = groups.pop("count_all")
        self.hashes.add(map(self._hash, zip(*groups.values(), strict=True)), rows)

    def _hash(self, combination: tuple[Any, ...]) -> int:
        parts = (
            0 if value is None else xxh3_64_intdigest(encode(value))
            for encode, value in zip(self._encoders, combination, strict=True)
        )
        return functools.reduce(lambda a, b: xxh3_64_intdigest(struct.pack("<QQ", a, b)), parts, 0)


def summarise_rows(reader: pa.RecordBatchReader, table: Table) -> TableStatistics:
    """Follows the table's statistics policy. Its columns are found in the rows by name."""
    positions = _positions(reader.schema, table)
    codings = {column.name: Coding(column.type) for column in table.columns}
    counters = {c.name: _ColumnCounter(c) for c in summarised_columns(table) if c.name in positions}
    groups = [
        _GroupCounter([column for column in table.columns if column.name in group.columns])
        for group in table.statistics_policy.groups
        if all(name in positions and codings[name].is_counted for name in group.columns)
    ]
    needed = {*counters, *(name for group in groups for name in group.names)}
    sampled = [name for name in counters if codings[name].is_counted]
    rows = 0
    sample = None
    for chunk in _chunks(reader):
        plain = {name: chunk.column(positions[name]) for name in needed}
        plain |= {
            name: codings[name].plain(plain[name]) for name in needed if codings[name].is_counted
        }
        for name, counter in counters.items():
            counter.add(plain[name])
        for group in groups:
            group.add(plain)
        # The rows that draw the lowest numbers are a uniform sample, in random order.
        draws = pc.random(chunk.num_rows, initializer=rows)
        drawn = pa.table([draws, *(plain[name] for name in sampled)], names=["", *sampled])
        pool = drawn if sample is None else pa.concat_tables([sample, drawn])
        sample = pool.take(pc.bottom_k_unstable(pool.column(0), SAMPLE_ROWS))
        rows += chunk.num_rows

    counts = {name: counter.finish() for name, counter in counters.items()}
    columns = {} if sample is None else {name: sample[name].combine_chunks() for name in sampled}
    result = summarise(table, rows, counts, columns)
    for group in groups:
        hashes = group.hashes
        result.groups.add(columns=group.names, distinct=hashes.distinct(), sketch=hashes.message())
    result.source = "sextant_client"
    return result


def _positions(schema: pa.Schema, table: Table) -> dict[str, int]:
    names = {column.name.lower(): column.name for column in table.columns}
    names |= {column.name: column.name for column in table.columns}
    positions = {}
    for position, written in enumerate(schema.names):
        name = names.get(written) or names.get(written.lower())
        if name is None:
            raise ValueError(f'table "{table.name.name}" has no column "{written}"')
        positions[name] = position
    return positions


def _chunks(reader: pa.RecordBatchReader) -> Iterator[pa.Table]:
    pending: list[pa.RecordBatch] = []
    rows = 0
    for batch in reader:
        for start in range(0, batch.num_rows, _CHUNK_ROWS):
            pending.append(batch.slice(start, _CHUNK_ROWS))
            rows += pending[-1].num_rows
            if rows >= _CHUNK_ROWS:
                yield pa.Table.from_batches(pending)
                pending, rows = [], 0
    if pending:
        yield pa.Table.from_batches(pending)
