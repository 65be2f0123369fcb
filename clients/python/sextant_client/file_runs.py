"""Updates a table's statistics to a snapshot of its files, reading only the files that changed.

The files are divided into *runs* of consecutive files, and the server keeps a summary of each run.
A run is named after its first file, and its *stamp* holds the number of its files and a hash of
them. So no list of files is stored anywhere. For example, a run of three files that is named after
f7 is unchanged if f7 and the next two files still have the hash in its stamp.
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
# A summary takes up to a megabyte, so a run is not closed until it has this many bytes or files.
_ENOUGH_BYTES, _ENOUGH_FILES = 16 << 20, 32
# Removing files can leave ever more short runs. Beyond this many runs, the short ones are read
# again and merged.
_MOST_RUNS = 4000


@dataclass
class _Run:
    files: list[DataFile]
    size: int
    # The number of leading files that the server has already summarised, under `stored_stamp`.
    stored_files: int = 0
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
    """Divides the files into runs, keeping unchanged ones.

    New files extend the preceding run while it has room.
    """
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
    """Summarises and pushes the changed runs, and returns the number of files read.

    Plans keep using the old statistics unless every push succeeds. `stored` has the server's stamps
    by run name. `method` is hashed into each stamp, so if it changes, every file is read again.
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
            # The random suffix keeps the server from mistaking a new summary for a retry, and
            # skipping it.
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
