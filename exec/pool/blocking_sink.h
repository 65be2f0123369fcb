#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <limits>
#include <mutex>
#include <optional>

#include "exec/data/row_buffer.h"
#include "exec/pool/executor.h"

namespace sextant::exec {

// Passes a result to a thread that waits for it, and pauses the query when that thread lags.
class BlockingSink final : public ResultSink {
 public:
  bool consume(const Batch& batch) override;
  void finish(QueryOutcome outcome) override;

  // Implements Executor::run. Whether it returns or throws, the query has ended by then.
  QueryOutcome drain(Query& query, const std::function<void(const Batch&)>& consume,
                     const std::function<void()>& check_cancelled);

 private:
  MemoryBudget unlimited_{"result's", std::numeric_limits<size_t>::max()};
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<RowBuffer> batches_;
  bool paused_ = false;
  std::optional<QueryOutcome> outcome_;
};

}  // namespace sextant::exec
