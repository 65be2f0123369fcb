"""Brings a table's statistics up to a snapshot, reading only the files that have changed.

The server keeps a summary for each run of neighbouring files. The run is named after its first
file, and its stamp holds their number and a hash of them. So no list of files is stored anywhere: a
run is unchanged if as many files from its first on still have that hash.
"""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sextant.v1.catalog_pb2 import Table
from sextant.v1.statistics_pb2 import PushPartsRequest
from xxhash import xxh3_64_hexdigest

from sextant_client.files.rows import DataFile
from sextant_client.source_calls import SourceCalls
from sextant_client.sources.snapshots import Snapshot
from sextant_client.statistics.coding import Coding
from sextant_client.statistics.rows import summarise_rows
from sextant_client.statistics.summary import summarised_columns

_WANTED_RUNS = 128
# A summary takes up to a megabyte, so a run also waits for so many bytes or files.
_ENOUGH_BYTES, _ENOUGH_FILES = 16 << 20, 32
# Removals can leave ever more short runs. Beyond this they are read again, and joined.
_MOST_RUNS = 4000


@dataclass
class _Run:
    files: list[DataFile]
    size: int
    stored_files: int = 0  # the first so many are summarised already, under this stamp
    stored_stamp: str = ""

    @property
    def name(self) -> str:
        return _name_of(self.files[0])


def _name_of(file: DataFile) -> str:
    digest = xxh3_64_hexdigest(file.path.encode(errors="replace"))
    return f"{file.path.rpartition('/')[2][-100:]} {digest}"


def _stamp(files: Sequence[DataFile], method: str) -> str:
    text = method + "".join(f"\0{file.path} {file.size} {file.revision}" for file in files)
    return f"{len(files)} {xxh3_64_hexdigest(text.encode(errors='replace'))}"


def _runs(files: Sequence[DataFile], stored: Mapping[str, str], method: str) -> Iterator[_Run]:
    """New files extend the run before them while that has room."""
    length = max(1, len(files) // _WANTED_RUNS)
    shortest = length if len(stored) > _MOST_RUNS else 1
    run, position = None, 0
    while position < len(files):
        file = files[position]
        stamp = stored.get(_name_of(file), "")
        count = int(digits) if (digits := stamp.partition(" ")[0]).isdecimal() else 0
        kept = files[position : position + count]
        if count >= shortest and stamp.startswith(_stamp(kept, method)):
            yield (run := _Run(list(kept), sum(each.size for each in kept), count, stamp))
            position += count
            continue
        if run is None or (
            len(run.files) >= length
            and (run.size >= _ENOUGH_BYTES or len(run.files) >= _ENOUGH_FILES)
        ):
            yield (run := _Run([], 0))
        run.files.append(file)
        run.size += file.size
        position += 1


def push_changed_files(
    calls: SourceCalls,
    table: Table,
    snapshot: Snapshot,
    ending: PushPartsRequest.Ending,
    stored: Mapping[str, str],
    *,
    method: str,
    source: str,
    progress: Callable[[float], None],
) -> int:
    """Gives the number of files read. Plans keep the old statistics unless all goes well.

    `stored` has the server's stamps. With another `method` every file is read again.
    """
    reader, runs = snapshot.reader(), list(_runs(snapshot.files(), stored, method))
    columns = [
        column.name for column in summarised_columns(table) if Coding(column.type).is_counted
    ]
    unread = sum(len(run.files) - run.stored_files for run in runs)
    done = 0
    for run in runs:
        ending.stamps[run.name] = run.stored_stamp
        if files := run.files[run.stored_files :]:
            # The server would take a summary with the stored stamp for a retry, and skip it.
            stamp = ending.stamps[run.name] = f"{_stamp(run.files, method)} {secrets.token_hex(4)}"
            summary = summarise_rows(reader.read(files, columns), table)
            summary.bytes, summary.source = sum(file.size for file in files), source
            part = PushPartsRequest.Part(
                name=run.name, stamp=stamp, statistics=summary, extended_stamp=run.stored_stamp
            )
            calls.push_parts(PushPartsRequest(table=table.name, parts=[part]))
            progress((done := done + len(files)) / unread)
    calls.push_parts(PushPartsRequest(table=table.name, ending=ending))
    return unread
