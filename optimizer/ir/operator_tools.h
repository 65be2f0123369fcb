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

// The columns that the call or operator itself reads, whether from its inputs or from an enclosing
// query.
ColumnSet columns_read(const AggregateCall& call);
ColumnSet columns_read(const WindowCall& call);
ColumnSet columns_read(const LogicalOp& op);

// The output columns that the node creates, as opposed to those that it passes on from an input.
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

// The column of the given input that supplies the union's `column`.
inline ColumnId source_of(const UnionAll& union_all, ColumnId column, size_t input) {
  const auto found = std::ranges::find(union_all.columns, column);
  return union_all.sources[input][found - union_all.columns.begin()];
}

// In a native query, the union's columns whose engine type differs from that of some input, so that
// the engine converts the input's values. An expression on such a column may give another result if
// it is moved into that input. Removing an input may change the column's type.
ColumnSet converted_columns(const ExprFactory& exprs, const UnionAll& union_all);

// Whether duplicate rows leave the call's result unchanged, as with max(x) or count(DISTINCT x).
inline bool ignores_repeats(const AggregateCall& call) {
  return call.distinct || call.function->ignores_duplicates;
}

// Whether a rule may take the min and max of the expression, and get values of its own type.
bool has_extremes(const Expr* expr);

// Whether the call's result may depend on the order of its rows. Even a sum of floats does, because
// of rounding.
bool depends_on_row_order(const ExprFactory& exprs, const AggregateCall& call);
// Whether every run of the subtree, by any plan, gives the same rows.
bool is_repeatable(const ExprFactory& exprs, const LogicalNode* root);

// Splits a call for two phases: a partial call over a part of a group, with a fresh result column,
// and a final call that combines the partial results into the original column. For example,
// count(x) becomes count(x) and a sum of those counts. The function must have a combiner.
std::pair<AggregateCall, AggregateCall> split_in_two(PlanBuilder& builder,
                                                     const AggregateCall& call);

// The most input rows that a Limit needs, which is its count plus its offset. Returns nothing
// unless those are literals.
std::optional<uint64_t> rows_reached(const Limit& limit);

// The value of a Limit's count or offset if it is a literal.
std::optional<uint64_t> literal_count(const Expr* count);

}  // namespace sextant
