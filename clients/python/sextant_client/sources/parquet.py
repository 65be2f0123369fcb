"""A folder in which each Parquet file, and each folder of them, is a table."""

import errno
import os
import time
from collections.abc import Sequence

import pyarrow.fs
from sextant.v1.catalog_pb2 import Table
from sextant.v1.summary_pb2 import TableStatistics
from sextant.v1.types_pb2 import QualifiedName
from xxhash import xxh3_64_hexdigest

from sextant_client.files.listing import (
    File,
    Place,
    is_hidden,
    list_files,
    place_of,
    refuse_if_within_table_format,
)
from sextant_client.files.parquet import ParquetFiles
from sextant_client.files.rows import DataFile, ParquetReader, open_parquet
from sextant_client.names import DEFAULT_SCHEMA
from sextant_client.sources.snapshots import FileSource, Snapshot

_LONGEST_WRITE_SECONDS = 600
_FOOTER_END = b"PAR1"


class ParquetFolder(FileSource):
    """`folder` is a path, or an address such as s3://bucket/folder."""

    format_name = "Parquet files"

    def __init__(self, folder: File, schema: str = DEFAULT_SCHEMA) -> None:
        self._folder, self._schema = place_of(folder), schema
        self.origin = f"parquet {self._folder.address}"
        refuse_if_within_table_format(self._folder)

    def places(self) -> dict[str, Place]:
        """Maps each table's name to its file or folder."""
        if self._folder.filesystem.get_file_info(self._folder.path).is_file:
            raise NotADirectoryError(
                f"{self._folder.address} is a file; give the folder that holds it, and choose "
                "the table with --only"
            )
        if not self._folder.is_folder():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), self._folder.address)
        entries = sorted(self._folder.entries(), key=lambda entry: entry.path)
        return {
            entry.base_name.removesuffix(".parquet"): self._folder.at(entry.path)
            for entry in entries
            if not is_hidden(entry.base_name) and _has_parquet(self._folder, entry)
        }

    def names(self) -> list[QualifiedName]:
        return [QualifiedName(schema=self._schema, name=name) for name in self.places()]

    def snapshot(self, name: QualifiedName) -> Snapshot:
        folder = self._folder.at(f"{self._folder.path}/{name.name}")
        return _ParquetSnapshot(
            folder if folder.is_folder() else folder.at(f"{folder.path}.parquet")
        )


def _has_parquet(folder: Place, entry: pyarrow.fs.FileInfo) -> bool:
    if entry.is_file:
        return bool(entry.extension == "parquet")
    return any(
        _has_parquet(folder, each)
        for each in folder.at(entry.path).entries()
        if not is_hidden(each.base_name)
    )


class _ParquetSnapshot(Snapshot):
    def __init__(self, place: Place) -> None:
        listed = list_files(place)
        self.version = xxh3_64_hexdigest(
            "".join(f"{f.path} {f.size} {f.mtime_ns}" for f in listed).encode(errors="replace")
        )
        self._place, self._listed = place, listed
        self._parquet: ParquetFiles | None = None

    def _opened(self) -> ParquetFiles:
        if self._parquet is None:
            finished = [file for file in self._listed if not self._is_being_written(file)]
            self._parquet = ParquetFiles(self._place, finished or self._listed)
        return self._parquet

    def _is_being_written(self, file: pyarrow.fs.FileInfo) -> bool:
        """Whether the file is recent and has no footer yet.

        Skipping it is safe: finishing it changes its size, and so the snapshot's version.
        """
        if time.time() - file.mtime_ns / 1e9 > _LONGEST_WRITE_SECONDS:
            return False
        with self._place.filesystem.open_input_file(file.path) as stream:
            return file.size <= len(_FOOTER_END) or bool(
                stream.read_at(len(_FOOTER_END), file.size - len(_FOOTER_END)) != _FOOTER_END
            )

    def reader(self) -> ParquetReader:
        return self._opened().reader

    def files(self) -> Sequence[DataFile]:
        return sorted(self._opened().files, key=lambda file: int(file.revision))

    def kept_statistics(self, table: Table) -> TableStatistics:
        files = (open_parquet(self._place.filesystem, file.path) for file in self.files())
        return TableStatistics(rows=sum(file.metadata.num_rows for file in files))
