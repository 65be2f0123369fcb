// Simplifies the operators above a relation that is proved empty, either by a condition that is
// never true or by LIMIT 0. Statistics are not proof.
//
//   Before: SELECT x FROM a UNION ALL SELECT x FROM b WHERE false
//   After:  SELECT x FROM a

#include <algorithm>
#include <vector>

#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

bool never_all_true(ExprList conditions) {
  return std::ranges::any_of(conditions, [](const Expr* condition) {
    return condition->is_false() || condition->is_null();
  });
}

const LogicalNode* join_without_matches(PlanBuilder& builder, const LogicalNode* node,
                                        const Join& join) {
  if (join.kind == JoinKind::Inner || join.kind == JoinKind::Semi)
    return builder.no_rows(node->columns);
  ExprFactory& exprs = builder.exprs();
  std::vector<Assignment> unmatched;
  for (const ColumnId column : node->columns - node->left()->columns) {
    unmatched.push_back(
        {column, column == join.mark ? exprs.boolean(false) : exprs.null(exprs.info(column).type)});
  }
  return builder.extend(node->left(), unmatched);
}

const LogicalNode* union_without_empty(PlanBuilder& builder, const LogicalNode* node,
                                       const UnionAll& union_all) {
  NodeVector inputs;
  std::vector<ColumnList> sources;
  for (size_t i = 0; i < node->inputs.size(); ++i) {
    if (has_no_rows(node->inputs[i])) continue;
    inputs.push_back(node->inputs[i]);
    sources.push_back(union_all.sources[i]);
  }
  if (inputs.empty()) return builder.no_rows(node->columns);
  if (inputs.size() == node->inputs.size()) return node;
  if (inputs.size() == 1) {
    std::vector<Assignment> renames;
    for (const ColumnId column : union_all.columns) {
      renames.push_back({column, builder.exprs().column(sources[0][renames.size()])});
    }
    return builder.project(inputs[0], {}, renames);
  }
  return builder.make(UnionAll{union_all.columns, builder.arena().copy(sources)}, inputs);
}

const LogicalNode* without_empty_inputs(PlanBuilder& builder, const LogicalNode* node) {
  if (node->inputs.empty()) return node;
  if (const auto* union_all = node->as<UnionAll>())
    return union_without_empty(builder, node, *union_all);

  bool empty = has_no_rows(node->input());
  if (const auto* join = node->as<Join>()) {
    if (join->kind == JoinKind::Full) return node;
    if (!empty && (has_no_rows(node->right()) || never_all_true(join->conditions))) {
      return join_without_matches(builder, node, *join);
    }
  } else if (const auto* aggregate = node->as<Aggregate>()) {
    empty &= !aggregate->keys.empty() &&
             std::ranges::none_of(aggregate->grouping_sets, &ColumnSet::empty);
  } else if (const auto* filter = node->as<Filter>()) {
    empty |= never_all_true(filter->conjuncts);
  } else if (const auto* limit = node->as<Limit>()) {
    empty |= literal_count(limit->count) == 0;
  }
  return empty ? builder.no_rows(node->columns) : node;
}

// For a native query, in which an empty relation cannot be written with the engine's types. Only
// the empty inputs of a union are removed, and only if that cannot change the union's types.
const LogicalNode* without_empty_branches(PlanBuilder& builder, const LogicalNode* node) {
  const auto* union_all = node->as<UnionAll>();
  if (union_all == nullptr || !converted_columns(builder.exprs(), *union_all).empty()) return node;
  const LogicalNode* proved = map_inputs(builder, node, [&](const LogicalNode* input) {
    const LogicalNode* reduced = map_bottom_up(builder, input, [&](const LogicalNode* each) {
      return without_empty_inputs(builder, each);
    });
    return has_no_rows(reduced) ? reduced : input;
  });
  if (std::ranges::all_of(proved->inputs, has_no_rows)) return node;
  return union_without_empty(builder, proved, *union_all);
}

}  // namespace

void remove_empty_inputs(PlanContext& context, LogicalQuery& query) {
  const auto remove =
      context.builder.exprs().is_native() ? without_empty_branches : without_empty_inputs;
  map_nodes(context.builder, query,
            [&](const LogicalNode* node) { return remove(context.builder, node); });
}

}  // namespace sextant
