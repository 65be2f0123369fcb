"""TLS, mutual TLS, and the guard on addresses that other machines can reach."""

import pytest
import sextant_client

from tests.support.certificates import Authority
from tests.support.client import Client
from tests.support.failure import fails
from tests.support.server import Server, await_true, refusal


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "ours")


@pytest.fixture
def foreign(tmp_path):
    return Authority(tmp_path / "theirs")


def select(server, credentials):
    client = Client(server.address, credentials=credentials)
    with client.channel:
        return client.rows("SELECT 1")


def test_tls_with_a_token(tmp_path, authority, foreign, monkeypatch):
    token = "sixteen-letters-or-more"
    (tmp_path / "access").write_text(f"analyst query token:{token}")
    flags = (*authority.flags("server"), "--access-file", tmp_path / "access")
    with Server(tmp_path / "data", *flags) as server:
        with sextant_client.Client(
            server.address, credentials=authority.trusted(), token=token
        ) as client:
            assert client.execute("SELECT 7 AS n").to_pydict() == {"n": [7]}
        for credentials in (None, foreign.trusted()):
            with fails("UNAVAILABLE"):
                select(server, credentials)
        command = ("sql", "-c", "SELECT 7", "--tls-ca", authority.certificate)
        assert "token" in server.cli(*command, check=False).stderr
        monkeypatch.setenv("SEXTANT_TOKEN", token)
        assert "7" in server.cli(*command).stdout


def test_mutual_tls_gives_a_certificate_its_roles(tmp_path, authority, foreign):
    (tmp_path / "access").write_text("a query certificate:analyst\nb plan certificate:engine")
    flags = ("--tls-client-ca", authority.certificate, "--access-file", tmp_path / "access")
    with Server(tmp_path / "data", *authority.flags("server"), *flags) as server:
        assert select(server, authority.trusted(authority.issue("analyst"))) == [(1,)]
        for own, code in (
            (authority.issue("engine"), "PERMISSION_DENIED"),
            (authority.issue("unlisted"), "UNAUTHENTICATED"),
            (foreign.issue("analyst"), "UNAVAILABLE"),
            (None, "UNAVAILABLE"),
        ):
            with fails(code):
                select(server, authority.trusted(own))
        own = (*authority.flags("analyst"), "--tls-ca", authority.certificate)
        assert "7" in server.cli("sql", "-c", "SELECT 7", *own).stdout


def test_a_renewed_certificate_needs_no_restart(tmp_path, authority, foreign):
    certificate, key = authority.issue("server")
    with Server(tmp_path / "data", "--tls-cert", certificate, "--tls-key", key) as server:
        for renewed, old in zip(foreign.issue("server"), (certificate, key), strict=True):
            renewed.replace(old)
        command = ("sql", "-c", "SELECT 1", "--tls-ca", foreign.certificate)
        await_true(lambda: server.cli(*command, check=False).returncode == 0)


@pytest.mark.parametrize("first", [0, 1], ids=["certificate first", "key first"])
def test_half_a_renewal_keeps_the_old_pair(tmp_path, authority, foreign, first):
    in_use, renewed = authority.issue("server"), foreign.issue("server")
    with Server(tmp_path / "data", "--tls-cert", in_use[0], "--tls-key", in_use[1]) as server:
        renewed[first].replace(in_use[first])
        assert str(in_use[1]) in server.await_log("(kept the old certificate and key.*)\n")
        assert select(server, authority.trusted()) == [(1,)]
        renewed[1 - first].replace(in_use[1 - first])
        server.await_log("(renewed the certificate and key)")
        assert select(server, foreign.trusted()) == [(1,)]


def test_the_authorities_of_clients_are_renewed_once_they_are_whole(tmp_path, authority, foreign):
    trusted = tmp_path / "clients.crt"
    trusted.write_bytes(authority.certificate.read_bytes())
    ours, theirs = (authority.trusted(one.issue("client")) for one in (authority, foreign))
    with Server(
        tmp_path / "data", *authority.flags("server"), "--tls-client-ca", trusted
    ) as server:
        trusted.write_bytes(foreign.certificate.read_bytes()[:200])
        server.await_log("(kept the old client authorities)")
        assert select(server, ours) == [(1,)]
        with fails("UNAVAILABLE"):
            select(server, theirs)
        trusted.write_bytes(foreign.certificate.read_bytes())
        server.await_log("(renewed the client authorities)")
        assert select(server, theirs) == [(1,)]
        with fails("UNAVAILABLE"):
            select(server, ours)


def test_wrong_files_stop_the_start(tmp_path, authority):
    certificate, _ = authority.issue("server")
    _, other_key = authority.issue("other")
    serve = ("serve", "--data-dir", tmp_path / "data", "--listen", "127.0.0.1:0")
    assert "--tls-key" in refusal(*serve, "--tls-cert", certificate)
    assert str(other_key) in refusal(*serve, "--tls-cert", certificate, "--tls-key", other_key)
    assert "a certificate" in refusal(*serve, "--tls-cert", other_key, "--tls-key", other_key)


@pytest.mark.parametrize("host", ["0.0.0.0", "[::]", "127.0.0.1.invalid"])
def test_an_open_address_needs_protection_or_a_flag(tmp_path, authority, host):
    """The data directory is a file, so a server that passes the guard stops before it listens."""
    blocked = tmp_path / "blocked"
    blocked.write_text("")
    serve = ("serve", "--data-dir", blocked, "--listen", f"{host}:0")
    tls, callers = authority.flags("server"), ("--access-file", blocked)
    for flags in ((), tls, callers):
        assert "--insecure" in refusal(*serve, *flags)
    mutual = ("--tls-client-ca", authority.certificate)
    for flags in (["--insecure"], [*tls, *callers], [*tls, *mutual]):
        assert str(blocked) in refusal(*serve, *flags)
