from pathlib import Path

import pytest

from tools.unrecorded_facts import faults


@pytest.mark.parametrize(
    ("path", "line", "is_fault"),
    [
        ("optimizer/rewrite/rule.cc", "if (table.columns[i].not_null) return node;", True),
        ("optimizer/variants/rule.cc", "for (const UniqueKey& key : source.table->keys) {", True),
        ("optimizer/sql/bind/name.cc", "return key.enforced;", True),
        ("optimizer/search/plan.cc", '#include "optimizer/ir/derivation.h"', True),
        ("optimizer/rewrite/rule.cc", "builder.facts().unique_keys(source);", False),
        ("optimizer/estimate/rows.cc", "for (const UniqueKey& key : source.table->keys) {", False),
    ],
)
def test_a_constraint_that_is_read_unrecorded_is_found(tmp_path, monkeypatch, path, line, is_fault):
    monkeypatch.chdir(tmp_path)
    Path(path).parent.mkdir(parents=True)
    Path(path).write_text(line)
    assert bool([*faults([Path(path)])]) == is_fault
