#pragma once

#include <cstddef>
#include <vector>

#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// A table's rows, each as likely to be here as any other and in random order, so that the first few
// are a sample too. They are users' data.
struct RowSample {
  size_t size = 0;
  std::vector<VectorBuffer> columns;  // one for each of the table's; empty if it was left out

  bool has(Ordinal column) const {
    return size > 0 && column < columns.size() && columns[column].size() == size;
  }
};

}  // namespace sextant
