#pragma once

#include <cstdint>
#include <vector>

#include <absl/container/node_hash_map.h>
#include "optimizer/estimate/estimate.h"
#include "optimizer/ir/outline.h"
#include "optimizer/search/alternatives.h"
#include "optimizer/search/hint_ledger.h"
#include "optimizer/search/node_factory.h"

namespace sextant {

// The physical methods that the engine has and that the request has not disabled.
struct Methods {
  bool hash_join;
  bool merge_join;
  bool lookup_join;
  bool index_scan;
  bool hash_aggregate;
  bool stream_aggregate;
  bool two_phase_aggregate;
  bool runtime_filters;
  bool top_k_bounds;
};

struct PlannedCte {
  Estimate estimate;
  const PlanNode* spool = nullptr;
};

struct PlannedNode {
  Demand demand;
  Alternatives alternatives;
};

// The work table of a recursion whose step is being planned.
struct WorkTable {
  const Recursion* recursion;
  const Estimate* seed;
  LocusKind place;
};

// The state of one search for a physical plan. Demands pass down the logical tree, and plans are
// built on the way up. For a GROUP BY k over a join, the join is told that rows hashed on k would
// help. It returns its cheapest plan, and perhaps a costlier one hashed on k. The aggregation then
// costs its methods over each.
struct Searcher {
  Searcher(PlanContext& context, size_t cte_count);

  // Gives at least one plan, which emits at least the demanded columns.
  Alternatives plan(const LogicalNode* node, const Demand& demand);

  // Like plan(), but tries no variants of the node itself. It still tries those of the nodes below.
  Alternatives plan_as_it_stands(const LogicalNode* node, const Demand& demand);

  // The node's place in an outline. It is 0 unless the plan is to become SQL, since only such a
  // plan gets an outline.
  Place place_of(const LogicalNode* node);

  PlanContext& context;
  PlanBuilder& builder;
  Estimator estimator;
  NodeFactory nodes;
  Methods methods;
  std::vector<PlannedCte> ctes;
  uint64_t pairs_left;
  std::vector<WorkTable> work_tables;
  HintLedger hints;
  JoinEffort effort;
  double log_selectivity = 0;   // see PhysicalPlan
  ColumnSet filtered_mentions;  // the table mentions that log_selectivity has counted
  absl::flat_hash_map<const LogicalNode*, Place> places;
  int variants_tried = 0;
  int variant_depth = 0;  // how deeply variants are nested at the moment
  // A cache of the nodes planned so far. It pays because a variant shares most of its nodes with
  // the original.
  absl::node_hash_map<const LogicalNode*, PlannedNode> planned;
};

// Plans an operator that has no inputs.
Alternatives plan_source(Searcher& searcher, PhysicalOp op, Estimate estimate, Locus locus,
                         const Demand& demand);
// `node` is a Scan or a Filter over one.
Alternatives plan_table_access(Searcher& searcher, const LogicalNode* node, const Demand& demand);
Alternatives plan_joins(Searcher& searcher, const LogicalNode* root, const Demand& demand);
Alternatives plan_aggregate(Searcher& searcher, const LogicalNode* node, const Demand& demand);
Alternatives plan_window(Searcher& searcher, const LogicalNode* node, const Demand& demand);
Alternatives plan_union(Searcher& searcher, const LogicalNode* node, const Demand& demand);
Alternatives plan_limit(Searcher& searcher, const LogicalNode* node, const Demand& demand);
Alternatives plan_recursion(Searcher& searcher, const LogicalNode* node, const Demand& demand);
Alternatives plan_work_scan(Searcher& searcher, const WorkScan& scan, const Demand& demand);
// Replaces the plans in `result` by those of a variant of the node, if they are cheaper.
// `hints_before` is the ledger as it was before the node was planned.
void plan_variants(Searcher& searcher, const LogicalNode* node, const Demand& demand,
                   HintLedger hints_before, Alternatives& result);

// The cheapest plan that gives the query's result on the coordinator, in the query's order.
const PlanNode* plan_result(Searcher& searcher, const LogicalQuery& query);

}  // namespace sextant
