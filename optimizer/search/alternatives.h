#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>

#include "optimizer/estimate/estimate.h"
#include "optimizer/ir/physical.h"

namespace sextant {

// Says that a top-k above will pass a bound on this column down to the column's scan.
struct ExpectedBound {
  ColumnId column = kNoColumn;
  double k = 0;
  ColumnSet group_keys;  // set if the top-k counts groups of these keys instead of rows
};

// What a consumer needs from a node, and what would help it. SELECT k, sum(x) ... GROUP BY k needs
// the columns k and x, and may save work if its input is already hashed or ordered on k.
struct Demand {
  ColumnSet columns;
  ColumnSet hashed_on;   // rows hashed on some of these may save it a motion
  ColumnSet ordered_by;  // rows in an order that starts with one of these may save it work
  std::optional<ExpectedBound> bound;
};

// The plans for one logical node: the cheapest for each locus and order that its consumer can use.
struct Alternatives {
  Estimate estimate;
  absl::InlinedVector<const PlanNode*, 4> plans;
};

}  // namespace sextant
