"""A column's values in the plain form in which they are counted, ordered and hashed."""

import math
import struct
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from sextant.v1 import types_pb2 as types
from sextant.v1.summary_pb2 import ColumnStatistics
from sextant.v1.types_pb2 import DataType, Value

from sextant_client.column_types import ARROW_TYPES, MAX_DECIMAL_DIGITS
from sextant_client.statistics.value_lists import LONGEST_LISTED

_LONGEST_SAMPLED = 1000  # characters
MICROS_PER_HOUR = 3_600_000_000
_MICROS_PER_DAY = 24 * MICROS_PER_HOUR
_INT64_DIGITS = 18
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896  # of the years 1 and 9999
_TIMESTAMPS = (types.TYPE_ID_TIMESTAMP, types.TYPE_ID_TIMESTAMP_TZ)
_FLOATS = (types.TYPE_ID_FLOAT32, types.TYPE_ID_FLOAT64)


class Coding:
    """Converts one type's values to and from their plain form.

    In the plain form, booleans, dates, times and unscaled decimals are integers. For example, 1.50
    in a decimal(5, 2) is 150, and the date 1970-01-03 is 2.
    """

    def __init__(self, kind: DataType) -> None:
        self.kind = kind
        self.is_decimal = kind.id == types.TYPE_ID_DECIMAL
        self.is_text = kind.id == types.TYPE_ID_STRING
        self.is_point_in_time = kind.id == types.TYPE_ID_DATE or kind.id in _TIMESTAMPS
        # Whether the column's values are summarised. If not, only its NULLs are counted.
        self.is_counted = self.is_decimal or kind.id in ARROW_TYPES
        self.is_binary = kind.id == types.TYPE_ID_BINARY
        self._is_wide = self.is_decimal and kind.precision > _INT64_DIGITS

    def plain(self, values: pa.Array | pa.ChunkedArray) -> pa.Array:
        """Converts values to the plain form.

        An infinite date becomes the nearest that Sextant holds.
        """
        if isinstance(values, pa.ChunkedArray):
            values = values.combine_chunks()
        if pa.types.is_dictionary(values.type):
            values = values.dictionary_decode()
        if isinstance(values.type, pa.BaseExtensionType):
            is_uuid = values.type == pa.uuid() and self.is_text
            values = (
                pa.array([v and str(v) for v in values.to_pylist()], pa.string())
                if is_uuid
                else values.storage
            )
        if self.is_decimal:
            exact = values.cast(pa.decimal128(MAX_DECIMAL_DIGITS, self.kind.scale), safe=False)
            unscaled = exact.view(pa.decimal128(MAX_DECIMAL_DIGITS, 0))
            return unscaled if self._is_wide else unscaled.cast(pa.int64())
        if pa.types.is_timestamp(values.type) and values.type.unit == "ns":
            values = pc.floor_temporal(values.cast(pa.timestamp("ns")), unit="microsecond")
        options = pc.CastOptions(ARROW_TYPES[self.kind.id], allow_time_truncate=True)
        values = pc.cast(values, options=options)
        if self.kind.id in _FLOATS:
            # Adding zero turns -0 into 0.
            return pc.if_else(pc.is_nan(values), math.nan, pc.add(values.cast(pa.float64()), 0.0))
        if self.kind.id in (types.TYPE_ID_STRING, types.TYPE_ID_BINARY):
            return values
        if self.kind.id == types.TYPE_ID_DATE:
            return _within(values.cast(pa.int32()).cast(pa.int64()), _FIRST_DAY, _LAST_DAY + 1)
        integers = values.cast(pa.int64())
        if self.kind.id in _TIMESTAMPS:
            end = (_LAST_DAY + 1) * _MICROS_PER_DAY
            return _within(integers, _FIRST_DAY * _MICROS_PER_DAY, end)
        return integers

    def shortened(self, plain: pa.Array, length: int = _LONGEST_SAMPLED) -> pa.Array:
        if self.is_binary:
            return pc.binary_slice(plain, 0, length)
        return pc.utf8_slice_codeunits(plain, 0, length) if self.is_text else plain

    def value(self, plain: Any) -> Value:
        if self.is_decimal:
            return Value(text=self._decimal_text(plain))
        if self.is_text:
            return Value(text=plain[:LONGEST_LISTED])
        if self.is_binary:
            return Value(binary=plain[:LONGEST_LISTED])
        if self.kind.id == types.TYPE_ID_BOOL:
            return Value(boolean=bool(plain))
        return Value(floating=plain) if self.kind.id in _FLOATS else Value(integer=plain)

    def hashed_bytes(self) -> Callable[[Any], bytes]:
        """Returns a function that gives the bytes that the server's sketches hash for a value."""
        if self.is_text:
            return str.encode
        if self.is_binary:
            return bytes
        if self._is_wide:
            return _wide_bytes
        return struct.Struct("<d" if self.kind.id in _FLOATS else "<q").pack

    def sample(self, plain: pa.Array) -> ColumnStatistics.Sample:
        is_null = plain.is_null().to_pylist() if plain.null_count else []
        values = plain.drop_null().to_pylist()
        if self.is_binary:
            return ColumnStatistics.Sample(is_null=is_null, texts=[f"\\x{v.hex()}" for v in values])
        if self._is_wide or self.is_text:
            texts = values if self.is_text else map(self._decimal_text, values)
            return ColumnStatistics.Sample(is_null=is_null, texts=texts)
        if self.kind.id in _FLOATS:
            return ColumnStatistics.Sample(is_null=is_null, floats=values)
        return ColumnStatistics.Sample(is_null=is_null, integers=values)

    def _decimal_text(self, unscaled: int | Decimal) -> str:
        return f"{Decimal(f'{unscaled}e-{self.kind.scale}'):f}"


def total_bytes(plain: pa.Array) -> int | None:
    """The total length of text or binary values, or None for a type of fixed width."""
    if plain.type not in (pa.large_string(), pa.large_binary()):
        return None
    return pc.sum(pc.binary_length(plain)).as_py() or 0


def value_counts(plain: pa.Array) -> list[tuple[Any, int]]:
    """Each distinct non-NULL value, with its count."""
    values, counts = pc.value_counts(plain.drop_null()).flatten()
    return list(zip(values.to_pylist(), counts.to_pylist(), strict=True))


def _within(values: pa.Array, first: int, end: int) -> pa.Array:
    return pc.min_element_wise(
        pc.max_element_wise(values, first, skip_nulls=False), end - 1, skip_nulls=False
    )


def _wide_bytes(unscaled: Decimal) -> bytes:
    number = int(unscaled)
    return number.to_bytes(8 if -(2**63) <= number < 2**63 else 16, "little", signed=True)
