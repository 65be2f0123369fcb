#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "optimizer/explain/plan_text.h"
#include "optimizer/types/error.h"
#include "optimizer/types/vector.h"

namespace sextant::exec {

struct QueryOutcome {
  std::optional<Error> error;
  uint64_t rows = 0;
  size_t peak_memory = 0;            // bytes
  uint64_t spilled = 0;              // bytes
  std::vector<NodeActuals> actuals;  // indexed by node id; empty unless collect_actuals was set
};

// Receives a query's result. Calls come from the pool's threads, one at a time, and must not block.
class ResultSink {
 public:
  virtual ~ResultSink() = default;

  // Takes the next batch, which is never empty. It has a flat vector for each of the plan's result
  // columns, valid until this returns. Returning false pauses the query until Query::resume(),
  // which may be called even before this returns. An exception fails the query.
  virtual bool consume(const Batch& batch) = 0;
  // The last call. It is made once, after the query has released its memory and its place in the
  // pool. While the query is paused, it is made only for a failure.
  virtual void finish(QueryOutcome outcome) = 0;
};

}  // namespace sextant::exec
