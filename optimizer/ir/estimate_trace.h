#pragma once

#include <string>
#include <string_view>

#include "optimizer/ir/expr.h"

namespace sextant {

// Where one estimate came from.
struct TracedEstimate {
  std::string table;        // several for a join; empty if the rows are not a table's
  std::string_view column;  // empty unless the estimate is about one
  ExprList predicate;       // empty for a whole table
  std::string_view method;
  double normal = 0;        // rows, by the statistics as they were observed
  double compensation = 0;  // rows predicted to have arrived since
};

}  // namespace sextant
