import pytest


@pytest.fixture(scope="module")
def shop(module_server, tpch):
    """TPC-H's tables as foreign ones, with statistics."""
    module_server.push(tpch)
    return module_server


@pytest.fixture(scope="module")
def marked_up(module_server):
    """The name of a table, and a query in which it and other names look like markup."""
    name = '</b><img src=x onerror=alert(1)>\\N"]; a -> b [&amp;'
    quoted = '"' + name.replace('"', '""') + '"'
    module_server.script(f"CREATE FOREIGN TABLE {quoted} ({quoted} text)")
    column = {"distinct": 9, "min": {"text": name}, "max": {"text": "<script>"}}
    module_server.client.push(name, {"rows": 90, "columns": {name: column}})
    return name, f"SELECT * FROM {quoted} WHERE {quoted} < '</pre><img src=y>'"
