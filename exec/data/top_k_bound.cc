#include "exec/data/top_k_bound.h"

#include <algorithm>
#include <iterator>

namespace sextant::exec {

void TopKBound::lower_to(int64_t rank) {
  int64_t known = this->rank();
  while (rank < known && !rank_.compare_exchange_weak(known, rank, std::memory_order_relaxed)) {
  }
}

void BestRanks::offer(std::vector<Entry>& entries) {
  if (count_ == 0 || count_ > kMaxCount) entries.clear();
  if (entries.empty()) return;
  if (entries.size() > count_) {
    std::ranges::nth_element(entries, entries.begin() + static_cast<ptrdiff_t>(count_));
    entries.resize(count_);
  }
  std::ranges::sort(entries);
  entries.erase(std::ranges::unique(entries).begin(), entries.end());

  const std::scoped_lock lock(mutex_);
  merged_.clear();
  std::ranges::set_union(best_, entries, std::back_inserter(merged_));
  best_.swap(merged_);
  entries.clear();
  if (best_.size() < count_) return;
  best_.resize(count_);
  bound_.lower_to(best_.back().first);
  if (published_ != nullptr) published_->lower_to(best_.back().first);
}

}  // namespace sextant::exec
