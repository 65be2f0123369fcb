// Partitions by range or list, as PostgreSQL and MySQL write them.

#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

// After PARTITION BY.
void Parser::partitioning(ast::CreateTable& table) {
  if (!accept_any({"range", "list"})) fail_expected("RANGE, LIST, HASH or KEY");
  accept("columns");
  if (!at_any({",", ")"}, 2)) source().unsupported(here(), "partitioning by an expression");
  table.partition_columns = names_in_parentheses();
  if (!at("(")) return;
  table.partitions = in_parentheses([&] {
    return comma_list([&] {
      expect("partition");
      return partition(name("a partition name"));
    });
  });
}

ast::PartitionBound Parser::partition_bound() {
  ast::PartitionBound bound;
  if (accept("maxvalue")) return bound;
  std::vector<const ast::Expr*> values;
  bool has_ended = false;
  expect("(");
  for (bool more = true; more; more = accept(",")) {
    bound.ends_with_maxvalue |= !has_ended && at("maxvalue");
    if (accept_any({"minvalue", "maxvalue"})) {
      has_ended = true;
    } else if (const ast::Expr* value = expression(); !has_ended) {
      values.push_back(value);
    }
  }
  expect(")");
  bound.values = arena().copy(values);
  return bound;
}

ast::Partition Parser::partition(ast::Name partition_name) {
  ast::Partition result{.name = partition_name, .is_default = accept("default")};
  if (result.is_default) return result;
  accept("for");
  expect("values");
  if (accept("in")) {
    result.values = in_parentheses([&] {
      return comma_list([&] {
        return at("(") ? in_parentheses([&] { return expressions(); })
                       : arena().list({expression()});
      });
    });
  } else if (accept_all({"less", "than"})) {
    result.follows_previous = true;
    result.to = partition_bound();
  } else {
    if (!accept("from")) fail_expected("FROM, IN or LESS THAN");
    result.from = partition_bound();
    expect("to");
    result.to = partition_bound();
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
