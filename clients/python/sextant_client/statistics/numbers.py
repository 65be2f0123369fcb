"""Statistics written as plain Python data."""

from collections.abc import Mapping
from typing import Any

from sextant.v1.summary_pb2 import TableStatistics

from sextant_client.values import to_value

_VALUE_FIELDS = {"min", "max", "value", "upper"}


def read_numbers(numbers: Mapping[str, Any]) -> TableStatistics:
    """The mapping has the fields of TableStatistics, with plain Python values, as in "min": 1."""
    columns = {name: _with_values(fields) for name, fields in numbers.get("columns", {}).items()}
    return TableStatistics(**{**numbers, "columns": columns})


def _with_values(fields: Mapping[str, Any]) -> dict[str, Any]:
    converted = dict(fields)
    for name, content in fields.items():
        if name in _VALUE_FIELDS:
            converted[name] = None if content is None else to_value(content)
        elif name in ("frequent_values", "histogram"):
            converted[name] = [_with_values(entry) for entry in content]
    return converted
