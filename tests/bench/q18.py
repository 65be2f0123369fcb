"""TPC-H's Q18 under three plans: hash joins, then index lookups, then a top-k bound as well."""

from tests.bench._race import PEER, loaded, options
from tests.support.tpc import tpch

QUALIFYING = "SELECT l_orderkey FROM lineitem GROUP BY l_orderkey HAVING sum(l_quantity) > {}"
QUERY = f"""
SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
FROM customer, orders, lineitem
WHERE o_orderkey IN ({QUALIFYING}) AND c_custkey = o_custkey AND o_orderkey = l_orderkey
GROUP BY c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice
ORDER BY o_totalprice DESC, o_orderdate
LIMIT 100
"""
LOOKUPS = "index lookups"
DEFAULT = "top-k bound (default)"
PLANS = {
    "hash joins": {"disabled_rules": "top_k_pushdown,lookup_join"},
    LOOKUPS: {"disabled_rules": "top_k_pushdown"},
    DEFAULT: {},
}
# At scale factor 1: enough orders qualify for a bound to form; too few do; none does.
THRESHOLDS = (272, 300, 350)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--plans", action="store_true", help="show each plan with its actual rows")
    arguments = parser.parse_args()
    with loaded(tpch(arguments.scale), arguments) as race:
        client = race.server.client
        for threshold in THRESHOLDS:
            sql = QUERY.format(threshold)
            orders = client.execute(QUALIFYING.format(threshold)).num_rows
            print(f"Threshold {threshold}: {orders:,} orders qualify")
            times = race.milliseconds(sql, PLANS)
            for name, time in times.items():
                print(f"  {name:<24}{time:>8.1f} ms")
                if arguments.plans and name in PLANS:
                    for (line,) in client.rows(f"EXPLAIN ANALYZE {sql}", **PLANS[name]):
                        print(f"    {line}")
            print(
                f"  The default plan is {times[LOOKUPS] / times[DEFAULT]:.2f} times as fast as "
                f"without the bound, and {times[PEER] / times[DEFAULT]:.2f} times as fast as {PEER}"
            )


if __name__ == "__main__":
    main()
