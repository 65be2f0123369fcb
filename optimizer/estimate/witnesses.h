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
    double other_values = 0;    // that are not frequent
    double rows_per_other = 0;  // of those
    std::vector<float> rows;    // for each witness
    mutable std::vector<uint32_t> witness_of_sampled_row;
  };

  // They follow from the statistics alone, and listing them takes as long as planning a query. So
  // each thread remembers its last few results, which no other thread may use.
  static std::shared_ptr<const Witnesses> of(std::span<const ColumnEstimate> keys);

  uint32_t find(uint64_t hash) const;
  // The witness of each value in the column's row sample, or kNone.
  std::span<const uint32_t> of_rows(const Column& column, const Vector& sample) const;

  std::vector<Column> columns;
  std::vector<uint64_t> hashes;
  size_t frequent = 0;  // the first so many each stand only for themselves
  absl::flat_hash_map<uint64_t, uint32_t> by_hash;
};

}  // namespace sextant
