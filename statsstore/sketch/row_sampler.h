#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "optimizer/catalog/row_sample.h"

namespace sextant {

// Keeps the rows that draw the lowest lots.
class RowSampler {
 public:
  // Of the table's columns, those listed.
  RowSampler(const Table& table, std::vector<Ordinal> columns);

  void add(const Batch& batch, std::span<const uint64_t> lots);
  // In the order of their lots. Larger than statistics may hold: see fit_sample().
  RowSample sample() const;

 private:
  std::vector<uint32_t> lowest_rows(size_t count) const;
  void shrink();

  std::vector<Ordinal> columns_;
  RowSample rows_;
  std::vector<uint64_t> lots_;
  uint64_t highest_lot_ = UINT64_MAX;
  size_t capacity_;
};

RowSample rows_of(const RowSample& sample, Selection rows);

// As much of the sample as there is room for, with at most `most_rows`. Columns so wide that they
// would leave few rows are dropped. Null if nothing is left.
std::shared_ptr<const RowSample> fit_sample(const RowSample& sample, size_t most_rows = SIZE_MAX);

// A sample of two sets of rows, from a sample and the row count of each.
std::shared_ptr<const RowSample> merge_samples(const RowSample& a, double a_rows,
                                               const RowSample& b, double b_rows);

}  // namespace sextant
