#pragma once

#include <absl/functional/function_ref.h>

#include "optimizer/estimate/estimate.h"
#include "optimizer/rewrite/join_block.h"

namespace sextant {

// A node that the search has planned as it stands, and for which it asks for other forms.
struct Site {
  PlanContext& context;
  PlanBuilder& builder;
  const LogicalNode* node;
  const ColumnSet& needed;  // of its columns
  // Of a relation below the node.
  absl::FunctionRef<const Estimate&(const LogicalNode*)> estimate;

  // The selectivity of the relation's filter, if it is a filtered table; otherwise 1.
  double filter_selectivity(const LogicalNode* relation) const;
};

// A rewrite that may make a query slower, so that cost has to decide. Grouping before a join, for
// example, pays only if the groups are few. The rule gives a subtree with the same rows and, under
// their own ids, the needed columns; or nullptr. The search plans both and takes the cheaper.
struct VariantRule {
  std::string_view name;
  const LogicalNode* (*for_joins)(const Site& site, JoinBlock block) = nullptr;
  const LogicalNode* (*for_grouping)(const Site& site) = nullptr;
};

// Each is given the cheapest form so far.
std::span<const VariantRule> variant_rules();

// Each is in the file of its name, which says why it is valid.
const LogicalNode* merge_scalar_aggregates(const Site& site, JoinBlock block);
const LogicalNode* exists_to_min_max(const Site& site, JoinBlock block);
const LogicalNode* aggregate_to_window(const Site& site, JoinBlock block);
const LogicalNode* semi_join_reduction(const Site& site, JoinBlock block);
const LogicalNode* split_or(const Site& site, JoinBlock block);
const LogicalNode* group_each_side(const Site& site);
const LogicalNode* reuse_aggregate(const Site& site);
const LogicalNode* eager_aggregation(const Site& site);

inline constexpr std::string_view kSemiJoinReduction = "semi_join_reduction";

// The first node at or below this one that is not a filter or a projection.
const LogicalNode* under_row_operators(const LogicalNode* node);

// The filters and projections from `top` down, over another input. They keep all its columns.
const LogicalNode* row_operators_over(PlanBuilder& builder, const LogicalNode* top,
                                      const LogicalNode* input);

// Defines those of the columns that the substitution replaces, for what reads them above.
const LogicalNode* with_aliases(PlanBuilder& builder, const LogicalNode* node,
                                const Substitution& renamed, const ColumnSet& columns);

}  // namespace sextant
