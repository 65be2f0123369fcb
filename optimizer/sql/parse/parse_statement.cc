#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

const ast::Statement* Parser::whole_statement() {
  const Offset start = here();
  const auto* result = arena().make<ast::Statement>(source(), start, statement());
  refuse("returning", "RETURNING");
  expect_end();
  return result;
}

const ast::Query* Parser::whole_query() {
  const ast::Query* result = query();
  expect_end();
  return result;
}

const ast::Expr* Parser::whole_expression() {
  const ast::Expr* result = expression();
  expect_end();
  return result;
}

ast::EmbeddedQuery Parser::embedded_query() {
  const Offset start = here();
  const bool creates = at("create");
  if (!creates && !at("insert")) {
    if (at_query() || at("(")) return {whole_query()};
    statement();
    source().fail(start, "expected a query");
  }
  // In INSERT INTO TABLE t, the word TABLE begins no query.
  bool may_follow = !creates;
  bool makes_table = !creates;
  while (!may_follow || at("table") || (!at_query() && !at_subquery())) {
    if (peek().kind == TokenKind::End || at(";")) source().fail(start, "expected a query");
    makes_table |= at("table");
    may_follow = !creates || (makes_table && at("as"));
    if (at("(")) {
      skip_parentheses();
    } else {
      advance();
    }
  }
  ast::EmbeddedQuery embedded{.before = source().text.substr(start, here() - start)};
  embedded.query = query();
  const Offset rest = here();
  if (at_any({"on", "returning", "with"})) {
    while (peek().kind != TokenKind::End && !at(";")) advance();
    embedded.after = text_since(rest);
  }
  expect_end();
  return embedded;
}

ast::Statement::Node Parser::statement() {
  if (at_query() || at("(")) return query();
  if (accept("explain")) return explain();
  if (accept("insert")) return insert();
  if (accept("update")) return modify(true);
  if (accept("delete")) return modify(false);
  if (accept("create")) return create();
  if (accept("alter")) return alter_table();
  if (accept("drop")) return drop();
  if (accept("truncate")) return truncate();
  if (accept_any({"analyze", "analyse"})) return analyze();
  if (at_any({"set", "reset"})) return set(advance().is("reset"));
  if (at_any({"begin",    "call",     "comment",   "commit", "copy",  "deallocate", "declare",
              "describe", "do",       "execute",   "grant",  "lock",  "merge",      "prepare",
              "revoke",   "rollback", "savepoint", "show",   "start", "use",        "vacuum"})) {
    source().unsupported(here(), absl::AsciiStrToUpper(peek().text));
  }
  fail_expected("a statement");
}

ast::Explain Parser::explain() {
  ast::Explain explain;
  const bool parenthesized = !at_subquery() && accept("(");
  if (accept_any({"analyze", "analyse"})) {
    explain.mode = ExplainMode::Analyze;
  } else if (accept("cost_trace")) {
    explain.mode = ExplainMode::CostTrace;
  }
  if ((parenthesized && !accept(")")) || at("verbose")) {
    source().unsupported(here(), "an option of EXPLAIN other than ANALYZE or COST_TRACE");
  }
  if (at_any({"insert", "update", "delete", "create"})) {
    source().unsupported(here(), "EXPLAIN of anything but a query");
  }
  explain.query = query();
  return explain;
}

ast::Insert Parser::insert() {
  expect("into");
  ast::Insert insert{.table = table_name()};
  if (at("(") && !at_subquery()) insert.columns = names_in_parentheses();
  if (!accept_all({"default", "values"})) insert.rows = query();
  refuse("on", "ON CONFLICT");
  return insert;
}

ast::Modify Parser::modify(bool is_update) {
  if (!is_update) expect("from");
  ast::Modify modify{.table = table_name()};
  if (accept("as") || (at_name() && !at("set"))) modify.alias = name("an alias");
  if (is_update) {
    expect("set");
    modify.sets = comma_list([&] {
      const ast::Names columns =
          at("(") ? names_in_parentheses() : arena().list({name("a column name")});
      expect("=");
      return ast::SetClause{columns, expression()};
    });
  }
  if (accept(is_update ? "from" : "using")) modify.from = from_list();
  if (accept("where")) modify.where = expression();
  return modify;
}

ast::Statement::Node Parser::create() {
  const Offset start = here();
  const bool or_replace = accept_all({"or", "replace"});
  if (accept("view")) return create_view(or_replace);
  if (accept("function")) return create_function(or_replace);
  if (!or_replace) {
    if (accept("table")) return create_table(false);
    if (accept_all({"foreign", "table"})) return create_table(true);
    if (accept("index")) return create_index(false);
    if (accept_all({"unique", "index"})) return create_index(true);
  }
  if (at_any({"database", "domain", "extension", "materialized", "procedure", "role", "schema",
              "sequence", "statistics", "table", "temp", "temporary", "trigger", "type", "unlogged",
              "user"})) {
    advance();
    source().unsupported(start, absl::StrCat("CREATE ", absl::AsciiStrToUpper(text_since(start))));
  }
  fail_expected("TABLE, FOREIGN TABLE, VIEW, INDEX or FUNCTION");
}

ast::CreateView Parser::create_view(bool or_replace) {
  ast::CreateView view{.or_replace = or_replace,
                       .if_not_exists = accept_all({"if", "not", "exists"})};
  view.name = table_name();
  if (at("(")) view.columns = names_in_parentheses();
  expect("as");
  view.query = query();
  view.text = text_since(view.query->at);
  return view;
}

ast::Statement::Node Parser::drop() {
  if (accept("function")) return drop_function();
  if (accept("index")) {
    ast::DropIndex index{.if_exists = accept_all({"if", "exists"})};
    index.name = table_name();
    if (accept("on")) index.table = table_name();
    return index;
  }
  ast::Drop drop{.views = accept("view")};
  if (!drop.views && !accept("table") && !accept_all({"foreign", "table"})) {
    fail_expected("TABLE, VIEW, INDEX or FUNCTION");
  }
  drop.if_exists = accept_all({"if", "exists"});
  drop.names = comma_list([&] { return table_name(); });
  accept_any({"cascade", "restrict"});
  return drop;
}

ast::Truncate Parser::truncate() {
  accept("table");
  const ast::Truncate truncate{comma_list([&] { return table_name(); })};
  refuse("restart", "RESTART IDENTITY");
  refuse("cascade", "TRUNCATE with CASCADE");
  return truncate;
}

ast::Analyze Parser::analyze() {
  if (!accept("table") && (at(";") || peek().kind == TokenKind::End)) return {};
  const ast::Analyze analyze{comma_list([&] { return table_name(); })};
  refuse("(", "ANALYZE of some columns");
  return analyze;
}

const Set* Parser::set(bool reset) {
  accept("session");
  auto* set = arena().make<Set>(std::string(name("a setting").text));
  if (reset) return set;
  if (!accept_any({"=", "to"})) fail_expected("\"=\" or TO");
  if (accept("default")) return set;
  const auto values = comma_list([&] {
    const Offset start = here();
    if (peek().kind == TokenKind::String) return string_literal();
    if (accept("-") || peek().kind == TokenKind::Number) {
      advance();
      return text_since(start);
    }
    std::string path(label().text);
    while (accept(".")) absl::StrAppend(&path, ".", label().text);
    return arena().copy_text(path);
  });
  set->value = absl::StrJoin(values, ",");
  return set;
}

}  // namespace sextant::sql
