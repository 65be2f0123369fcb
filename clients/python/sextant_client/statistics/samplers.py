"""Picks the same rows for a table's samples as statsstore/sketch does."""

import struct
from collections import Counter
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from sextant_client.statistics.summary import MOST_RARE_ROWS, SENT_ROWS

_RARE_ROWS_PER_VALUE = 32


def lots_by_position(first: int, count: int) -> pa.Array:
    positions = map(struct.Struct("<Q8x").pack, range(first, first + count))
    return pa.array(map(xxh3_64_intdigest, positions), pa.uint64(), size=count)


class UniformSampler:
    """Keeps the rows with the lowest *lots*, which are hashes of a row's key or position.

    Those rows are a uniform sample, in random order.
    """

    def __init__(self) -> None:
        self._rows: pa.Table | None = None

    def add(self, columns: Mapping[str, pa.Array], lots: pa.Array) -> None:
        drawn = pa.table([lots, *columns.values()], names=["", *columns])
        drawn = drawn.take(pc.bottom_k_unstable(lots, SENT_ROWS))
        pool = drawn if self._rows is None else pa.concat_tables([self._rows, drawn])
        self._rows = pool.take(pc.sort_indices(pool.column(0))[:SENT_ROWS])

    def columns(self) -> dict[str, pa.Array]:
        if self._rows is None:
            return {}
        return {name: self._rows[name].combine_chunks() for name in self._rows.column_names[1:]}


class RareRowSampler:
    """Keeps the first rows of each value of the columns that have few values."""

    def __init__(self) -> None:
        self._counts: dict[str, Counter[Any]] = {}
        # Each entry has a row's rank among the rows with its value, the row's index in `_rows`, the
        # column and the value.
        self._candidates: list[tuple[int, int, str, Any]] = []
        self._rows: list[pa.Table] = []
        self._size = 0

    def add(self, columns: Mapping[str, pa.Array], few_valued: list[str]) -> None:
        """`few_valued` names the columns that have had few values so far."""
        found = []
        self._counts = {name: self._counts.get(name, Counter()) for name in few_valued}
        for name, counts in self._counts.items():
            values = columns[name]
            for value, rows in zip(
                *(each.to_pylist() for each in pc.value_counts(values).flatten()), strict=True
            ):
                if value is not None and counts[value] < _RARE_ROWS_PER_VALUE:
                    places = pc.indices_nonzero(pc.equal(values, value))[
                        : _RARE_ROWS_PER_VALUE - counts[value]
                    ]
                    found += [
                        (rank, row, name, value)
                        for rank, row in enumerate(places.to_pylist(), counts[value])
                    ]
                counts[value] += rows
        if found:
            places = {
                row: place
                for place, row in enumerate(sorted({each[1] for each in found}), self._size)
            }
            self._candidates += [
                (rank, places[row], name, value) for rank, row, name, value in found
            ]
            self._rows.append(pa.table(columns).take(list(places)))
            self._size += len(places)

    def with_fewer_than(self, rows: float) -> dict[str, pa.Array]:
        """The kept rows of the values that occur fewer than `rows` times.

        Each value's first row comes first, then each value's second row, and so on.
        """
        ranked = sorted(
            (rank, place)
            for rank, place, name, value in self._candidates
            if name in self._counts and self._counts[name][value] < rows
        )
        if not ranked:
            return {}
        kept = pa.concat_tables(self._rows).take(
            list(dict.fromkeys(place for _, place in ranked))[:MOST_RARE_ROWS]
        )
        return {name: kept[name].combine_chunks() for name in kept.column_names}
