#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "exec/data/order_code.h"

namespace sextant::exec {

// An upper bound on the sort rank of any row in a top-k result. For `ORDER BY price LIMIT 10`, it
// is the rank of the tenth lowest price seen so far, so a scan can drop dearer rows. It only
// decreases.
class TopKBound {
 public:
  int64_t rank() const { return rank_.load(std::memory_order_relaxed); }
  void lower_to(int64_t rank);

 private:
  std::atomic<int64_t> rank_ = kGreatestCode;
};

// Keeps the k smallest ranks that any thread has seen, so that every thread's rows tighten the
// bound.
class BestRanks {
 public:
  // A sort rank, and a number that identifies its row or group. Equal entries count once.
  using Entry = std::pair<int64_t, uint64_t>;

  // For a larger k no bound is formed, since keeping the ranks would cost more than the bound
  // saves.
  static constexpr uint64_t kMaxCount = 1U << 16U;

  // `count` is k. `published`, if not null, is a bound that scans read, and is lowered along with
  // bound().
  BestRanks(uint64_t count, TopKBound* published) : count_(count), published_(published) {}

  // The k-th smallest rank so far. Only a smaller rank is worth offering.
  int64_t bound() const { return bound_.rank(); }
  // Reserves `count` consecutive numbers with which to identify rows, and returns the first.
  uint64_t take_serials(size_t count) { return count == 0 ? 0 : next_serial_.fetch_add(count); }
  // Merges the entries into the k best, and clears `entries`.
  void offer(std::vector<Entry>& entries);

 private:
  uint64_t count_;
  TopKBound* published_;
  TopKBound bound_;
  std::atomic<uint64_t> next_serial_ = 0;
  std::mutex mutex_;
  std::vector<Entry> best_;  // ascending
  std::vector<Entry> merged_;
};

}  // namespace sextant::exec
