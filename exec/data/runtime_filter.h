#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "exec/data/integer_set.h"
#include "exec/data/order_code.h"
#include "exec/data/row_buffer.h"

namespace sextant::exec {

// A summary of a join's build keys, with which a scan on the probe side drops rows that cannot
// match. It has the keys' range, and either their exact set, if they are dense integers, or a Bloom
// filter. It has no false negatives.
class RuntimeFilter {
 public:
  // `keys` has one vector of build keys from each instance of the join.
  RuntimeFilter(Columns keys, MemoryBudget& budget);

  CodeRange range() const { return range_; }
  // Returns those of `rows` whose value may be among the keys. See select_where for `out`.
  Selection select(const Vector& column, Selection rows, uint32_t* out,
                   std::vector<uint64_t>& hashes, std::vector<uint32_t>& scratch) const;

 private:
  CodeRange range_ = CodeRange::none();
  std::optional<IntegerSet> integers_;
  std::vector<uint64_t> bloom_;
  Reservation reservation_;
};

}  // namespace sextant::exec
