#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

bool Parser::at_query(size_t ahead) const {
  const Token& token = peek(ahead);
  return token.is("select") || token.is("with") || token.is("table") || token.is("from") ||
         (token.is("values") && peek(ahead + 1).is("("));
}

// Tells ((SELECT 1) UNION ...) from ((SELECT 1) + 2) and ((SELECT 1) a JOIN ...) by what follows
// each inner parenthesis.
bool Parser::at_subquery() const {
  if (!at("(")) return false;
  size_t ahead = 1;
  for (; peek(ahead).is("("); ++ahead) {
    const size_t after = ahead + peek(ahead).span + 1;
    if (!at_any({")", "union", "intersect", "except", "minus", "order", "limit", "offset", "fetch"},
                after)) {
      return false;
    }
  }
  return at_query(ahead);
}

const ast::Query* Parser::subquery() {
  return in_parentheses([&] { return query(); });
}

const ast::Query* Parser::query() {
  const Token& first = peek();
  const Offset start = here();
  std::span<const ast::Cte> with;
  bool recursive = false;
  if (accept("with")) {
    recursive = accept("recursive");
    with = comma_list([&] { return cte(); });
    if (at_any({"insert", "update", "delete"})) {
      source().unsupported(start, "WITH before INSERT, UPDATE or DELETE");
    }
  }
  auto* result = arena().make<ast::Query>(set_chain(false));
  // Parentheses are dropped if the query in them has no WITH, ORDER BY, LIMIT or similar clause.
  if (const auto* const* inner = std::get_if<const ast::Query*>(&result->body)) {
    if ((*inner)->with.empty() && !(*inner)->has_tail()) *result = ast::Query(**inner);
  }
  result->at = start;
  result->with = with;
  result->recursive = recursive;
  query_tail(*result);
  drop_operands(first);
  return result;
}

ast::Cte Parser::cte() {
  ast::Cte cte{.name = name()};
  if (at("(")) cte.columns = names_in_parentheses();
  expect("as");
  cte.materialized = accept("materialized");
  accept_all({"not", "materialized"});
  if (at_any({"insert", "update", "delete"}, 1))
    source().unsupported(peek(1).begin, "changing rows in WITH");
  cte.query = subquery();
  cte.text = text_since(cte.query->at);
  refuse("search", "SEARCH");
  refuse("cycle", "CYCLE");
  return cte;
}

// INTERSECT binds tighter than UNION and EXCEPT.
ast::Query Parser::set_chain(bool intersections) {
  const auto operand = [&] { return intersections ? simple_query() : set_chain(true); };
  const ast::Query first = operand();
  std::vector<ast::SetStep> steps;
  while (intersections ? at("intersect") : at("union") || at("except") || at("minus")) {
    ast::SetStep step{.at = here()};
    if (intersections) step.op = SetOperator::Intersect;
    if (at_any({"except", "minus"})) step.op = SetOperator::Except;
    advance();
    step.all = accept("all");
    if (!step.all) accept("distinct");
    step.by_name = accept_all({"by", "name"});
    step.right = arena().make<ast::Query>(operand());
    steps.push_back(step);
  }
  if (steps.empty()) return first;
  return {.at = first.at,
          .body = ast::SetChain{arena().make<ast::Query>(first), arena().copy(steps)}};
}

ast::Query Parser::simple_query() {
  const Offset start = here();
  if (at("select") || at("from")) return select();
  refuse("pivot", "PIVOT");
  refuse("unpivot", "UNPIVOT");
  if (at("(")) return {.at = start, .body = subquery()};
  if (accept("values")) {
    const auto row = [&] {
      return ast::ValuesRow{here(), in_parentheses([&] { return expressions(); })};
    };
    return {.at = start, .body = ast::Values{comma_list(row)}};
  }
  if (!accept("table")) fail_expected("SELECT");
  auto* all = arena().make<ast::Select>();
  all->items = arena().list({ast::SelectItem{make(start, ast::Star{})}});
  const ast::FromItem* table = arena().make<ast::FromItem>(start, ast::NamedTable{table_name()});
  all->from = arena().list({table});
  return {.at = start, .body = all};
}

void Parser::query_tail(ast::Query& query) {
  if (accept("order")) {
    expect("by");
    query.order = sort_items();
  }
  engine_clauses(query);
  bool limited = query.limit != nullptr;
  while (true) {
    if (query.offset == nullptr && accept("offset")) {
      query.offset = expression();
      accept_any({"row", "rows"});
    } else if (!limited && accept("limit")) {
      limited = true;
      if (!accept("all")) query.limit = expression();
      if (query.offset == nullptr && accept(","))
        query.offset = std::exchange(query.limit, expression());
    } else if (!limited && accept("fetch")) {
      limited = true;
      fetch_clause(query);
    } else {
      break;
    }
  }
  engine_clauses(query);
}

// Skips the clauses that only an engine can obey, such as SORT BY and FOR UPDATE, and notes that
// the query has one.
void Parser::engine_clauses(ast::Query& query) {
  while (at_any({"cluster", "distribute", "sort"}) && peek(1).is("by")) {
    query.engine_clause = "CLUSTER BY, DISTRIBUTE BY or SORT BY";
    advance();
    advance();
    sort_items();
  }
  while (at("for")) {
    query.engine_clause = "locking rows with FOR";
    if (!source().is_for_own_engine) source().unsupported(here(), query.engine_clause);
    advance();
    while (accept_any({"no", "key"})) {
    }
    if (!accept_any({"update", "share"})) fail_expected("UPDATE or SHARE");
    if (accept("of")) comma_list([&] { return table_name(); });
    if (!accept("nowait")) accept_all({"skip", "locked"});
  }
}

