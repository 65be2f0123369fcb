// Partitions by range or list, as PostgreSQL and MySQL write them.

#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

// After PARTITION BY.
void Parser::partitioning(ast::CreateTable& table) {
  if (!accept_any({"range", "list"})) fail_expected("RANGE, LIST, HASH or KEY");
  accept("columns");
  if (!peek(2).is(")"))
    source().unsupported(here(), "partitioning by an expression or by several columns");
  table.partition_column = names_in_parentheses().front();
  if (!at("(")) return;
  table.partitions = in_parentheses([&] {
    return comma_list([&] {
      expect("partition");
      return partition(name("a partition name"));
    });
  });
}

ast::Partition Parser::partition(ast::Name partition_name) {
  const auto bound = [&]() -> const ast::Expr* {
    if (accept("maxvalue")) return nullptr;
    return in_parentheses(
        [&] { return accept_any({"minvalue", "maxvalue"}) ? nullptr : expression(); });
  };
  ast::Partition result{.name = partition_name, .is_default = accept("default")};
  if (result.is_default) return result;
  accept("for");
  expect("values");
  if (accept("in")) {
    result.values = in_parentheses([&] { return expressions(); });
  } else if (accept_all({"less", "than"})) {
    result.follows_previous = true;
    result.to = bound();
  } else {
    if (!accept("from")) fail_expected("FROM, IN or LESS THAN");
    result.from = bound();
    expect("to");
    result.to = bound();
  }
  while (ignored_option()) {
  }
  return result;
}

// After CREATE TABLE name PARTITION OF.
ast::AlterTable Parser::partition_of(ast::Path partition_name) {
  const ast::Path parent = table_name();
  return {.name = parent,
          .alterations = arena().list({ast::Alteration(partition(partition_name.back()))})};
}

}  // namespace sextant::sql
