"""Fitting a profile's weights."""

from random import Random

import duckdb
import pytest
from sextant_client import Client, calibrate, import_tables
from sextant_client.calibrating import cost_parts, fit


def test_a_fit_finds_the_factors_that_made_the_times():
    random = Random(1)
    factors = {"scan": 0.5, "join": 4, "sort": 1.5}
    parts = [{name: 10 ** random.uniform(2, 5) for name in factors} for _ in range(40)]
    times = [1000 + sum(factors[name] * size for name, size in part.items()) for part in parts]
    assert fit(parts, times) == pytest.approx(factors | {"startup": 1000}, rel=0.1)


def test_the_parts_of_a_cost_add_up_and_follow_the_weights(server, tpch):
    server.push(tpch)
    with Client(server.address) as client:
        profile = client.profile("mpp")
        plan = client.plan(tpch.queries[1], engine="mpp")
        parts = cost_parts(plan, profile.weights)
        assert sum(parts.values()) == pytest.approx(plan.cost.total)

        profile.name, profile.weights.operators["scan"] = "slow_scans", 3
        client.declare(profile)
        slower = cost_parts(client.plan(tpch.queries[1], engine="slow_scans"), profile.weights)
        assert slower == pytest.approx(parts | {"scan": 3 * parts["scan"]})


def test_a_calibrated_profile_plans(server, tpch):
    connection = tpch.in_duckdb()
    with Client(server.address) as client:
        with pytest.raises(ValueError, match="only 0 queries ran"):
            calibrate(client, connection, "mine")
        import_tables(client, connection)
        result = calibrate(client, connection, "mine", [tpch.queries[3], "SELECT nothing"], runs=1)
        assert result.queries > 20 and result.error_after >= 1
        assert result.profile.weights != client.profile("duckdb").weights
        client.declare(result.profile)
        plan = client.plan("SELECT count(*) FROM main.orders", engine="mine", render=["sql"])
        assert connection.execute(plan.sql.query).fetchall() == [(15000,)]


def test_calibrating_writes_nothing(server):
    with Client(server.address) as client, duckdb.connect() as connection:
        connection.execute("CREATE TABLE t AS SELECT 1 AS a; CREATE SEQUENCE tickets")
        import_tables(client, connection)
        with pytest.raises(ValueError, match="queries ran"):
            calibrate(
                client,
                connection,
                "mine",
                ["INSERT INTO t SELECT a FROM t", "SELECT nextval('tickets')"],
            )
        assert connection.execute("SELECT a, nextval('tickets') FROM t").fetchall() == [(1, 1)]
