#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "optimizer/catalog/row_sample.h"
#include "statsstore/sketch/column_sketch.h"

namespace sextant {

// Keeps the first rows of each value of the columns that have few values. Which of those values are
// rare is known only at the end.
class RareRows {
 public:
  // Of the table's columns, those listed.
  RareRows(const Table& table, std::vector<Ordinal> columns);

  // `sketches` has one for each of those columns, and each has just been given this batch.
  void add(const Batch& batch, std::span<const ColumnSketch> sketches);

  // Those of the values with fewer rows than this: the first of each, then the second, and so on.
  // Null if there are none.
  std::shared_ptr<const RowSample> with_fewer_than(double rows,
                                                   std::span<const ColumnSketch> sketches) const;

 private:
  struct Candidate {
    uint32_t rank = 0;  // among the rows of its value
    uint32_t row = 0;
    uint32_t position = 0;  // of its column, in `columns_`
    uint32_t entry = 0;     // of its value, in that column's counter
  };

  std::vector<Ordinal> columns_;
  std::vector<Candidate> candidates_;
  RowSample rows_;
};

}  // namespace sextant
