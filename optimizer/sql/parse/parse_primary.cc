#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {
namespace {

using ConstantKind = ast::Constant::Kind;

constexpr uint32_t kMaxParameter = 65'535;
constexpr ast::TypeName kIntervalName{.type = kInterval, .text = "interval"};

}  // namespace

const ast::Expr* Parser::primary() {
  const Token& token = peek();
  switch (token.kind) {
    case TokenKind::Number: return make_number(token.begin, advance().text);
    case TokenKind::String: return make_string(token.begin, advance().text);
    case TokenKind::HexString:
      return make(token.begin, ast::Constant{ConstantKind::Bytes, advance().text});
    case TokenKind::Parameter: {
      uint32_t number = 0;
      if (!absl::SimpleAtoi(advance().text.substr(1), &number) || number == 0 ||
          number > kMaxParameter) {
        source().fail(token.begin, absl::StrCat("parameters run from $1 to $", kMaxParameter));
      }
      return make(token.begin, ast::Parameter{number});
    }
    case TokenKind::Word:
      if (const ast::Expr* expr = keyword_expression()) return expr;
      return column_or_call();
    case TokenKind::QuotedName: return column_or_call();
    default: break;
  }
  if (!at("(")) fail_expected("an expression");
  return parenthesized();
}

const ast::Expr* Parser::parenthesized() {
  const Offset start = here();
  if (at_subquery()) {
    const ast::Query* inner = subquery();
    return make(start, ast::Subquery{inner, text_since(start)});
  }
  const ast::Exprs fields = in_parentheses([&] { return expressions(); });
  refuse("overlaps", "OVERLAPS");
  return fields.size() == 1 ? fields.front() : make(start, ast::Row{fields});
}

// Gives nullptr when the word is only a name.
const ast::Expr* Parser::keyword_expression() {
  const Offset start = here();
  if (at("case")) return case_expression();
  if (accept("null")) return make(start, ast::Constant{ConstantKind::Null});
  if (accept("true")) return make(start, ast::Constant{ConstantKind::True});
  if (accept("false")) return make(start, ast::Constant{ConstantKind::False});
  if (accept("default")) return make(start, ast::Default{});
  if (at("array")) source().unsupported(start, "ARRAY");

  const Token& next = peek(1);
  if (at("interval") &&
      (next.kind == TokenKind::String || next.kind == TokenKind::Number || next.is("("))) {
    return interval_literal();
  }
  if (at_typed_literal()) {
    const ast::TypeName* type = type_name();
    const Offset text_at = here();
    return make(start, ast::Cast{make_string(text_at, string_literal()), type});
  }
  if (!next.is("(")) {
    const bool clock = at("current_date") || at("current_timestamp") || at("current_time") ||
                       at("localtimestamp") || at("localtime");
    return clock ? make(start, ast::Call{.name = advance().text}) : nullptr;
  }
  if (accept("exists")) return make(start, ast::Exists{subquery()});
  if (accept("row")) return make(start, ast::Row{in_parentheses([&] { return expressions(); })});
  refuse("try_cast", "TRY_CAST");
  if (accept_all({"cast", "("})) {
    const ast::Expr* arg = expression();
    expect("as");
    const ast::TypeName* type = type_name();
    expect(")");
    return make(start, ast::Cast{arg, type});
  }
  return at("left") || at("right") ? call(label()) : nullptr;
}

const ast::Expr* Parser::case_expression() {
  const Nested nested(*this);
  const Offset start = advance().begin;
  ast::Case node;
  if (!at("when")) node.operand = expression();
  std::vector<const ast::Expr*> branches;
  while (branches.empty() || at("when")) {
    expect("when");
    branches.push_back(expression());
    expect("then");
    branches.push_back(expression());
  }
  node.branches = arena().copy(branches);
  if (accept("else")) node.otherwise = expression();
  expect("end");
  return make(start, node);
}

// INTERVAL '1 day', INTERVAL '1' DAY, INTERVAL '1-6' YEAR TO MONTH, INTERVAL (n) DAY.
const ast::Expr* Parser::interval_literal() {
  const Offset start = advance().begin;
  const auto interval = [&](std::string_view text) {
    return make(start, ast::Cast{make_string(start, arena().copy_text(text)), &kIntervalName});
  };
  const ast::Expr* amount = primary();
  const auto* constant = amount->as<ast::Constant>();
  const bool has_unit = at_any({"year", "month", "week", "day", "hour", "minute", "second"});
  const bool is_text = constant != nullptr && constant->kind == ConstantKind::String;
  // After a string a plural is an alias, unless the string is a bare number.
  double number = 0;
  const bool is_number = constant != nullptr && absl::SimpleAtod(constant->text, &number);
  if (is_text && !has_unit && !is_number) return interval(constant->text);
  if (!has_unit && !at_any({"years", "months", "weeks", "days", "hours", "minutes", "seconds"})) {
    if (!is_text) fail_expected("a unit such as DAY");
    return interval(absl::StrCat(constant->text, " seconds"));
  }

  const std::string_view unit = advance().text;
  if (at("(")) skip_parentheses();
  if (is_text && !is_number &&
      ((unit == "year" && accept_all({"to", "month"})) ||
       (unit != "minute" && accept_all({"to", "second"})))) {
    return interval(constant->text);
  }
  const bool loses_fraction =
      is_number && constant->text.contains('.') && !unit.starts_with("second");
  if (at("to") || (is_text && !is_number) || loses_fraction)
    source().unsupported(start, "an interval cut to some of its fields");
  if (is_number) return interval(absl::StrCat(constant->text, " ", unit));
  return make_operator(start, "*", {interval(absl::StrCat("1 ", unit)), amount});
}

const ast::Expr* Parser::column_or_call() {
  const ast::Name first = name("an expression");
  if (at("(")) return call(first);
  if (!at(".")) return make(first.at, ast::ColumnRef{arena().list({first})});

  std::vector path{first};
  while (accept(".")) {
    if (accept("*")) return make(first.at, ast::Star{arena().copy(path)});
    path.push_back(label());
  }
  if (at("(") && path.size() == 2 && first.text == "pg_catalog") return call(path.back());
  refuse("(", "a function in a schema");
  return make(first.at, ast::ColumnRef{arena().copy(path)});
}

}  // namespace sextant::sql
