#pragma once

#include <cstddef>
#include <vector>

#include <memory>
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// A value is rare if a uniform sample is expected to have fewer than this many rows with it.
inline constexpr double kRareSampledRows = 4;

// A uniform random sample of a table's rows. The rows are in random order, so any prefix is a
// uniform sample too. They are users' data.
struct RowSample {
  size_t size = 0;
  // One buffer for each column of the table. It is empty if the column was not sampled.
  std::vector<VectorBuffer> columns;
  // Extra rows for the rare values of columns with few distinct values, which the uniform sample
  // would miss. These rows are not a uniform sample. May be null.
  std::shared_ptr<const RowSample> rare;

  bool has(Ordinal column) const {
    return size > 0 && column < columns.size() && columns[column].size() == size;
  }
};

}  // namespace sextant
