"""The public plans that do not say what their SQL says: why, and SQL for what they do say."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Deviation:
    reason: str
    # Patterns to replace in the SQL, once each. With none, the plan is not valid.
    edits: dict[str, str] | None = None


_LOST_CORRELATION = "an outer column is written as a field of the subquery's own input"
_WRONG_NATION = "the second nation is joined, and named, by fields of the first table"
_ONE_SET = "all the grouping sets are merged into one"
_NO_FETCH = "FETCH is left out"
_NO_DDL = "a statement is written as a read of no rows"

DEVIATIONS = {
    "q13-duckdb_plan": Deviation("NOT LIKE is written as <>", {"NOT LIKE": "<>"}),
    "tpc_h02": Deviation(
        f"{_LOST_CORRELATION}; the size is 25",
        {"p_size = 15": "p_size = 25", r"p_partkey = ps_partkey(?!.*p_partkey = )": "true"},
    ),
    "tpc_h03": Deviation(
        "the revenue is the last column",
        {r"(sum\(.*? AS revenue),(.*?o_shippriority)": r"\2, \1"},
    ),
    "tpc_h04": Deviation(_LOST_CORRELATION, {"l_orderkey = o_orderkey": "true"}),
    "tpc_h07": Deviation(
        _WRONG_NATION,
        {
            "n2.n_name AS": "s_name AS",
            "c_nationkey = n2.n_nationkey": "c_nationkey = s_suppkey",
            "n2.n_name = 'GERMANY'": "s_name = 'GERMANY'",
            "n2.n_name = 'FRANCE'": "s_name = 'FRANCE'",
        },
    ),
    "tpc_h08": Deviation(
        _WRONG_NATION,
        {"n2.n_name AS": "p_name AS", "s_nationkey = n2.n_nationkey": "s_nationkey = p_partkey"},
    ),
    "tpc_h09": Deviation("the pattern is in upper case", {"%green%": "%GREEN%"}),
    "tpc_h10": Deviation(
        "it is for another quarter, with the columns in another order",
        {
            r"(sum\(.*? AS revenue),.*?FROM": (
                r"c_acctbal, c_phone, n_name, c_address, c_comment, \1 FROM"
            ),
            "1993-10-01": "1993-01-01",
            "1994-01-01": "1993-04-01",
        },
    ),
    "tpc_h11": Deviation("0.0001 is cast to a decimal of two places", {r"0\.000100*": "0"}),
    "tpc_h17": Deviation(f"{_LOST_CORRELATION}, which has no such field"),
    "tpc_h20": Deviation(
        _LOST_CORRELATION,
        {
            "l_partkey = ps_partkey": "l_partkey = l_orderkey",
            "l_suppkey = ps_suppkey": "l_suppkey = l_partkey",
        },
    ),
    "tpc_h21": Deviation(
        _LOST_CORRELATION,
        {
            "l2.l_orderkey = l1.l_orderkey": "true",
            "l2.l_suppkey <> l1.l_suppkey": "l2.l_suppkey <> l2.l_quantity",
            "l3.l_orderkey = l1.l_orderkey": "true",
            "l3.l_suppkey <> l1.l_suppkey": "l3.l_suppkey <> l3.l_quantity",
        },
    ),
    "tpc_h22": Deviation(
        f"{_LOST_CORRELATION}; substrings start at 0",
        {
            "o_custkey = c_custkey": "o_custkey = o_orderkey",
            r"FROM 1 FOR 2\) IN": "FROM 1 FOR 1) IN",
        },
    ),
    "aggregate_with_group_by_cube-duckdb_plan": Deviation(_ONE_SET, {r"CUBE\((.*?)\)": r"\1"}),
    "aggregate_with_group_by_rollup-duckdb_plan": Deviation(_ONE_SET, {r"ROLLUP\((.*?)\)": r"\1"}),
    "aggregate_with_grouping_set-duckdb_plan": Deviation(
        _ONE_SET, {"GROUPING SETS.*": "L_LINENUMBER, L_ORDERKEY"}
    ),
    "union_distinct-duckdb_plan": Deviation(
        "UNION is written as UNION ALL", {"UNION": "UNION ALL"}
    ),
    "fetch-datafusion_plan": Deviation(_NO_FETCH, {"FETCH NEXT.*": ""}),
    "fetch_with_offset-datafusion_plan": Deviation(_NO_FETCH, {"FETCH NEXT.*": ""}),
    "create_table-datafusion_plan": Deviation(_NO_DDL, {".+": "SELECT 1 LIMIT 0"}),
    "drop_table-datafusion_plan": Deviation(_NO_DDL, {".+": "SELECT 1 LIMIT 0"}),
}
