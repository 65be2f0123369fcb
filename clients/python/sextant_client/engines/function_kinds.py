"""Lists of window functions and aggregates, for engines whose catalogs do not describe them."""

from sextant.v1.catalog_pb2 import EngineCatalog

_WINDOWS = """cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank
rank_dense row_number"""
# The aggregates that return NULL over no rows. Any other may return a count or an empty list.
_NULL_OVER_NO_ROWS = """any_value arg_max arg_min avg bit_and bit_or bit_xor bool_and bool_or corr
covar_pop covar_samp first last listagg max max_by median min min_by mode quantile_cont
quantile_disc stddev stddev_pop stddev_samp string_agg sum var_pop var_samp variance"""

WINDOW_FUNCTIONS = frozenset(_WINDOWS.split())


def is_null_over_no_rows(overload: EngineCatalog.Overload) -> bool:
    return overload.built_in and overload.name in _NULL_OVER_NO_ROWS.split()
