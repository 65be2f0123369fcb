"""The search makes a candidate's plan again from its outline."""

import json
from itertools import count

import pytest
from sextant.v1.planner_pb2 import Measuring
from sextant_client.join_tree import same_joins

from tests.history.scripted import ORIGINAL, PLANNED, finished
from tests.support import tpc


def plan(api, engine, sql, race=0):
    settings = {"dialect": engine, "exact_names": False, "now": "2025-01-01", "verify_plans": True}
    measuring = Measuring(race=race)
    return api.plan(sql, engine=engine, render=["sql"], measuring=measuring, settings=settings)


@pytest.mark.parametrize("engine", ["postgres", "duckdb", "spark"])
def test_a_winner_comes_back_with_the_same_joins(server, api, engine):
    suite = tpc.tpch(0.01)
    server.push(suite)
    compared = 0
    for sql in suite.queries.values():
        for number in count(1):
            raced = plan(api, engine, sql, number)
            if not raced.advice.steps:
                break
            times = [finished(ORIGINAL, 1e6), *[finished(PLANNED, 1e5 / 4**number)] * 2]
            api.reports.send(raced.advice.ticket, times)
            chosen = plan(api, engine, sql)
            assert chosen.advice.candidate == raced.advice.candidate
            trees = [sorted(each.sql.join_trees) for each in (chosen, raced)]
            if engine == "postgres":  # which picks the sides itself
                assert same_joins(*([*map(json.loads, each)] for each in trees))
            else:
                assert trees[0] == trees[1]
            assert chosen.sql.settings == raced.sql.settings
            compared += 1
    assert compared > 40
