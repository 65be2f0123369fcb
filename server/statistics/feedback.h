#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "optimizer/ir/plan_context.h"
#include "server/metrics.h"
#include "statsstore/store/published.h"

namespace sextant::v1 {
class PlanResponse;
}  // namespace sextant::v1

namespace sextant::server {

// The rows that plans have really produced. They are kept in memory, and the oldest make way. Any
// thread may call this.
class Feedback {
 public:
  static constexpr size_t kMostCounts = 10'000;

  // Null while there are none.
  std::shared_ptr<const LearnedRows> learned() const { return learned_.load(); }

  // `rows` are by node id. Gives how many counts were kept. Throws InvalidArgument, and then keeps
  // none.
  uint32_t learn(const v1::PlanResponse& plan, const absl::flat_hash_map<uint32_t, double>& rows,
                 Metrics& metrics);

 private:
  void keep(std::span<const std::pair<uint64_t, double>> counts);

  Published<LearnedRows> learned_;
  std::mutex mutex_;
  absl::flat_hash_map<uint64_t, uint64_t>
      reported_in_;  // the number of the last report, by fingerprint
  uint64_t reports_ = 0;
};

}  // namespace sextant::server
