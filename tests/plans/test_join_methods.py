"""Choices of method that a wrong cost has spoiled."""

from tests.support.statistics import column


def test_a_merge_is_not_made_on_the_weaker_of_two_keys(server):
    """On the day alone, each row would be tested against a thousand."""
    columns = {"day": column(1, 100, 100), "item": column(1, 10**6, 10**5)}
    for table, rows in (("stock", 1e7), ("sales", 1e5)):
        server.script(f"CREATE FOREIGN TABLE {table} (day int, item int) ORDER BY (day)")
        server.client.push(table, {"rows": rows, "columns": columns})
    query = "SELECT count(*) FROM stock JOIN sales USING (day, item)"
    text = server.client.plan(query, text=True, disabled_rules="runtime_filters").text
    assert "Hash Join" in text
