"""ALTER TABLE on columns, and declaring a table again."""

import grpc
import pytest
from pytest import approx

from tests.support.client import catalog_pb
from tests.support.server import Server
from tests.support.statistics import push_rows, write_parquet

ROWS = "SELECT i::int AS a, i % 10 AS b, 'k' || i % 4 AS c FROM range(1000) t(i)"


def declaration(server, name="t"):
    return server.client.catalog.GetTable(catalog_pb.GetTableRequest(name={"name": name})).table


def distinct_counts(server):
    return {
        name: column.distinct
        for name, column in server.client.statistics("t").statistics.columns.items()
    }


def test_an_owned_table_keeps_its_rows(tmp_path):
    with Server(tmp_path) as server:
        server.script("""
            CREATE TABLE t (gone int UNIQUE, id int PRIMARY KEY, price text, n int) ORDER BY (n);
            INSERT INTO t VALUES (1, 10, '1.50', 10), (2, 20, NULL, 9);
            SELECT * FROM t;
            ALTER TABLE t DROP COLUMN gone, ADD note text, ADD COLUMN k int NOT NULL DEFAULT 7;
            ALTER TABLE t ALTER price TYPE numeric(9, 2) USING price::numeric(9, 2), ALTER n TYPE
                text USING n::text;
            ALTER TABLE t RENAME id TO key;
            ALTER TABLE t ADD COLUMN IF NOT EXISTS k text, DROP COLUMN IF EXISTS gone;
            ALTER TABLE t ADD gone serial;
            INSERT INTO t (key, n) VALUES (30, '8');""")
    with Server(tmp_path) as server:
        assert server.client.rows(
            "SELECT key, price::text, n, note, k, gone FROM t ORDER BY n"
        ) == [
            (10, "1.50", "10", None, 7, 1),
            (30, None, "8", None, 7, 3),
            (20, None, "9", None, 7, 2),
        ]
        with pytest.raises(grpc.RpcError, match="key"):
            server.client.execute("INSERT INTO t (key) VALUES (10)")


@pytest.mark.parametrize(
    "change",
    [
        "ADD c int NOT NULL",
        "ADD c int DEFAULT 1 UNIQUE",
        "ADD b int",
        "ALTER a TYPE smallint",
        "ALTER a TYPE bigint USING 1",
        "ALTER b TYPE int USING b::int",
        "DROP a, DROP b",
        "RENAME a TO b",
        "SET LOCATION '/lake'",
    ],
)
def test_a_change_that_the_rows_do_not_allow_loses_nothing(server, change):
    server.script(
        "CREATE TABLE t (a int PRIMARY KEY, b text); INSERT INTO t VALUES (1, 'x'), (99999, '2');"
    )
    before = declaration(server)
    with pytest.raises(grpc.RpcError) as refusal:
        server.client.execute(f"ALTER TABLE t {change}")
    assert refusal.value.code() != grpc.StatusCode.INTERNAL
    assert declaration(server) == before
    assert server.client.rows("SELECT * FROM t ORDER BY a") == [(1, "x"), (99999, "2")]


def test_other_columns_keep_their_statistics(tmp_path):
    with Server(tmp_path / "data") as server:
        push_rows(server, ROWS, tmp_path, "--partition", "first", table="t")
        server.client.execute("ALTER TABLE t DROP c, RENAME b TO d, ADD c int, ALTER a TYPE bigint")
        assert distinct_counts(server) == {"a": 1000, "d": 10}
    with Server(tmp_path / "data") as server:
        assert distinct_counts(server) == {"a": 1000, "d": 10}
        more = "SELECT 1 AS c, i AS a, 10 AS d FROM range(1000, 1500) t(i)"
        push_rows(server, more, tmp_path, "--partition", "second", table="t")
        assert distinct_counts(server) == approx({"a": 1500, "d": 11, "c": 1}, rel=0.05)
        server.client.execute("ALTER TABLE t ALTER d TYPE date")
        assert set(distinct_counts(server)) == {"a", "c"}


def test_declaring_a_table_again_keeps_them_too(server, tmp_path):
    push_rows(server, ROWS, tmp_path, table="t")
    table = declaration(server)
    a, b, c = table.columns
    table = catalog_pb.Table(
        name=table.name,
        columns=[c, {"name": "new", "type": a.type}, {"name": "a", "type": c.type}, b],
    )
    server.client.catalog.PutTable(catalog_pb.PutTableRequest(table=table))
    assert distinct_counts(server) == {"b": 10, "c": 4}
    assert server.client.plan("SELECT * FROM t WHERE b = 1 AND c = 'k1'").rows == approx(50)


def test_foreign_keys_follow_the_columns_that_they_refer_to(server):
    server.script("""
        CREATE FOREIGN TABLE parent (a int UNIQUE, b int UNIQUE);
        CREATE FOREIGN TABLE t (x int REFERENCES parent (a), y int REFERENCES parent (b));
        ALTER TABLE parent DROP b, RENAME a TO b;""")
    (key,) = declaration(server).foreign_keys
    assert (key.columns, key.referenced_columns) == (["x"], ["b"])


def test_a_location_can_move_and_gain_a_column(tmp_path):
    write_parquet(ROWS, tmp_path / "old/0.parquet")
    write_parquet(ROWS, tmp_path / "new/0.parquet")
    write_parquet("SELECT 1 AS a, 2 AS d FROM range(200)", tmp_path / "new/1.parquet")
    with Server(tmp_path / "data", "--allow-root", tmp_path) as server:
        server.script(f"""
            CREATE FOREIGN TABLE t (a int, b int) LOCATION '{tmp_path}/old'; ANALYZE t;
            ALTER TABLE t SET LOCATION '{tmp_path}/new', ADD d int; ANALYZE t;""")
        columns = server.client.statistics("t").statistics.columns
        assert {name: columns[name].nulls for name in columns} == {"a": 0, "b": 200, "d": 1000}


RANGES = """RANGE (y, m) (
    PARTITION early VALUES LESS THAN (2024, 12), PARTITION winter VALUES LESS THAN (2025, 2),
    PARTITION rest VALUES LESS THAN (2025, MAXVALUE), PARTITION late VALUES LESS THAN (MAXVALUE,
        MAXVALUE))"""
LISTS = (
    "LIST (y, m) (PARTITION a VALUES IN ((2024, 1), (2025, 2)), PARTITION b VALUES IN ((2024, 2)))"
)


@pytest.mark.parametrize(
    ("partitioning", "condition", "read"),
    [
        (RANGES, "y = 2024 AND m = 11", "early"),
        (RANGES, "y = 2024 AND m = 12", "winter"),
        (RANGES, "y = 2025 AND m >= 2", "rest"),
        (RANGES, "y = 2025", "winter rest"),
        (RANGES, "y > 2025", "late"),
        (RANGES, "y = 2023 AND m = 12 OR y = 2025 AND m = 1", "early winter"),
        (LISTS, "y = 2024 AND m = 2", "b"),
        (LISTS, "m = 2", "a b"),
    ],
)
def test_partitioning_by_several_columns(tmp_path, partitioning, condition, read):
    with Server(tmp_path) as server:
        server.client.execute(f"CREATE FOREIGN TABLE t (y int, m int) PARTITION BY {partitioning}")
    with Server(tmp_path) as server:
        plan = server.client.plan(f"SELECT * FROM t WHERE {condition}", text=True)
        names = {each.name for each in declaration(server).partitioning.partitions}
        listed = plan.text.partition("partitions:")[2].partition("\n")[0]
        assert names & set(listed.replace(",", " ").split()) == set(read.split()), plan.text
