#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "optimizer/catalog/row_sample.h"
#include "statsstore/sketch/column_sketch.h"

namespace sextant {

// Collects example rows for values that a uniform sample would miss, such as a status that 20 rows
// in a million have. Which values are rare is known only at the end, so this keeps the first rows
// of every value, in each column that has few distinct values.
class RareRows {
 public:
  // Only the listed `columns` are examined and kept.
  RareRows(const Table& table, std::vector<Ordinal> columns);

  // `sketches` has one sketch for each listed column. Each must just have been given this batch.
  void add(const Batch& batch, std::span<const ColumnSketch> sketches);

  // Returns the kept rows of the values that occur fewer than `rows` times, or null if there are
  // none. The first row of every value comes first, then the second row of every value, and so on.
  std::shared_ptr<const RowSample> with_fewer_than(double rows,
                                                   std::span<const ColumnSketch> sketches) const;

 private:
  struct Candidate {
    uint32_t rank = 0;  // how many earlier rows have the same value
    uint32_t row = 0;
    uint32_t position = 0;  // the column's index in `columns_`
    uint32_t entry = 0;     // the value's index in that column's counter
  };

  std::vector<Ordinal> columns_;
  std::vector<Candidate> candidates_;
  RowSample rows_;
};

}  // namespace sextant
