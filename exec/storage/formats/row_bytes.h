#pragma once

#include <algorithm>
#include <cstddef>

#include "optimizer/types/vector.h"

namespace sextant {

// What the rows would take if they were copied: their slots, and the bytes of their long strings.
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

// Some first rows that take no more than `bytes`, and at least one.
inline Batch leading_rows(Batch batch, size_t bytes) {
  while (batch.size > 1 && row_bytes(batch) > bytes) batch = slice_rows(batch, 0, batch.size / 2);
  return batch;
}

// Cuts a batch into slices of at most so many rows and bytes, but of one row at least.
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
