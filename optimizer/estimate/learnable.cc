#include "optimizer/estimate/learnable.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>

namespace sextant {
namespace {

// How much of a node's output its consumers are certain to read.
enum class Demand : uint8_t { All, Some, PerhapsNone };

Demand demand_on(const PlanNode& node, size_t input, Demand own) {
  if (own == Demand::PerhapsNone) return own;
  // The rows reported for a recursive step are sums over all its rounds, unlike its estimates.
  if (node.as<Recursion>() != nullptr) return Demand::PerhapsNone;
  if (const auto* limit = node.as<Limit>()) {
    const Expr* count = limit->count;
    const bool positive = count != nullptr && count->is_literal() && !count->is_null() &&
                          count->value->as_integer() > 0;
    return positive ? Demand::Some : Demand::PerhapsNone;
  }
  if (node.inputs.size() > 1 && own == Demand::Some) return Demand::PerhapsNone;
  if (const auto* join = node.as<PhysicalJoin>()) {
    // A merge join stops when either input ends. A nested loop for a semi join may stop reading its
    // right input at the first match.
    const bool may_stop =
        join->method == JoinMethod::Merge ||
        (join->method == JoinMethod::NestedLoop && input == 1 && !emits_right(join->kind));
    return may_stop ? Demand::Some : own;
  }
  const auto* aggregate = node.as<PhysicalAggregate>();
  const bool reads_all = node.as<Sort>() != nullptr || node.as<TopK>() != nullptr ||
                         (aggregate != nullptr && aggregate->method == AggregateMethod::Hash &&
                          aggregate->phase != AggregatePhase::Partial);
  return reads_all ? Demand::All : own;
}

// The runtime filters that have dropped rows below a node, and whose joins are above it. A top-k
// bound is listed as kBound, and its effect reaches to the top.
using ActiveFilters = absl::InlinedVector<uint32_t, 4>;
constexpr uint32_t kBound = UINT32_MAX;

ActiveFilters mark_learnable(const PlanNode& node, Demand demand, bool copied,
                             std::vector<uint64_t>& out) {
  ActiveFilters active;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const ActiveFilters below =
        mark_learnable(*node.inputs[i], demand_on(node, i, demand), copied, out);
    active.insert(active.end(), below.begin(), below.end());
  }
  if (const auto* scan = node.as<TableScan>()) {
    for (const RuntimeFilterProbe& probe : scan->runtime_filters) active.push_back(probe.filter);
    if (scan->bound) active.push_back(kBound);
  } else if (const auto* join = node.as<PhysicalJoin>()) {
    const auto is_built_here = [&](uint32_t filter) {
      return std::ranges::contains(join->runtime_filters, filter, &RuntimeFilterBuild::filter);
    };
    active.erase(std::remove_if(active.begin(), active.end(), is_built_here), active.end());
  }
  // If every segment has a copy of the rows, engines differ in how they count them.
  const bool everywhere =
      copied && node.locus.kind >= LocusKind::General && !is_partitioned(node.locus.kind);
  if (demand == Demand::All && active.empty() && !everywhere) out[node.id] = node.fingerprint;
  return active;
}

}  // namespace

std::vector<uint64_t> learnable_fingerprints(const PhysicalPlan& plan) {
  std::vector<uint64_t> fingerprints(plan.node_count + 1);
  for (const Fragment& fragment : plan.fragments) {
    if (fragment.consumer != nullptr) continue;  // reached through its motion
    // A spool is computed only as far as its readers read.
    const Demand demand = fragment.root == plan.root() ? Demand::All : Demand::PerhapsNone;
    mark_learnable(*fragment.root, demand, plan.segments > 1, fingerprints);
  }
  return fingerprints;
}

}  // namespace sextant
