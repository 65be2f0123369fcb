#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "optimizer/estimate/estimate.h"
#include "optimizer/types/vector.h"

namespace sextant {

// A sample of the values of a join key, with the rows that each joined column has at each of them
// before any filter. It holds every column's frequent values, and then those in their distinct
// sketches. For orders.customer and tickets.customer, one witness may be customer 7, with 5,000
// and 1,000 rows.
struct Witnesses {
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Column {
    const DistinctSketch* sketch = nullptr;
    double other_values = 0;    // the number of distinct values that are not frequent
    double rows_per_other = 0;  // the mean rows of one such value
    std::vector<float> rows;    // the column's rows for each witness
    mutable std::vector<uint32_t> witness_of_sampled_row;
  };

  // Witnesses depend only on the statistics, and listing them takes as long as planning a query. So
  // each thread caches its recent results. A result must not be used by another thread.
  static std::shared_ptr<const Witnesses> of(std::span<const ColumnEstimate> keys);

  uint32_t find(uint64_t hash) const;
  // The witness of each value in the column's row sample, or kNone.
  std::span<const uint32_t> of_rows(const Column& column, const Vector& sample) const;

  std::vector<Column> columns;
  std::vector<uint64_t> hashes;
  size_t frequent = 0;  // how many leading witnesses are frequent values, each with weight 1
  absl::flat_hash_map<uint64_t, uint32_t> by_hash;
};

}  // namespace sextant
