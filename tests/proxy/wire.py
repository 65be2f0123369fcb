"""PostgreSQL's protocol by hand, for what no driver would send or show."""

import socket
import struct
from collections.abc import Sequence
from typing import Self

from psycopg.conninfo import conninfo_to_dict

Response = tuple[str, bytes]  # a message's type and body


def message(kind: str, *fields: bytes | str) -> bytes:
    body = b"".join(each.encode() + b"\0" if isinstance(each, str) else each for each in fields)
    return kind.encode() + struct.pack("!i", len(body) + 4) + body


def _list(code: str, numbers: Sequence[int]) -> bytes:
    return struct.pack(f"!h{len(numbers)}{code}", len(numbers), *numbers)


def query(sql: str) -> bytes:
    return message("Q", sql)


def parse(sql: str, name: str = "", types: Sequence[int] = ()) -> bytes:
    return message("P", name, sql, _list("i", types))


def bind(
    statement: str = "", values: Sequence[bytes] = (), portal: str = "", results: Sequence[int] = ()
) -> bytes:
    sized = b"".join(struct.pack("!i", len(value)) + value for value in values)
    count = struct.pack("!h", len(values))
    return message("B", portal, statement, _list("h", []), count, sized, _list("h", results))


def describe(name: str = "", kind: bytes = b"P") -> bytes:
    return message("D", kind, name)


def execute(portal: str = "", rows: int = 0) -> bytes:
    return message("E", portal, struct.pack("!i", rows))


SYNC, FLUSH = message("S"), message("H")


def error_fields(body: bytes) -> dict[str, str]:
    return {field[0]: field[1:] for field in body.decode().split("\0") if field}


def startup(dsn: str, version: int = 3 << 16) -> bytes:
    given = conninfo_to_dict(dsn)
    names = ("user", str(given["user"]), "database", str(given["dbname"]), "")
    return message("", struct.pack("!i", version), *names)


class Wire:
    """A session that PostgreSQL trusts."""

    def __init__(self, dsn: str, *, logs_in: bool = True) -> None:
        given = conninfo_to_dict(dsn)
        self.socket = socket.create_connection((str(given["host"]), int(given["port"] or 0)), 30)
        self._input = self.socket.makefile("rb")
        self.key = dict(self.exchange(startup(dsn))).get("K") if logs_in else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._input.close()
        self.socket.close()

    def receive(self) -> Response | None:
        """None once the other side has closed the connection."""
        if not (header := self._input.read(5)):
            return None
        return chr(header[0]), self._input.read(struct.unpack("!i", header[1:])[0] - 4)

    def exchange(self, *requests: bytes, until: str = "Z", times: int = 1) -> list[Response]:
        self.socket.sendall(b"".join(requests))
        responses = []
        while times > 0 and (response := self.receive()):
            responses.append(response)
            times -= response[0] in until
        return responses
