#include "optimizer/ir/operator_tools.h"

#include <vector>

#include "optimizer/functions/registry.h"
#include "optimizer/types/overloaded.h"

namespace sextant {
namespace {

void visit_present(std::initializer_list<const Expr*> exprs, ExprVisitor visit) {
  for (const Expr* expr : exprs) {
    if (expr != nullptr) visit(expr);
  }
}

void for_each_expr(const WindowCall& call, ExprVisitor visit) {
  std::ranges::for_each(call.args, visit);
  visit_present({call.filter, call.frame.start.offset, call.frame.end.offset}, visit);
}

// Maps an operator's expressions in place. A list is copied to the arena only if it changes.
class ExprEditor {
 public:
  ExprEditor(Arena& arena, ExprMapper map) : arena_(arena), map_(map) {}

  bool changed() const { return changes_ > 0; }

  void operator()(Scan& /*op*/) {}
  void operator()(CteScan& /*op*/) {}
  void operator()(UnionAll& /*op*/) {}
  void operator()(Recursion& /*op*/) {}
  void operator()(WorkScan& /*op*/) {}
  void operator()(Values& op) { edit(op.cells); }
  void operator()(TableFunction& op) { edit_each(op.calls); }
  void operator()(Series& op) { edit_each(op.start, op.stop, op.step); }
  void operator()(Filter& op) { edit(op.conjuncts); }
  void operator()(Project& op) { edit(op.computed); }
  void operator()(Join& op) { edit_each(op.conditions, op.test); }
  void operator()(Aggregate& op) { edit(op.calls); }
  void operator()(Window& op) { edit(op.calls); }
  void operator()(Limit& op) { edit_each(op.count, op.offset); }

 private:
  void edit_each(auto&... parts) { (edit(parts), ...); }

  void edit(const Expr*& expr) {
    if (expr == nullptr) return;
    const Expr* mapped = map_(expr);
    changes_ += mapped != expr ? 1 : 0;
    expr = mapped;
  }
  void edit(Assignment& assignment) { edit(assignment.expr); }
  void edit(AggregateCall& call) { edit_each(call.args, call.filter); }
  void edit(WindowCall& call) {
    edit_each(call.args, call.filter, call.frame.start.offset, call.frame.end.offset);
  }

  template <typename T>
  void edit(std::span<const T>& list) {
    const size_t before = changes_;
    absl::InlinedVector<T, 8> items(list.begin(), list.end());
    for (T& item : items) edit(item);
    if (changes_ != before) list = arena_.copy(items);
  }

