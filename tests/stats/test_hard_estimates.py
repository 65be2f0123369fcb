"""Shapes on which summaries of single columns miss by far. DuckDB counts the true rows."""

import duckdb
import pytest
from sextant_client import Client, import_tables

from tests.support.q_error import q_error
from tests.support.statistics import push_rows, true_rows

TABLES = {
    "shop": """SELECT i AS id, 'c' || i % 12 AS country, i % 40 AS size,
                      CASE WHEN i % 6000 = 41 THEN 'flagship' ELSE 'k' || hash(i) % 9 END AS kind
               FROM range(60000) t(i)""",
    "sale": """SELECT i AS id, CASE WHEN i % 3 = 0 THEN i // 3 % 10 * 6000 + 41 ELSE (hash(i) %
        60000)::bigint END AS shop,
                      CASE WHEN i % 8 = 0 THEN i % 60000 END AS referrer, (hash(i, 1) %
                          5000)::bigint AS usr,
                      TIMESTAMP '2019-01-01' + to_minutes(i * 7) AS at, 'u' || i || '@mail' || i % 5
                          || '.net' AS email,
                      exp(hash(i, 2) % 1000 / 100) AS amount
               FROM range(150000) t(i)""",
    "payment": """SELECT (hash(i) % 60000)::bigint AS shop, 'cur' || shop % 12 AS currency FROM
        range(100000) t(i)""",
    "outage": """SELECT TIMESTAMP '2019-02-01' + to_hours(i * 50) AS start, start + to_minutes(30 +
        i % 90) AS stop,
                        i * 400 AS mark FROM range(300) t(i)""",
    "closed": "SELECT i * 3 AS id FROM range(40000) t(i)",
    # Both are skewed, and of their frequent keys none is the other's.
    "clicks": """SELECT 2 * floor(20000 / (1 + hash(i) % 20000))::bigint + 2 * (i % 4 = 0)::int * (i
        % 9973) AS k FROM range(100000) t(i)""",
    "views": """SELECT CASE WHEN i % 200 = 0 THEN 2 * (200 + i // 200 * 17)
                            ELSE 2 * floor(20000 / (1 + hash(i) % 20000))::bigint + 2 * (i % 4 =
                                0)::int * (i % 9973) + 1 END AS k
                FROM range(100000) t(i)""",
}
HEAVY_KEYS = (
    "SELECT * FROM {sale} a JOIN {shop} s ON s.id = a.shop WHERE s.kind = 'flagship' AND s.size = 1"
)
QUERIES = [
    HEAVY_KEYS,
    """SELECT * FROM {payment} p JOIN {shop} s ON s.id = p.shop WHERE country = 'c3' AND currency =
        'cur3'""",
    """SELECT * FROM {payment} p JOIN {shop} s ON s.id = p.shop WHERE country = 'c3' AND currency >
        'cur2'""",
    "SELECT * FROM {shop} s WHERE NOT EXISTS (SELECT 1 FROM {closed} c WHERE c.id = s.id)",
    "SELECT id FROM {shop} EXCEPT SELECT id FROM {closed}",
    "SELECT * FROM {shop} s JOIN {closed} c USING (id)",
    "SELECT * FROM {sale} WHERE id NOT IN (SELECT id + 90000 FROM {sale})",
    "SELECT * FROM {shop} WHERE id NOT IN (SELECT referrer FROM {sale})",
    "SELECT * FROM {sale} a LEFT JOIN {shop} s ON s.id = a.referrer WHERE coalesce(s.size, 0) < 3",
    """SELECT * FROM {sale} a LEFT JOIN {shop} s ON s.id = a.referrer WHERE CASE WHEN s.id IS NULL
        THEN 'none' ELSE s.country END = 'none'""",
    "SELECT split_part(email, '@', 2) FROM {sale} GROUP BY 1",
    "SELECT id % 24, length(email) FROM {sale} GROUP BY 1, 2",
    "SELECT usr % 1000 FROM {sale} GROUP BY 1",
    "SELECT upper(email) FROM {sale} GROUP BY 1",
    "SELECT size % 8, country FROM {sale} a JOIN {shop} s ON s.id = a.shop GROUP BY 1, 2",
    "SELECT DISTINCT a.at::date FROM {sale} a WHERE id < 5000",
    "SELECT * FROM {sale} WHERE lower(email) = 'u77@mail2.net'",
    """SELECT * FROM (SELECT id, max(id) OVER (PARTITION BY usr) AS last FROM {sale}) z WHERE id =
        last""",
    "SELECT * FROM (SELECT count(*) OVER (PARTITION BY shop) AS n FROM {payment}) z WHERE n > 3",
    "SELECT * FROM {sale} a WHERE a.at > (SELECT max(b.at) FROM {sale} b) - INTERVAL '3' DAY",
    "SELECT * FROM {sale} WHERE amount > (SELECT avg(amount) FROM {sale})",
    "SELECT * FROM {sale} a JOIN {outage} o ON a.at BETWEEN o.start AND o.stop",
    """SELECT * FROM {sale} a JOIN {outage} o ON a.at > o.start - INTERVAL '1' HOUR AND a.at <
        o.start""",
    "SELECT * FROM {sale} a JOIN {outage} o ON abs(a.id - o.mark) <= 5",
    "SELECT * FROM {sale} a JOIN {outage} o ON a.id - o.mark BETWEEN 0 AND 9",
    """SELECT * FROM {sale} a WHERE EXISTS (SELECT 1 FROM {outage} o WHERE a.at >= o.start AND a.at
        < o.stop)""",
    "SELECT * FROM {clicks} JOIN {views} USING (k)",
    "SELECT * FROM {sale} WHERE shop IN (SELECT id FROM {shop} WHERE kind = 'flagship')",
    """SELECT * FROM {sale} a
       WHERE NOT EXISTS (SELECT 1 FROM {shop} s WHERE s.id = a.shop AND kind = 'flagship')""",
    """SELECT * FROM (SELECT lag(id) OVER (PARTITION BY usr ORDER BY id) AS earlier FROM {sale}) z
       WHERE earlier IS NULL""",
    "SELECT * FROM (SELECT percent_rank() OVER (ORDER BY id) AS p FROM {sale}) z WHERE p > 0.99",
]


@pytest.fixture(scope="module")
def names(module_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    return {name: push_rows(module_server, query, folder) for name, query in TABLES.items()}


@pytest.mark.parametrize("query", QUERIES)
def test_within_a_factor_of_two(rows, names, query):
    sql = query.format(**names)
    estimate, truth = rows(sql), true_rows(sql)
    assert q_error(estimate, truth) < 2, (estimate, truth)


def test_an_import_finds_the_rows_of_rare_values_too(server):
    with (
        duckdb.connect() as connection,
        Client(server.address, settings={"search_path": "main"}) as api,
    ):
        for name in ("shop", "sale"):
            connection.execute(f"CREATE TABLE {name} AS {TABLES[name]}")
        import_tables(api, connection)
        sql = HEAVY_KEYS.format(shop="shop", sale="sale")
        assert q_error(api.plan(sql).rows, len(connection.sql(sql))) < 2
