"""Reads the files of one table as rows of one schema, however its columns have changed."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet

_SMALL_BYTES = 8 << 20
_FILES_AHEAD = 8
WHOLE = (0.0, 1.0)


@dataclass(frozen=True, slots=True)
class DataFile:
    path: str
    size: int
    revision: str = ""  # a token that changes when the file's rows do
    partition: Mapping[str, Any] = field(default_factory=dict)  # each partition column's value
    deletes: Any = None  # the deleted rows, in a format that depends on the RowReader
    # The part of the file to read, as fractions of its rows. Only ParquetReader uses it; see
    # row_groups_in.
    portion: tuple[float, float] = WHOLE


class RowReader(ABC):
    """Reads a table's data files. A reader can be pickled, and holds no list of files."""

    schema: pa.Schema
    is_remote: bool

    @abstractmethod
    def read_file(self, file: DataFile, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        """The rows that are not deleted. `schema` has some of the table's columns."""

    def read(
        self, files: Sequence[DataFile], columns: Sequence[str] | None = None
    ) -> pa.RecordBatchReader:
        schema = self.schema if columns is None else pa.schema(map(self.schema.field, columns))
        return pa.RecordBatchReader.from_batches(schema, self.batches(files, schema))

    def batches(self, files: Sequence[DataFile], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        """An object store has high latency, so several small files are fetched at once."""
        with ThreadPoolExecutor(_FILES_AHEAD) as threads:
            pending: deque[Future[list[pa.RecordBatch]]] = deque()
            for file in files:
                is_fetched = self.is_remote and file.size <= _SMALL_BYTES
                while len(pending) > (_FILES_AHEAD if is_fetched else 0):
                    yield from pending.popleft().result()
                if is_fetched:
                    pending.append(threads.submit(list, self._read_named(file, schema)))
                else:
                    yield from self._read_named(file, schema)
            for fetched in pending:
                yield from fetched.result()

    def _read_named(self, file: DataFile, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        try:
            yield from self.read_file(file, schema)
        except pa.ArrowInvalid as error:
            raise pa.ArrowInvalid(f"{file.path}: {error}") from error


def open_parquet(filesystem: pyarrow.fs.FileSystem, path: str) -> pyarrow.parquet.ParquetFile:
    # As nanoseconds, Spark's timestamps would wrap around outside the years 1677 to 2262.
    return pyarrow.parquet.ParquetFile(
        path, filesystem=filesystem, coerce_int96_timestamp_unit="us"
    )


def row_groups_in(
    metadata: pyarrow.parquet.FileMetaData, portion: tuple[float, float]
) -> tuple[list[int], range]:
    """The row groups whose middle row lies in `portion`, and the range of their rows."""
    sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
    starts = [0, *accumulate(sizes)]
    low, high = (fraction * starts[-1] for fraction in portion)
    groups = [g for g, size in enumerate(sizes) if size and low <= starts[g] + size / 2 < high]
    return groups, range(starts[groups[0]], starts[groups[-1] + 1]) if groups else range(0)


@dataclass
class ParquetReader(RowReader):
    """A file's `deletes` are a boolean array, true for the rows that stay."""

    filesystem: pyarrow.fs.FileSystem
    schema: pa.Schema
    # The files' names for columns, where they differ from the table's.
    stored_names: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.is_remote = not isinstance(self.filesystem, pyarrow.fs.LocalFileSystem)

    def read_file(self, file: DataFile, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        with open_parquet(self.filesystem, file.path) as parquet:
            names = parquet.schema_arrow.names
            own = {name.lower(): name for name in names} | {name: name for name in names}
            stored = (self.stored_names.get(name, name) for name in schema.names)
            sources = [own.get(name) or own.get(name.lower()) for name in stored]
            groups, positions = row_groups_in(parquet.metadata, file.portion)
            first = positions.start
            for batch in parquet.iter_batches(
                row_groups=groups, columns=[name for name in sources if name], use_threads=False
            ):
                rows = batch.select([])
                for column, source in zip(schema, sources, strict=True):
                    if source and column.name not in file.partition:
                        values = _as_type(batch[source], column.type)
                    else:
                        values = pa.repeat(
                            pa.scalar(file.partition.get(column.name), column.type), len(batch)
                        )
                    rows = rows.append_column(column, values)
                yield rows if file.deletes is None else _without_deleted(rows, file.deletes[first:])
                first += len(batch)


def _as_type(values: pa.Array, kind: pa.DataType) -> pa.Array:
    return values if values.type == kind else values.cast(kind)


def _without_deleted(rows: pa.RecordBatch, stays: pa.Array) -> pa.RecordBatch:
    """`stays` may end at the last deleted row. The rows after that are kept."""
    rest = pa.repeat(True, max(0, len(rows) - len(stays)))
    return rows.filter(pa.concat_arrays([stays[: len(rows)], rest]))
