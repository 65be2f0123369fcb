"""Finds the files of a table, on disk or in an object store."""

import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

import pyarrow.fs

File = str | os.PathLike[str]

_TABLE_FORMATS = {
    "a Delta Lake": re.compile(r"/_delta_log(/|$)"),
    "a Hudi": re.compile(r"/\.hoodie(/|$)"),
    "an Iceberg": re.compile(r"/metadata/([^/]*\.metadata\.json[^/]*|version-hint\.text)$"),
}


class TableFormatError(ValueError):
    """The files belong to a table whose log alone says which of their rows count."""


@dataclass(frozen=True)
class Place:
    """A file or a folder."""

    filesystem: pyarrow.fs.FileSystem
    path: str
    scheme: str = ""  # such as "s3://"

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def address(self) -> str:
        return self.scheme + self.path

    def at(self, path: str) -> "Place":
        return Place(self.filesystem, path, self.scheme)

    def entries(self, *, recursive: bool = False) -> list[pyarrow.fs.FileInfo]:
        """Lists the folder. The list is empty if the folder does not exist."""
        selector = pyarrow.fs.FileSelector(self.path, allow_not_found=True, recursive=recursive)
        return list(self.filesystem.get_file_info(selector))

    def is_folder(self) -> bool:
        return bool(self.filesystem.get_file_info(self.path).type == pyarrow.fs.FileType.Directory)


def check_address(address: str) -> None:
    if re.match(r"\w+://([^/]*:.*@|.*\?)", address):
        raise ValueError(
            "an address must not hold credentials or options; give those in the environment"
        )


def s3_settings() -> tuple[str | None, str | None]:
    """The endpoint and the region, from AWS's usual variables."""
    endpoint = os.getenv("AWS_ENDPOINT_URL_S3") or os.getenv("AWS_ENDPOINT_URL")
    region = os.getenv("AWS_REGION") or os.getenv("AWS_DEFAULT_REGION")
    # Without a region the libraries would ask Amazon about a bucket that is elsewhere.
    return endpoint, region or ("us-east-1" if endpoint else None)


@cache
def _s3(
    endpoint: str | None, region: str | None, *_credentials: str | None
) -> pyarrow.fs.FileSystem:
    return pyarrow.fs.S3FileSystem(
        endpoint_override=endpoint, region=region, connect_timeout=10, request_timeout=30
    )


def place_of(path: File) -> Place:
    """Resolves a local path, or an address such as s3://bucket/folder."""
    scheme, separator, rest = os.fspath(path).partition("://")
    if not separator or scheme == "file":
        absolute = os.path.abspath(rest if separator else scheme)  # noqa: PTH100
        return Place(pyarrow.fs.LocalFileSystem(), absolute)
    check_address(os.fspath(path))
    endpoint, region = s3_settings()
    if scheme in ("s3", "s3a") and region:
        keys = os.getenv("AWS_ACCESS_KEY_ID"), os.getenv("AWS_SECRET_ACCESS_KEY")
        return Place(_s3(endpoint, region, *keys), rest.rstrip("/"), "s3://")
    filesystem, inner = pyarrow.fs.FileSystem.from_uri(os.fspath(path))
    return Place(filesystem, inner.rstrip("/"), f"{scheme}://")


def is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def list_files(place: Place) -> list[pyarrow.fs.FileInfo]:
    """The file itself, or those below the folder that are neither hidden nor empty.

    part-2 comes before part-10.
    """
    refuse_if_within_table_format(place)
    itself = place.filesystem.get_file_info(place.path)
    if itself.is_file:
        return [itself]
    if itself.type == pyarrow.fs.FileType.NotFound:
        raise FileNotFoundError(f"{place.address}: there is no such file or folder")
    files = []
    for entry in place.entries(recursive=True):
        below = entry.path[len(place.path) :]
        if "/_" in below or "/." in below or "/metadata/" in below:
            _refuse_if_log(place.at(entry.path))
            if any(map(is_hidden, below.split("/"))):
                continue
        if entry.is_file and entry.size:
            files.append(entry)
    return sorted(
        files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.path)
    )


def refuse_if_within_table_format(place: Place) -> None:
    path = PurePosixPath(place.path if place.scheme else Path(place.path).resolve())
    for folder in (path, *path.parents):
        if not folder.name:
            continue
        try:
            logs = place.filesystem.get_file_info([f"{folder}/_delta_log", f"{folder}/.hoodie"])
            logs += place.at(f"{folder}/metadata").entries()
        except OSError:
            continue  # the path is a file, or the caller may not list it
        for log in logs:
            if log.type != pyarrow.fs.FileType.NotFound:
                _refuse_if_log(place.at(log.path))


def _refuse_if_log(place: Place) -> None:
    for kind, log in _TABLE_FORMATS.items():
        if found := log.search(place.address):
            command = {"a Delta Lake": "import delta", "an Iceberg": "import iceberg"}.get(kind)
            remedy = f", or take its statistics with sextant-client {command}" if command else ""
            raise TableFormatError(
                f"{place.address[: found.start()]} is {kind} table, whose files also hold deleted "
                f"rows; export its current rows to plain Parquet in another folder{remedy}"
            )
