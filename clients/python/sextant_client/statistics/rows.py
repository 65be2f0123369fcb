"""Summarises rows in one pass, in memory that does not grow with them."""

import functools
import struct
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import Table
from sextant.v1.summary_pb2 import TableStatistics
from xxhash import xxh3_64_intdigest

from sextant_client.statistics.coding import MICROS_PER_HOUR, Coding, total_bytes, value_counts
from sextant_client.statistics.samplers import RareRowSampler, UniformSampler, lots_by_position
from sextant_client.statistics.sketch import LowestHashes
from sextant_client.statistics.summary import (
    FEW_VALUES,
    RARE_SAMPLED_ROWS,
    SENT_ROWS,
    ColumnCounts,
    summarise,
    summarised_columns,
)
from sextant_client.statistics.value_lists import LONGEST_LISTED

_CHUNK_ROWS = 500_000  # large, since a value is hashed once for each chunk that has it
_CHUNK_BYTES = 128 << 20
_COUNTED_VALUES = 2**19  # how many distinct values all the columns together may track


class _ColumnCounter:
    def __init__(self, column: Table.Column, capacity: int) -> None:
        self.coding = Coding(column.type)
        self._capacity = capacity
        self._counts = ColumnCounts()
        self._hashes = LowestHashes(capacity)
        self._frequencies: Counter[Any] = Counter()
        self._values = self._bytes = 0

    @property
    def has_few_values(self) -> bool:
        return (
            self.coding.is_counted
            and self._hashes.is_exact
            and len(self._frequencies) <= FEW_VALUES
        )

    def add(self, values: pa.Array | pa.ChunkedArray) -> None:
        coding, counts = self.coding, self._counts
        counts.nulls += values.null_count
        if not coding.is_counted or values.null_count == len(values):
            return
        self._values += len(values) - values.null_count
        self._bytes += total_bytes(values) or 0
        distinct, rows = pc.value_counts(values.drop_null()).flatten()
        self._hashes.add(hashes_of(distinct, coding), rows.to_pylist())
        ends = [
            end for end in [*counts.bounds, *pc.min_max(distinct).as_py().values()] if end == end
        ]
        counts.bounds = [min(ends), max(ends)] if ends else []
        self._count_frequent(distinct, rows)
        if coding.is_point_in_time:
            if coding.kind.id != types.TYPE_ID_DATE:
                hours = pc.round_to_multiple(values, MICROS_PER_HOUR, round_mode="down")
                values = pc.divide(hours, MICROS_PER_HOUR)
            counts.slots.update(dict(value_counts(values)))

    def _count_frequent(self, distinct: pa.Array, rows: pa.Array) -> None:
        """Counts all values while they fit, and then only each chunk's most frequent ones."""
        if not self._hashes.is_exact:
            most = pc.top_k_unstable(rows, self._capacity // 4)
            distinct, rows = distinct.take(most), rows.take(most)
        for value, count in zip(
            self.coding.shortened(distinct, LONGEST_LISTED + 1).to_pylist(),
            rows.to_pylist(),
            strict=True,
        ):
            if value == value:
                self._frequencies[value] += count
        if len(self._frequencies) > self._capacity:
            self._frequencies = Counter(dict(self._frequencies.most_common(self._capacity // 4)))

    def finish(self) -> ColumnCounts:
        counts = self._counts
        if self.coding.is_counted:
            counts.distinct, counts.sketch = (
                self._hashes.distinct(self._values),
                self._hashes.message(),
            )
            counts.frequencies, counts.lists_all = self._frequencies, self._hashes.is_exact
        if self._values and (self.coding.is_text or self.coding.is_binary):
            counts.width = self._bytes / self._values
        return counts


def hashes_of(plain: pa.Array, coding: Coding) -> Iterator[int]:
    return map(xxh3_64_intdigest, map(coding.hashed_bytes(), plain.to_pylist()))


class _GroupCounter:
    def __init__(self, columns: list[Table.Column], capacity: int) -> None:
        self.names = [column.name for column in columns]
        self.hashes = LowestHashes(capacity)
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
    columns = [column for column in summarised_columns(table) if column.name in positions]
    codings = {
        column.name: coding for column in columns if (coding := Coding(column.type)).is_counted
    }
    capacity = min(max(_COUNTED_VALUES // (len(codings) + 1), 4096), 32_768)
    counters = {column.name: _ColumnCounter(column, capacity) for column in columns}
    groups = [
        _GroupCounter([column for column in columns if column.name in group.columns], capacity)
        for group in table.statistics_policy.groups
        if all(name in codings for name in group.columns)
    ]
    key = _sole_primary_key(table)
    uniform, rare = UniformSampler(), RareRowSampler()
    rows = 0
    for chunk in _chunks(reader):
        plain = {
            name: coding.plain(chunk.column(positions[name])) for name, coding in codings.items()
        }
        for name, counter in counters.items():
            counter.add(plain[name] if name in plain else chunk.column(positions[name]))
        for group in groups:
            group.add(plain)
        # Sample by the hash of the primary key, so that the sample holds the rows that other
        # tables' sketches of this key refer to.
        if key in plain and not plain[key].null_count:
            uniform.add(plain, pa.array(hashes_of(plain[key], codings[key]), pa.uint64()))
        else:
            uniform.add(plain, lots_by_position(rows, chunk.num_rows))
        rows += chunk.num_rows
        rare.add(plain, [name for name, counter in counters.items() if counter.has_few_values])

    counts = {name: counter.finish() for name, counter in counters.items()}
    rare_rows = rare.with_fewer_than(
        RARE_SAMPLED_ROWS * rows / SENT_ROWS if rows > SENT_ROWS else 0
    )
    result = summarise(table, rows, counts, uniform.columns(), rare_rows)
    for group in groups:
        distinct = max(1, group.hashes.distinct(rows))
        result.groups.add(columns=group.names, distinct=distinct, sketch=group.hashes.message())
    result.source = "sextant_client"
    return result


def _sole_primary_key(table: Table) -> str:
    keys = (
        key for key in table.keys if key.primary and not key.not_enforced and len(key.columns) == 1
    )
    return next((key.columns[0] for key in keys), "")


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
    rows = size = 0
    for batch in reader:
        for start in range(0, batch.num_rows, _CHUNK_ROWS):
            pending.append(batch.slice(start, _CHUNK_ROWS))
            rows += pending[-1].num_rows
            size += batch.get_total_buffer_size() * len(pending[-1]) // len(batch)
            if rows >= _CHUNK_ROWS or size >= _CHUNK_BYTES:
                yield pa.Table.from_batches(pending)
                pending, rows, size = [], 0, 0
    if pending:
        yield pa.Table.from_batches(pending)
