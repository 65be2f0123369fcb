from pathlib import Path

import pytest

from tools.engine_branches import faults


@pytest.mark.parametrize(
    ("path", "line", "is_fault"),
    [
        ("optimizer/emit/sql/a.cc", 'if (name_of(dialect) == "duckdb") return;', True),
        ("optimizer/rewrite/a.cc", "if (&dialect == &spark_dialect()) return;", True),
        ("server/a.cc", '#include "optimizer/dialects/postgres/postgres.h"', True),
        ("optimizer/emit/sql/a.cc", 'fail("name an engine such as duckdb");', False),
        ("optimizer/emit/sql/a.cc", 'run();  // as for "duckdb"', False),
        ("optimizer/dialects/duckdb/a.cc", 'return "duckdb";', False),
        ("tests/unit/a.cc", 'plan("duckdb");', False),
    ],
)
def test_a_test_for_an_engine_is_found(tmp_path, monkeypatch, path, line, is_fault):
    monkeypatch.chdir(tmp_path)
    Path(path).parent.mkdir(parents=True)
    Path(path).write_text(line)
    assert bool(list(faults([Path(path)]))) == is_fault
