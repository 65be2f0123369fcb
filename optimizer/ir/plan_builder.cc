#include "optimizer/ir/plan_builder.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/catalog/column_type.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/overload.h"
#include "optimizer/types/error.h"
#include "optimizer/types/overloaded.h"

namespace sextant {
namespace {

ColumnSet with_results(ColumnSet columns, const auto& producers) {
  for (const auto& producer : producers) columns.insert(producer.column);
  return columns;
}

ColumnSet output_columns(const LogicalOp& op, LogicalInputs inputs) {
  return std::visit(
      Overloaded{
          [](const Scan& scan) { return scan.columns; },
          [](const Values& values) { return ColumnSet(values.columns); },
          [&](const Series& series) {
            return (inputs.empty() ? ColumnSet{} : inputs[0]->columns) | ColumnSet{series.column};
          },
          [&](const TableFunction& function) {
            return (inputs.empty() ? ColumnSet{} : inputs[0]->columns) |
                   ColumnSet(function.columns);
          },
          [](const Recursion& recursion) { return ColumnSet(recursion.rows.columns); },
          [](const WorkScan& scan) { return ColumnSet(scan.columns); },
          [](const CteScan& scan) { return ColumnSet(scan.columns); },
          [](const UnionAll& union_all) { return ColumnSet(union_all.columns); },
          [&](const Filter&) { return inputs[0]->columns; },
          [&](const Limit&) { return inputs[0]->columns; },
          [](const Project& project) { return with_results(project.kept, project.computed); },
          [&](const Window& window) { return with_results(inputs[0]->columns, window.calls); },
          [&](const Join& join) {
            ColumnSet columns = inputs[0]->columns;
            if (emits_right(join.kind)) columns |= inputs[1]->columns;
            if (join.kind == JoinKind::Mark) columns.insert(join.mark);
            return columns;
          },
          [](const Aggregate& aggregate) {
            if (aggregate.grouping_sets.empty())
              return with_results(aggregate.keys, aggregate.calls);
            ColumnSet columns(aggregate.key_outputs);
            columns.insert(aggregate.set_index);
            return with_results(std::move(columns), aggregate.calls);
          },
      },
      op);
}

}  // namespace

const LogicalNode* PlanBuilder::make(LogicalOp op, LogicalInputs inputs) {
  auto* node = arena_.make<LogicalNode>(std::move(op), arena_.copy(inputs));
  node->columns = output_columns(node->op, inputs);
  for_each_expr(node->op, [&](const Expr* expr) {
    node->outer_columns |= expr->columns;
    node->has_volatile |= expr->is_volatile();
  });
  for (const LogicalNode* input : inputs) {
    node->outer_columns |= input->outer_columns;
    node->has_volatile |= input->has_volatile;
    node->depth = std::max(node->depth, input->depth + 1);
    node->size += input->size;
  }
  for (const LogicalNode* input : inputs) {
    if (!node->outer_columns.empty()) node->outer_columns -= input->columns;
  }
  if (const auto* scan = node->as<WorkScan>()) node->outer_columns.insert(scan->table);
  if (const auto* recursion = node->as<Recursion>()) node->outer_columns.erase(recursion->table);
  if (node->depth > kMaxPlanDepth) {
    throw Error(ErrorCode::ResourceExhausted,
                absl::StrCat("the query is too large: its plan is more than ", kMaxPlanDepth,
                             " operators deep"));
  }
  return node;
}

const LogicalNode* PlanBuilder::with_inputs(const LogicalNode* node, LogicalInputs inputs) {
  if (std::ranges::equal(node->inputs, inputs)) return node;
  if (const auto* op = node->as<Filter>()) return filter(inputs[0], op->conjuncts);
  return make(node->op, inputs);
}

void PlanBuilder::set_limits(const Limits& limits) {
  limits_ = limits;
  arena_.set_limit(limits.planning_bytes);
  exprs_.set_column_limit(limits.columns);
}

const LogicalNode* PlanBuilder::scan(std::shared_ptr<const Table> table, std::string_view alias,
                                     bool only) {
  if (tables_.size() >= limits_.tables) {
    throw Error(
        ErrorCode::ResourceExhausted,
        absl::StrCat("the query is too large: it has more than ", limits_.tables, " tables"));
  }
  tables_.push_back(std::move(table));
  const auto mention = static_cast<ColumnId>(exprs_.column_count());
  return scan(mentions_.emplace_back(tables_.back().get(), arena_.copy_text(alias), mention,
                                     mention, only));
}

const LogicalNode* PlanBuilder::scan(const TableRef& same_table) {
  TableRef source = same_table;
  source.first_column = static_cast<ColumnId>(exprs_.column_count());
  for (const Column& column : source.table->columns) {
    // Outside a native query, a column gets an engine type only to show that it can be compared
    // although it is opaque.
    const bool is_typed =
        exprs_.is_native() || (column.type == kOpaque && has_comparable_values(column));
    exprs_.add_column({column.name, source.alias, column.type, column.padded,
                       is_typed ? exprs_.engine_type(engine_type_of(column)) : nullptr});
  }
  facts_.note_scan(source);
  return make(Scan{source, source.all_columns()});
}

const LogicalNode* PlanBuilder::single_row() { return make(Values{.row_count = 1}); }

const LogicalNode* PlanBuilder::no_rows(const ColumnSet& columns) {
  return make(Values{.columns = arena_.copy(std::vector(columns.begin(), columns.end()))});
}

const LogicalNode* PlanBuilder::filter(const LogicalNode* input, ExprList conditions) {
  if (std::ranges::all_of(conditions, &Expr::is_true)) return input;
  if (const auto* below = input->as<Filter>()) {
    return make(Filter{split_conjuncts(below->conjuncts, conditions)}, input->inputs);
  }
  return make(Filter{split_conjuncts(conditions)}, {input});
}

const LogicalNode* PlanBuilder::project(const LogicalNode* input, ColumnSet kept,
                                        std::span<const Assignment> computed) {
  if (computed.empty() && kept == input->columns) return input;
  return make(Project{std::move(kept), arena_.copy(computed)}, {input});
}

const LogicalNode* PlanBuilder::extend(const LogicalNode* input,
                                       std::span<const Assignment> computed) {
  return project(input, input->columns, computed);
}

const LogicalNode* PlanBuilder::join(JoinKind kind, const LogicalNode* left,
                                     const LogicalNode* right, ExprList conditions,
                                     const Expr* test, ColumnId mark) {
  return make(Join{kind, split_conjuncts(conditions), test, mark}, {left, right});
}

const LogicalNode* PlanBuilder::aggregate(const LogicalNode* input, ColumnSet keys,
                                          std::span<const AggregateCall> calls) {
  return make(Aggregate{std::move(keys), arena_.copy(calls)}, {input});
}

AggregateCall PlanBuilder::aggregate_call(const AggregateFunction& function, ExprList args) {
  const Overload overload = resolve_overload(exprs_, function.name, function.resolve, args);
  return {.column = exprs_.add_column({.name = function.name, .type = overload.result}),
          .function = &function,
          .args = arena_.copy(overload.args)};
}

WindowCall PlanBuilder::window_call(const WindowFunction& function, ExprList args) {
  const Overload overload = resolve_overload(exprs_, function.name, function.resolve, args);
  return {.column = exprs_.add_column({.name = function.name, .type = overload.result}),
          .function = &function,
          .args = arena_.copy(overload.args)};
}

Assignment PlanBuilder::assign(const Expr* expr, std::string_view name) {
  return {
      exprs_.add_column(
          {.name = arena_.copy_text(name), .type = expr->type, .engine_type = expr->engine_type}),
      expr};
}

ExprList PlanBuilder::split_conjuncts(ExprList first, ExprList second) {
  ExprVector conjuncts;
  for (const ExprList conditions : {first, second}) {
    for (const Expr* const& condition : conditions) {
      for (const Expr* conjunct : conjuncts_of(condition)) {
        if (!conjunct->is_true()) conjuncts.push_back(conjunct);
      }
    }
  }
  return arena_.copy(conjuncts);
}

}  // namespace sextant
