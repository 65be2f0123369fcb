"""Prints how a proxy on every interface answers some logins. It needs a network of its own."""

import fcntl
import socket
import struct
import sys

from tests.proxy.wire import Wire, error_fields, query, startup
from tests.support.proxy import Proxy


def start_loopback() -> None:
    set_flags, up_and_loopback = 0x8914, 0x9
    with socket.socket() as control:
        fcntl.ioctl(control, set_flags, struct.pack("16sh22x", b"lo", up_and_loopback))


def main(upstream: str, *flags: str) -> None:
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    start_loopback()
    with (
        Proxy(upstream, "--listen", "0.0.0.0:0", *flags) as proxy,
        Wire(proxy.dsn, logs_in=False) as wire,
    ):
        ((_, error),) = wire.exchange(startup(proxy.dsn), query("INSERT INTO log VALUES (1)"))
        print(error_fields(error)["M"])


if __name__ == "__main__":
    main(*sys.argv[1:])
