"""DataFusion, Spark and MySQL, each driven by a worker process in an environment of its own."""

import os
import pickle
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from tests.support.paths import ROOT, peer
from tests.support.tpc import Suite


class EngineError(Exception):
    """The engine refused a statement, or failed in running it."""


class PeerEngine:
    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        self._requests = cast(IO[bytes], process.stdin)
        self._answers = cast(IO[bytes], process.stdout)
        self._log = log

    def call(self, method: str, *arguments: object) -> Any:
        """Calls a method of the worker's engine."""
        pickle.dump((method, arguments), self._requests)
        self._requests.flush()
        try:
            succeeded, answer = pickle.load(self._answers)
        except EOFError:
            raise RuntimeError(f"the worker died:\n{self._log.read_text()[-4000:]}") from None
        if not succeeded:
            raise EngineError(answer)
        return answer

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        """Runs any one statement."""
        return cast(list[tuple[Any, ...]], self.call("rows", sql))

    def attach(self, suite: Suite) -> None:
        """Makes a table over each of the suite's Parquet files, in place of any of its name."""
        for table, path in suite.files.items():
            self.call("attach", table, str(path))


@contextmanager
def _worker(name: str, *arguments: str, **variables: str) -> Iterator[PeerEngine]:
    prefix = peer(name)
    path = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT), "TZ": "UTC"} | variables
    command = [str(prefix / "bin" / "python"), "-m", f"tests.support.workers.{name}", *arguments]
    with tempfile.TemporaryDirectory(prefix=name) as folder:
        log = Path(folder) / "log"
        pipe = subprocess.PIPE
        # Leaving the block closes the worker's input, which ends it.
        with (
            log.open("w") as errors,
            subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=errors, cwd=folder, env=environment
            ) as process,
        ):
            yield PeerEngine(process, log)


@contextmanager
def datafusion() -> Iterator[PeerEngine]:
    with _worker("datafusion") as engine:
        yield engine


@contextmanager
def mysql() -> Iterator[PeerEngine]:
    """It only runs statements, and cannot attach files."""
    with _worker("mysql") as engine:
        yield engine


@contextmanager
def spark(executors: int = 2, for_speed: bool = False) -> Iterator[PeerEngine]:
    """A cluster on loopback with that many executor processes; with none, the driver alone.

    Unless it is `for_speed` it compiles little, which suits short runs over small tables.
    """
    master = (
        f"local-cluster[{executors},1,{3072 if for_speed else 1024}]" if executors else "local[2]"
    )
    purpose = "speed" if for_speed else "tests"
    with _worker("spark", master, purpose, JAVA_HOME=str(peer("spark") / "lib" / "jvm")) as engine:
        yield engine
