"""Infers the type of a column that is written as text: in CSV, or in the names of folders."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
# A column gets the first kind whose pattern all its values match.
_SPELLINGS = {
    "number": r"[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|(?i:nan|inf|infinity))",
    "date": _DATE,
    "timestamp": rf"{_DATE}([ T]{_TIME})?",
    "zoned": rf"{_DATE}[ T]{_TIME}(Z|[-+]\d\d(:?\d\d)?)",
    "time": _TIME,
    "boolean": r"(?i:true|false)",
}
_TYPES = {
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "zoned": pa.timestamp("us", "UTC"),
    "time": pa.time64("us"),
    "boolean": pa.bool_(),
}
# As a number, 02134, +4930123456 or 12e3 would lose its spelling.
_CODE = r"^([-+]?0\d|\+\d{7}|[-+]?\d\d+[eE])"
_MISSING = r"(?i)^(null|na|#?n/a|\\N)$"  # words that mean NULL, except in a text column
_INT64_DIGITS, _DOUBLE_DIGITS, _DECIMAL_DIGITS, _AMOUNT_PLACES = 18, 15, 38, 6


@dataclass
class TextSurvey:
    """Examines all of a column's values, and then chooses a type that changes none of them."""

    fitting: list[str] = field(default_factory=lambda: list(_SPELLINGS))
    is_empty: bool = True
    whole_digits: int = 0
    places: set[int] = field(default_factory=set)
    has_exponent: bool = False
    is_finite: bool = True
    has_trailing_zero: bool = False
    has_missing: bool = False  # some value is a word for NULL, such as NA

    def add(self, texts: pa.Array) -> None:
        self.has_missing |= _any_match(texts, _MISSING)
        texts = _without_missing(texts).drop_null()
        if not len(texts):
            return
        self.is_empty = False
        self.fitting = [kind for kind in self.fitting if _all_fit(texts, kind)]
        if "number" in self.fitting:
            parts = pc.extract_regex(texts, r"^[-+]?0*(?P<whole>\d*)\.?(?P<places>\d*)")
            self.whole_digits = max(
                self.whole_digits, pc.max(pc.utf8_length(parts.field(0))).as_py()
            )
            self.places |= set(pc.utf8_length(parts.field(1)).unique().to_pylist())
            self.has_exponent |= _any_match(texts, "[eE]")
            self.is_finite &= not _any_match(texts, "[nN]")
            self.has_trailing_zero |= _any_match(texts, r"\.\d*0$")

    def type(self) -> pa.DataType:
        if self.is_empty or not self.fitting:
            return pa.string()
        if self.fitting[0] != "number":
            return _TYPES[self.fitting[0]]
        places = max(self.places)
        digits = self.whole_digits + places
        if self.has_exponent or not self.is_finite:
            return pa.float64()
        if digits > _DECIMAL_DIGITS:
            return pa.string()
        if places == 0 and digits <= _INT64_DIGITS:
            return pa.int64()
        # Zeros that pad all values to one scale mark a decimal, since floats are not printed that
        # way.
        has_fixed_scale = len(self.places) == 1 and self.has_trailing_zero
        if places > _AMOUNT_PLACES and self.whole_digits <= _DOUBLE_DIGITS and not has_fixed_scale:
            return pa.float64()
        return pa.decimal128(_INT64_DIGITS if digits <= _INT64_DIGITS else _DECIMAL_DIGITS, places)


def from_text(texts: pa.Array, kind: pa.DataType) -> pa.Array:
    if kind != pa.string():
        texts = _without_missing(texts)
    if pa.types.is_time(kind):
        day = pc.binary_join_element_wise("1970-01-01", texts, " ")
        return day.cast(pa.timestamp("us")).cast(kind)
    if pa.types.is_integer(kind):
        texts = pc.utf8_rtrim(pc.utf8_ltrim(texts, "+"), ".")
    return texts.cast(kind)


def _without_missing(texts: pa.Array) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(texts, _MISSING), None, texts)


def _any_match(texts: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())


def _all_fit(texts: pa.Array, kind: str) -> bool:
    if not pc.all(pc.match_substring_regex(texts, f"^({_SPELLINGS[kind]})$")).as_py():
        return False
    if kind == "number":
        return not _any_match(texts, _CODE)
    try:
        from_text(texts, _TYPES[kind])
    except pa.ArrowInvalid:
        return False  # such as the 30th of February
    return True
