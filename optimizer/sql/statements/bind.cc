#include "optimizer/sql/statements/bind.h"

#include "optimizer/build/repeated_operands.h"
#include "optimizer/catalog/definition.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/sql/bind/bind_index.h"
#include "optimizer/sql/bind/hints.h"
#include "optimizer/sql/statements/statement_binder.h"

namespace sextant::sql {

Statement bind_statement(PlanContext& context, const ParsedStatement& statement,
                         std::span<const Value> parameters) {
  const PlanningMeter meter(context);
  const ast::Statement& syntax = statement.syntax();
  return syntax.source.locating(syntax.at, [&] {
    return std::visit(StatementBinder(context, syntax.source, parameters), syntax.node);
  });
}

LogicalQuery bind_query(PlanContext& context, std::string_view text,
                        std::span<const Value> parameters) {
  const ParsedStatement statement(text, {}, context.settings.dialect, context.builder.limits());
  const ast::Statement& syntax = statement.syntax();
  if (!std::holds_alternative<const ast::Query*>(syntax.node)) {
    syntax.source.fail(syntax.at, "expected a query");
  }
  return std::get<LogicalQuery>(bind_statement(context, statement, parameters));
}

const Expr* bind_default(PlanContext& context, const Column& column) {
  const PlanningMeter meter(context);
  const Expr* value = StatementBinder(context, {}, {}).default_value(column);
  if (value != nullptr) check_tree_size(value);
  return value;
}

Statement StatementBinder::operator()(const ast::Query* query) {
  return finish(binder_.query(*query));
}

Statement StatementBinder::operator()(const ast::Explain& explain) {
  return Explain{explain.mode, finish(binder_.query(*explain.query))};
}

Statement StatementBinder::operator()(const ast::Truncate& truncate) {
  Truncate bound;
  for (const ast::Path name : truncate.tables) bound.tables.push_back(owned_table(name));
  return bound;
}

Statement StatementBinder::operator()(const ast::Analyze& analyze) {
  Analyze bound;
  for (const ast::Path name : analyze.tables) bound.tables.push_back(table_named(name));
  return bound;
}

LogicalQuery StatementBinder::finish(Rows rows) {
  read_hint_comments(context_, source_);
  LogicalQuery query = state_.rows.finish(std::move(rows), std::move(state_.ctes));
  bind_indexes(state_);
  return query;
}

Relation StatementBinder::find(ast::Path name) const {
  return context_.catalog.find(identifiers(name), context_.settings.search_path);
}

std::shared_ptr<const Table> StatementBinder::table_named(ast::Path name) {
  const Relation relation = binder_.relation(name);
  if (!relation.table) {
    source_.fail(name.front().at,
                 absl::StrCat("\"", display_name(relation.name()), "\" is a view, not a table"));
  }
  return relation.table;
}

std::shared_ptr<const Table> StatementBinder::owned_table(ast::Path name) {
  std::shared_ptr<const Table> table = table_named(name);
  if (table->kind != TableKind::Owned) {
    source_.fail(
        name.front().at,
        absl::StrCat("\"", display_name(table->name),
                     "\" is a foreign table: change its rows in the engine that holds them"),
        ErrorCode::FailedPrecondition);
  }
  return table;
}

Ordinal StatementBinder::ordinal(const Table& table, const ast::Name& column) const {
  return source_.locating(column.at, [&] { return column_named(table, column.text); });
}

std::vector<Ordinal> StatementBinder::ordinals(const Table& table, ast::Names columns) const {
  std::vector<Ordinal> list;
  for (const ast::Name& column : columns) {
    const Ordinal next = ordinal(table, column);
    if (std::ranges::contains(list, next)) {
      source_.fail(column.at, absl::StrCat("column \"", column.text, "\" is named twice"));
    }
    list.push_back(next);
  }
  return list;
}

}  // namespace sextant::sql
