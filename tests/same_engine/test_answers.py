"""The comparison notices what it is there to notice."""

import pytest

from tests.same_engine.answers import Answer, difference

WANTED = Answer(["k", "v"], ["integer", "numeric"], [("1", "1.50"), ("2", None)])


@pytest.mark.parametrize(
    ("got", "fault"),
    [
        (Answer(["k", "V"], WANTED.types, WANTED.rows), "names"),
        (Answer(WANTED.names, ["bigint", "numeric"], WANTED.rows), "types"),
        (Answer(WANTED.names, WANTED.types, WANTED.rows[:1]), "row count"),
        (Answer(WANTED.names, WANTED.types, [("1", "1.5"), ("2", None)]), "values"),
        (Answer(WANTED.names, WANTED.types, WANTED.rows[::-1]), "order"),
    ],
)
def test_a_difference_is_named(got, fault):
    assert difference("SELECT k, v FROM t ORDER BY k", got, WANTED).startswith(fault)


def test_only_a_sum_of_floats_may_differ_in_its_last_digits():
    got, wanted = (Answer(["x"], ["double"], [(x,)]) for x in ("0.6000000000000001", "0.6"))
    assert difference("SELECT sum(x) AS x FROM t", got, wanted) is None
    assert difference("SELECT x FROM t", got, wanted).startswith("values")
