#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "optimizer/types/vector.h"

namespace sextant::exec {

// Whether values of the type are stored as 32- or 64-bit integers, as integers, dates, times and
// short decimals are.
inline bool is_held_as_integer(DataType type) {
  const Representation representation = type.representation();
  return representation == Representation::Int32 || representation == Representation::Int64;
}

// Calls `body(at)`, where `at(row)` returns the row's stored integer. The column must be held as
// integers. `body` is compiled for each width and encoding, so `at` inlines into a tight loop.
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

// Returns how far `value` is above `base`. A value below `base` wraps around to a distance beyond
// the end of any range that starts there, so one comparison tests both ends of a range.
constexpr uint64_t distance_from(int64_t base, int64_t value) {
  return static_cast<uint64_t>(value) - static_cast<uint64_t>(base);
}

// Returns those of `rows` that pass the test, using a loop without branches. The result is `rows`
// itself if all pass, and otherwise refers to `out`. `out` needs room for all of `rows`, and may be
// the array that `rows` refers to.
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
