#pragma once

#include <cstdint>
#include <limits>

#include "exec/pipeline/query_context.h"

namespace sextant::exec {

// The rows [first, end) that a Limit keeps, counting from 0. LIMIT 10 OFFSET 5 keeps [5, 15).
struct RowRange {
  static constexpr uint64_t kNoEnd = std::numeric_limits<uint64_t>::max();

  uint64_t first = 0;
  uint64_t end = kNoEnd;
};

// Throws InvalidArgument for a negative count or offset.
RowRange rows_kept(const Limit& limit, const QueryContext& context);

}  // namespace sextant::exec
