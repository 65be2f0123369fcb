"""Finds again the files that a table was imported from."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from sextant.v1.catalog_pb2 import Table

from sextant_client.client import Client
from sextant_client.sources.delta import DeltaTables
from sextant_client.sources.iceberg import IcebergTables
from sextant_client.sources.parquet import ParquetFolder
from sextant_client.sources.snapshots import FileSource

_FORMATS: dict[str, Callable[[str, str], FileSource]] = {
    "parquet": ParquetFolder,
    "delta": DeltaTables,
    "iceberg": IcebergTables,
}
# A catalog may need credentials or properties that its stored origin leaves out.
_catalogs: WeakKeyDictionary[Client, dict[str, FileSource]] = WeakKeyDictionary()


def remember(client: Client, source: FileSource) -> None:
    if isinstance(source, IcebergTables) and source.has_catalog:
        _catalogs.setdefault(client, {})[source.origin] = source


def source_of(client: Client, table: Table) -> FileSource | None:
    if known := _catalogs.get(client, {}).get(table.imported_from):
        return known
    kind, _, address = table.imported_from.partition(" ")
    return _FORMATS[kind](address, table.name.schema) if kind in _FORMATS else None
