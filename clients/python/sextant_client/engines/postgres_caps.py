"""Caps a query by `statement_timeout`. A cancel request could come late, and hit the next one."""

import math

import psycopg
from psycopg.pq.abc import PGresult

from sextant_client.engines.caps import Cap, CapError

_GROWTH = 8  # the factor between a form's successive caps


def capping(cap: Cap) -> str:
    """Returns SQL that sets the cap for the current transaction.

    Its row holds the cap in milliseconds, or 0 for none, and whether the cap was fitted to the
    session's own time-out. A cap is at most half of that time-out, so that the two can be told
    apart. Under a `transaction_timeout` there is no cap, since any error would stop its timer.
    """
    wanted, least = math.ceil(cap.seconds * 1000), math.ceil(cap.least_seconds * 1000)
    fits_from = wanted * (_GROWTH if cap.stretches else 1)
    return f"""
        SELECT cap, cap = own / 2,
               set_config('statement_timeout', coalesce(nullif(cap, 0), own)::text, true)
        FROM date_part('epoch', current_setting('statement_timeout')::interval) AS seconds,
             CAST(seconds * 1000 AS int) AS own,
             CAST(CASE WHEN current_setting('transaction_timeout', true) <> '0' THEN 0
                       WHEN own = 0 THEN {wanted} WHEN own / 2 < {least} THEN 0
                       WHEN own / 2 < {fits_from} THEN own / 2 ELSE {wanted} END AS int) AS cap"""


def cap_error(setting: PGresult, error: psycopg.Error | None, seconds: float) -> CapError | None:
    """Returns a CapError if the query ran as long as its cap. `setting` is the result of `capping`.

    Even a success is then discarded, since a function may have caught the time-out and gone on.
    """
    applied = int(bytes(setting.get_value(0, 0) or b"0")) / 1000
    if not 0 < applied <= seconds or "user request" in str(error):
        return None
    return CapError(was_fitted=setting.get_value(0, 1) == b"t")
