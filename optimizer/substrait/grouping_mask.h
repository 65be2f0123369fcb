#pragma once

#include <cstdint>

#include "optimizer/ir/operators.h"

// How DataFusion tells the grouping set of a row.

namespace sextant::substrait {

inline constexpr size_t kMostMaskedKeys = 62;

// A bit for each key that the set leaves out, the first key's highest.
inline int64_t mask_of_absent(ColumnList keys, const ColumnSet& set) {
  int64_t mask = 0;
  for (const ColumnId key : keys) mask = (mask * 2) + (set.contains(key) ? 0 : 1);
  return mask;
}

}  // namespace sextant::substrait
