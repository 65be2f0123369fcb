"""An authority, and the certificates that it signs."""

import subprocess
from pathlib import Path
from typing import Any

import grpc


class Authority:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir()
        self.certificate, self._key = self._make("authority")

    def _make(self, name: str, *options: str | Path) -> tuple[Path, Path]:
        certificate, key = self._folder / f"{name}.crt", self._folder / f"{name}.key"
        command = "openssl req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256"
        files = ("-out", certificate, "-keyout", key)
        subprocess.run(
            [*command.split(), "-subj", f"/CN={name}", *files, *options],
            check=True,
            capture_output=True,
        )
        return certificate, key

    def issue(self, name: str) -> tuple[Path, Path]:
        """A certificate for that name and for loopback, and its key."""
        signer = ("-CA", self.certificate, "-CAkey", self._key)
        return self._make(name, *signer, "-addext", f"subjectAltName=DNS:{name},IP:127.0.0.1")

    def flags(self, name: str) -> list[str | Path]:
        certificate, key = self.issue(name)
        return ["--tls-cert", certificate, "--tls-key", key]

    def trusted(self, own: tuple[Path, Path] | None = None) -> Any:
        """Credentials for a client that trusts this authority, and may have a certificate."""
        key_and_certificate = [path.read_bytes() for path in reversed(own or ())]
        return grpc.ssl_channel_credentials(self.certificate.read_bytes(), *key_and_certificate)
