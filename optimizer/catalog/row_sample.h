#pragma once

#include <cstddef>
#include <vector>

#include <memory>
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// A value is rare if a sample is expected to have fewer rows of it.
inline constexpr double kRareSampledRows = 4;

// A table's rows, each as likely to be here as any other and in random order, so that the first few
// are a sample too. They are users' data.
struct RowSample {
  size_t size = 0;
  std::vector<VectorBuffer> columns;  // one for each of the table's; empty if it was left out
  // Some rows for each value that is too rare to be among those above, of columns with few values.
  // They are in no way uniform. May be null.
  std::shared_ptr<const RowSample> rare;

  bool has(Ordinal column) const {
    return size > 0 && column < columns.size() && columns[column].size() == size;
  }
};

}  // namespace sextant
