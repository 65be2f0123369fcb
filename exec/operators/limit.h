#pragma once

#include <cstdint>
#include <limits>

#include "exec/pipeline/query_context.h"

namespace sextant::exec {

// The rows that a Limit keeps, counting from 0.
struct RowRange {
  static constexpr uint64_t kNoEnd = std::numeric_limits<uint64_t>::max();

  uint64_t first = 0;
  uint64_t end = kNoEnd;
};

// Throws InvalidArgument for a negative count or offset.
RowRange rows_kept(const Limit& limit, const QueryContext& context);

}  // namespace sextant::exec
