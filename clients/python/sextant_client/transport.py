"""Calls over one gRPC channel, with deadlines and retries."""

import itertools
import json
import random
import time
from collections.abc import Callable, Generator
from typing import Any, cast

import grpc

from sextant_client.errors import SextantError

FIRST_PAUSE = 0.1  # seconds
LONGEST_PAUSE = 2.0

CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_receive_message_length", -1),
    ("grpc.use_local_subchannel_pool", 1),
    # By default a server that has come back may go unnoticed for two minutes.
    ("grpc.initial_reconnect_backoff_ms", int(FIRST_PAUSE * 1000)),
    ("grpc.max_reconnect_backoff_ms", int(LONGEST_PAUSE * 1000)),
]


IN_TURNS: object = [{"round_robin": {}}]
# This policy stays with one server for as long as it is up. Each client picks its server at random.
TO_ONE_SERVER = [{"pick_first": {"shuffleAddressList": True}}]


class Transport:
    """A method is named as in "Planner/Plan". A timeout covers all of a call's attempts."""

    def __init__(
        self,
        address: str,
        timeout: float | None,
        retries: int,
        credentials: Any,
        token: str | None,
        balancing: object,
    ) -> None:
        self._headers = [("authorization", f"Bearer {token}")] if token else []
        self._address = address
        self._timeout = timeout
        self._retries = retries
        policy = json.dumps({"loadBalancingConfig": balancing})
        options = [*CHANNEL_OPTIONS, ("grpc.service_config", policy)]
        if credentials is None:
            self._channel = grpc.insecure_channel(address, options)
        else:
            self._channel = grpc.secure_channel(address, credentials, options)

    def close(self) -> None:
        self._channel.close()

    def call[Response](
        self,
        method: str,
        request: Any,
        response: type[Response],
        timeout: float | None = None,
        *,
        retries: bool = True,
    ) -> Response:
        """Makes a unary call. It may be retried, so the request must be idempotent."""
        send = self._channel.unary_unary(*_route(method, request, response))
        answer = self._attempt(
            lambda left: send(request, timeout=left, metadata=self._headers),
            timeout,
            self._retries if retries else 0,
        )
        return cast(Response, answer)

    def stream[Response](
        self,
        method: str,
        request: Any,
        response: type[Response],
        timeout: float | None,
        *,
        repeatable: bool,
    ) -> Generator[Response]:
        """Never retried after the first response. Closing the generator cancels the call."""
        send = self._channel.unary_stream(*_route(method, request, response))

        def start(left: float | None) -> tuple[Any, list[Response]]:
            call = send(request, timeout=left, metadata=self._headers)
            return call, list(itertools.islice(call, 1))

        call, first = self._attempt(start, timeout, self._retries if repeatable else 0)
        try:
            yield from first
            yield from call
        except grpc.RpcError as error:
            raise _translated(error, self._address) from None
        finally:
            call.cancel()

    def _attempt[Result](
        self, send: Callable[[float | None], Result], timeout: float | None, retries: int
    ) -> Result:
        timeout = self._timeout if timeout is None else timeout
        start = time.monotonic()
        pause = FIRST_PAUSE
        while True:
            try:
                return send(None if timeout is None else timeout - (time.monotonic() - start))
            except grpc.RpcError as error:
                late = timeout is not None and time.monotonic() - start + pause >= timeout
                if not _is_transient(error) or retries <= 0 or late:
                    raise _translated(error, self._address) from None
            # Jitter keeps the clients of a restarted server from returning all at once.
            time.sleep(pause * random.uniform(0.7, 1))
            pause = min(pause * 2, LONGEST_PAUSE)
            retries -= 1


def _route(method: str, request: Any, response: Any) -> tuple[str, Any, Any]:
    return f"/sextant.v1.{method}", type(request).SerializeToString, response.FromString


def _is_transient(error: Any) -> bool:
    # RESOURCE_EXHAUSTED may mean a full queue, which is worth a retry, or a limit that the query
    # would only exceed again. The message tells them apart.
    if error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
        return bool(error.details().endswith("try again later"))
    return bool(error.code() == grpc.StatusCode.UNAVAILABLE)


def _translated(error: Any, address: str) -> SextantError:
    # A server may itself answer UNAVAILABLE, as when its disk fails. That answer has a request id.
    answered = any(name == "x-request-id" for name, _ in error.trailing_metadata() or ())
    if error.code() == grpc.StatusCode.UNAVAILABLE and not answered:
        return SextantError("UNAVAILABLE", f"no server answers at {address}: {error.details()}")
    return SextantError(error.code().name, error.details() or "")
