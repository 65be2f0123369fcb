#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

ast::FromItems Parser::from_list() {
  return comma_list([&] { return joined_table(); });
}

const ast::FromItem* Parser::joined_table() {
  const ast::FromItem* first = table_primary();
  std::vector<ast::JoinStep> steps;
  while (const auto step = join_step()) steps.push_back(*step);
  if (steps.empty()) return first;
  return arena().make<ast::FromItem>(first->at, ast::JoinChain{first, arena().copy(steps)});
}

std::optional<ast::JoinStep> Parser::join_step() {
  ast::JoinStep step{.at = here()};
  const bool cross = accept("cross");
  step.natural = !cross && accept("natural");
  if (cross) {
    expect("join");
  } else if (!join_operator(step)) {
    if (step.natural) fail_expected("JOIN");
    return std::nullopt;
  }
  if (cross || step.natural) {
    step.right = table_primary();
    return step;
  }
  {
    // In a JOIN b JOIN c ON x ON y, the right side is itself a join.
    const Nested nested(*this);
    step.right = joined_table();
  }
  if (accept("using")) {
    step.using_columns = names_in_parentheses();
  } else {
    if (!accept("on")) fail_expected("ON or USING");
    step.on = expression();
  }
  return step;
}

bool Parser::join_operator(ast::JoinStep& step) {
  if (accept("join")) return true;
  if (accept("full")) {
    step.kind = JoinKind::Full;
    accept("outer");
  } else if (at_any({"left", "right"}) || at_filtering_join()) {
    step.swapped = at("right");
    accept_any({"left", "right"});
    step.kind = JoinKind::Left;
    if (at("semi")) step.kind = JoinKind::Semi;
    if (at("anti")) step.kind = JoinKind::Anti;
    accept_any({"outer", "semi", "anti"});
  } else if (!accept("inner")) {
    return false;
  }
  expect("join");
  return true;
}

bool Parser::at_filtering_join() const { return (at("semi") || at("anti")) && peek(1).is("join"); }

bool Parser::at_bare_alias() const {
  const bool places_table =
      at("distributed") && at_any({"by", "randomly", "replicated", "coordinator"}, 1);
  const bool has_options = at("table") && peek(1).is("option");
  return at_name() && !at_filtering_join() && !places_table && !has_options;
}

const ast::FromItem* Parser::table_primary() {
  auto* item = arena().make<ast::FromItem>(here());
  const bool lateral = accept("lateral");
  if (at_subquery()) {
    item->node = ast::DerivedTable{subquery(), lateral};
  } else if (at("(")) {
    item->node = ast::JoinChain{in_parentheses([&] { return joined_table(); })};
  } else if (peek(1).is("(")) {
    ast::TableFunction function{name("a table name")};
    expect("(");
    if (!at(")")) function.args = expressions();
    expect(")");
    if (peek(1).is("ordinality")) refuse("with", "WITH ORDINALITY");
    item->node = function;
  } else {
    if (at_name(1)) accept("only");
    item->node = ast::NamedTable{table_name()};
  }
  if (accept("as") || at_bare_alias()) {
    item->alias = name("an alias");
    if (at("(")) item->column_aliases = names_in_parentheses();
  }
  if (accept_all({"table", "option"})) {
    item->options = in_parentheses([&] {
      return comma_list(
          [&] { return ast::TableOption{label(), at_name() ? name() : ast::Name{}}; });
    });
  }
  refuse("tablesample", "TABLESAMPLE");
  return item;
}

}  // namespace sextant::sql
