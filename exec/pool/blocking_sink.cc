#include "exec/pool/blocking_sink.h"

#include <chrono>
#include <utility>

namespace sextant::exec {

bool BlockingSink::consume(const Batch& batch) {
  constexpr size_t kMaxBatches = 16;
  constexpr size_t kMaxBytes = size_t{64} << 20U;
  RowBuffer copy(types_of(batch.columns), unlimited_);
  copy.append(batch);
  const std::scoped_lock lock(mutex_);
  batches_.push_back(std::move(copy));
  size_t bytes = 0;
  for (const RowBuffer& held : batches_) bytes += held.memory_bytes();
  paused_ = batches_.size() >= kMaxBatches || bytes >= kMaxBytes;
  changed_.notify_one();
  return !paused_;
}

void BlockingSink::finish(QueryOutcome outcome) {
  const std::scoped_lock lock(mutex_);
  outcome_ = std::move(outcome);
  changed_.notify_one();
}

QueryOutcome BlockingSink::drain(Query& query, const std::function<void(const Batch&)>& consume,
                                 const std::function<void()>& check_cancelled) {
  constexpr std::chrono::milliseconds kCheckInterval(50);
  std::optional<QueryOutcome> outcome;
  try {
    while (!outcome) {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, kCheckInterval, [this] { return outcome_ || !batches_.empty(); });
      const std::deque<RowBuffer> batches = std::exchange(batches_, {});
      const bool was_paused = std::exchange(paused_, false);
      outcome = outcome_;
      lock.unlock();
      if (outcome && outcome->error) throw Error(*outcome->error);
      if (was_paused) query.resume();
      check_cancelled();
      for (const RowBuffer& batch : batches) consume(batch.rows());
    }
  } catch (...) {
    query.cancel();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return outcome_.has_value(); });
    throw;
  }
  return std::move(*outcome);
}

}  // namespace sextant::exec
