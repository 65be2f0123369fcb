"""The same bytes get the same answer through the proxy as directly."""

import random

import pytest
from sextant.v1.planner_pb2 import RunAdvice

from tests.proxy.shop import ENDLESS, JOIN
from tests.proxy.wire import (
    FLUSH,
    SYNC,
    Wire,
    bind,
    describe,
    error_fields,
    execute,
    message,
    parse,
    query,
)

ORIGINAL, PLANNED = RunAdvice.FORM_ORIGINAL, RunAdvice.FORM_PLANNED
BY_REGION = JOIN.replace("= 3", "= $1")
DIVIDING = JOIN.replace("count(*)", "sum(1 / (o.id - 102))")
RUN = bind() + describe() + execute()
BEGIN, COMMIT = parse("BEGIN") + RUN, parse("COMMIT") + RUN
STATE = query("""SELECT name, setting FROM pg_settings WHERE source = 'session'
                 AND setting <> reset_val
                 UNION ALL SELECT name, '' FROM pg_prepared_statements
                 UNION ALL SELECT name, '' FROM pg_cursors
                 UNION ALL SELECT current_setting('transaction_read_only'), '' ORDER BY 1""")

# Each ends with one ReadyForQuery. The number is how often Sextant's form answers.
CONVERSATIONS = {
    "simple": (1, [query(JOIN), query(""), query(f"{JOIN}; {JOIN}")]),
    "unnamed": (1, [parse(JOIN) + RUN + SYNC]),
    "no description": (1, [parse(JOIN) + bind() + execute() + SYNC]),
    "binary results": (1, [parse(JOIN) + bind(results=[0, 1]) + describe() + execute() + SYNC]),
    "named": (
        2,
        [
            parse(BY_REGION, "s") + describe("s", b"S") + SYNC,
            *(bind("s", [region]) + execute() + SYNC for region in (b"1", b"2")),
        ],
    ),
    "unnamed outlives another": (
        3,
        [
            parse(JOIN, "s") + parse(BY_REGION) + SYNC,
            bind("s") + execute() + SYNC,
            bind("", [b"4"]) + execute() + SYNC,
            describe("", b"S") + SYNC,
            bind("", [b"5"]) + execute() + SYNC,
        ],
    ),
    "no unnamed is left behind": (1, [query(JOIN), RUN + SYNC]),
    "begin in the same trip": (1, [BEGIN + parse(JOIN) + RUN + SYNC, STATE, COMMIT + SYNC]),
    "row limits": (
        1,
        [
            BEGIN + parse(JOIN) + bind(portal="p") + execute("p", 4) + SYNC,
            execute("p", 4) + SYNC,
            execute("p") + SYNC,
            query("COMMIT"),
        ],
    ),
    "an open portal outlives another": (
        1,
        [
            BEGIN + parse("SELECT generate_series(1, 5)") + bind() + execute(rows=2) + SYNC,
            parse(JOIN, "s") + bind("s", portal="p") + execute("p") + SYNC,
            execute() + SYNC,
            query("COMMIT"),
        ],
    ),
    "a pipeline is one transaction": (
        0,
        [
            parse("INSERT INTO log VALUES (1)") + RUN + parse(DIVIDING) + RUN + SYNC,
            parse(JOIN) + RUN + parse("INSERT INTO log VALUES (1 / 0)") + RUN + SYNC,
            query("TABLE log"),
        ],
    ),
    "errors": (
        0,
        [
            query(JOIN.replace("c.region", "c.nothing")),
            query(JOIN.replace("GROUP", "GROOP")),
            query(DIVIDING),
            query(BY_REGION),
            parse(JOIN.replace("c.region", "c.nothing")) + RUN + SYNC,
            parse(BY_REGION) + bind("", [b"three"]) + execute() + SYNC,
            parse(BY_REGION) + RUN + SYNC,
        ],
    ),
    "an error aborts the transaction": (
        0,
        [query("BEGIN"), query(DIVIDING), query(JOIN), query("COMMIT")],
    ),
    "no savepoint is hidden": (
        0,
        [
            query("BEGIN; SAVEPOINT sextant; INSERT INTO log VALUES (1)"),
            query(DIVIDING),
            query("ROLLBACK TO sextant; TABLE log; ROLLBACK"),
        ],
    ),
    "a name is given a new text": (
        0,
        [
            parse(JOIN, "s") + SYNC,
            query("DEALLOCATE s"),
            bind("s") + execute() + SYNC,
            query("PREPARE s AS SELECT 'other'::text, 1::bigint"),
            bind("s") + execute() + SYNC,
        ],
    ),
    "a literal keeps the reading of its time": (
        0,
        [
            parse(JOIN.replace("c.region = 3", "day < '02/03/2024'"), "s") + SYNC,
            query("SET DateStyle = DMY"),
            bind("s") + execute() + SYNC,
        ],
    ),
    "writes": (
        2,
        [
            query(f"CREATE TEMPORARY TABLE copy AS {JOIN}"),
            parse(f"INSERT INTO copy {JOIN}") + RUN + SYNC,
            query("SELECT name || n FROM copy"),
        ],
    ),
    "copy": (
        1,
        [
            parse("COPY log FROM STDIN") + RUN + SYNC + message("d", b"1\n") + message("c") + SYNC,
            query(JOIN),
            query("COPY (DELETE FROM log RETURNING n) TO STDOUT"),
        ],
    ),
    "a long statement": (0, [query(f"{JOIN} /* {'x' * 300_000} */")]),
}


