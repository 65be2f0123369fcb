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
  // A rank, and what tells its row or group from others. Equal entries count once.
  using Entry = std::pair<int64_t, uint64_t>;

  // Past this, keeping the ranks would cost more than a bound saves, and none forms.
  static constexpr uint64_t kMaxCount = 1U << 16U;

  // `published` may be null.
  BestRanks(uint64_t count, TopKBound* published) : count_(count), published_(published) {}

  // The k-th least rank so far; only a lesser one is worth offering.
  int64_t bound() const { return bound_.rank(); }
  // The first of that many numbers that no other caller gets, to tell rows apart.
  uint64_t take_serials(size_t count) { return count == 0 ? 0 : next_serial_.fetch_add(count); }
  // Uses the entries up.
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
