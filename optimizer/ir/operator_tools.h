#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include "optimizer/ir/expr_tools.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant {

using ExprVisitor = absl::FunctionRef<void(const Expr*)>;
using NodeMapper = absl::FunctionRef<const LogicalNode*(const LogicalNode*)>;
using NodeVector = absl::InlinedVector<const LogicalNode*, 2>;

void for_each_expr(const AggregateCall& call, ExprVisitor visit);
void for_each_expr(const LogicalOp& op, ExprVisitor visit);

// The columns that the operator names itself, of its inputs or outer ones.
ColumnSet columns_read(const AggregateCall& call);
ColumnSet columns_read(const WindowCall& call);
ColumnSet columns_read(const LogicalOp& op);

// The columns of the node's output that no input gives it.
ColumnSet columns_defined(const LogicalNode* node);

// Gives nothing if no expression changes.
std::optional<LogicalOp> map_exprs(Arena& arena, LogicalOp op, ExprMapper map);

// Each gives the node itself if nothing changes.
const LogicalNode* map_exprs(PlanBuilder& builder, const LogicalNode* node, ExprMapper map);
const LogicalNode* map_inputs(PlanBuilder& builder, const LogicalNode* node, NodeMapper map);

// Applies the mapper to every node, inputs first.
const LogicalNode* map_bottom_up(PlanBuilder& builder, const LogicalNode* root, NodeMapper map);

void for_each_node(const LogicalNode* root, absl::FunctionRef<void(const LogicalNode*)> visit);

inline bool is_dependent_join(const LogicalNode* node) {
  return node->as<Join>() != nullptr &&
         node->right()->outer_columns.intersects(node->left()->columns);
}

inline ColumnSet result_columns(const LogicalQuery& query) {
  ColumnSet columns;
  for (const ResultColumn& result : query.result) columns.insert(result.column);
  return columns;
}

inline bool has_no_rows(const LogicalNode* node) {
  const auto* values = node->as<Values>();
  return values != nullptr && values->row_count == 0;
}

// The column of that input which a column of the union takes its values from.
inline ColumnId source_of(const UnionAll& union_all, ColumnId column, size_t input) {
  const auto found = std::ranges::find(union_all.columns, column);
  return union_all.sources[input][found - union_all.columns.begin()];
}

// The columns for which an engine converts the values of some input. An expression on such a column
// may give something else on that input, and the column's type may change if the input goes.
ColumnSet converted_columns(const ExprFactory& exprs, const UnionAll& union_all);

// Whether it makes no difference to the call how often a row comes.
inline bool ignores_repeats(const AggregateCall& call) {
  return call.distinct || call.function->ignores_duplicates;
}

// Whether min and max take the expression's values as they are.
bool has_extremes(const Expr* expr);

// Rounding makes even a sum of floats do so.
bool depends_on_row_order(const ExprFactory& exprs, const AggregateCall& call);
// Whether every run of the subtree, by any plan, gives the same rows.
bool is_repeatable(const ExprFactory& exprs, const LogicalNode* root);

// A call over parts of a group, under a fresh column, and one that combines those into the
// original's result. The function must have a combiner.
std::pair<AggregateCall, AggregateCall> split_in_two(PlanBuilder& builder,
                                                     const AggregateCall& call);

// How many rows of its input a Limit can reach, if its numbers are literals.
std::optional<uint64_t> rows_reached(const Limit& limit);

// The value of a Limit's count or offset if it is a literal.
std::optional<uint64_t> literal_count(const Expr* count);

}  // namespace sextant
