#include "optimizer/rewrite/unused_joins.h"

#include <algorithm>

#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/properties.h"

namespace sextant {
namespace {

// The scan that the column comes from, or nullptr. A column keeps its id only while it holds that
// scan's value or NULL, so following the id is enough.
const Scan* scan_defining(const LogicalNode* node, ColumnId column) {
  while (node != nullptr && node->as<Scan>() == nullptr) {
    const auto found = std::ranges::find_if(
        node->inputs, [&](const LogicalNode* input) { return input->columns.contains(column); });
    node = found != node->inputs.end() ? *found : nullptr;
  }
  return node != nullptr ? node->as<Scan>() : nullptr;
}

// Whether the conditions are just the equalities of the foreign key.
bool follows(const ForeignKey& key, const TableRef& child, const TableRef& parent,
             ExprList conditions) {
  if (key.columns.size() != conditions.size()) return false;
  const ColumnSet parent_columns = parent.all_columns();
  for (size_t i = 0; i < key.columns.size(); ++i) {
    const auto equates = [&](const Expr* condition) {
      const std::optional<JoinKey> pair = as_join_key(condition, parent_columns);
      return pair && !pair->nulls_match && pair->left->column == child.column(key.columns[i]) &&
             pair->right->is_column() &&
             parent.table->columns[parent.ordinal(pair->right->column)].name ==
                 key.referenced_columns[i];
    };
    if (std::ranges::none_of(conditions, equates)) return false;
  }
  return true;
}

// Removes an inner join with `parent`, if that is an unfiltered table which a foreign key of `rows`
// references. A row whose foreign key has no NULL finds exactly one match there, so the join only
// drops the rows that have a NULL. Returns nullptr if the join has to stay.
const LogicalNode* without_parent(PlanBuilder& builder, const LogicalNode* rows,
                                  const LogicalNode* parent, ExprList conditions,
                                  const ColumnSet& needed) {
  const auto* parent_scan = parent->as<Scan>();
  if (parent_scan == nullptr || needed.intersects(parent->columns)) return nullptr;
  const ColumnSet referencing = columns_of(conditions) & rows->columns;
  const Scan* child = referencing.empty() ? nullptr : scan_defining(rows, referencing.front());
  const auto is_followed = [&](const ForeignKey& key) {
    return follows(key, child->source, parent_scan->source, conditions);
  };
  if (child == nullptr ||
      !builder.facts().has_foreign_key(child->source, parent_scan->source, is_followed) ||
      !matches_at_most_once(builder, parent, conditions)) {
    return nullptr;
  }
  ExprFactory& exprs = builder.exprs();
  ExprVector has_values;
  for (const ColumnId column :
       referencing - Properties(builder, rows).non_null_among(referencing)) {
    has_values.push_back(exprs.negation(exprs.is_null(exprs.column(column))));
  }
  return builder.filter(rows, has_values);
}

}  // namespace

const LogicalNode* without_unused_input(PlanContext& context, const LogicalNode* node,
                                        const ColumnSet& needed) {
  PlanBuilder& builder = context.builder;
  const auto& join = *node->as<Join>();
  switch (join.kind) {
    case JoinKind::Mark: return needed.contains(join.mark) ? nullptr : node->left();
    case JoinKind::Single:
      return needed.intersects(node->right()->columns) ? nullptr : node->left();
    case JoinKind::Left:
      return !needed.intersects(node->right()->columns) &&
                     matches_at_most_once(builder, node->right(), join.conditions)
                 ? node->left()
                 : nullptr;
    case JoinKind::Inner: {
      const LogicalNode* left =
          without_parent(builder, node->left(), node->right(), join.conditions, needed);
      return left != nullptr
                 ? left
                 : without_parent(builder, node->right(), node->left(), join.conditions, needed);
    }
    default: return nullptr;
  }
}

}  // namespace sextant
