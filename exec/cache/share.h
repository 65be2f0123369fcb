#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "exec/data/row_buffer.h"
#include "optimizer/catalog/table.h"

namespace sextant::exec {

// Selects the rows of a table that belong to one segment of a cluster. For a table hashed on id,
// those are the rows whose id hashes to that segment. A default Share has all the rows.
class Share {
 public:
  Share() = default;
  Share(const Distribution& distribution, uint32_t segment, uint32_t segments);

  bool is_whole() const { return segments_ == 1; }
  uint32_t segment() const { return segment_; }
  uint32_t segments() const { return segments_; }
  // The distribution key, whose hash decides a row's segment. Empty if rows are not hashed.
  std::span<const Ordinal> columns() const { return columns_; }

  // Returns those of `rows` that belong to the segment. `keys` has the values of columns(), and row
  // 0 is at `first_position` in the table. See select_where for `out`.
  Selection select(Columns keys, uint64_t first_position, Selection rows, uint32_t* out);

 private:
  uint32_t segment_ = 0;
  uint32_t segments_ = 1;
  std::span<const Ordinal> columns_;
  std::vector<uint64_t> hashes_;
  std::vector<uint32_t> scratch_;
};

}  // namespace sextant::exec
