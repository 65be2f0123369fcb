"""The client's exceptions and warnings."""

import os
import re

# Surrogates stand for the bytes of a file's name that are not UTF-8.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


_SHORTEST_SECRET = 6
_LONGEST_LINE = 1000


def printable(text: str) -> str:
    """Spells out control characters, with which a name in a message could drive a terminal."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def one_line(error: BaseException) -> str:
    """The error's message on one line, without the credentials that libraries tend to quote."""
    text = error.message if isinstance(error, SextantError) else str(error) or type(error).__name__
    text = re.sub(r"\x1b\[[\d;]*m", "", text)
    text = re.split(r"(?i)\n\s*(stack backtrace:|0: )", text)[0]  # cut off a Rust backtrace
    text = re.sub(r"(://[^/\s:]*:)\S*@", r"\1***@", text)
    text = re.sub(
        r"(?i)\b(password|secret|token|signature|credential|sig)=[^\s&]+", r"\1=***", text
    )
    for name, secret in os.environ.items():
        if (
            re.search("SECRET|TOKEN|PASSWORD|CREDENTIAL|_KEY", name)
            and len(secret) >= _SHORTEST_SECRET
        ):
            text = text.replace(secret, "***")
    return " ".join(text.split())[:_LONGEST_LINE]


class SextantError(Exception):
    """A call failed. `code` is the name of its gRPC status, such as "NOT_FOUND"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{printable(self.message)} ({self.code})"


class FallbackWarning(UserWarning):
    """A query ran as written, because Sextant's form of it could not be obtained or run."""


class GuardError(SextantError):
    """A fact that Sextant's form relies on does not hold on this connection.

    The form did not start.
    """

    def __init__(self, reason: str, *, is_stale: bool | None = None) -> None:
        # An engine wraps the guard's own words in a message of its own.
        own_words = re.search(r"Sextant: (this plan [\w ,;]+)", reason)
        super().__init__(
            "FAILED_PRECONDITION", own_words[1] if own_words else reason.strip().partition("\n")[0]
        )
        # Whether importing the tables again could fix the failure.
        self.is_stale = "settings" not in self.message if is_stale is None else is_stale
