#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "optimizer/ir/operators.h"
#include "optimizer/types/vector.h"

// Every value has a 64-bit order code, such that a < b implies code(a) <= code(b). A value that is
// stored as an integer is its own code. Different strings or long decimals may share a code:
// 'customer1' and 'customer2' do, since only a string's first eight bytes count. With these codes,
// block bounds, runtime filters and top-k bounds are all ranges of integers, whatever the column's
// type.

namespace sextant::exec {

inline constexpr int64_t kLeastCode = std::numeric_limits<int64_t>::min();
inline constexpr int64_t kGreatestCode = std::numeric_limits<int64_t>::max();

// A range of order codes that includes both its ends.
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
  // The smallest range that contains both.
  friend CodeRange operator|(CodeRange a, CodeRange b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
  }
};

int64_t order_code(double value);
// `value` must not be NULL.
int64_t order_code(const Value& value);

// Returns the range of the column's codes, ignoring NULLs.
CodeRange code_range(const Vector& column);

// Returns those of `rows` that are not NULL and have a code in the range. See select_where for
// `out`.
Selection select_in_range(const Vector& column, CodeRange range, Selection rows, uint32_t* out);
// As above, but NULLs pass.
Selection select_in_range_or_null(const Vector& column, CodeRange range, Selection rows,
                                  uint32_t* out);

// Writes each row's sort rank: its order code, adjusted for the key's direction and its placement
// of NULLs. A row that sorts earlier never has a greater rank.
void sort_ranks(const Vector& column, SortKey key, int64_t* ranks);

}  // namespace sextant::exec
