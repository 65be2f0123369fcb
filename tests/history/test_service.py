"""The plan history through the API and the command line, on times that the tests make up."""

import json

import pytest
from sextant.v1.planner_pb2 import Measuring, RunAdvice
from sextant_client import Client, SextantError

from tests.history.scripted import ORIGINAL, PLANNED, ask, declare, finished, query, run, settle
from tests.support.server import Server, refusal, sextant


@pytest.fixture(autouse=True)
def tables(server, api):
    declare(server, api)


def plain(api, **settings):
    return api.plan(query("other"), engine="postgres", render=["sql"], settings=settings)


def test_planning_changes_nothing_and_a_report_no_catalog_version(api):
    first, second = ask(api), ask(api)
    assert first.advice.steps == second.advice.steps
    assert first.advice.steps[0].form == ORIGINAL
    assert first.advice.steps[0].cap_seconds > 0
    assert first.advice.steps[-1] == RunAdvice.Step(form=ORIGINAL)
    assert api.shapes() == []
    run(api)
    assert ask(api).catalog_version == first.catalog_version


def test_a_shape_is_a_query_without_its_literals_on_one_database(server, api):
    shape = ask(api).advice.shape
    assert ask(api, query("other").replace("SELECT", "/* why */ select")).advice.shape == shape
    assert ask(api, query().replace("city.name", "shop.name")).advice.shape != shape
    for table in ("sale", "shop", "city"):
        server.script(f"CREATE FOREIGN TABLE acme.{table} (id int, ref int, name text)")
    assert ask(api, search_path="acme").advice.shape != shape


def test_no_literal_is_stored(server, api):
    settle(api)
    assert "where city.name = ?" in api.shapes()[0].text
    server.stop()
    stored = b"".join(path.read_bytes() for path in (server.data_dir / "history").iterdir())
    assert b"city.name" in stored
    assert b"secret" not in stored


def test_a_caller_that_does_not_measure_gets_the_baseline_and_no_trial(api):
    for _ in range(3):
        run(api, ours=5)
    assert plain(api).sql.keep_original
    assert not plain(api, use_plan="always").sql.keep_original
    for _ in range(40):
        run(api)
    assert not plain(api).sql.keep_original
    assert not plain(api).HasField("advice")
    assert ask(api, measuring=Measuring()).advice.steps == [RunAdvice.Step(form=PLANNED)]


def test_a_write_gets_no_cap(api):
    for _ in range(4):
        plan = run(api, sql=f"INSERT INTO totals {query()}")
        assert [step.cap_seconds for step in plan.advice.steps] == [0]


def test_the_candidates_really_differ(api):
    plans = [ask(api, measuring=Measuring(caps=True, race=number)) for number in range(1, 20)]
    bundles = [(plan.sql.query, *plan.sql.settings) for plan in plans if plan.advice.steps]
    assert 3 < len(bundles) == len(set(bundles)) < 12
    assert (query(), "SET enable_nestloop = off") in bundles


def test_a_baseline_keeps_its_joins_when_the_estimates_move(server, api):
    sql = "SELECT count(*) AS n FROM a JOIN b ON b.k = a.k"

    def joins(rows_of_a, rows_of_b, **settings):
        api.push("a", {"rows": rows_of_a})
        api.push("b", {"rows": rows_of_b})
        return api.plan(sql, engine="postgres", render=["sql"], settings=settings).sql.join_trees

    server.script("CREATE FOREIGN TABLE a (k int); CREATE FOREIGN TABLE b (k int)")
    assert joins(110_000, 100_000) == ['["a","b"]']
    for _ in range(3):
        run(api, sql=sql)
    assert joins(100_000, 110_000) == ['["a","b"]']
    assert joins(100_000, 110_000, use_plan="always") == ['["b","a"]']


def test_the_history_and_row_counts_outlive_a_restart_and_a_backup(tmp_path):
    (tmp_path / "backups").mkdir()
    rows_query = "SELECT * FROM sale WHERE ref = 3"
    with (
        Server(tmp_path / "first", "--backup-root", tmp_path / "backups") as server,
        Client(server.address) as api,
    ):
        declare(server, api)
        settle(api)
        plan = api.plan(rows_query)
        assert api.report_rows(plan, {plan.fragments[0].nodes[0].id: 777}) == 1
        shapes, late = api.shapes(), ask(api).advice.ticket
        server.cli("backup", "one")
    sextant("restore", tmp_path / "backups" / "one", "--data-dir", tmp_path / "second")
    for folder in ("first", "second"):
        with Server(tmp_path / folder) as server, Client(server.address) as api:
            assert api.shapes() == shapes
            assert not plain(api).sql.keep_original
            assert api.plan(rows_query).rows == 777
            with pytest.raises(SextantError, match="FAILED_PRECONDITION"):
                api.reports.send(late, [finished(ORIGINAL, 1)])


