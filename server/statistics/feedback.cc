#include "server/statistics/feedback.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "optimizer/estimate/estimate.h"
#include "optimizer/types/error.h"
#include "server/access/policy.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {
namespace {

using RowsByNode = absl::flat_hash_map<uint32_t, double>;

// A join with an empty input need not run its other one. Every node comes after its inputs.
absl::flat_hash_set<uint32_t> skipped_nodes(const v1::PlanResponse& plan, const RowsByNode& rows) {
  const auto is_empty = [&](uint32_t id) { return rows.contains(id) && rows.at(id) == 0; };
  absl::flat_hash_set<uint32_t> skipped;
  for (const v1::Fragment& fragment : std::views::reverse(plan.fragments())) {
    for (const v1::Node& node : std::views::reverse(fragment.nodes())) {
      if (skipped.contains(node.id())) {
        skipped.insert(node.inputs().begin(), node.inputs().end());
      } else if (node.has_join() && node.inputs_size() == 2) {
        if (is_empty(node.inputs(0))) skipped.insert(node.inputs(1));
        if (is_empty(node.inputs(1))) skipped.insert(node.inputs(0));
      }
    }
  }
  return skipped;
}

}  // namespace

Feedback::Counts& Feedback::own_counts(const Caller& caller) const {
  const std::scoped_lock lock(mutex_);
  return by_reporter_[caller.name];
}

std::shared_ptr<const LearnedRows> Feedback::learned_for(const Caller& caller) const {
  return (may(caller, kEstimateFromRows) ? all_ : own_counts(caller)).learned();
}

uint32_t Feedback::learn(const v1::PlanResponse& plan, const RowsByNode& rows, Metrics& metrics,
                         const Caller* reporter) {
  absl::flat_hash_map<uint32_t, const v1::Node*> nodes;
  for (const v1::Fragment& fragment : plan.fragments()) {
    for (const v1::Node& node : fragment.nodes()) nodes[node.id()] = &node;
  }
  for (const auto& [id, count] : rows) {
    if (!nodes.contains(id))
      throw Error(ErrorCode::InvalidArgument, absl::StrCat("the plan has no node ", id));
    if (!(count >= 0 && count <= kMostRows)) {
      throw Error(ErrorCode::InvalidArgument,
                  absl::StrCat("node ", id, " cannot have given ", count, " rows"));
    }
  }
  const absl::flat_hash_set<uint32_t> skipped = skipped_nodes(plan, rows);
  std::vector<std::pair<uint64_t, double>> counts;
  absl::flat_hash_set<uint64_t> seen;
  for (const v1::Fragment& fragment : plan.fragments()) {
    for (const v1::Node& node : fragment.nodes()) {
      if (node.fingerprint() == 0 || !rows.contains(node.id()) || skipped.contains(node.id()) ||
          !seen.insert(node.fingerprint()).second) {
        continue;
      }
      counts.emplace_back(node.fingerprint(), rows.at(node.id()));
      const double ratio = std::max(1.0, counts.back().second) / std::max(1.0, node.rows());
      if (std::isnormal(ratio)) metrics.observe_q_error(std::max(ratio, 1 / ratio));
    }
  }
  if (counts.empty()) return 0;
  all_.keep(counts);
  if (reporter != nullptr && !may(*reporter, kEstimateFromRows)) own_counts(*reporter).keep(counts);
  return counts.size();
}

void Feedback::Counts::keep(std::span<const std::pair<uint64_t, double>> counts) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<const LearnedRows> before = learned_.load();
  auto after = std::make_shared<LearnedRows>(before ? *before : LearnedRows{});
  for (const auto& [fingerprint, rows] : counts) {
    (*after)[fingerprint] = rows;
    reported_in_[fingerprint] = ++reports_;
  }
  if (after->size() > kMostCounts) {
    // A tenth at a time, so that few reports pay for it.
    auto ages = reported_in_ | std::views::values | std::ranges::to<std::vector>();
    const auto cut = ages.end() - (kMostCounts * 9 / 10);
    std::ranges::nth_element(ages, cut);
    absl::erase_if(reported_in_, [&](const auto& entry) { return entry.second < *cut; });
    absl::erase_if(*after, [&](const auto& entry) { return !reported_in_.contains(entry.first); });
  }
  learned_.store(std::move(after));
}

}  // namespace sextant::server
