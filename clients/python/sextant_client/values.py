"""Converts Python values to the API's Value messages."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

from sextant.v1 import types_pb2 as types
from sextant.v1.types_pb2 import DataType, Interval, Value

from sextant_client.column_types import MAX_DECIMAL_DIGITS

Scalar = bool | int | float | Decimal | str | bytes | date | time | timedelta | None


def to_value(value: Scalar) -> Value:
    """A string is sent untyped, and takes the type that its context in the query needs."""
    match value:
        case None:
            return Value()
        case bool():
            return Value(boolean=value)
        case int():
            return Value(integer=value) if -(2**63) <= value < 2**63 else _exact(Decimal(value))
        case float():
            return Value(floating=value)
        case Decimal():
            return _exact(value)
        case str():
            return Value(text=value)
        case bytes():
            return Value(binary=value)
        case datetime():
            kind = types.TYPE_ID_TIMESTAMP_TZ if value.tzinfo else types.TYPE_ID_TIMESTAMP
            return Value(type=DataType(id=kind), text=value.isoformat(" "))
        case date():
            return Value(type=DataType(id=types.TYPE_ID_DATE), text=value.isoformat())
        case time():
            return Value(type=DataType(id=types.TYPE_ID_TIME), text=value.isoformat())
        case timedelta():
            micros = value.seconds * 1_000_000 + value.microseconds
            return Value(interval=Interval(days=value.days, micros=micros))
    raise TypeError(f"a {type(value).__name__} is not a SQL value")


def _exact(number: Decimal) -> Value:
    text = f"{number:f}"
    whole, _, fraction = text.lstrip("-0").partition(".")
    digits = max(len(whole) + len(fraction), 1)
    if not number.is_finite() or digits > MAX_DECIMAL_DIGITS:
        raise ValueError(f"{text} is not a decimal of at most {MAX_DECIMAL_DIGITS} digits")
    kind = DataType(id=types.TYPE_ID_DECIMAL, precision=digits, scale=len(fraction))
    return Value(type=kind, text=text)
