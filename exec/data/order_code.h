#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "optimizer/ir/operators.h"
#include "optimizer/types/vector.h"

// Every value has a 64-bit order code, and a lesser value never has a greater code. What is held as
// an integer is its own code; different strings or long decimals may share one. So block bounds,
// runtime filters and top-k bounds are all ranges of integers, whatever the type.

namespace sextant::exec {

inline constexpr int64_t kLeastCode = std::numeric_limits<int64_t>::min();
inline constexpr int64_t kGreatestCode = std::numeric_limits<int64_t>::max();

// Both ends are included.
struct CodeRange {
  int64_t low = kLeastCode;
  int64_t high = kGreatestCode;

  static constexpr CodeRange none() { return {kGreatestCode, kLeastCode}; }

  bool empty() const { return low > high; }
  bool contains(int64_t code) const { return low <= code && code <= high; }
  bool contains(CodeRange other) const { return low <= other.low && other.high <= high; }
  bool overlaps(CodeRange other) const { return !(*this & other).empty(); }

  friend CodeRange operator&(CodeRange a, CodeRange b) {
    return {std::max(a.low, b.low), std::min(a.high, b.high)};
  }
  // The least range around both.
  friend CodeRange operator|(CodeRange a, CodeRange b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
  }
};

int64_t order_code(double value);
// Not of NULL.
int64_t order_code(const Value& value);

// Of the rows that are not NULL.
CodeRange code_range(const Vector& column);

// Those of `rows` that are not NULL and have a code in the range, as select_where gives them.
Selection select_in_range(const Vector& column, CodeRange range, Selection rows, uint32_t* out);
// As above, but NULLs pass.
Selection select_in_range_or_null(const Vector& column, CodeRange range, Selection rows,
                                  uint32_t* out);

// Writes a rank for each row: a row that sorts earlier never has a greater one.
void sort_ranks(const Vector& column, SortKey key, int64_t* ranks);

}  // namespace sextant::exec
