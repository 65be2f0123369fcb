#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

ast::AlterTable Parser::alter_table() {
  accept("foreign");
  if (!accept("table")) source().unsupported(here(), "ALTER of anything but a table");
  ast::AlterTable alter{.if_exists = accept_all({"if", "exists"})};
  accept("only");
  alter.name = table_name();
  alter.alterations = comma_list([&] { return alteration(); });
  return alter;
}

ast::Alteration Parser::alteration() {
  const Offset start = here();
  if (accept_all({"set", "distributed"})) return distribution();
  if (accept_all({"set", "location"})) return ast::SetLocation{start, string_literal()};
  if (accept_all({"collect", "statistics"})) return collect_statistics();
  if (accept_all({"add", "partition"})) return partition(name("a partition name"));
  if (accept_all({"drop", "partition"})) return ast::DropPartition{name("a partition name")};
  if (accept("add")) return at_table_constraint() ? ast::Alteration(constraint()) : added_column();
  if (accept("alter")) return altered_column(start);
  if (!at_any({"drop", "rename", "set", "owner"}))
    fail_expected("ADD, ALTER, DROP, RENAME, COLLECT STATISTICS, SET DISTRIBUTED or SET LOCATION");
  if (at_any({"set", "owner"}) || at_any({"to", "constraint", "primary", "foreign", "index"}, 1))
    source().unsupported(start, "this form of ALTER TABLE");
  if (accept("rename")) {
    accept("column");
    const ast::Name column = name("a column name");
    expect("to");
    return ast::RenameColumn{column, name("a column name")};
  }
  expect("drop");
  accept("column");
  const bool if_exists = accept_all({"if", "exists"});
  const ast::DropColumn drop{name("a column name"), if_exists};
  accept("cascade");
  return drop;
}

ast::AddColumn Parser::added_column() {
  accept("column");
  ast::AddColumn add{.if_not_exists = accept_all({"if", "not", "exists"})};
  std::vector<ast::Constraint> constraints;
  add.column = column_definition(constraints);
  add.constraints = arena().copy(constraints);
  return add;
}

ast::Alteration Parser::altered_column(Offset start) {
  accept("column");
  const ast::Name column = name("a column name");
  if (accept_all({"set", "not", "null"})) return ast::SetNotNull{column, true};
  if (accept_all({"drop", "not", "null"})) return ast::SetNotNull{column, false};
  if (accept_all({"set", "default"})) return ast::SetDefault{column, column_default()};
  if (accept_all({"drop", "default"})) return ast::SetDefault{column};
  if (!accept("type") && !accept_all({"set", "data", "type"}))
    source().unsupported(start, "this form of ALTER TABLE");
  ast::SetType change{column, type_name()};
  if (accept("using")) change.conversion = expression();
  return change;
}

}  // namespace sextant::sql
