#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"
#include "optimizer/search/hint_ledger.h"

namespace sextant {

// A physical plan before it is cut into fragments. The joins name the keys on which a runtime
// filter would pay, but no filter or bound is attached to a scan yet.
struct PlanTree {
  std::vector<const PlanNode*> spools;  // each after those that it reads
  const PlanNode* root = nullptr;       // on the coordinator, in the query's order
  Cost cost;                            // the cost of the root and all the spools
  HintLedger hints;
  JoinEffort effort;
  double log_selectivity = 0;  // see PhysicalPlan
};

// The cheapest plan for a query without dependent joins.
PlanTree search(PlanContext& context, const LogicalQuery& query);

// What `disabled_rules` can keep the search from using.
inline constexpr std::string_view kMergeJoin = "merge_join";
inline constexpr std::string_view kLookupJoin = "lookup_join";
inline constexpr std::string_view kIndexScan = "index_scan";
inline constexpr std::string_view kStreamAggregate = "stream_aggregate";
inline constexpr std::string_view kTwoPhaseAggregate = "two_phase_aggregate";
inline constexpr std::string_view kRuntimeFilters = "runtime_filters";
inline constexpr std::string_view kTopKPushdown = "top_k_pushdown";
inline constexpr std::string_view kPrunePartitions = "prune_partitions";
inline constexpr std::string_view kJointOrderAndMotion = "joint_order_and_motion";
inline constexpr std::array kSearchRuleNames{
    kMergeJoin,      kLookupJoin,   kIndexScan,       kStreamAggregate,    kTwoPhaseAggregate,
    kRuntimeFilters, kTopKPushdown, kPrunePartitions, kJointOrderAndMotion};

}  // namespace sextant
