"""The server's distinct sketch: the values with the lowest hashes, each with its rows."""

from collections import Counter
from collections.abc import Iterable

from sextant.v1.summary_pb2 import DistinctSketch

_SENT_HASHES = 1024
_HASHES = 2**64


class LowestHashes:
    """A sketch that is exact up to `capacity` values.

    It holds more hashes than it sends, for a more accurate distinct count.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._rows: Counter[int] = Counter()
        self._limit = _HASHES - 1

    @property
    def is_exact(self) -> bool:
        return self._limit == _HASHES - 1

    def add(self, hashes: Iterable[int], counts: Iterable[int]) -> None:
        for code, rows in zip(hashes, counts, strict=True):
            if code <= self._limit:
                self._rows[code] += rows
                if len(self._rows) > self._capacity:
                    lowest = sorted(self._rows.items())
                    self._limit = lowest[self._capacity // 4][0] - 1
                    self._rows = Counter(dict(lowest[: self._capacity // 4]))

    def distinct(self, rows: int) -> float:
        distinct = min(rows, len(self._rows) * _HASHES / (self._limit + 1))
        is_unique = distinct > 0.9 * rows and all(count == 1 for count in self._rows.values())
        return rows if is_unique else distinct

    def message(self) -> DistinctSketch:
        hashes = sorted(self._rows)
        limit = hashes[_SENT_HASHES] - 1 if len(hashes) > _SENT_HASHES else self._limit
        return DistinctSketch(
            algorithm=DistinctSketch.ALGORITHM_LOWEST_XXH3_64,
            limit=None if limit == _HASHES - 1 else limit,
            hashes=hashes[:_SENT_HASHES],
            rows=[self._rows[code] for code in hashes[:_SENT_HASHES]],
        )
