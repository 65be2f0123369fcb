"""What the client raises and warns of."""


class SextantError(Exception):
    """A call failed. `code` is the name of its gRPC status, such as "NOT_FOUND"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


class FallbackWarning(UserWarning):
    """A query ran as it was written, because Sextant's form of it could not be had or run."""
