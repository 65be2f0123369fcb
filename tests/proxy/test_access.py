"""Logins through the proxy, with and without TLS on each side."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from tests.support.certificates import Authority
from tests.support.postgres import postgres
from tests.support.proxy import Proxy, free_port
from tests.support.server import await_true, refusal, sextant

PASSWORD = "s3cret-w0rd"
RULES = """local all all trust
host all trusted 127.0.0.1/32 trust
host all clear 127.0.0.1/32 password
hostssl all holder 127.0.0.1/32 cert
host all all 127.0.0.1/32 scram-sha-256
"""


@pytest.fixture(scope="module")
def authority():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Authority(Path(name) / "authority")


@pytest.fixture(scope="module")
def own_files(authority):
    """PostgreSQL's certificate and key."""
    files = authority.issue("localhost")
    if os.geteuid() == 0:
        shutil.chown(files[1], "nobody")
    return files


@pytest.fixture(scope="module")
def admin(authority, own_files):
    rules = authority.certificate.with_name("hba.conf")
    rules.write_text(RULES)
    settings = {
        "listen_addresses": "127.0.0.1",
        "port": free_port(),
        "hba_file": rules,
        "ssl": "on",
    }
    files = {"ssl_cert_file": own_files[0], "ssl_key_file": own_files[1]}
    with postgres(settings | files | {"ssl_ca_file": authority.certificate}) as connection:
        for name in ("reader", "app", "trusted", "clear", "holder"):
            connection.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}'")
        connection.execute("CREATE TABLE log (n int); GRANT ALL ON log TO public")
        yield connection


@pytest.fixture
def upstream(admin):
    return make_conninfo(host="127.0.0.1", port=admin.info.port, user="reader", dbname="postgres")


@pytest.fixture
def start(upstream, tmp_path):
    def started(*flags, environment=None, **options):
        dsn = make_conninfo(upstream, **options)
        environment = environment or {"PGPASSWORD": PASSWORD}
        return Proxy(dsn, "--data-dir", tmp_path / "data", *flags, environment=environment)

    return started


def login(proxy, user="app", password=PASSWORD, **options):
    """Gives who PostgreSQL sees, and whether the client's side and its own have TLS."""
    with psycopg.connect(proxy.dsn, user=user, password=password, **options) as connection:
        sql = "SELECT current_user, ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
        name, has_tls = connection.execute(sql).fetchone()
        return name, connection.pgconn.ssl_in_use, has_tls


@pytest.mark.parametrize("sslmode", ["disable", "require"])
@pytest.mark.parametrize("certificate", ["none", "its own", "PostgreSQL's"])
def test_scram_with_libpqs_defaults(start, authority, own_files, certificate, sslmode):
    flags = {
        "none": [],
        "its own": authority.flags("proxy"),
        "PostgreSQL's": ["--tls-cert", own_files[0], "--tls-key", own_files[1]],
    }[certificate]
    wanted = ("app", bool(flags), sslmode == "require")
    with start(*flags, sslmode=sslmode) as proxy:
        if (certificate, sslmode) == ("its own", "require"):
            remedies = "PostgreSQL's certificate.*one side.*channel_binding=disable"
            with pytest.raises(psycopg.OperationalError, match=remedies):
                login(proxy)
        else:
            assert login(proxy) == wanted
        assert login(proxy, channel_binding="disable") == wanted
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            login(proxy, password="wrong", channel_binding="disable")
        if (certificate, sslmode) == ("PostgreSQL's", "require"):
            direct = {"sslmode": "require", "sslnegotiation": "direct"}
            assert login(proxy, channel_binding="require", **direct) == wanted


def test_postgresqls_certificate_is_verified(start, authority, upstream, tmp_path):
    with start(sslmode="verify-full", sslrootcert=authority.certificate) as proxy:
        assert login(proxy) == ("app", False, True)
    stranger = Authority(tmp_path / "stranger").certificate
    dsn = make_conninfo(upstream, sslmode="verify-full", sslrootcert=stranger)
    assert "certificate verify failed" in refusal(
        "proxy",
        "--upstream",
        dsn,
        "--server",
        "127.0.0.1:1",
        "--listen",
        "127.0.0.1:0",
        "--log-level",
        "error",
    )


def test_a_client_is_not_lent_the_proxys_certificate(start, authority):
    certificate, key = authority.issue("holder")
    with (
        start(user="holder", sslmode="require", sslcert=certificate, sslkey=key) as proxy,
        pytest.raises(psycopg.OperationalError, match="requires a valid client certificate"),
    ):
        login(proxy, "holder")


def test_a_cleartext_password_passes_where_nobody_can_listen(start):
    with start(sslmode="disable") as proxy:
        assert login(proxy, "clear") == ("clear", False, False)


def test_only_its_own_server_can_be_served(upstream):
    flags = ("--upstream", upstream, "--server", "127.0.0.1:1", "--api", "127.0.0.1:0")
    assert "--api requires --data-dir" in sextant("proxy", *flags, check=False).stderr


def test_beyond_loopback_it_needs_tls(upstream):
    flags = ("--upstream", upstream, "--server", "127.0.0.1:1", "--listen", "0.0.0.0:0")
    assert "--insecure" in refusal("proxy", *flags)


@pytest.mark.slow
@pytest.mark.parametrize("has_tls", [False, True])
def test_beyond_loopback_nobody_gets_in_unchallenged(admin, authority, tmp_path, has_tls):
    alone = ["unshare", "--net", *["--map-root-user"] * (os.geteuid() != 0)]
    flags = authority.flags("proxy") if has_tls else ["--insecure"]
    script = [sys.executable, "-m", "tests.proxy.beyond_loopback", admin.info.dsn]
    said = subprocess.check_output([*alone, *script, "--data-dir", tmp_path, *flags], text=True)
    assert ("only connections with TLS" if has_tls else "asked for no password") in said
    assert admin.execute("TABLE log").fetchall() == []


def test_the_password_may_be_in_a_file_and_reaches_no_log(start, upstream, tmp_path):
    file = tmp_path / "pgpass"
    file.write_text(f"*:*:*:reader:{PASSWORD}\n")
    file.chmod(0o600)
    with start("--log-level", "debug", environment={"PGPASSFILE": str(file)}) as proxy:
        with psycopg.connect(proxy.dsn, password=PASSWORD, autocommit=True) as connection:
            for sql in ("FROM log a, log b WHERE a.n = 424242", "FROM log WHERE n = 'x424242'"):
                with pytest.raises(psycopg.Error):
                    connection.execute(f"SELECT 1 / (count(*) - count(*)) {sql}")
        await_true(lambda: proxy.count("connections") == 0)
    assert [secret for secret in (PASSWORD, "424242") if secret in proxy.log()] == []
    for dsn in (f"postgresql://reader:{PASSWORD}%zz@db", f"{upstream} password={PASSWORD}x"):
        flags = ("--upstream", dsn, "--server", "127.0.0.1:1", "--listen", "127.0.0.1:0")
        assert PASSWORD not in refusal("proxy", *flags, "--log-level", "error")
