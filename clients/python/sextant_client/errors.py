"""What the client raises and warns of."""

import re

# Surrogates stand for the bytes of a file's name that are not UTF-8.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Spells out control characters, with which a name in a message could drive a terminal."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


class SextantError(Exception):
    """A call failed. `code` is the name of its gRPC status, such as "NOT_FOUND"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{printable(self.message)} ({self.code})"


class FallbackWarning(UserWarning):
    """A query ran as it was written, because Sextant's form of it could not be had or run."""
