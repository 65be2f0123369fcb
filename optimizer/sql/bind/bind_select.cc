#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include <algorithm>

#include "optimizer/functions/registry.h"
#include "optimizer/sql/bind/binder.h"
#include "optimizer/sql/bind/grouping.h"
#include "optimizer/types/overloaded.h"

namespace sextant::sql {
namespace {

constexpr std::string_view kUnnamed = "?column?";

constexpr Clause after_select_list(std::string_view name) {
  return {.name = name, .aggregates = true, .windows = true, .aliases = true};
}

// What PostgreSQL calls a column without an alias.
std::string_view implicit_name(const ast::Expr& expr) {
  using Text = std::string_view;
  return std::visit(
      Overloaded{
          [](const ast::ColumnRef& column) { return column.path.back().text; },
          [](const ast::Call& call) { return call.name; },
          [](const ast::Cast& cast) {
            const Text inner = implicit_name(*cast.arg);
            return inner != kUnnamed
                       ? inner
                       : cast.type->text.substr(0, cast.type->text.find_first_of(" ("));
          },
          [](const ast::Subquery& subquery) {
            const auto* const* select = std::get_if<const ast::Select*>(&subquery.query->body);
            if (select == nullptr) return kUnnamed;
            const ast::SelectItem& item = (*select)->items.front();
            return item.alias.empty() ? implicit_name(*item.expr) : item.alias.text;
          },
          [](const ast::Case& /*node*/) { return Text("case"); },
          [](const ast::Exists& /*node*/) { return Text("exists"); },
          [](const auto& /*node*/) { return kUnnamed; },
      },
      expr.node);
}

}  // namespace

// Every clause is bound over the rows of FROM, with a column standing for each aggregate, window
// call and subquery. Only then is it known whether the rows are grouped, and the plan is built.
Rows Binder::select(const ast::Select& select, ast::SortItems order_by, Block* outer) {
  Block block = open_block(from_list({}, select.from, outer), outer, {});
  where(select.where, block);
  block.named_windows = select.windows;
  select_list(select.items, block);
  std::vector<ColumnSet> sets = grouping_sets(select, block);
  const Expr* having =
      condition(select.having, block, {.name = "HAVING", .aggregates = true, .aliases = true});
  if (having != nullptr &&
      block.draft.sources_of(having->columns).intersects(block.window_columns)) {
    source_.fail(select.having->at, "HAVING cannot hold a window function; use QUALIFY");
  }
  const Expr* qualify = condition(select.qualify, block, after_select_list("QUALIFY"));
  block.clause = after_select_list("ORDER BY");
  block.clause.repeats_outputs = true;
  ExprVector distinct_on;
  for (const ast::Expr* expr : select.distinct_on)
    distinct_on.push_back(output_or_expr(*expr, block));
  std::vector<SortExpr> order;
  for (const ast::SortItem& item : order_by) {
    order.push_back({output_or_expr(*item.expr, block), item.direction, item.nulls_first});
  }

  if (!select.group_by.empty() || having != nullptr || !block.aggregate_columns.empty()) {
    Grouping grouping(builder_, source_, block, std::move(sets));
    if (having != nullptr) grouping.regroup(having, select.having->at);
    if (qualify != nullptr) grouping.regroup(qualify, select.qualify->at);
    for (size_t i = 0; i < distinct_on.size(); ++i)
      grouping.regroup(distinct_on[i], select.distinct_on[i]->at);
    for (size_t i = 0; i < order.size(); ++i) grouping.regroup(order[i].expr, order_by[i].expr->at);
    grouping.finish(select.items.front().expr->at);
    block.input_order.clear();
  }
  PlanDraft& draft = block.draft;
  if (having != nullptr) draft.filter({&having, 1});
  for (WindowDraft& window : block.windows) {
    // row_number() OVER () numbers the rows of a sorted subquery in their order.
    if (window.call.function == &builtin::kRowNumber && window.order.empty())
      window.order = block.input_sort(exprs_);
  }
  draft.windows(block.windows);
  if (qualify != nullptr) draft.filter({&qualify, 1});

  std::vector<SortKey> keys = std::move(block.input_order);
  if (select.distinct) {
    keys = distinct(block, order, order_by);
  } else if (!order.empty()) {
    std::erase_if(order, [](SortExpr key) { return key.expr->is_literal(); });
    keys = draft.order(order);
  }
  if (!distinct_on.empty()) draft.first_of_each(draft.keys(distinct_on), keys);

  ColumnSet read;
  for (Output& output : block.outputs) {
    // An output that was sorted on is not computed again.
    const ColumnId column = output.expr->args.empty() && !output.expr->is_volatile()
                                ? kNoColumn
                                : draft.find_column(output.expr);
    if (column != kNoColumn && draft.owns_any({column})) output.expr = exprs_.column(column);
    read |= output.expr->columns;
  }
  draft.supply(read);
  return {draft.plan(), std::move(block.outputs), std::move(keys)};
}

const Expr* Binder::condition(const ast::Expr* expr, Block& block, Clause clause) {
  if (expr == nullptr) return nullptr;
  block.clause = clause;
  return source_.locating(expr->at,
                          [&] { return coercion_.condition(bind(*expr, block), clause.name); });
}

void Binder::where(const ast::Expr* condition, Block& block) {
  if (const Expr* bound = this->condition(condition, block, {"WHERE"}))
    block.draft.filter({&bound, 1});
  block.scalar_subqueries.clear();
}

void Binder::select_list(std::span<const ast::SelectItem> items, Block& block) {
  block.clause = {.name = "SELECT", .aggregates = true, .windows = true};
  for (const auto& [expr, alias] : items) {
    if (const auto* star = expr->as<ast::Star>()) {
      source_.locating(expr->at, [&] { expand_star(*star, block); });
    } else {
      Output output{alias.text, bind(*expr, block)};
      if (alias.empty()) {
        output.name = implicit_name(*expr);
        const std::string_view declared =
            output.expr->is_column() ? exprs_.info(output.expr->column).name : "";
        if (absl::EqualsIgnoreCase(declared, output.name)) output.name = declared;
      }
      block.outputs.push_back(output);
    }
    check_list_length(block.outputs.size(), "columns");
    block.output_offsets.resize(block.outputs.size(), expr->at);
  }
}

void Binder::expand_star(const ast::Star& star, Block& block) {
  const NamedColumns columns =
      star.qualifier.empty() ? block.scope.columns : range_named(star.qualifier, block).columns;
  if (columns.empty()) reject("* needs a table in FROM");
  for (const NamedColumn& column : columns)
    block.outputs.push_back({column.name, exprs_.column(column.id)});
}

// The item of the select list that a bare name or a number stands for, if any.
Output* Binder::referenced_output(const ast::Expr& expr, Block& block) {
  std::vector<Output>& outputs = block.outputs;
  const auto* constant = expr.as<ast::Constant>();
  if (constant != nullptr && constant->kind == ast::Constant::Kind::Number) {
    size_t position = 0;
    if (!absl::SimpleAtoi(constant->text, &position) || position == 0 ||
        position > outputs.size()) {
      source_.fail(expr.at, absl::StrCat(block.clause.name, " position ", constant->text,
                                         " is not in the select list"));
    }
    return &outputs[position - 1];
  }
  const auto* column = expr.as<ast::ColumnRef>();
  return column != nullptr && column->path.size() == 1 ? output_named(column->path.front(), block)
                                                       : nullptr;
}

const Expr* Binder::output_or_expr(const ast::Expr& expr, Block& block) {
  const Output* output = referenced_output(expr, block);
  return source_.locating(expr.at, [&] {
    const Expr* key = coercion_.settle(output != nullptr ? output->expr : bind(expr, block));
    require_comparable(key->type);
    return key;
  });
}

std::vector<SortKey> Binder::distinct(Block& block, std::span<const SortExpr> order,
                                      ast::SortItems written) {
  PlanDraft& draft = block.draft;
  ColumnSet columns;
  for (Output& output : block.outputs) {
    output.expr = exprs_.column(draft.column_for(coercion_.settle(output.expr), output.name));
    columns.insert(output.expr->column);
  }
  for (size_t i = 0; i < order.size(); ++i) {
    if (columns.contains(draft.column_for(order[i].expr))) continue;
    source_.fail(written[i].expr->at,
                 "with SELECT DISTINCT, what ORDER BY names must be in the select list");
  }
  draft.distinct(columns);
  return draft.order(order);
}

}  // namespace sextant::sql
