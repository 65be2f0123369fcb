"""A small database, the migrations that may befall it, and queries that depend on each of them.

A migration that takes a constraint away also adds rows that break it. One that brings it back
removes them.
"""

import re
from random import Random

TABLES = ("t1", "t2", "t3")

_COLUMNS = "id int PRIMARY KEY, ref int NOT NULL, u int NOT NULL, n numeric(6, 2), s text, c{a} int"
_ROWS = """SELECT i, 1 + i % 4, 10 - i, nullif(i % 5, 0) * 1.25,
                  (ARRAY['a', 'A', 'B'])[1 + i % 3], i % 3
           FROM generate_series(1, 6) AS g (i)"""
_CREATE = f"""CREATE TABLE {{t}} ({_COLUMNS});
              CREATE UNIQUE INDEX {{t}}_u ON {{t}} (u); INSERT INTO {{t}} {_ROWS}"""
_REPEAT = "INSERT INTO {t} (id, ref, u) SELECT max(id) + 1, 1, min(u) FROM {t}"

_SHARED_MIGRATIONS = [
    "ALTER TABLE {t} ADD COLUMN extra int DEFAULT 7",
    "ALTER TABLE {t} DROP COLUMN extra",
    "ALTER TABLE {t} ADD COLUMN c{b} int DEFAULT 2",
    "ALTER TABLE {t} DROP COLUMN c{b}",
    """ALTER TABLE {t} RENAME c{a} TO swap; ALTER TABLE {t} RENAME ref TO c{a};
       ALTER TABLE {t} RENAME swap TO ref""",
    "ALTER TABLE {t} ALTER ref TYPE {type}",
    "ALTER TABLE {t} ALTER ref TYPE numeric(8, 2); UPDATE {t} SET ref = ref + 0.25 WHERE id = 2",
    "ALTER TABLE {t} ALTER n TYPE {type}",
    "ALTER TABLE {t} ALTER s TYPE text COLLATE {collation}",
    "ALTER TABLE {t} ALTER s TYPE text",
    "ALTER TABLE {t} ALTER ref DROP NOT NULL; UPDATE {t} SET ref = NULL WHERE id = 1",
    "UPDATE {t} SET ref = 1 WHERE ref IS NULL; ALTER TABLE {t} ALTER ref SET NOT NULL",
    f"DROP INDEX {{t}}_u; {_REPEAT}",
    "DELETE FROM {t} WHERE id > 6; CREATE UNIQUE INDEX {t}_u ON {t} (u)",
    "CREATE TABLE acme.{t} AS SELECT * FROM {t} UNION ALL SELECT * FROM {t}",
    "DROP TABLE acme.{t}",
    "CREATE TEMP TABLE {t} AS SELECT * FROM {t} UNION ALL SELECT * FROM {t}",
    "DROP VIEW v; CREATE VIEW v AS SELECT id, ref, u, n, s, c{a} FROM {t}",
    """DROP VIEW v;
       CREATE VIEW v AS SELECT u AS id, ref, id AS u, n, s COLLATE {collation} AS s FROM {t}""",
]
_MIGRATIONS = {
    "postgres": [
        *_SHARED_MIGRATIONS,
        f"DROP TABLE {{t}} CASCADE; {_CREATE}; GRANT SELECT ON {{t}} TO reader",
        "CREATE VIEW v AS SELECT id, ref, u, n, s FROM {t}; GRANT SELECT ON v TO reader",
        "DROP TABLE pg_temp.{t} CASCADE",
        "ALTER TABLE {t} ADD CONSTRAINT fk FOREIGN KEY (ref) REFERENCES t1",
        "ALTER TABLE {t} DROP CONSTRAINT fk; UPDATE {t} SET ref = 99 WHERE id = 3",
        """UPDATE {t} SET ref = 1 WHERE ref = 99;
           ALTER TABLE {t} ADD CONSTRAINT fk FOREIGN KEY (ref) REFERENCES t1""",
        """ALTER TABLE {t} ALTER ref DROP NOT NULL; UPDATE {t} SET ref = NULL WHERE id = 1;
           ALTER TABLE {t} ADD NOT NULL ref NOT VALID""",
        f"DROP INDEX {{t}}_u; {_REPEAT}; CREATE UNIQUE INDEX {{t}}_u ON {{t}} (u) WHERE id < 7",
        "ALTER TABLE {t} DROP CONSTRAINT {t}_pkey CASCADE; ALTER TABLE {t} ADD UNIQUE (id)",
        "CREATE TABLE {t}_heir () INHERITS ({t}); INSERT INTO {t}_heir SELECT * FROM {t}",
        "DROP TABLE {t}_heir; ANALYZE {t}",
        "ALTER TABLE {t} ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON {t} USING (id < 3)",
        "ALTER TABLE {t} DISABLE ROW LEVEL SECURITY; DROP POLICY few ON {t}",
        "REVOKE SELECT ON {t} FROM reader",
        "REVOKE SELECT ON {t} FROM reader; GRANT SELECT (id, ref) ON {t} TO reader",
        *["GRANT SELECT ON t1, t2, t3 TO reader"] * 2,
        "CREATE OR REPLACE FUNCTION f(int) RETURNS int LANGUAGE sql IMMUTABLE STRICT RETURN $1",
        "CREATE OR REPLACE FUNCTION f(int) RETURNS int LANGUAGE sql RETURN coalesce($1, 1)",
    ],
    "duckdb": [
        *_SHARED_MIGRATIONS,
        *[f"DROP TABLE {{t}}; {_CREATE}"] * 2,
        f"DROP TABLE {{t}}; CREATE TABLE {{t}} ({_COLUMNS}); INSERT INTO {{t}} {_ROWS}",
        "CREATE OR REPLACE TABLE {t} AS FROM {t} UNION ALL FROM {t} WHERE id = 1",
        "CREATE OR REPLACE TABLE {t} AS SELECT id, u, ref, * EXCLUDE (id, u, ref) FROM {t}",
        "DROP TABLE temp.{t}",
        "CREATE OR REPLACE MACRO f(x) AS x",
        "CREATE OR REPLACE MACRO f(x) AS max(x)",
        "CREATE OR REPLACE MACRO abs(x) AS coalesce(x, 1)",
        "DROP MACRO abs",
    ],
}
# Each with what undoes it.
_SESSION_CHANGES = {
    "postgres": {
        "SET search_path = acme, public": "RESET search_path",
        "SET ROLE reader": "RESET ROLE",
        "SET transform_null_equals = on": "RESET transform_null_equals",
        "SET standard_conforming_strings = off": "RESET standard_conforming_strings",
        "SET row_security = off": "RESET row_security",
        "SET DateStyle = German": "RESET DateStyle",
    },
    "duckdb": {
        "SET search_path = 'acme,main'": "RESET search_path",
        "SET default_order = 'desc'": "RESET default_order",
        "SET default_null_order = 'nulls_first'": "RESET default_null_order",
        "SET integer_division = true": "RESET integer_division",
        "SET default_collation = 'nocase'": "RESET default_collation",
    },
}
_COLLATIONS = {"postgres": ["caseless", '"C"'], "duckdb": ["nocase", "de"]}
_PREAMBLES = {
    "postgres": """
        CREATE COLLATION caseless
          (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        CREATE FUNCTION f(int) RETURNS int LANGUAGE sql IMMUTABLE STRICT RETURN $1;
        DROP ROLE IF EXISTS reader; CREATE ROLE reader; GRANT USAGE ON SCHEMA acme TO reader;
        GRANT SELECT ON t1, t2, t3, v TO reader;
        ALTER TABLE t2 ADD CONSTRAINT fk FOREIGN KEY (ref) REFERENCES t1;
        ALTER TABLE t3 ADD CONSTRAINT fk FOREIGN KEY (ref) REFERENCES t1""",
    "duckdb": "CREATE MACRO f(x) AS x",
}

