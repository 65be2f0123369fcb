"""`sextant proxy` and PgBouncer, each on a free port of loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tests.support.paths import PROGRAM, peer
from tests.support.postgres import ordinary_account
from tests.support.server import Service, await_true


class Proxy(Service):
    """`dsn` leads through it to what `upstream` leads to."""

    def __init__(
        self, upstream: str, *flags: object, environment: dict[str, str] | None = None
    ) -> None:
        listen = () if "--listen" in flags else ("--listen", "127.0.0.1:0")
        command = (PROGRAM, "proxy", "--upstream", upstream, "--metrics", "127.0.0.1:0")
        super().__init__([*command, *listen, *flags], environment)
        self.port = int(self.await_log(r"proxying on \S+:(\d+)"))
        self.dsn = redirected(upstream, self.port)

    def count(self, series: str) -> float:
        return self.metrics()[f"sextant_proxy_{series}"]

    @property
    def forms(self) -> float:
        return self.count("forms_total")

    @property
    def calls(self) -> float:
        return sum(value for name, value in self.metrics().items() if "proxy_plans_total" in name)

    def fallbacks(self, cause: str) -> float:
        return self.count(f'fallbacks_total{{cause="{cause}"}}')

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def redirected(dsn: str, port: int) -> str:
    given = conninfo_to_dict(dsn)
    return make_conninfo(host="127.0.0.1", port=port, user=given["user"], dbname=given["dbname"])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def pgbouncer(upstream: str, **settings: object) -> Iterator[str]:
    """In transaction mode. Gives the DSN that leads through it."""
    given, port = conninfo_to_dict(upstream), free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        own = {
            "listen_addr": "127.0.0.1",
            "listen_port": port,
            "unix_socket_dir": "",
            "auth_type": "any",
            "pool_mode": "transaction",
            "log_connections": 0,
            "log_disconnections": 0,
        }
        target = f"host={given['host']} port={given.get('port', 5432)} user={given['user']}"
        lines = (f"{name} = {value}" for name, value in (own | settings).items())
        (folder / "pgbouncer.ini").write_text(
            "\n".join(["[databases]", f"* = {target}", "[pgbouncer]", *lines, ""])
        )
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
        prefix = peer("pgbouncer")
        command = [str(prefix / "sbin" / "pgbouncer"), "--quiet", "pgbouncer.ini"]
        libraries = {"LD_LIBRARY_PATH": ":".join(map(str, prefix.glob("lib/*-linux-gnu")))}
        with subprocess.Popen(command, cwd=folder, env=libraries, **ordinary_account()) as process:
            try:
                await_true(lambda: is_listening(port))
                yield redirected(upstream, port)
            finally:
                process.kill()


def client_program(name: str, *arguments: object, stdin: str = "") -> str:
    """Runs one of PostgreSQL's own, and gives what it prints."""
    command = [str(word) for word in (peer("postgres") / "bin" / name, *arguments)]
    result = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"{name} exited with {result.returncode}:\n{result.stderr}")
    return result.stdout
