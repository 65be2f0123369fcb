"""The real program: as a command, and as a server on loopback."""

import os
import re
import signal
import subprocess
import tempfile
import time
import urllib.request
import weakref
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from tests.support.paths import PROGRAM
from tests.support.tpc import Suite

if TYPE_CHECKING:
    from tests.support.client import Client

PATIENCE = 60  # seconds
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def sextant(
    *arguments: object, stdin: str = "", check: bool = True
) -> subprocess.CompletedProcess[str]:
    """Runs the program to its end. With `check`, a failure raises what it printed."""
    command = [str(word) for word in (PROGRAM, *arguments)]
    result = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if check and result.returncode != 0:
        raise RuntimeError(f"{command} exited with {result.returncode}:\n{result.stderr}")
    return result


def refusal(*arguments: object) -> str:
    """The one line with which the program fails."""
    result = sextant(*arguments, check=False)
    assert result.returncode == 1, result.stderr
    (line,) = result.stderr.splitlines()
    return line


def await_true(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.01)


def fetch(url: str) -> str:
    with _DIRECT.open(url) as page:
        return str(page.read().decode())


class Service:
    """A command that runs until it is stopped. As a context manager it insists on a clean stop."""

    def __init__(self, command: Sequence[object], environment: dict[str, str] | None) -> None:
        self._log = tempfile.NamedTemporaryFile("w", suffix=".log")  # noqa: SIM115
        weakref.finalize(self, self._log.close)  # tests read the log after the process has ended
        self._stopped = False
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stderr=self._log,
            env=os.environ | (environment or {}),
        )
        self.metrics_url = self.await_log(r'metrics at ([^\s"]+)["\n]')

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._stopped and (code := self.stop()) != 0:
            raise RuntimeError(f"the server exited with {code}:\n{self.log()}")

    def log(self) -> str:
        return Path(self._log.name).read_text()

    def await_log(self, pattern: str) -> str:
        """The pattern's first group, once the log has it."""
        deadline = time.monotonic() + PATIENCE
        while True:
            hopeless = self.process.poll() is not None or time.monotonic() > deadline
            if match := re.search(pattern, self.log()):
                return match[1]
            if hopeless:
                self.process.kill()
                raise RuntimeError(f"the server never logged {pattern!r}:\n{self.log()}")
            time.sleep(0.005)

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        """Gives the exit code."""
        self._stopped = True
        self.process.send_signal(how)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def metrics(self) -> dict[str, float]:
        """Each series as the scrape writes it, such as 'sextant_tables{kind="owned"}'."""
        lines = fetch(self.metrics_url).splitlines()
        pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {series: float(value) for series, value in pairs}

    def open_descriptors(self) -> int:
        return len(list(Path(f"/proc/{self.process.pid}/fd").iterdir()))

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def resident_bytes(self, *, peak: bool = False) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:" if peak else "VmRSS:")[1].split()[0]) * 1024


class Server(Service):
    """`sextant serve` on free ports."""

    def __init__(
        self,
        data_dir: Path,
        *flags: object,
        environment: dict[str, str] | None = None,
        program: Path = PROGRAM,
    ) -> None:
        self.data_dir = data_dir
        ports = ("--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0")
        super().__init__([program, "serve", "--data-dir", data_dir, *ports, *flags], environment)
        self.address = self.await_log(r'listening on ([^\s"]+)["\n]')

    @cached_property
    def client(self) -> "Client":
        # It needs grpcio-tools, which the environment of Iceberg's tests cannot have.
        from tests.support.client import Client

        return Client(self.address)

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        try:
            return super().stop(how)
        finally:
            if "client" in vars(self):
                self.client.channel.close()

    def cli(
        self, *arguments: object, stdin: str = "", check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Runs a client command against this server."""
        return sextant(*arguments, "--server", self.address, stdin=stdin, check=check)

    def script(self, sql: str) -> None:
        """Runs any number of statements."""
        self.cli("sql", stdin=sql)

    def push(self, suite: Suite) -> None:
        """Declares the suite's tables as foreign, and pushes statistics of its files."""
        self.script(suite.schema(foreign=True))
        for table, path in suite.files.items():
            self.cli("stats", "push", table, path)

    def load(self, suite: Suite) -> None:
        """Makes the suite's tables as owned ones, and loads its files."""
        self.script(suite.schema())
        for table, path in suite.files.items():
            self.cli("load", table, path)
