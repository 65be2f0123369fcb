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


class GuardError(SextantError):
    """What Sextant's form relies on does not hold on this connection. The form has not started."""

    def __init__(self, reason: str, *, is_stale: bool | None = None) -> None:
        # An engine wraps the guard's own words in a message of its own.
        own_words = re.search(r"Sextant: (this plan [\w ,;]+)", reason)
        super().__init__(
            "FAILED_PRECONDITION", own_words[1] if own_words else reason.strip().partition("\n")[0]
        )
        # Whether an import could mend it.
        self.is_stale = "settings" not in self.message if is_stale is None else is_stale
