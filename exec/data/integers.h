#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "optimizer/types/vector.h"

namespace sextant::exec {

// Integers, dates, times and short decimals: all that is held as a 32- or 64-bit integer.
inline bool is_held_as_integer(DataType type) {
  const Representation representation = type.representation();
  return representation == Representation::Int32 || representation == Representation::Int64;
}

// Calls `body(at)`, where `at(row)` gives the slot of such a column and inlines into a tight loop.
template <typename Body>
decltype(auto) with_integers(const Vector& column, Body body) {
  const auto typed = [&](const auto* values) -> decltype(auto) {
    if (column.is_flat()) return body([values](size_t row) -> int64_t { return values[row]; });
    if (column.is_constant()) return body([values](size_t) -> int64_t { return values[0]; });
    return body([values, indices = column.indices()](size_t row) -> int64_t {
      return values[indices[row]];
    });
  };
  if (column.type().representation() == Representation::Int32) {
    return typed(column.values<int32_t>());
  }
  return typed(column.values<int64_t>());
}

// How far `value` is above `base`. One below it wraps round to a distance past any that is in use.
constexpr uint64_t distance_from(int64_t base, int64_t value) {
  return static_cast<uint64_t>(value) - static_cast<uint64_t>(base);
}

// Writes those of `rows` that pass to `out`, which may be where `rows` is, without branching.
template <typename Test>
Selection select_where(Selection rows, uint32_t* out, Test passes) {
  const size_t size = rows.size();
  size_t count = 0;
  if (const uint32_t* list = rows.data()) {
    for (size_t i = 0; i < size; ++i) {
      const uint32_t row = list[i];
      out[count] = row;
      count += static_cast<size_t>(passes(row));
    }
  } else {
    for (uint32_t row = 0; row < size; ++row) {
      out[count] = row;
      count += static_cast<size_t>(passes(row));
    }
  }
  return count == size ? rows : Selection(out, count);
}

}  // namespace sextant::exec
