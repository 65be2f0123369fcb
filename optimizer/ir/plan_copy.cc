#include "optimizer/ir/plan_copy.h"

#include <vector>

#include "optimizer/ir/operator_tools.h"

namespace sextant {
namespace {

// Renames the columns that an operator names outside its expressions.
class ColumnRenamer {
 public:
  ColumnRenamer(Arena& arena, const Substitution& renamed) : arena_(arena), renamed_(renamed) {}

  void operator()(Scan& op) {
    op.source.first_column = renamed_(op.source.first_column);
    rename(op.columns);
  }
  void operator()(Values& op) { rename(op.columns); }
  void operator()(Series& op) { rename(op.column); }
  void operator()(TableFunction& op) { rename(op.columns); }
  void operator()(CteScan& op) { rename(op.columns); }
  void operator()(Filter& /*op*/) {}
  void operator()(Project& op) { rename_each(op.kept, op.computed); }
  void operator()(Join& op) { rename(op.mark); }
  void operator()(Window& op) { rename_each(op.partition, op.order, op.calls); }
  void operator()(UnionAll& op) { rename_each(op.columns, op.sources); }
  void operator()(Limit& op) { rename(op.order); }
  void operator()(Recursion& op) { (*this)(op.rows); }
  void operator()(WorkScan& op) { rename(op.columns); }
  void operator()(Aggregate& op) {
    rename_each(op.calls, op.grouping_sets, op.key_outputs, op.set_index);
    set_keys(arena_, op, [&](ColumnId key) { return renamed_(key); });
  }

 private:
  void rename_each(auto&... parts) { (rename(parts), ...); }

  void rename(ColumnId& column) { column = renamed_(column); }
  void rename(ColumnSet& columns) { columns = renamed_(columns); }
  void rename(SortKey& key) { rename(key.column); }
  void rename(Assignment& assignment) { rename(assignment.column); }
  void rename(AggregateCall& call) { rename_each(call.column, call.order); }
  void rename(WindowCall& call) { rename(call.column); }

  template <typename T>
  void rename(std::span<const T>& list) {
    std::vector<T> items(list.begin(), list.end());
    for (T& item : items) rename(item);
    list = arena_.copy(items);
  }

  // Renames the grouping keys. `key_outputs` is in the order of the keys' ids, which renaming may
  // change, so it is sorted again.
  static void set_keys(Arena& arena, Aggregate& op, const auto& new_name) {
    std::vector<std::pair<ColumnId, ColumnId>> pairs;
    ColumnSet keys;
    for (const ColumnId key : op.keys) {
      keys.insert(new_name(key));
      if (!op.key_outputs.empty()) pairs.emplace_back(new_name(key), op.key_outputs[pairs.size()]);
    }
    std::ranges::sort(pairs);
    op.keys = std::move(keys);
    op.key_outputs = arena.copy(pairs | std::views::values);
  }

  Arena& arena_;
  const Substitution& renamed_;
};

// Applies the substitution, and also makes each volatile call anew, so that the copy of random() is
// evaluated apart from the original.
const Expr* copy_expr(ExprFactory& exprs, const Expr* expr, const Substitution& renamed) {
  if (!expr->is_volatile()) return renamed(expr);
  if (expr->args.empty()) return exprs.call(*expr->function, ExprList{});
  return map_args(exprs, expr, [&](const Expr* arg) { return copy_expr(exprs, arg, renamed); });
}

}  // namespace

const LogicalNode* copy_subtree(PlanBuilder& builder, const LogicalNode* root,
                                Substitution& renamed) {
  NodeVector inputs;
  for (const LogicalNode* input : root->inputs) {
    inputs.push_back(copy_subtree(builder, input, renamed));
  }
  const auto* scan = root->as<Scan>();
  for (const ColumnId column :
       scan != nullptr ? scan->source.all_columns() : columns_defined(root)) {
    renamed.add(column, builder.twin(column));
  }
  LogicalOp op = map_exprs(builder.arena(), root->op, [&](const Expr* expr) {
                   return copy_expr(builder.exprs(), expr, renamed);
                 }).value_or(root->op);
  std::visit(ColumnRenamer(builder.arena(), renamed), op);
  return builder.make(std::move(op), inputs);
}

const LogicalNode* rename_columns(PlanBuilder& builder, const LogicalNode* node,
                                  LogicalInputs inputs, const Substitution& renamed) {
  if (renamed.replaced().empty() || !columns_read(node->op).intersects(renamed.replaced())) {
    return builder.with_inputs(node, inputs);
  }
  LogicalOp op = map_exprs(builder.arena(), node->op, renamed).value_or(node->op);
  std::visit(ColumnRenamer(builder.arena(), renamed), op);
  return builder.make(std::move(op), inputs);
}

const LogicalNode* share_subtree(PlanBuilder& builder, LogicalQuery& query, const LogicalNode* root,
                                 std::string_view name) {
  Substitution in_cte(builder.exprs());
  const auto cte = static_cast<uint32_t>(query.ctes.size());
  query.ctes.push_back({.name = name, .root = copy_subtree(builder, root, in_cte)});
  const std::vector<ColumnId> columns(root->columns.begin(), root->columns.end());
  std::vector<ColumnId> sources = columns;
  for (ColumnId& source : sources) source = in_cte(source);
  return builder.make(CteScan{cte, builder.arena().copy(columns), builder.arena().copy(sources)});
}

}  // namespace sextant