void Parser::fetch_clause(ast::Query& query) {
  if (!accept_any({"first", "next"})) fail_expected("FIRST or NEXT");
  query.limit = at_any({"row", "rows"}) ? make_number(here(), "1") : expression();
  if (!accept_any({"row", "rows"})) fail_expected("ROWS");
  if (at("with") && query.order.empty()) source().fail(here(), "WITH TIES needs an ORDER BY");
  query.with_ties = accept_all({"with", "ties"});
  if (!query.with_ties) expect("only");
}

ast::Query Parser::select() {
  auto* select = arena().make<ast::Select>();
  ast::Query query{.at = here(), .body = select};
  const bool has_from = accept("from");
  if (has_from) select->from = from_list();
  const bool has_list = accept("select");
  if (!has_list) {
    select->items = arena().list({ast::SelectItem{make(query.at, ast::Star{})}});
  } else if (accept_all({"distinct", "on"})) {
    select->distinct_on = in_parentheses([&] { return expressions(); });
  } else if (!accept("all")) {
    select->distinct = accept("distinct");
  }
  const Token& count = peek(1);
  if (at("top") &&
      (count.kind == TokenKind::Number || count.kind == TokenKind::Parameter || count.is("("))) {
    advance();
    query.limit = primary();
    if (!peek(1).is(",") && !peek(1).is("from")) refuse("percent", "TOP with PERCENT");
  }
  // PostgreSQL lets the list be empty, as in EXISTS (SELECT FROM t).
  if (has_list && !at("from")) select->items = comma_list([&] { return select_item(); });
  refuse("into", "SELECT INTO");
  if (!has_from && accept("from")) select->from = from_list();
  if (accept("where")) select->where = expression();
  if (accept("group")) group_by(*select);
  if (accept("having")) select->having = expression();
  if (accept("qualify")) select->qualify = expression();
  if (accept("window")) {
    select->windows = comma_list([&] {
      const ast::Name window_name = name();
      expect("as");
      ast::Window definition = window();
      definition.name = window_name;
      return definition;
    });
  }
  if (select->qualify == nullptr && accept("qualify")) select->qualify = expression();
  if (peek(1).is("sample")) refuse("using", "USING SAMPLE");
  return query;
}

ast::SelectItem Parser::select_item() {
  if (at("*")) {
    const Offset start = advance().begin;
    return {make(start, ast::Star{.changes = star_changes()})};
  }
  ast::SelectItem item{expression()};
  if (peek(1).is("(")) refuse("as", "several names for one item of a select list");
  if (peek().kind == TokenKind::Word &&
      std::ranges::contains(syntax().unsupported_words, peek().text))
    fail_expected("AS");
  if (accept("as") || at_bare_alias()) item.alias = label();
  return item;
}

std::span<const ast::StarChange> Parser::star_changes() {
  std::vector<ast::StarChange> changes;
  const auto add_each = [&](const auto& parse) {
    advance();
    const bool is_list = accept("(");
    do {
      changes.push_back(parse());
    } while (is_list && accept(",") && !at(")"));
    if (is_list) expect(")");
  };
  const auto new_name = [&] {
    expect("as");
    return label();
  };
  while (true) {
    if (at("exclude") || (at("except") && peek(1).is("(") && !at_query(2) && !peek(2).is("("))) {
      add_each([&] { return ast::StarChange{table_name()}; });
    } else if (at("replace")) {
      add_each([&] {
        const ast::Expr* value = expression();
        const ast::Name column = new_name();
        return ast::StarChange{arena().list({column}), value, column};
      });
    } else if (at("rename")) {
      add_each([&] { return ast::StarChange{table_name(), nullptr, new_name()}; });
    } else {
      return arena().copy(changes);
    }
  }
}

void Parser::group_by(ast::Select& select) {
  expect("by");
  select.distinct_sets = accept("distinct");
  select.group_by_all = accept("all");
  if (select.group_by_all) return;
  select.group_by = comma_list([&] { return grouping(); });
  if (!at("with") || !at_any({"rollup", "cube"}, 1)) return;
  const Offset start = advance().begin;
  const auto kind = advance().is("cube") ? ast::Grouping::Kind::Cube : ast::Grouping::Kind::Rollup;
  select.group_by = arena().list({ast::Grouping{kind, start, {}, select.group_by}});
}

ast::Grouping Parser::grouping() {
  ast::Grouping element{.at = here()};
  if (accept_all({"grouping", "sets"})) {
    element.kind = ast::Grouping::Kind::Sets;
    element.parts = in_parentheses([&] { return comma_list([&] { return grouping(); }); });
  } else if (at_any({"rollup", "cube"}) && peek(1).is("(")) {
    element.kind = advance().is("cube") ? ast::Grouping::Kind::Cube : ast::Grouping::Kind::Rollup;
    element.parts = in_parentheses([&] { return comma_list([&] { return grouping_set(); }); });
  } else {
    element = grouping_set();
  }
  return element;
}

ast::Grouping Parser::grouping_set() {
  ast::Grouping set{.at = here()};
  if (accept_all({"(", ")"})) return set;
  const ast::Expr* expr = expression();
  const auto* row = expr->as<ast::Row>();
  set.exprs = row != nullptr ? row->fields : arena().list({expr});
  return set;
}

}  // namespace sextant::sql
