#pragma once

#include <algorithm>
#include <cstddef>

#include "optimizer/types/vector.h"

namespace sextant {

// The bytes that a copy of the rows would take: their fixed-width values, and their long strings.
inline size_t row_bytes(const Batch& batch) {
  size_t bytes = 0;
  for (const Vector& column : batch.columns) {
    bytes += column.size() * slot_width(column.type());
    if (column.type().representation() != Representation::String) continue;
    size_t long_bytes = 0;
    for_each_valid<StringRef>(column, [&](size_t, const StringRef& text) {
      long_bytes += text.size() * static_cast<size_t>(!text.is_inline());
    });
    bytes += long_bytes;
  }
  return bytes;
}

inline Batch slice_rows(const Batch& batch, size_t first, size_t count) {
  Batch slice{.size = count};
  for (const Vector& column : batch.columns) slice.columns.push_back(column.slice(first, count));
  return slice;
}

// Returns a prefix of the batch that takes at most `bytes`, but has at least one row. It is found
// by halving, so it may not be the longest such prefix.
inline Batch leading_rows(Batch batch, size_t bytes) {
  while (batch.size > 1 && row_bytes(batch) > bytes) batch = slice_rows(batch, 0, batch.size / 2);
  return batch;
}

// Calls `visit` for consecutive slices of the batch, each within `most_rows` and `most_bytes`. A
// single row that exceeds `most_bytes` is a slice of its own.
template <typename Visit>
void for_each_slice(const Batch& batch, size_t most_rows, size_t most_bytes, const Visit& visit) {
  for (size_t first = 0; first < batch.size;) {
    const Batch slice =
        leading_rows(slice_rows(batch, first, std::min(most_rows, batch.size - first)), most_bytes);
    visit(slice);
    first += slice.size;
  }
}

}  // namespace sextant
