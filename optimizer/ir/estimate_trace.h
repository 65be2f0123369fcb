#pragma once

#include <string>
#include <string_view>

#include "optimizer/ir/expr.h"

namespace sextant {

// Where one estimate came from.
struct TracedEstimate {
  // The table's name, or several names for a join. It is empty if the rows are not a table's.
  std::string table;
  std::string_view column;  // empty unless the estimate is about one column
  ExprList predicate;       // empty for a whole table
  std::string_view method;
  double normal = 0;        // rows according to the statistics as they were taken
  double compensation = 0;  // rows predicted to have arrived since
};

}  // namespace sextant
