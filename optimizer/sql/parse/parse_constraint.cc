#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

bool Parser::at_table_constraint() const {
  if (at_any({"constraint", "primary", "unique", "foreign", "check"})) return true;
  // Tells MySQL's `KEY name (column)` from `key varchar(10)`, which defines a column named key.
  return at_any({"key", "index"}) && (peek(1).is("(") || (peek(2).is("(") && at_name(3)));
}

// `column` is the one that the constraint is written on, if any.
ast::Constraint Parser::constraint(const ast::Name* column) {
  using Kind = ast::Constraint::Kind;
  ast::Constraint result{.at = here()};
  if (column != nullptr) result.columns = arena().list({*column});
  if (accept("constraint")) result.name = name();

  if (accept("check")) {
    result.kind = Kind::Check;
    skip_parentheses();
  } else if (at(column != nullptr ? "references" : "foreign")) {
    result.kind = Kind::ForeignKey;
    if (accept_all({"foreign", "key"})) result.columns = names_in_parentheses();
    references(result);
  } else {
    if (accept("primary")) {
      result.kind = Kind::PrimaryKey;
      expect("key");
    } else {
      if (accept("unique")) result.kind = Kind::Unique;
      if (!accept_any({"key", "index"}) && result.kind == Kind::Index)
        fail_expected("a constraint");
      refuse("nulls", "NULLS NOT DISTINCT");
    }
    if (column == nullptr) {
      if (at_name()) result.name = name();
      result.columns = index_columns();
    }
  }
  constraint_options(result);
  return result;
}

void Parser::references(ast::Constraint& constraint) {
  expect("references");
  constraint.referenced_table = table_name();
  if (at("(")) constraint.referenced_columns = names_in_parentheses();
  if (accept("match")) label();
  while (accept_all({"on", "delete"}) || accept_all({"on", "update"})) {
    if (!accept_any({"cascade", "restrict"}) && !accept_all({"no", "action"}) &&
        !accept_all({"set", "null"}) && !accept_all({"set", "default"})) {
      fail_expected("CASCADE, RESTRICT, NO ACTION, SET NULL or SET DEFAULT");
    }
  }
}

void Parser::constraint_options(ast::Constraint& constraint) {
  while (true) {
    // The optimizer cannot rely on a constraint that may be violated, even for a while.
    if (accept_all({"not", "enforced"}) || accept_all({"not", "valid"}) ||
        accept_all({"initially", "deferred"})) {
      constraint.enforced = false;
    } else if (!accept_any({"enforced", "deferrable"}) && !accept_all({"not", "deferrable"}) &&
               !accept_all({"initially", "immediate"})) {
      return;
    }
  }
}

ast::Names Parser::index_columns() {
  index_method();
  expect("(");
  const ast::Names columns = comma_list([&] {
    if (at("(") || peek(1).is("(")) source().unsupported(here(), "an index on an expression");
    const ast::Name column = name("a column name");
    accept_any({"asc", "desc"});
    if (accept("nulls") && !accept("first")) expect("last");
    return column;
  });
  expect(")");
  index_method();
  return columns;
}

void Parser::index_method() {
  if (accept("using") && !accept("btree"))
    source().unsupported(here(), "an index other than a B-tree");
}

ast::AlterTable Parser::create_index(bool unique) {
  ast::Constraint index{
      .kind = unique ? ast::Constraint::Kind::Unique : ast::Constraint::Kind::Index, .at = here()};
  accept("concurrently");
  index.if_not_exists = accept_all({"if", "not", "exists"});
  if (!at("on")) index.name = name("an index name");
  expect("on");
  accept("only");
  const ast::Path table = table_name();
  index.columns = index_columns();
  if (accept("include")) names_in_parentheses();
  refuse("where", "a partial index");
  return {.name = table, .alterations = arena().list({ast::Alteration(index)})};
}

}  // namespace sextant::sql
