"""A Parquet file, or a folder of them in which `name=value` folders add columns."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.fs

from sextant_client.files.listing import Place
from sextant_client.files.rows import DataFile, ParquetReader, open_parquet
from sextant_client.files.text_types import TextSurvey, from_text

_NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__"
_MOST_FOOTERS = 500


class ParquetFiles:
    """`texts` names, in lower case, the columns that are known to be text however they look."""

    def __init__(
        self,
        place: Place,
        listed: Sequence[pyarrow.fs.FileInfo],
        texts: Collection[str] = (),
    ) -> None:
        self._place, self._listed, self._texts = place, listed, texts

    @cached_property
    def reader(self) -> ParquetReader:
        """A column that only some files have is NULL in the others."""
        if not self._listed:
            raise FileNotFoundError(f"{self._place.address}: the folder has no files")
        first, *others = self._footers
        schema = pa.schema([*first, *self._keys])
        for other in others:
            known = {name.lower(): name for name in schema.names}
            other = pa.schema(
                each.with_name(known.get(each.name.lower(), each.name)) for each in other
            )
            schema = pa.unify_schemas([schema, other], promote_options="permissive")
        return ParquetReader(
            self._place.filesystem, pa.schema(each.with_nullable(True) for each in schema)
        )

    @cached_property
    def files(self) -> list[DataFile]:
        values = {
            folder: {
                key.name: from_text(pa.array([texts.get(key.name)], pa.string()), key.type)[
                    0
                ].as_py()
                for key in self._keys
            }
            for folder, texts in self._folders.items()
        }
        return [
            DataFile(file.path, file.size, str(file.mtime_ns), values[file.path.rpartition("/")[0]])
            for file in self._listed
        ]

    @cached_property
    def _footers(self) -> list[pa.Schema]:
        """The files' distinct schemas.

        If there are very many files, only the newest and an even spread of the rest are opened.
        """
        newest = sorted(self._listed, key=lambda file: file.mtime_ns)[-_MOST_FOOTERS:]
        spread = self._listed[:: len(self._listed) // _MOST_FOOTERS + 1]
        schemas: list[pa.Schema] = []
        for path in dict.fromkeys(file.path for file in [*spread, *newest]):
            try:
                with open_parquet(self._place.filesystem, path) as parquet:
                    schema = parquet.schema_arrow.remove_metadata()
            except pa.ArrowInvalid as error:
                raise pa.ArrowInvalid(f"{path}: {error}") from error
            if schema not in schemas:
                schemas.append(schema)
        return schemas

    @cached_property
    def _folders(self) -> dict[str, dict[str, str | None]]:
        """For each folder, the name=value pairs in its path, from the table's own folder down."""
        start = self._place.path.rfind("/") + 1
        folders: dict[str, dict[str, str | None]] = {}
        for folder in dict.fromkeys(file.path.rpartition("/")[0] for file in self._listed):
            pairs = (name.partition("=") for name in folder[start:].split("/"))
            folders[folder] = {
                unquote(key): None if value == _NULL_FOLDER else unquote(value)
                for key, equals, value in pairs
                if key and equals
            }
        return folders

    @cached_property
    def _keys(self) -> list[pa.Field]:
        """The partition columns that folder names add, except those that the files already have."""
        own = {name.lower() for schema in self._footers for name in schema.names}
        values = defaultdict(set)
        for pairs in self._folders.values():
            for key, value in pairs.items():
                values[key].add(value)
        keys = []
        for key, texts in values.items():
            survey = TextSurvey()
            survey.add(pa.array(texts, pa.string()))
            is_text = key.lower() in self._texts or survey.has_exponent or survey.has_missing
            if key.lower() not in own:
                keys.append(pa.field(key, pa.string() if is_text else survey.type()))
        return keys