  Arena& arena_;
  ExprMapper map_;
  size_t changes_ = 0;
};

}  // namespace

void for_each_expr(const AggregateCall& call, ExprVisitor visit) {
  std::ranges::for_each(call.args, visit);
  visit_present({call.filter}, visit);
}

void for_each_expr(const LogicalOp& op, ExprVisitor visit) {
  std::visit(
      Overloaded{
          [](const Scan&) {},
          [](const CteScan&) {},
          [](const UnionAll&) {},
          [](const Recursion&) {},
          [](const WorkScan&) {},
          [&](const Values& values) { std::ranges::for_each(values.cells, visit); },
          [&](const TableFunction& function) { std::ranges::for_each(function.calls, visit); },
          [&](const Series& s) { visit_present({s.start, s.stop, s.step}, visit); },
          [&](const Filter& filter) { std::ranges::for_each(filter.conjuncts, visit); },
          [&](const Project& project) {
            for (const Assignment& assignment : project.computed) visit(assignment.expr);
          },
          [&](const Join& join) {
            std::ranges::for_each(join.conditions, visit);
            visit_present({join.test}, visit);
          },
          [&](const Aggregate& aggregate) {
            for (const AggregateCall& call : aggregate.calls) for_each_expr(call, visit);
          },
          [&](const Window& window) {
            for (const WindowCall& call : window.calls) for_each_expr(call, visit);
          },
          [&](const Limit& limit) { visit_present({limit.count, limit.offset}, visit); },
      },
      op);
}

ColumnSet columns_read(const AggregateCall& call) {
  ColumnSet columns = columns_of(call.order);
  for_each_expr(call, [&](const Expr* expr) { columns |= expr->columns; });
  return columns;
}

ColumnSet columns_read(const WindowCall& call) {
  ColumnSet columns;
  for_each_expr(call, [&](const Expr* expr) { columns |= expr->columns; });
  return columns;
}

ColumnSet columns_read(const LogicalOp& op) {
  ColumnSet columns;
  for_each_expr(op, [&](const Expr* expr) { columns |= expr->columns; });
  if (const auto* project = std::get_if<Project>(&op)) {
    columns |= project->kept;
  } else if (const auto* aggregate = std::get_if<Aggregate>(&op)) {
    columns |= aggregate->keys;
    for (const AggregateCall& call : aggregate->calls) columns |= columns_of(call.order);
  } else if (const auto* window = std::get_if<Window>(&op)) {
    columns |= window->partition | columns_of(window->order);
  } else if (const auto* limit = std::get_if<Limit>(&op)) {
    columns |= columns_of(limit->order);
  } else if (const auto* union_all = std::get_if<UnionAll>(&op)) {
    for (const ColumnList sources : union_all->sources) columns |= ColumnSet(sources);
  } else if (const auto* recursion = std::get_if<Recursion>(&op)) {
    columns = columns_read(recursion->rows);
  }
  return columns;
}

ColumnSet columns_defined(const LogicalNode* node) {
  ColumnSet columns = node->columns;
  for (const LogicalNode* input : node->inputs) columns -= input->columns;
  return columns;
}

std::optional<LogicalOp> map_exprs(Arena& arena, LogicalOp op, ExprMapper map) {
  ExprEditor editor(arena, map);
  std::visit(editor, op);
  if (!editor.changed()) return {};
  return op;
}

const LogicalNode* map_exprs(PlanBuilder& builder, const LogicalNode* node, ExprMapper map) {
  std::optional<LogicalOp> mapped = map_exprs(builder.arena(), node->op, map);
  if (!mapped) return node;
  LogicalOp& op = *mapped;
  // A mapped condition may have become an AND, which filter() and join() split into conjuncts.
  if (const auto* filter = std::get_if<Filter>(&op)) {
    return builder.filter(node->input(), filter->conjuncts);
  }
  if (const auto* join = std::get_if<Join>(&op)) {
    return builder.join(join->kind, node->left(), node->right(), join->conditions, join->test,
                        join->mark);
  }
  return builder.make(std::move(op), node->inputs);
}

const LogicalNode* map_inputs(PlanBuilder& builder, const LogicalNode* node, NodeMapper map) {
  NodeVector inputs;
  for (const LogicalNode* input : node->inputs) inputs.push_back(map(input));
  return builder.with_inputs(node, inputs);
}

const LogicalNode* map_bottom_up(PlanBuilder& builder, const LogicalNode* root, NodeMapper map) {
  return map(map_inputs(
      builder, root, [&](const LogicalNode* input) { return map_bottom_up(builder, input, map); }));
}

void for_each_node(const LogicalNode* root, absl::FunctionRef<void(const LogicalNode*)> visit) {
  visit(root);
  for (const LogicalNode* input : root->inputs) for_each_node(input, visit);
}

bool has_extremes(const Expr* expr) {
  if (!is_plain(expr->engine_type)) return false;
  const DataType type = expr->type;
  const std::optional<Signature> signature = builtin::kMin.resolve({&type, 1});
  return signature && signature->result == type && type != kBool && type != kBinary;
}

ColumnSet converted_columns(const ExprFactory& exprs, const UnionAll& union_all) {
  ColumnSet converted;
  if (!exprs.is_native()) return converted;
  for (const ColumnList sources : union_all.sources) {
    for (size_t i = 0; i < sources.size(); ++i) {
      if (exprs.info(sources[i]).engine_type != exprs.info(union_all.columns[i]).engine_type)
        converted.insert(union_all.columns[i]);
    }
  }
  return converted;
}

bool depends_on_row_order(const ExprFactory& exprs, const AggregateCall& call) {
  return call.function->depends_on_order || exprs.info(call.column).type.is_float();
}

bool is_repeatable(const ExprFactory& exprs, const LogicalNode* root) {
  bool repeatable = !root->has_volatile;
  for_each_node(root, [&](const LogicalNode* node) {
    if (node->as<Limit>() != nullptr || node->as<Window>() != nullptr) repeatable = false;
    if (const auto* aggregate = node->as<Aggregate>()) {
      for (const AggregateCall& call : aggregate->calls)
        repeatable &= !depends_on_row_order(exprs, call);
    }
  });
  return repeatable;
}

std::pair<AggregateCall, AggregateCall> split_in_two(PlanBuilder& builder,
                                                     const AggregateCall& call) {
  AggregateCall partial = call;
  partial.column = builder.twin(call.column);
  const ExprList args = builder.arena().list({builder.exprs().column(partial.column)});
  return {partial, {call.column, call.function->combiner, args}};
}

std::optional<uint64_t> rows_reached(const Limit& limit) {
  const std::optional<uint64_t> count = literal_count(limit.count);
  const std::optional<uint64_t> offset = limit.offset != nullptr ? literal_count(limit.offset) : 0;
  if (!count || !offset || *count + *offset > INT64_MAX) return {};
  return *count + *offset;
}

std::optional<uint64_t> literal_count(const Expr* count) {
  if (count == nullptr || !count->is_literal() || count->is_null()) return {};
  const int64_t value = count->value->as_integer();
  if (value < 0) return {};
  return value;
}

}  // namespace sextant
