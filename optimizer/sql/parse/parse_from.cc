#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

ast::FromItems Parser::from_list() {
  std::vector<const ast::FromItem*> items;
  do {
    std::ranges::copy(comma_list([&] { return joined_table(); }), std::back_inserter(items));
    while (at("lateral") && peek(1).is("view")) items.push_back(lateral_view());
  } while (accept(","));
  refuse("pivot", "PIVOT");
  refuse("unpivot", "UNPIVOT");
  return arena().copy(items);
}

// LATERAL VIEW [OUTER] explode(tags) t AS tag
const ast::FromItem* Parser::lateral_view() {
  auto* item = arena().make<ast::FromItem>(here());
  accept_all({"lateral", "view"});
  const CallPlace place = accept("outer") ? CallPlace::OuterLateralView : CallPlace::LateralView;
  if (!at_table_function()) fail_expected("a function");
  item->node = ast::TableFunction{primary(), place};
  if (at_bare_alias()) item->alias = name("an alias");
  if (accept("as")) item->column_aliases = comma_list([&] { return name("a column name"); });
  return item;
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
  if (peek(1).is("join")) refuse("positional", "POSITIONAL JOIN");
  step.as_of =
      at_any({"join", "left", "inner", "right", "full", "semi", "anti"}, 1) && accept("asof");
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
    refuse("as", "an alias for the columns of USING");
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
  const bool begins_clause = peek().kind == TokenKind::Word &&
                             std::ranges::contains(syntax().clause_words, peek().text) &&
                             (at("minus") ? at_query(1) || at_any({"(", "all", "distinct"}, 1)
                                          : at_any({"(", "by", "join", "left", "inner", "right",
                                                    "full", "semi", "anti", "include", "exclude"},
                                                   1));
  const bool begins_join =
      at_filtering_join() && (syntax().has_filtering_joins || !source().is_for_own_engine);
  return at_name() && !begins_join && !places_table && !has_options && !begins_clause;
}

bool Parser::at_table_function() const {
  return at_name() && (peek(1).is("(") || (peek(1).is(".") && peek(3).is("(")));
}

// The aliases of a table function may also declare the columns' types: AS t (a int, b text).
void Parser::column_aliases(ast::FromItem& item) {
  std::vector<const ast::TypeName*> types;
  const bool may_have_types = std::holds_alternative<ast::TableFunction>(item.node);
  item.column_aliases = in_parentheses([&] {
    return comma_list([&] {
      const ast::Name column = name("a column name");
      if (may_have_types && !at_any({",", ")"})) types.push_back(type_name());
      return column;
    });
  });
  if (!types.empty() && types.size() != item.column_aliases.size())
    source().fail(item.at, "give every column a type, or none");
  item.column_types = arena().copy(types);
}

void Parser::sample(ast::FromItem& item) {
  if (!accept("tablesample")) return;
  item.is_sampled = true;
  if (!at("(")) label();
  skip_parentheses();
  if (accept("repeatable")) skip_parentheses();
}

const ast::FromItem* Parser::table_primary() {
  auto* item = arena().make<ast::FromItem>(here());
  const bool lateral = accept("lateral");
  if (at_subquery()) {
    item->node = ast::DerivedTable{subquery(), lateral};
  } else if (at("(")) {
    item->node = ast::JoinChain{in_parentheses([&] { return joined_table(); })};
  } else if (at("rows") && peek(1).is("from")) {
    source().unsupported(here(), "ROWS FROM");
  } else if (at("values") && peek(1).is("(")) {
    item->node = ast::DerivedTable{arena().make<ast::Query>(simple_query())};
  } else if (peek().kind == TokenKind::String) {
    source().unsupported(here(), "a file as a table");
  } else if (at_table_function() && !at("only")) {
    const ast::Expr* call = primary();
    if (call->as<ast::Call>() == nullptr) source().unsupported(item->at, "this expression in FROM");
    item->node = ast::TableFunction{call, CallPlace::From, accept_all({"with", "ordinality"})};
  } else {
    const bool only = at_name(1) && accept("only");
    item->node = ast::NamedTable{table_name(), only};
    if (peek(1).is("as") && peek(2).is("of"))
      source().unsupported(here(), "reading an older version");
    sample(*item);
  }
  if (accept("as") || at_bare_alias()) {
    if (!at("(")) item->alias = name("an alias");
    if (at("(")) column_aliases(*item);
  }
  if (accept_all({"table", "option"})) {
    item->options = in_parentheses([&] {
      return comma_list(
          [&] { return ast::TableOption{label(), at_name() ? name() : ast::Name{}}; });
    });
  }
  sample(*item);
  if (peek(1).is("sample")) refuse("using", "USING SAMPLE");
  return item;
}

}  // namespace sextant::sql
