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
  return {
      .name = name, .aggregates = true, .windows = true, .aliases = true, .prefers_aliases = true};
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
            if (select == nullptr || (*select)->items.empty()) return kUnnamed;
            const ast::SelectItem& item = (*select)->items.front();
            return item.alias.empty() ? implicit_name(*item.expr) : item.alias.text;
          },
          [](const ast::Special& special) {
            return special.subject != nullptr ? implicit_name(*special.subject) : kUnnamed;
          },
          [](const ast::Case& /*node*/) { return Text("case"); },
          [](const ast::Exists& /*node*/) { return Text("exists"); },
          [](const auto& /*node*/) { return kUnnamed; },
      },
      expr.node);
}

// Returns the position in the text of sort key number `key`. ORDER BY ALL is one item for many
// keys.
Offset place_of(ast::SortItems items, size_t key) {
  return items[std::min(key, items.size() - 1)].expr->at;
}

TableFunction rows_of(std::span<const SetCall> sets, Arena& arena) {
  ExprVector calls;
  std::vector<ColumnId> columns;
  for (const SetCall& set : sets) {
    calls.push_back(set.call);
    columns.push_back(set.column);
  }
  return {arena.copy(calls), arena.copy(columns), CallPlace::SelectList};
}

}  // namespace

// Every clause is bound over the rows of FROM, with a column standing for each aggregate, window
// call and subquery. Only then is it known whether the rows are grouped, and the plan is built.
Rows Binder::select(const ast::Select& select, ast::SortItems written_order, Block* outer) {
  Block block = open_block(from_list({}, select.from, outer), outer, {});
  block.items = select.items;
  where(select.where, block);
  block.named_windows = select.windows;
  select_list(select.items, block);
  if (select.items.empty() && &select != tested_for_rows_)
    state_.context.keep_original("it has a SELECT without columns");
  std::vector<ColumnSet> sets = grouping_sets(select, block);
  const Expr* having =
      condition(select.having, block,
                {.name = "HAVING", .aggregates = true, .aliases = true, .prefers_aliases = true});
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
  std::vector<SortExpr> order = order_by(written_order, block);

  const bool has_keys = !select.group_by.empty() || (select.group_by_all && !sets.front().empty());
  if (has_keys || having != nullptr || !block.aggregate_columns.empty()) {
    Grouping grouping(builder_, source_, block, std::move(sets));
    if (having != nullptr) grouping.regroup(having, select.having->at);
    if (qualify != nullptr) grouping.regroup(qualify, select.qualify->at);
    for (size_t i = 0; i < distinct_on.size(); ++i)
      grouping.regroup(distinct_on[i], select.distinct_on[i]->at);
    for (size_t i = 0; i < order.size(); ++i)
      grouping.regroup(order[i].expr, place_of(written_order, i));
    grouping.finish(block.output_offsets.front());
    block.input_order.clear();
  }
  PlanDraft& draft = block.draft;
  if (having != nullptr) draft.filter({&having, 1});
  for (WindowDraft& window : block.windows) {
    // row_number() OVER () numbers the rows of a sorted subquery in their order.
    if (window.call.function == &builtin::kRowNumber && window.order.empty())
      window.order = block.input_sort(exprs_);
    else if (!block.input_order.empty() && window.order.empty())
      state_.context.keep_original("a window reads a sorted subquery");
  }
  draft.windows(block.windows);
  if (qualify != nullptr) draft.filter({&qualify, 1});
  // An engine sorts before it expands a set-returning call, so the rows from one call stay in their
  // order. This plan sorts afterwards, and might not keep that order.
  const auto is_made = [&](SortExpr key) {
    return key.expr->columns.intersects(block.set_columns);
  };
  if (!block.set_calls.empty() && !(order.empty() && distinct_on.empty()) &&
      std::ranges::none_of(order, is_made))
    state_.context.keep_original("it sorts beside a set-returning call");
  if (!block.set_calls.empty()) draft.add(rows_of(block.set_calls, builder_.arena()));

  std::vector<SortKey> keys = std::move(block.input_order);
  if (select.distinct) {
    keys = distinct(block, order, written_order);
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
  block.clause = {.name = "SELECT",
                  .aggregates = true,
                  .windows = true,
                  .aliases = syntax_.has_lateral_aliases};
  for (const auto& [expr, alias] : items) {
    if (const auto* star = expr->as<ast::Star>()) {
      source_.locating(expr->at, [&] { expand_star(*star, expr->at, block); });
    } else {
      const Expr* bound = bind(*expr, block);
      block.outputs.push_back(
          {alias.empty() ? unaliased_name(*expr, bound, block) : spelt(alias), bound});
    }
    check_list_length(block.outputs.size(), "columns");
    block.output_offsets.resize(block.outputs.size(), expr->at);
  }
  if (!block.outputs.empty()) return;
  if (state_.goal != Goal::NativeSql)
    throw Error(ErrorCode::Unimplemented, "a SELECT without columns is not supported");
  block.outputs.push_back({kUnnamed, exprs_.boolean(true)});
  block.output_offsets.push_back(0);
}

std::string_view Binder::unaliased_name(const ast::Expr& expr, const Expr* bound, Block& block) {
  if (!is_native()) {
    const std::string_view name = implicit_name(expr);
    const std::string_view declared = bound->is_column() ? exprs_.info(bound->column).name : "";
    return absl::EqualsIgnoreCase(declared, name) ? declared : name;
  }
  const auto lookup = [&](const ast::ColumnRef& column) -> std::optional<ColumnInfo> {
    const ast::Path qualifier = column.path.first(column.path.size() - 1);
    for (const Block* level = &block; level != nullptr; level = level->outer) {
      const Range* range = qualifier.empty() ? nullptr : level->scope.find_range(qualifier);
      if (!qualifier.empty() && range == nullptr) continue;
      const NamedColumn* found =
          find_named(range != nullptr ? range->columns : NamedColumns(level->scope.columns),
                     column.path.back());
      if (found == nullptr) continue;
      const auto owner = std::ranges::find_if(level->scope.ranges, [&](const Range& each) {
        return std::ranges::contains(each.columns, found->id, &NamedColumn::id);
      });
      return ColumnInfo{.name = found->name,
                        .qualifier = owner != level->scope.ranges.end() ? owner->name : "",
                        .type = exprs_.info(found->id).type};
    }
    return std::nullopt;
  };
  const std::optional<std::string> name = engine_->column_name(expr, lookup);
  return name ? builder_.arena().copy_text(*name) : kEngineNamed;
}

std::vector<SortExpr> Binder::order_by(ast::SortItems items, Block& block) {
  std::vector<SortExpr> order;
  for (const auto& [expr, direction, nulls_first] : items) {
    const auto* all = expr->as<ast::Star>();
    if (all == nullptr || !all->qualifier.empty()) {
      order.push_back({output_or_expr(*expr, block), direction, nulls_first});
      continue;
    }
    for (const Output& output : block.outputs)
      order.push_back({coercion_.settle(output.expr), direction, nulls_first});
  }
  return order;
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
    require_comparable(exprs_, key);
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
    // Some engines allow this. They sort by an expression over the distinct values, or by the value
    // from an arbitrary row of each group.
    if (state_.goal == Goal::NativeSql && syntax_.orders_distinct_by_any) {
      leave_to_engine(place_of(written, i), "with DISTINCT, an order by what is not selected");
      columns.insert(draft.column_for(order[i].expr));
      continue;
    }
    source_.fail(place_of(written, i),
                 "with SELECT DISTINCT, what ORDER BY names must be in the select list");
  }
  draft.distinct(columns);
  return draft.order(order);
}

}  // namespace sextant::sql
