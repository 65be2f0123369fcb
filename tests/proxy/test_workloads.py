"""Cases and applications' SQL, in Sextant's form through the proxy and as written without it."""

import re
import tomllib
from contextlib import ExitStack

import psycopg
import pytest

from tests.guard.cases import CASES
from tests.same_engine.answers import difference
from tests.same_engine.compare import EXCEPTIONS
from tests.same_engine.sessions import Postgres, started
from tests.same_engine.workloads import WORKLOADS, Database
from tests.support.paths import CORPUS
from tests.support.proxy import Proxy


@pytest.fixture
def session():
    with started("postgres") as opened:
        yield opened


class Comparison:
    """Of a session with one through a proxy, which has imported the database as it is now."""

    def __init__(self, session, stack, folder):
        flags = ("--data-dir", folder, "--set", "use_plan=always", "--plan-seconds", 20)
        self.proxy = stack.enter_context(Proxy(session.connection.info.dsn, *flags))
        self.proxy.await_log("(imported)")
        self.direct, self.through = session, Postgres(None)
        self.through.connection = stack.enter_context(
            psycopg.connect(self.proxy.dsn, autocommit=True)
        )

    def follow_settings(self):
        sql = """SELECT name, current_setting(name) FROM pg_settings WHERE source = 'session'
                 UNION ALL SELECT 'role', current_setting('role')"""
        self.through.connection.execute("RESET ROLE; RESET ALL")
        for setting in self.direct.connection.execute(sql).fetchall():
            self.through.connection.execute("SELECT set_config(%s, %s, false)", setting)

    def fault(self, sql, is_open=False):
        self.follow_settings()
        got, wanted = (self._outcome(each, sql) for each in (self.through, self.direct))
        if isinstance(got, str) or isinstance(wanted, str):
            return None if got == wanted else f"{got} in place of {wanted}"
        return difference(sql, got, wanted, is_open=is_open)

    def _outcome(self, session, sql):
        try:
            return session.answer(sql)
        except psycopg.Error as error:
            return (
                f"{error.sqlstate} at {error.diag.statement_position}: {error.diag.message_primary}"
            )


@pytest.mark.slow
@pytest.mark.parametrize("folder", [CASES, CORPUS.parent / "cases/engines"], ids=["own", "shared"])
def test_cases(session, tmp_path, folder):
    if not folder.is_dir():
        pytest.skip("../shared/cases is absent")
    faults, forms = {}, 0
    for path in sorted(folder.glob("postgres/*.sql")):
        _, _, script, *parts = re.split(
            r"^-- (SETUP|LATER|QUERY)\n", path.read_text(), flags=re.MULTILINE
        )
        session.open(Database({}, script))
        with ExitStack() as stack:
            both = Comparison(session, stack, tmp_path / path.stem)
            for mark, text in zip(parts[::2], parts[1::2], strict=True):
                if mark == "LATER":
                    session.run_script(text)
                elif "pg_temp" not in str(
                    session.connection.execute("SELECT current_schemas(true)").fetchall()
                ):
                    faults[path.name, text] = both.fault(text.strip())
            forms += both.proxy.forms
    assert {name: fault for name, fault in faults.items() if fault} == {}
    assert forms > 0


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in WORKLOADS if name.startswith("postgres/")])
def test_workloads(session, tmp_path, name):
    workload = WORKLOADS[name]
    if workload.needs_corpus and not CORPUS.is_dir():
        pytest.skip("../shared/corpus is absent")
    listed = tomllib.loads((EXCEPTIONS / "postgres.toml").read_text()).get(workload.name, {})
    faults, forms = {}, 0
    for number, database in enumerate(workload.databases()):
        session.open(database)
        with ExitStack() as stack:
            both = Comparison(session, stack, tmp_path / str(number))
            for key, sql in database.queries.items():
                if key not in listed.get("open_count", []):
                    faults[key] = both.fault(sql, key in listed.get("open", []))
            forms += both.proxy.forms
    assert {key: fault for key, fault in faults.items() if fault} == {}
    assert forms > len(faults) / 2
