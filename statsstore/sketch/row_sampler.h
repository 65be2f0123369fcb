#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "optimizer/catalog/row_sample.h"

namespace sextant {

// Draws a uniform sample of rows in one pass (bottom-k sampling). Each row comes with a lot, which
// is a pseudo-random number, and the rows with the lowest lots are kept.
class RowSampler {
 public:
  // Only the listed `columns` are kept.
  RowSampler(const Table& table, std::vector<Ordinal> columns);

  void add(const Batch& batch, std::span<const uint64_t> lots);
  // Returns the kept rows in order of lot. The result may be too large to store in statistics: see
  // fit_sample().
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

// Cuts the sample to its size limit, and to at most `most_rows` rows. Columns so wide that few rows
// would fit are dropped. Returns null if no column is left.
std::shared_ptr<const RowSample> fit_sample(const RowSample& sample, size_t most_rows = SIZE_MAX);

// Returns a uniform sample of the union of two sets of rows, given each set's sample and row count.
std::shared_ptr<const RowSample> merge_samples(const RowSample& a, double a_rows,
                                               const RowSample& b, double b_rows);

}  // namespace sextant
