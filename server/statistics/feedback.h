#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "optimizer/ir/plan_context.h"
#include "server/access/caller.h"
#include "server/metrics.h"
#include "statsstore/history/history_file.h"
#include "statsstore/store/published.h"

namespace sextant::v1 {
class PlanResponse;
}  // namespace sextant::v1

namespace sextant::server {

// The row counts that plan nodes have really produced, by fingerprint. They are kept in memory and
// in the history file, and the oldest are evicted beyond kMostCounts. Any thread may call this.
class Feedback {
 public:
  static constexpr size_t kMostCounts = 10'000;

  explicit Feedback(HistoryFile& file);

  // Returns the counts that the caller's plans may use, or null if there are none. A count can
  // reveal a single row, as that of `id = 7 AND salary > 90000` does. So a caller who is denied
  // kEstimateFromRows gets only the counts that it has reported itself.
  std::shared_ptr<const LearnedRows> learned_for(const Caller& caller) const;

  // Stores the actual row counts of a plan, which `rows` holds by node id. `reporter` is null for
  // Sextant's own executor. Returns how many counts were kept. Throws InvalidArgument for an
  // unknown node or an impossible count, and then keeps none.
  uint32_t learn(const v1::PlanResponse& plan, const absl::flat_hash_map<uint32_t, double>& rows,
                 Metrics& metrics, const Caller* reporter = nullptr);

 private:
  class Counts {
   public:
    std::shared_ptr<const LearnedRows> learned() const { return learned_.load(); }
    // Adds the counts, each of which is taken as newer than those before it. Writes the changes to
    // the history file, under keys that end in `reporter`.
    void keep(std::span<const std::pair<uint64_t, double>> counts, std::string_view reporter,
              HistoryFile& file);
    void restore(const LearnedRows& rows, absl::flat_hash_map<uint64_t, uint64_t> reported_in);

   private:
    Published<LearnedRows> learned_;
    std::mutex mutex_;
    // The sequence number of each fingerprint's latest count, so that the oldest can be evicted.
    absl::flat_hash_map<uint64_t, uint64_t> reported_in_;
    uint64_t reports_ = 0;
  };

  Counts& own_counts(const Caller& caller) const;

  HistoryFile& file_;
  Counts all_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Counts> by_reporter_;  // by the caller's name in the access file
};

}  // namespace sextant::server
