"""The server's distinct sketch: the values with the lowest hashes, each with its rows."""

from collections import Counter
from collections.abc import Iterable

from sextant.v1.summary_pb2 import DistinctSketch

SKETCH_SIZE = 1024
_HASHES = 2**64


class LowestHashes:
    def __init__(self) -> None:
        self._rows: Counter[int] = Counter()
        self._limit = _HASHES - 1

    def add(self, hashes: Iterable[int], counts: Iterable[int]) -> None:
        for code, rows in zip(hashes, counts, strict=True):
            if code <= self._limit:
                self._rows[code] += rows
                if len(self._rows) > 4 * SKETCH_SIZE:
                    self._trim()
        self._trim()

    def distinct(self) -> float:
        if self._limit == _HASHES - 1:
            return len(self._rows)
        return max(SKETCH_SIZE, (SKETCH_SIZE - 1) * _HASHES / self._limit)

    def message(self) -> DistinctSketch:
        hashes = sorted(self._rows)
        return DistinctSketch(
            algorithm=DistinctSketch.ALGORITHM_LOWEST_XXH3_64,
            limit=None if self._limit == _HASHES - 1 else self._limit,
            hashes=hashes,
            rows=[self._rows[code] for code in hashes],
        )

    def _trim(self) -> None:
        if len(self._rows) > SKETCH_SIZE:
            lowest = sorted(self._rows.items())[:SKETCH_SIZE]
            self._rows = Counter(dict(lowest))
            self._limit = lowest[-1][0]
