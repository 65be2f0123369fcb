#pragma once

#include <cstdint>

#include "optimizer/ir/operators.h"

// The bit mask by which DataFusion identifies a row's grouping set.

namespace sextant::substrait {

inline constexpr size_t kMostMaskedKeys = 62;

// Sets a bit for each key that the set leaves out, with the first key as the highest bit. For the
// keys (a, b, c) and the set (a), the mask is 0b011.
inline int64_t mask_of_absent(ColumnList keys, const ColumnSet& set) {
  int64_t mask = 0;
  for (const ColumnId key : keys) mask = (mask * 2) + (set.contains(key) ? 0 : 1);
  return mask;
}

}  // namespace sextant::substrait
