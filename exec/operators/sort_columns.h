#pragma once

#include <vector>

#include "exec/data/sorter.h"
#include "exec/operators/builder.h"

namespace sextant::exec {

// Pairs each key of the order with its column in `rows`.
inline std::vector<SortColumn> sort_columns(const Batch& rows, const Layout& layout, Order order) {
  std::vector<SortColumn> columns;
  for (const SortKey& key : order) {
    columns.push_back({rows.columns[position_in(layout, key.column)], key});
  }
  return columns;
}

}  // namespace sextant::exec
