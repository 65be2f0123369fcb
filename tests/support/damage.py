"""Ways in which a disk, a tool or a person damages a file."""

import random
from collections.abc import Callable
from pathlib import Path

PAGE = 4096


def _flip_a_bit(content: bytes, rng: random.Random) -> bytes:
    at = rng.randrange(len(content))
    return content[:at] + bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at + 1 :]


def _zero_a_page(content: bytes, rng: random.Random) -> bytes:
    at = rng.randrange(0, len(content), PAGE)
    return (content[:at] + bytes(PAGE) + content[at + PAGE :])[: len(content)]


def _overwrite(content: bytes, rng: random.Random) -> bytes:
    at = rng.randrange(len(content))
    return (content[:at] + rng.randbytes(16) + content[at + 16 :])[: len(content)]


_CHANGES: dict[str, Callable[[bytes, random.Random], bytes]] = {
    "emptied": lambda content, rng: b"",
    "cut": lambda content, rng: content[: rng.randrange(len(content))],
    "a flipped bit": _flip_a_bit,
    "a zeroed page": _zero_a_page,
    "overwritten": _overwrite,
    "extended": lambda content, rng: content + rng.randbytes(rng.randrange(1, 100)),
}
DAMAGES = ["removed", *_CHANGES]


def damage(path: Path, how: str, rng: random.Random) -> None:
    """`how` is one of DAMAGES. An empty file is taken to hold one byte."""
    if how == "removed":
        path.unlink()
    else:
        path.write_bytes(_CHANGES[how](path.read_bytes() or b"\0", rng))


def contents(folder: Path) -> dict[Path, bytes]:
    """Every file under the folder, by its path from there."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}
