"""How often each optional rule fires on a workload, and whether the engine is then faster."""

import time
from collections import Counter, defaultdict
from contextlib import suppress

from sextant.v1.planner_pb2 import PlanResponse, RunAdvice
from sextant_client.engines import engine_of
from sextant_client.engines.caps import Cap, CapError
from sextant_client.forms import Forms, Wishes, plan_for
from sextant_client.queries import Query

from tests.bench._users import options, user

RULES = [
    "inline_shared_ctes",
    "aggregate_whole_windows",
    "self_join_to_min_max",
    "share_subplans",
    "fuse_union_totals",
    "reassociate_left_joins",
    "merge_scalar_aggregates",
    "exists_to_min_max",
    "aggregate_to_window",
    "semi_join_reduction",
    "split_or",
    "reuse_aggregate",
    "group_each_side",
    "eager_aggregation",
]
MARGIN = 1.2


def main() -> None:
    arguments = options(__doc__).parse_args()
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    with user(arguments) as me:
        engine = engine_of(me.connection)

        def planned(query: Query, *without: str) -> PlanResponse:
            settings = {"use_plan": "always", "disabled_rules": without}
            return plan_for(me.client, engine, query, Wishes(arguments.pin, settings=settings))

        def seconds(query: Query, plan: PlanResponse) -> float:
            start = time.perf_counter()
            with suppress(CapError):
                Forms(engine, query, plan).start(RunAdvice.FORM_PLANNED, Cap(arguments.time_out))
            return time.perf_counter() - start

        for query in (Query(variants[0]) for variants in me.queries.values()):
            with suppress(Exception):  # the engine's benchmark lists the queries that fail
                plan = planned(query)
                for rule in RULES:
                    if (other := planned(query, rule)).sql.query == plan.sql.query:
                        continue
                    turns = [(seconds(query, plan), seconds(query, other)) for _ in range(2)]
                    ours, without = map(min, zip(*turns, strict=True))
                    tally[rule].update(
                        chosen=1, faster=without > MARGIN * ours, slower=ours > MARGIN * without
                    )
    print(f"{'of ' + str(len(me.queries)) + ' queries':<26} chosen faster slower")
    for rule in RULES:
        print(f"{rule:<26}", *(f"{tally[rule][kind]:6}" for kind in ("chosen", "faster", "slower")))


if __name__ == "__main__":
    main()
