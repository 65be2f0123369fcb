#include "optimizer/variants/variants.h"

#include "optimizer/estimate/table_estimate.h"

namespace sextant {

std::span<const VariantRule> variant_rules() {
  static constexpr auto kRules = std::to_array<VariantRule>({
      {.name = "merge_scalar_aggregates", .for_joins = merge_scalar_aggregates},
      {.name = "exists_to_min_max", .for_joins = exists_to_min_max},
      {.name = "aggregate_to_window", .for_joins = aggregate_to_window},
      {.name = kSemiJoinReduction, .for_joins = semi_join_reduction},
      {.name = "split_or", .for_joins = split_or},
      {.name = "reuse_aggregate", .for_grouping = reuse_aggregate},
      {.name = "group_each_side", .for_grouping = group_each_side},
      {.name = "eager_aggregation", .for_grouping = eager_aggregation},
  });
  return kRules;
}

double Site::filter_selectivity(const LogicalNode* relation) const {
  if (relation == nullptr || relation->as<Filter>() == nullptr ||
      relation->input()->as<Scan>() == nullptr) {
    return 1;
  }
  const Estimate& filtered = estimate(relation);
  return filtered.table != nullptr ? filtered.rows / filtered.table->rows : 1;
}

const LogicalNode* under_row_operators(const LogicalNode* node) {
  while (node->as<Filter>() != nullptr || node->as<Project>() != nullptr) node = node->input();
  return node;
}

const LogicalNode* row_operators_over(PlanBuilder& builder, const LogicalNode* top,
                                      const LogicalNode* input) {
  if (const auto* filter = top->as<Filter>()) {
    return builder.filter(row_operators_over(builder, top->input(), input), filter->conjuncts);
  }
  const auto* project = top->as<Project>();
  if (project == nullptr) return input;
  return builder.extend(row_operators_over(builder, top->input(), input), project->computed);
}

const LogicalNode* with_aliases(PlanBuilder& builder, const LogicalNode* node,
                                const Substitution& renamed, const ColumnSet& columns) {
  std::vector<Assignment> aliases;
  for (const ColumnId column : columns& renamed.replaced()) {
    aliases.push_back({column, builder.exprs().column(renamed(column))});
  }
  return builder.extend(node, aliases);
}

}  // namespace sextant
