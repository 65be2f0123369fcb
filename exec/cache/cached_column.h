#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "exec/cache/column_source.h"
#include "exec/data/memory.h"
#include "exec/data/order_code.h"

namespace sextant::exec {

inline constexpr size_t kBlockRows = 4096;

struct ValueSummary {
  CodeRange range = CodeRange::none();
  bool has_nulls = false;
};

// One decoded column of one data file. It records the minimum and maximum of each block of
// kBlockRows rows, so that a scan can skip blocks.
class CachedColumn {
 public:
  CachedColumn(DecodedColumn decoded, MemoryBudget& budget);

  const Vector& rows() const { return rows_; }
  const ValueSummary& whole() const { return whole_; }
  const ValueSummary& block_of(size_t row) const { return blocks_[row / kBlockRows]; }

 private:
  DecodedColumn decoded_;
  Reservation reservation_;
  Vector rows_;
  ValueSummary whole_;
  std::vector<ValueSummary> blocks_;
};

// The cache does not evict a column while such a pointer to it exists.
using PinnedColumn = std::shared_ptr<const CachedColumn>;

std::vector<Vector> vectors_of(std::span<const PinnedColumn> columns);

}  // namespace sextant::exec
