#include "optimizer/build/rows.h"

#include <absl/strings/str_cat.h>

#include "optimizer/build/plan_draft.h"
#include "optimizer/build/repeated_operands.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/plan_copy.h"
#include "optimizer/types/error.h"

namespace sextant::sql {
namespace {

Rows renamed_rows(const Rows& rows, const LogicalNode* plan, const Substitution& renamed) {
  Rows result{plan, rows.outputs, rows.order};
  for (Output& output : result.outputs) output.expr = renamed(output.expr);
  for (SortKey& key : result.order) key.column = renamed(key.column);
  return result;
}

bool have_same_plain_types(std::span<const Rows> inputs) {
  const auto is_same = [](const Output& a, const Output& b) {
    return a.expr->type == b.expr->type && a.expr->engine_type == b.expr->engine_type &&
           is_plain(a.expr->engine_type);
  };
  return std::ranges::all_of(inputs, [&](const Rows& input) {
    return std::ranges::equal(input.outputs, inputs.front().outputs, is_same);
  });
}

}  // namespace

std::vector<ColumnId> RowsBuilder::materialize(Rows& rows) {
  PlanDraft draft(builder_, rows.plan);
  std::vector<ColumnId> columns;
  columns.reserve(rows.outputs.size());
  for (Output& output : rows.outputs) {
    columns.push_back(draft.column_for(coercion_.settle(output.expr), output.name));
    output.expr = builder_.exprs().column(columns.back());
  }
  draft.supply(ColumnSet(columns));
  rows.plan = draft.plan();
  return columns;
}

void RowsBuilder::separate(Rows& rows) {
  materialize(rows);
  ColumnSet seen;
  std::vector<Assignment> copies;
  for (Output& output : rows.outputs) {
    if (seen.contains(output.expr->column)) {
      copies.push_back(builder_.assign(output.expr, output.name));
      output.expr = builder_.exprs().column(copies.back().column);
    } else {
      seen.insert(output.expr->column);
    }
  }
  if (!copies.empty()) rows.plan = builder_.extend(rows.plan, copies);
}

LogicalQuery RowsBuilder::finish(Rows rows, std::vector<Cte> ctes) {
  materialize(rows);
  LogicalQuery query{
      .root = rows.plan, .order = builder_.arena().copy(rows.order), .ctes = std::move(ctes)};
  for (const auto& [name, expr] : rows.outputs)
    query.result.push_back({std::string(name), expr->column});
  name_repeated_operands(builder_, query);
  return query;
}

Rows RowsBuilder::values(std::span<const std::string_view> names, ExprVector cells,
                         size_t row_count) {
  Arena& arena = builder_.arena();
  Rows rows;
  std::vector<ColumnId> columns;
  ExprVector column_cells(row_count);
  for (size_t i = 0; i < names.size(); ++i) {
    for (size_t row = 0; row < row_count; ++row)
      column_cells[row] = cells[(row * names.size()) + i];
    coercion_.unify(column_cells, "VALUES");
    for (size_t row = 0; row < row_count; ++row)
      cells[(row * names.size()) + i] = column_cells[row];
    columns.push_back(united_column(names[i], column_cells));
    rows.outputs.push_back({names[i], builder_.exprs().column(columns.back())});
  }
  rows.plan = builder_.make(Values{arena.copy(columns), row_count, arena.copy(cells)});
  return rows;
}

ColumnId RowsBuilder::united_column(std::string_view name, ExprList operands) {
  return builder_.exprs().add_column({.name = builder_.arena().copy_text(name),
                                      .type = operands[0]->type,
                                      .engine_type = coercion_.united_type(operands)});
}

Rows RowsBuilder::read_cte(uint32_t number, const Rows& body) {
  ColumnSet read = columns_of(body.order);
  for (const Output& output : body.outputs) read |= output.expr->columns;
  const std::vector<ColumnId> sources(read.begin(), read.end());
  std::vector<ColumnId> columns;
  columns.reserve(sources.size());
  for (const ColumnId source : sources) columns.push_back(builder_.twin(source));
  Arena& arena = builder_.arena();
  const LogicalNode* scan =
      builder_.make(CteScan{number, arena.copy(columns), arena.copy(sources)});
  return renamed_rows(body, scan, Substitution(builder_.exprs(), sources, columns));
}

Rows RowsBuilder::copy(const Rows& rows) {
  Substitution renamed(builder_.exprs());
  const LogicalNode* plan = copy_subtree(builder_, rows.plan, renamed);
  return renamed_rows(rows, plan, renamed);
}

Rows RowsBuilder::distinct(Rows rows) {
  const ColumnSet columns(materialize(rows));
  PlanDraft draft(builder_, rows.plan);
  draft.distinct(columns);
  return {draft.plan(), std::move(rows.outputs)};
}

Rows RowsBuilder::combine(SetOperator op, bool all, std::vector<Rows> inputs) {
  if (op == SetOperator::Union) {
    align(inputs, "UNION");
    return all ? union_all(inputs) : distinct(union_all(inputs));
  }
  const bool intersect = op == SetOperator::Intersect;
  const std::string_view place = intersect ? "INTERSECT" : "EXCEPT";
  const bool joins = !builder_.exprs().is_native() || have_same_plain_types(inputs);
  if (joins) align(inputs, place);
  Rows result = std::move(inputs.front());
  for (Rows& right : std::span(inputs).subspan(1)) {
    result = joins ? filter_by(intersect ? JoinKind::Semi : JoinKind::Anti, all, std::move(result),
                               std::move(right))
                   : filter_by_counting(op, all, std::move(result), std::move(right));
  }
  return all || !joins ? result : distinct(std::move(result));
}

Rows RowsBuilder::recursion(ColumnId table, std::span<const DataType> types, bool distinct,
                            Rows seed, Rows step) {
  std::array inputs{std::move(seed), std::move(step)};
  for (size_t i = 0; i < types.size(); ++i) {
    if (distinct) require_comparable(builder_.exprs(), inputs[0].outputs[i].expr);
    for (Rows& input : inputs) {
      Output& output = input.outputs[i];
      output.expr = coercion_.assign(output.expr, types[i], "a column of the recursive CTE");
    }
  }
  Rows result = union_all(inputs);
  result.plan =
      builder_.make(Recursion{table, *result.plan->as<UnionAll>(), distinct}, result.plan->inputs);
  return result;
}

void RowsBuilder::align(std::span<Rows> inputs, std::string_view place) {
  const size_t width = inputs.front().outputs.size();
  for (const Rows& input : inputs) {
    if (input.outputs.size() == width) continue;
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("the sides of ", place, " differ in their number of columns: ", width,
                             " and ", input.outputs.size()));
  }
  ExprVector column(inputs.size());
  for (size_t i = 0; i < width; ++i) {
    for (size_t input = 0; input < inputs.size(); ++input)
      column[input] = inputs[input].outputs[i].expr;
    coercion_.unify(column, place);
    for (size_t input = 0; input < inputs.size(); ++input)
      inputs[input].outputs[i].expr = column[input];
  }
}