def shown(responses):
    """Without the place in PostgreSQL's own source that an error comes from."""
    return [
        (
            kind,
            {k: v for k, v in error_fields(body).items() if k not in "FLR"}
            if kind == "E"
            else body,
        )
        for kind, body in responses
    ]


def transcript(dsn, requests):
    with Wire(dsn) as wire:
        return [each for request in [*requests, STATE] for each in shown(wire.exchange(request))]


def test_conversations(direct, proxy):
    for name, (forms, requests) in CONVERSATIONS.items():
        before = proxy.forms
        assert transcript(proxy.dsn, requests) == transcript(direct, requests), name
        assert proxy.forms - before == forms, name


@pytest.mark.parametrize(
    ("form", "steps"),
    [
        (None, [(PLANNED, 60), (ORIGINAL,)]),
        (None, [(ORIGINAL, 60), (PLANNED,)]),
        (f"SELECT ''::text, ({ENDLESS})", [(PLANNED, 0.002), (ORIGINAL, 60), (ORIGINAL,)]),
        ("SELECT name, 1::bigint / (id - id) FROM customer", [(PLANNED,), (ORIGINAL,)]),
        ("SELECT name, id FROM customer", [(PLANNED,), (ORIGINAL,)]),
        ("SELECT nothing", [(PLANNED,), (ORIGINAL,)]),
    ],
    ids=["capped", "original capped", "stopped", "failing", "of other types", "refused"],
)
def test_no_turn_shows(direct, tamperer, tampered, form, steps):
    tamperer.advise(form, *steps)
    for name, (_, requests) in CONVERSATIONS.items():
        if name != "writes":
            assert transcript(tampered.dsn, requests) == transcript(direct, requests), name


def random_requests(rng):
    statement, portal = rng.choice(["", "", "s", "t"]), rng.choice(["", "", "p"])
    sql = rng.choice(
        [JOIN] * 6
        + [DIVIDING, "SELECT 1", "oops", "BEGIN", "BEGIN", "COMMIT", "ROLLBACK", "DEALLOCATE ALL"]
        + ["SAVEPOINT a", "ROLLBACK TO a", "INSERT INTO log VALUES (1)", "SELECT n + 0 FROM log"]
    )
    run = bind(statement, portal=portal) + rng.choice([b"", describe(portal)])
    run += execute(portal, rng.choice([0, 0, 3]))
    close = message("C", b"S", statement)
    return rng.choice(
        [close + parse(sql, statement) + run] * 4
        + [run, run, parse(sql, statement), execute(portal, 2), describe("s", b"S"), close]
        + [FLUSH, SYNC + query(sql)]
    )


# Seed 1816 crashes PostgreSQL 18 itself, also without the proxy.
@pytest.mark.parametrize(
    "seeds", [range(60), pytest.param(range(60, 1800), marks=pytest.mark.slow)]
)
def test_random_pipelines(direct, proxy, seeds):
    def replies(dsn, rounds):
        with Wire(dsn) as wire:
            wire.exchange(query("CREATE TEMPORARY TABLE log (n int)"))
            return [shown(wire.exchange(each, times=count)) for each, count in rounds]

    for seed in seeds:
        rng = random.Random(seed)
        rounds = []
        for _ in range(12):
            parts = [random_requests(rng) for _ in range(rng.choice([1, 1, 1, 2, 3]))]
            rounds.append((b"".join(parts) + SYNC, 1 + 2 * sum(p.startswith(SYNC) for p in parts)))
        for (sent, _), got, wanted in zip(
            rounds, replies(proxy.dsn, rounds), replies(direct, rounds), strict=True
        ):
            assert got == wanted, (seed, sent)
    assert proxy.forms > len(seeds)


def test_requests_may_arrive_a_byte_at_a_time(direct, proxy):
    request = parse(BY_REGION) + bind("", [b"1"]) + describe() + execute() + SYNC
    with Wire(proxy.dsn) as wire:
        for byte in request[:-1]:
            wire.socket.sendall(bytes([byte]))
        assert shown(wire.exchange(request[-1:], STATE, times=2)) == transcript(direct, [request])
    assert proxy.forms == 1


def test_an_error_after_the_first_row_loses_its_position(tamperer, tampered):
    late = "query_to_xml(CASE WHEN id = 9 THEN 'oops' ELSE 'SELECT' END, true, true, '')::text"
    tamperer.advise(f"SELECT {late}, 1::bigint FROM customer", (PLANNED,), (ORIGINAL,))
    with Wire(tampered.dsn) as wire:
        responses = wire.exchange(query(JOIN))
    assert "".join(kind for kind, _ in responses) == "T" + "D" * 8 + "EZ"
    error = error_fields(responses[-2][1])
    assert (error["C"], "P" in error, responses[-1][1]) == ("42601", False, b"I")
