#pragma once

#include <absl/functional/function_ref.h>

#include "optimizer/estimate/estimate.h"
#include "optimizer/rewrite/join_block.h"

namespace sextant {

// A node that the search has already planned as it stands, and for which it now asks for variants.
struct Site {
  PlanContext& context;
  PlanBuilder& builder;
  const LogicalNode* node;
  const ColumnSet& needed;  // the node's columns that are read above it
  // Returns the estimate of a relation below the node.
  absl::FunctionRef<const Estimate&(const LogicalNode*)> estimate;

  // The selectivity of the relation's filter, if it is a filtered table; otherwise 1.
  double filter_selectivity(const LogicalNode* relation) const;
};

// A rewrite that may make a query slower, so that cost has to decide. Grouping before a join, for
// example, pays only if the groups are few. The rule returns nullptr, or a subtree that has the
// same rows, and the needed columns under the same ids. The search plans both and takes the
// cheaper.
struct VariantRule {
  std::string_view name;
  const LogicalNode* (*for_joins)(const Site& site, JoinBlock block) = nullptr;
  const LogicalNode* (*for_grouping)(const Site& site) = nullptr;
};

// The rules in the order in which they are tried. Each is applied to the cheapest form so far.
std::span<const VariantRule> variant_rules();

// Each rule is defined in the file of the same name, which explains why it is valid.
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

// Rebuilds the chain of filters and projections that starts at `top` over another input. The
// rebuilt projections keep all the columns of `input`.
const LogicalNode* row_operators_over(PlanBuilder& builder, const LogicalNode* top,
                                      const LogicalNode* input);

// Adds a projection that defines each of `columns` that `renamed` replaces as an alias of its
// replacement, so that operators above can still read it.
const LogicalNode* with_aliases(PlanBuilder& builder, const LogicalNode* node,
                                const Substitution& renamed, const ColumnSet& columns);

}  // namespace sextant
