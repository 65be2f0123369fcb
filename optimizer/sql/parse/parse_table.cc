#include <absl/strings/numbers.h>

#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

ast::Statement::Node Parser::create_table(bool foreign) {
  ast::CreateTable table{.foreign = foreign, .if_not_exists = accept_all({"if", "not", "exists"})};
  table.name = table_name();
  if (accept_all({"partition", "of"})) return partition_of(table.name);
  if (at("(") && at_any({",", ")"}, 2)) {
    table.query_columns = names_in_parentheses();
  } else if (at("(")) {
    table_elements(table);
  }
  while (table_option(table)) accept(",");
  if (!table.columns.empty()) return table;

  if (!accept("as")) fail_expected("columns with their types, or AS");
  table.query = query();
  while (table_option(table)) accept(",");
  return table;
}

void Parser::table_elements(ast::CreateTable& table) {
  std::vector<ast::ColumnDefinition> columns;
  std::vector<ast::Constraint> constraints;
  expect("(");
  refuse("like", "CREATE TABLE with LIKE");
  for (bool more = true; more; more = accept(",")) {
    if (at_table_constraint()) {
      constraints.push_back(constraint());
    } else {
      columns.push_back(column_definition(constraints));
    }
  }
  expect(")");
  table.columns = arena().copy(columns);
  table.constraints = arena().copy(constraints);
}

ast::ColumnDefinition Parser::column_definition(std::vector<ast::Constraint>& constraints) {
  ast::ColumnDefinition column{.name = name("a column name"), .type = type_name()};
  column.identity = column.type->serial;
  while (true) {
    if (at("constraint") && at_any({"not", "null", "default"}, 2)) {
      advance();
      name();
    }
    if (at_any({"constraint", "primary", "unique", "references", "check"})) {
      constraints.push_back(constraint(&column.name));
    } else if (!column_option(column)) {
      return column;
    }
  }
}

bool Parser::column_option(ast::ColumnDefinition& column) {
  const Offset start = here();
  if (accept_all({"not", "null"})) {
    column.not_null = true;
  } else if (accept("default")) {
    column.default_value = column_default();
  } else if (accept("auto_increment")) {
    column.identity = true;
  } else if (accept("generated")) {
    if (!accept_all({"by", "default"})) expect("always");
    expect("as");
    if (!accept("identity")) source().unsupported(start, "a generated column");
    refuse("(", "an identity column with options");
    column.identity = true;
  } else {
    refuse("on", "ON UPDATE for a column");
    return accept("null") || ignored_option();
  }
  return true;
}

ast::ColumnDefault Parser::column_default() {
  const Offset start = here();
  const ast::Expr* expr = expression(Precedence::Membership);
  return {expr, text_since(start)};
}

bool Parser::table_option(ast::CreateTable& table) {
  const Offset start = here();
  if (accept("distributed")) {
    table.distribution = distribution();
  } else if (accept_all({"partition", "by"})) {
    if (!accept_any({"key", "hash"})) {
      partitioning(table);
      return true;
    }
    // This is MySQL's way to distribute rows by hash. The number after PARTITIONS is ignored, and
    // the table has as many segments as the plan.
    table.distribution = {DistributionKind::Hash, names_in_parentheses()};
    if (accept("partitions")) small_integer();
  } else if (accept_all({"order", "by"}) || accept_all({"sorted", "by"})) {
    table.sort_order = in_parentheses([&] { return sort_items(); });
  } else if (accept("location")) {
    if (!table.foreign) source().fail(start, "only a foreign table has a LOCATION");
    table.location = string_literal();
  } else if (accept_all({"collect", "statistics"})) {
    table.statistics = collect_statistics();
  } else if (accept("auto_increment")) {
    accept("=");
    int64_t next = 0;
    if (!absl::SimpleAtoi(peek().text, &next)) fail_expected("a whole number");
    advance();
    table.next_identity = next;
  } else {
    refuse("inherits", "INHERITS");
    accept("default");
    return ignored_option();
  }
  return true;
}

// Skips an option that says how another engine stores the rows. No plan depends on those.
bool Parser::ignored_option() {
  if (!accept_all({"character", "set"}) &&
      !accept_any({"charset", "collate", "comment", "engine", "row_format"})) {
    return false;
  }
  accept("=");
  if (peek().kind == TokenKind::String) {
    advance();
  } else {
    label();
    if (accept(".")) label();
  }
  return true;
}

ast::Distribution Parser::distribution() {
  ast::Distribution distribution;
  if (accept("by")) {
    distribution = {DistributionKind::Hash, names_in_parentheses()};
    if (accept("using")) distribution.hash_family = name("a hash family").text;
  } else if (accept("replicated")) {
    distribution.kind = DistributionKind::Replicated;
  } else if (accept("coordinator")) {
    accept("only");
    return {DistributionKind::Coordinator};
  } else if (!accept("randomly")) {
    fail_expected("BY, RANDOMLY, REPLICATED or COORDINATOR ONLY");
  }
  if (accept("segments")) distribution.segments = small_integer();
  return distribution;
}

ast::CollectStatistics Parser::collect_statistics() {
  ast::CollectStatistics collect;
  if (accept("on")) collect.columns = names_in_parentheses();
  std::vector<ast::Names> groups;
  while (accept("group")) groups.push_back(names_in_parentheses());
  collect.groups = arena().copy(groups);
  if (accept("every")) {
    accept("interval");
    collect.every_at = here();
    collect.every = string_literal();
  }
  collect.samples = !accept_all({"without", "samples"});
  return collect;
}

}  // namespace sextant::sql
