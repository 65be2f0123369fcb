"""A throwaway S3 server on loopback: SeaweedFS."""

import json
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow.fs

from tests.support.paths import peer
from tests.support.server import await_true

KEY, SECRET = "sextant-test-key", "sextant-test-secret"
BUCKET = "lake"


@dataclass
class S3:
    endpoint: str

    @property
    def environment(self) -> dict[str, str]:
        """All that a client needs, so that none looks for anything elsewhere."""
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    def filesystem(self) -> pyarrow.fs.S3FileSystem:
        return pyarrow.fs.S3FileSystem(
            endpoint_override=self.endpoint,
            region="us-east-1",
            access_key=KEY,
            secret_key=SECRET,
            allow_bucket_creation=True,
        )


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def s3_server() -> Iterator[S3]:
    """It has one empty bucket."""
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    flags = [
        f"-{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = free_ports(len(flags))
    identity = {
        "name": "tests",
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin"],
    }
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder, "s3.json")).write_text(json.dumps({"identities": [identity]}))
        command = [
            *(
                str(peer("seaweedfs") / "bin" / "weed"),
                "server",
                f"-dir={folder}",
                "-s3",
                f"-s3.config={config}",
            ),
            *(
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-s3.port.iceberg=0",
            ),
            *("-master.volumeSizeLimitMB=256", "-volume.max=64", "-master.raftHashicorp"),
            *(f"{flag}={port}" for flag, port in zip(flags, ports, strict=True)),
        ]
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:
                store = S3(f"http://127.0.0.1:{ports[0]}")
                await_true(lambda: _takes_objects(store, ports[0]))
                yield store
            finally:
                process.send_signal(signal.SIGKILL)


def _takes_objects(store: S3, port: int) -> bool:
    try:
        socket.create_connection(("127.0.0.1", port)).close()
        store.filesystem().create_dir(BUCKET)
        with store.filesystem().open_output_stream(f"{BUCKET}/_ready") as stream:
            stream.write(b"yes")
    except OSError:
        return False
    return True
