#pragma once

#include <string_view>

#include "optimizer/ir/logical.h"
#include "optimizer/ir/plan_context.h"

// Unless noted, each rule is in the file of its name, which says why it is valid and shows a query
// before and after. rewriter.cc gives their order.

namespace sextant {

void keep_engine_faults(PlanContext& context, LogicalQuery& query);
void inline_ctes(PlanContext& context, LogicalQuery& query);
void copy_unshareable_ctes(PlanContext& context, LogicalQuery& query);  // in inline_ctes.cc
void inline_shared_ctes(PlanContext& context, LogicalQuery& query);     // in inline_ctes.cc
void aggregate_whole_windows(PlanContext& context, LogicalQuery& query);
void simplify_expressions(PlanContext& context, LogicalQuery& query);
void spare_rows(PlanContext& context, LogicalQuery& query);
void unnest_subqueries(PlanContext& context, LogicalQuery& query);
void simplify_aggregates(PlanContext& context, LogicalQuery& query);
void remove_renames(PlanContext& context, LogicalQuery& query);
void split_union_ctes(PlanContext& context, LogicalQuery& query);
void push_filters(PlanContext& context, LogicalQuery& query);
void remove_empty_inputs(PlanContext& context, LogicalQuery& query);
void lower_joins(PlanContext& context, LogicalQuery& query);
void prune_columns(PlanContext& context, LogicalQuery& query);
// Like prune_columns, and in the same file, but for a plan that still has dependent joins. The only
// joins that it drops are those of subqueries.
void prune_unread_subqueries(PlanContext& context, LogicalQuery& query);
void self_join_to_min_max(PlanContext& context, LogicalQuery& query);
void pull_up_projections(PlanContext& context, LogicalQuery& query);
void share_subplans(PlanContext& context, LogicalQuery& query);
void fuse_union_totals(PlanContext& context, LogicalQuery& query);
void reassociate_left_joins(PlanContext& context, LogicalQuery& query);
void order_large_joins(PlanContext& context, LogicalQuery& query);
void push_limits(PlanContext& context, LogicalQuery& query);
void fetch_after_top_k(PlanContext& context, LogicalQuery& query);
void reduce_grouping_keys(PlanContext& context, LogicalQuery& query);
void split_distinct_aggregates(PlanContext& context, LogicalQuery& query);
void expand_distinct_aggregates(PlanContext& context, LogicalQuery& query);

inline constexpr std::string_view kInlineSharedCtes = "inline_shared_ctes";

// Parts of the rules above that can be disabled by themselves. They are described in
// disjunctions.h, restrictions.h, join_kinds.h, unused_joins.h and unnest_directly.cc.
inline constexpr std::string_view kFactorOr = "factor_or";
inline constexpr std::string_view kTransitiveClosure = "transitive_closure";
inline constexpr std::string_view kImpliedFilters = "implied_filters";
inline constexpr std::string_view kOuterToInnerJoin = "outer_to_inner_join";
inline constexpr std::string_view kFlattenSemiJoin = "flatten_semi_join";
inline constexpr std::string_view kRemoveUnusedJoin = "remove_unused_join";
inline constexpr std::string_view kDirectUnnesting = "direct_unnesting";

}  // namespace sextant