# In these, [a | b] is one of the choices. No answer is open to chance.
_QUERIES = [
    "SELECT count(*) AS n FROM {x} x LEFT JOIN {y} y ON y.[id | u] = x.[ref | id]",
    "SELECT count(*) AS n, sum(x.[n | u | ref]) AS total FROM {x} x JOIN {y} y ON y.id = x.ref",
    "SELECT [* | x.* | y.*, x.id] FROM {x} x [JOIN | LEFT JOIN] {y} y [USING (id) | ON y.u = x.u]",
    "SELECT count(*) AS n FROM (SELECT id, ref FROM {x}) x NATURAL JOIN {y} y",
    "SELECT p, q FROM {x} x (id, p, q) WHERE {filter}",
    "SELECT count([x.ref | y.ref | x.n]) AS n FROM {x} x, {y} y WHERE x.id = y.id AND {filter}",
    "SELECT x.id FROM {x} x WHERE x.[id | ref] NOT IN (SELECT [ref | u] FROM {y})",
    "SELECT DISTINCT x.[u | id] FROM {x} x WHERE {filter}",
    "SELECT x.id, x.u FROM {x} x GROUP BY x.id[, x.u | ]",
    "SELECT x.id FROM {x} x WHERE [NOT | ] EXISTS (SELECT 1 FROM {y} y WHERE y.id = c{a})",
    "SELECT c{a}, c{b} FROM {x} x JOIN {y} y ON x.id = y.ref",
    "SELECT x.u + 1 AS c{b}, count(*) AS n FROM {x} x GROUP BY c{b}",
    """SELECT count(*) AS n FROM {x} x JOIN {y} y ON x.s = y.s
       WHERE x.s = 'a' AND [y.s < 'B' | ascii(y.s) = 97 | TRUE]""",
    "SELECT y.id, sum(x.[ref | n]) AS total FROM {x} x JOIN {y} y ON x.c{a} = y.ref GROUP BY y.id",
    "SELECT count(*) AS n FROM {x} x JOIN {y} y ON x.ref = y.id WHERE x.ref > 1 AND x.ref < 3",
    "SELECT count(*) AS n FROM {x} x LEFT JOIN {y} y ON y.id = x.u + 2 WHERE [f | abs](y.u) > 0",
    "SELECT count(*) AS n FROM (SELECT f(x.u) AS v FROM {x} x) q",
    "SELECT x.id, (SELECT [count(*) | max(y.u)] FROM {y} y WHERE y.ref = x.id) AS v FROM {x} x",
    """SELECT x.n FROM {x} x JOIN {y} y ON x.id = y.id
       ORDER BY x.n [ASC | DESC | NULLS LAST | ] LIMIT 3 -- ordered""",
]
_FILTERS = "[TRUE | x.id / 2 = 1 | x.n = NULL | x.id IS NOT NULL | x.n < 3 | length('a\\b') = 3]"
_CHOICE = re.compile(r"\[(.*?)\]")


def setup(engine: str) -> str:
    tables = (_CREATE.format(t=table, a=table[1]) for table in TABLES)
    view = "CREATE VIEW v AS SELECT id, ref, u, n, s FROM t3"
    return "; ".join(["CREATE SCHEMA acme", *tables, view, _PREAMBLES[engine]])


def migration(engine: str, random: Random) -> str:
    table, other = random.sample(TABLES, 2)
    return random.choice(_MIGRATIONS[engine]).format(
        t=table,
        a=table[1],
        b=other[1],
        type=random.choice(["int", "bigint", "smallint", "numeric(9, 3)"]),
        collation=random.choice(_COLLATIONS[engine]),
    )


def session_change(engine: str, random: Random) -> str:
    """Most undo something, so that most queries run under the default settings."""
    changes = _SESSION_CHANGES[engine]
    return random.choice(list(changes)) if random.random() < 0.4 else "; ".join(changes.values())


def query(random: Random) -> str:
    x, y = random.choice(TABLES), random.choice([*TABLES, "t1", "v"])
    text = random.choice(_QUERIES).format(x=x, y=y, a=x[1], b=random.choice("123"), filter=_FILTERS)
    return _CHOICE.sub(lambda found: random.choice(found[1].split("|")).strip(), text)
