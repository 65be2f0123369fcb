"""Expects a call to fail."""

from collections.abc import Iterator
from contextlib import contextmanager

import grpc


@contextmanager
def fails(code: str, *words: str) -> Iterator[None]:
    """The block raises the gRPC status of that name, with all the words in its message."""
    try:
        yield
    except grpc.RpcError as error:
        assert error.code().name == code, error.details()
        assert all(word in error.details() for word in words), error.details()
    else:
        raise AssertionError(f"expected {code}")
