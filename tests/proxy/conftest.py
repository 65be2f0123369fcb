from contextlib import ExitStack, closing

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from tests.proxy import shop
from tests.proxy.tamperer import Tamperer
from tests.support.postgres import postgres
from tests.support.proxy import Proxy, free_port


@pytest.fixture(scope="session")
def cluster():
    """A superuser's connection. The server also listens on loopback, and trusts everyone."""
    with postgres({"listen_addresses": "127.0.0.1", "port": str(free_port())}) as admin:
        admin.execute("CREATE DATABASE pattern")
        with psycopg.connect(make_conninfo(admin.info.dsn, dbname="pattern")) as pattern:
            pattern.execute(shop.SCRIPT)
        yield admin


@pytest.fixture
def direct(cluster):
    """The DSN of a fresh shop."""
    cluster.execute("DROP DATABASE IF EXISTS shop (FORCE)")
    cluster.execute("CREATE DATABASE shop TEMPLATE pattern STRATEGY file_copy")
    return make_conninfo(host="127.0.0.1", port=cluster.info.port, user="test", dbname="shop")


@pytest.fixture
def stack():
    with ExitStack() as entered:
        yield entered


@pytest.fixture
def connect(stack):
    return lambda dsn, **options: stack.enter_context(
        closing(psycopg.connect(dsn, **{"autocommit": True} | options))
    )


@pytest.fixture
def start_proxy(direct, stack, tmp_path):
    """A busy machine may take long over a plan, and that must not change what a test sees."""

    def start(*flags, upstream=direct, **options):
        own = () if "--server" in flags else ("--data-dir", tmp_path / f"data{free_port()}")
        patience = () if "--plan-seconds" in flags else ("--plan-seconds", 20)
        drain = () if "--drain-seconds" in flags else ("--drain-seconds", 0.1)
        proxy = stack.enter_context(Proxy(upstream, *own, *patience, *drain, *flags, **options))
        proxy.await_log("(imported)")
        return proxy

    return start


@pytest.fixture
def proxy(start_proxy):
    """It runs Sextant's form of every query."""
    return start_proxy("--set", "use_plan=always")


@pytest.fixture
def tamperer(server, stack):
    between = Tamperer(server.client.channel)
    stack.callback(between.server.stop, 0)
    return between


@pytest.fixture
def tampered(tamperer, start_proxy):
    return start_proxy("--server", tamperer.address, "--set", "use_plan=always")
