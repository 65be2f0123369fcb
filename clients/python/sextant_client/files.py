"""Opens users' Parquet and CSV files by the rules that the server reads them by."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.dataset

File = str | os.PathLike[str]

# As a number, 02134 or +4930123456 would lose its spelling.
_CODE = r"^\s*(-?0\d|\+\d{7})"


class TableFormatError(ValueError):
    """The files belong to a table whose log alone says which of their rows count."""


def refuse_table_formats(path: Path) -> None:
    """Raises if the path is, holds or lies within a Delta Lake, Iceberg or Hudi table."""
    refuse_if_within_table_format(path)
    for folder, subfolders, _ in os.walk(path):
        _refuse_if_table_format(Path(folder))
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "_"))]


def refuse_if_within_table_format(path: Path) -> None:
    for folder in (path.resolve(), *path.resolve().parents):
        _refuse_if_table_format(folder)


def _refuse_if_table_format(folder: Path) -> None:
    if (folder / "_delta_log").is_dir():
        kind = "a Delta Lake"
    elif (folder / ".hoodie").is_dir():
        kind = "a Hudi"
    elif any(folder.glob("metadata/*.metadata.json*")):
        kind = "an Iceberg"
    else:
        return
    raise TableFormatError(
        f"{folder} is {kind} table, whose files also hold deleted rows; "
        "export its current rows to plain Parquet in another folder"
    )


def open_files(paths: Sequence[File], texts: Collection[str] = ()) -> pyarrow.dataset.Dataset:
    """Parquet or CSV files, or folders of Parquet, in which `name=value` folders add columns.

    `texts` names, in lower case, the columns that are known to be text however they look.
    """
    if not paths:
        raise ValueError("no files are given")
    parts = [
        _open_csv(path, texts) if ".csv" in path.suffixes else _open_parquet(path, texts)
        for path in map(Path, paths)
    ]
    return parts[0] if len(parts) == 1 else pyarrow.dataset.dataset(parts)


def _has_code(values: pa.Array) -> bool:
    return bool(pc.any(pc.match_substring_regex(values, _CODE)).as_py())


def _open_parquet(path: Path, texts: Collection[str]) -> pyarrow.dataset.Dataset:
    refuse_table_formats(path)
    if not path.is_dir():
        return pyarrow.dataset.dataset(path, format="parquet")
    found = pyarrow.dataset.dataset(path, format="parquet", partitioning="hive")
    as_text = {
        key
        for file in found.files
        for key, _, value in (name.partition("=") for name in _folders_between(path, file))
        if value and (key.lower() in texts or _has_code(pa.array([value])))
    }
    if not as_text:
        return found
    fields = found.partitioning.schema
    keys = pa.schema(f.with_type(pa.string()) if f.name in as_text else f for f in fields)
    partitioning = pyarrow.dataset.partitioning(keys, flavor="hive")
    return pyarrow.dataset.dataset(path, format="parquet", partitioning=partitioning)


def _folders_between(folder: Path, file: str) -> tuple[str, ...]:
    return Path(os.path.relpath(file, folder)).parent.parts


def _open_csv(path: Path, texts: Collection[str]) -> pyarrow.dataset.Dataset:
    schema = _csv_dataset(path, {}).schema
    as_text = {name for name in schema.names if name.lower() in texts}
    numbers = {
        field.name: pa.string()
        for field in schema
        if pa.types.is_integer(field.type) or pa.types.is_floating(field.type)
    }
    for batch in _csv_dataset(path, numbers).to_batches(columns=list(numbers)):
        as_text |= {name for name in numbers if _has_code(batch[name])}
    types = dict.fromkeys(as_text, pa.string())
    return _csv_dataset(path, types, blank_is_row=len(schema) == 1)


def _csv_dataset(
    path: Path, types: dict[str, pa.DataType], *, blank_is_row: bool = False
) -> pyarrow.dataset.Dataset:
    """An empty field is NULL unless it is quoted."""
    csv = pyarrow.dataset.CsvFileFormat(
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=not blank_is_row),
        convert_options=pyarrow.csv.ConvertOptions(
            column_types=types,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    return pyarrow.dataset.dataset(path, format=csv, partitioning="hive" if path.is_dir() else None)