Rows RowsBuilder::union_all(std::span<Rows> inputs) {
  Arena& arena = builder_.arena();
  std::vector<ColumnList> sources;
  std::vector<const LogicalNode*> plans;
  std::vector<ExprVector> operands(inputs.front().outputs.size());
  for (Rows& input : inputs) {
    for (size_t i = 0; i < operands.size(); ++i) operands[i].push_back(input.outputs[i].expr);
    sources.push_back(arena.copy(materialize(input)));
    plans.push_back(input.plan);
  }
  Rows result{.outputs = inputs.front().outputs};
  std::vector<ColumnId> columns;
  for (Output& output : result.outputs) {
    columns.push_back(united_column(output.name, operands[columns.size()]));
    output.expr = builder_.exprs().column(columns.back());
  }
  result.plan = builder_.make(UnionAll{arena.copy(columns), arena.copy(sources)}, plans);
  return result;
}

// Computes INTERSECT or EXCEPT as a semi or anti join. With ALL, duplicates are numbered, so that
// the nth copy of a row on the left matches only the nth copy on the right.
Rows RowsBuilder::filter_by(JoinKind kind, bool all, Rows left, Rows right) {
  const size_t width = left.outputs.size();
  for (Rows* side : {&left, &right}) {
    materialize(*side);
    if (all) number_duplicates(*side);
  }
  ExprVector conditions;
  for (size_t i = 0; i < left.outputs.size(); ++i) {
    const Comparison op = i < width ? Comparison::NotDistinct : Comparison::Equal;
    conditions.push_back(coercion_.compare(op, left.outputs[i].expr, right.outputs[i].expr));
  }
  left.outputs.resize(width);
  return {builder_.join(kind, left.plan, right.plan, conditions), std::move(left.outputs)};
}

// Computes INTERSECT or EXCEPT for a native query whose sides differ in type, so that only the
// engine knows their common type. A UNION ALL lets the engine convert them. Each row is tagged with
// its side, and the min and max of the tag show which sides a group of equal rows came from.
Rows RowsBuilder::filter_by_counting(SetOperator op, bool all, Rows left, Rows right) {
  ExprFactory& exprs = builder_.exprs();
  const std::array sides{exprs.literal(Value::integer(kInt32, 0)),
                         exprs.literal(Value::integer(kInt32, 1))};
  std::array inputs{std::move(left), std::move(right)};
  align(inputs, op == SetOperator::Intersect ? "INTERSECT" : "EXCEPT");
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i].outputs.push_back({"side", sides[i]});
  Rows both = union_all(inputs);
  const size_t width = both.outputs.size() - 1;
  const Expr* side = both.outputs.back().expr;
  if (all) number_duplicates(both);
  const ColumnSet keys = ColumnSet(materialize(both)) - side->columns;

  const std::array calls{builder_.aggregate_call(builtin::kMin, {&side, 1}),
                         builder_.aggregate_call(builtin::kMax, {&side, 1})};
  const auto is = [&](size_t call, size_t value) {
    return exprs.compare(Comparison::Equal, exprs.column(calls[call].column), sides[value]);
  };
  const ExprVector wanted =
      op == SetOperator::Intersect ? ExprVector{is(0, 0), is(1, 1)} : ExprVector{is(1, 0)};
  both.outputs.resize(width);
  return {builder_.filter(builder_.aggregate(both.plan, keys, calls), wanted),
          std::move(both.outputs)};
}

void RowsBuilder::number_duplicates(Rows& rows) {
  const ColumnSet columns(materialize(rows));
  PlanDraft draft(builder_, rows.plan);
  rows.outputs.push_back({.expr = draft.ranking(builtin::kRowNumber, columns, {})});
  rows.plan = draft.plan();
}

}  // namespace sextant::sql