def test_a_false_or_repeated_report_teaches_nothing(api):
    ticket = ask(api).advice.ticket
    for forged in (b"", b"x" * 100, ticket[:-1] + bytes([ticket[-1] ^ 1])):
        with pytest.raises(SextantError, match="FAILED_PRECONDITION"):
            api.reports.send(forged, [finished(ORIGINAL, 1)])
    nonsense = [finished(ORIGINAL, seconds) for seconds in (-1, float("nan"), 1e300)]
    for attempts in (
        [],
        [finished(4, 1)],
        [finished(ORIGINAL, 1)] * 1001,
        *([each] for each in nonsense),
    ):
        with pytest.raises(SextantError, match="INVALID_ARGUMENT"):
            api.reports.send(ticket, attempts)
    assert api.shapes() == []
    assert [api.reports.send(ticket, [finished(ORIGINAL, 1)]).learned for _ in "ab"] == [
        True,
        False,
    ]
    assert api.shapes()[0].runs == 1


def test_the_store_stays_within_its_size(tmp_path):
    with (
        Server(tmp_path / "small", "--history-size", "20kB") as server,
        Client(server.address) as api,
    ):
        declare(server, api)
        for number in range(200):
            run(api, sql=query().replace("AS n", f"AS n{number}"))
        assert 10_000 < server.metrics()["sextant_history_bytes"] <= 20 * 1024
        assert any("as n199 " in shape.text for shape in api.shapes(200))


def test_roles_govern_reports(tmp_path):
    roles = {"plain": "plan", "app": "plan,report", "boss": "admin"}
    access = tmp_path / "access"
    access.write_text("".join(f"{name} {role} token:{name * 8}\n" for name, role in roles.items()))
    with Server(tmp_path / "guarded", "--access-file", access) as server:
        planner, app, boss = (Client(server.address, token=name * 8) for name in roles)
        boss.execute("CREATE FOREIGN TABLE t (a int)")
        assert not ask(planner, "SELECT a FROM t").HasField("advice")
        ticket = ask(app, "SELECT a FROM t").advice.ticket
        with pytest.raises(SextantError, match="PERMISSION_DENIED"):
            planner.reports.send(ticket, [finished(ORIGINAL, 1)])
        assert app.reports.send(ticket, [finished(ORIGINAL, 1)]).learned
        with pytest.raises(SextantError, match="PERMISSION_DENIED"):
            app.shapes()
        assert len(boss.shapes()) == 1


def test_reports_go_to_the_server_that_planned(server, tmp_path):
    with Server(tmp_path / "other") as other, Client(other.address) as direct:
        declare(other, direct)
        with Client(f"ipv4:{server.address},{other.address}") as both:
            for _ in range(6):
                run(both)
            assert both.shapes()[0].runs == 6


def test_the_metrics_count_savings_trials_and_reversals(server, api):
    settle(api)
    metrics = server.metrics()
    assert metrics["sextant_history_saved_seconds_total"] == pytest.approx(0.179, abs=1e-4)
    assert metrics['sextant_history_trials_total{outcome="finished"}'] == 1
    assert (metrics["sextant_history_adoptions_total"], metrics["sextant_history_shapes"]) == (1, 1)
    assert metrics["sextant_history_reversals_total"] == 0
    run(api, ours=60)
    assert server.metrics()["sextant_history_reversals_total"] == 1
    assert plain(api).sql.keep_original


def test_the_command_lists_shows_pins_and_forgets(server, api):
    shape = settle(api)
    other = run(api, original=0.24, sql=query().replace("AS n", 'AS "\x1b[2J"')).advice.shape
    run(api, original=0.24, sql=query().replace("AS n", 'AS "\x1b[2J"'))

    def listed(*flags):
        text = server.cli("history", *flags).stdout
        assert "\x1b" not in text
        return [line.split()[0] for line in text.splitlines()[1:]]

    assert listed() == listed("list") == [other, shape]
    assert listed("list", "--by", "saved", "--limit", 1) == [shape]
    shown = server.cli("history", "show", shape[:8]).stdout
    assert "*  1  cheapest plan" in shown
    assert "10.00 times as fast as written" in shown
    assert (
        json.loads(server.cli("history", "show", shape, "--format", "json").stdout)["runs"] == "3"
    )

    server.cli("history", "pin", shape, 0)
    assert plain(api).sql.keep_original
    assert ask(api).advice.steps == [RunAdvice.Step(form=ORIGINAL)]
    server.cli("history", "pin", shape, "none")
    assert not plain(api).sql.keep_original
    assert "no candidate 9" in refusal("history", "pin", shape, 9, "--server", server.address)
    assert "hexadecimal" in refusal("history", "show", "xyz", "--server", server.address)

    server.cli("history", "forget", shape)
    assert listed() == [other]
    server.cli("history", "forget", "--all")
    assert "no shape" in refusal("history", "show", other, "--server", server.address)
