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

// The rows that plans have really produced. They are in memory and in the history's file, and the
// oldest make way. Any thread may call this.
class Feedback {
 public:
  static constexpr size_t kMostCounts = 10'000;

  explicit Feedback(HistoryFile& file);

  // A count can tell of one row, as that of `id = 7 AND salary > 90000` does. So a caller whose
  // estimates may not rest on rows gets only the counts that it has reported itself. Null if there
  // are none.
  std::shared_ptr<const LearnedRows> learned_for(const Caller& caller) const;

  // `rows` are by node id, and `reporter` is null for the executor. Gives how many counts were
  // kept. Throws InvalidArgument, and then keeps none.
  uint32_t learn(const v1::PlanResponse& plan, const absl::flat_hash_map<uint32_t, double>& rows,
                 Metrics& metrics, const Caller* reporter = nullptr);

 private:
  class Counts {
   public:
    std::shared_ptr<const LearnedRows> learned() const { return learned_.load(); }
    // In their order. Gives the counts to store and to delete, under keys that end in `reporter`.
    std::vector<HistoryFile::Change> keep(std::span<const std::pair<uint64_t, double>> counts,
                                          std::string_view reporter);
    void restore(const LearnedRows& rows, absl::flat_hash_map<uint64_t, uint64_t> reported_in);

   private:
    Published<LearnedRows> learned_;
    std::mutex mutex_;
    // The number of the last report, by fingerprint.
    absl::flat_hash_map<uint64_t, uint64_t> reported_in_;
    uint64_t reports_ = 0;
  };

  Counts& own_counts(const Caller& caller) const;

  HistoryFile& file_;
  Counts all_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Counts> by_reporter_;  // by the names in the access file
};

}  // namespace sextant::server
