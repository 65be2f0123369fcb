#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {
namespace {

using ConstantKind = ast::Constant::Kind;

constexpr uint32_t kMaxParameter = 65'535;
constexpr ast::TypeName kIntervalName{.type = kInterval, .text = "interval", .word = "interval"};

}  // namespace

const ast::Expr* Parser::primary() {
  const Token& first = peek();
  return written(first, unmarked_primary());
}

const ast::Expr* Parser::unmarked_primary() {
  const Token& token = peek();
  switch (token.kind) {
    case TokenKind::Number: return make_number(token.begin, advance().text);
    case TokenKind::String: return make_string(token.begin, advance().text);
    case TokenKind::HexString:
      return make(token.begin, ast::Constant{ConstantKind::Bytes, advance().text});
    case TokenKind::OtherLiteral:
      return make(advance().begin, ast::Special{"this spelling of a literal"});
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
  if (at("[")) return list_literal(token.begin);
  if (at("{")) return struct_literal(token.begin);
  if (const char prefix = source().syntax().parameter_prefix; prefix != '\0') {
    if (accept("?")) return make(token.begin, ast::Parameter{++question_marks_});
    if (at({&prefix, 1}) && peek(1).kind == TokenKind::Word) {
      advance();
      return make(token.begin, ast::Parameter{.name = source().text_of(advance())});
    }
  }
  if (at("?") || at("$") || at(":"))
    source().unsupported(token.begin, "a parameter that is not written $1, $2 and so on");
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
  if (at("array")) return array_expression();

  const Token& first = peek();
  const Token& next = peek(1);
  if (at("map") && next.is("{")) return struct_literal(advance().begin);
  if (at("lambda") && syntax().has_lambdas && at_name(1)) return lambda_expression();
  if (at("interval") &&
      (next.kind == TokenKind::String || next.kind == TokenKind::Number || next.is("(") ||
       (next.is("-") && peek(2).kind == TokenKind::Number && peek(3).kind == TokenKind::Word &&
        at_name(3)))) {
    return interval_literal();
  }
  if (at_typed_literal()) {
    const ast::TypeName* type = type_name();
    const Offset text_at = here();
    return make(start, ast::Cast{make_string(text_at, string_literal()), type});
  }
  if (!next.is("(")) {
    const bool is_call = at_any({"current_date", "current_timestamp", "current_time",
                                 "localtimestamp", "localtime"}) ||
                         std::ranges::contains(syntax().bare_calls, first.text);
    if (!is_call || next.is(".")) return nullptr;
    const ast::Name function = label();
    return make(
        start, ast::Call{.name = function.text, .function = function, .head = tokens_since(first)});
  }
  if (at("exists") && (at_query(2) || peek(2).is("("))) {
    advance();
    return make(start, ast::Exists{subquery()});
  }
  if (accept_all({"row", "(", ")"})) return make(start, ast::Row{});
  if (accept("row")) return make(start, ast::Row{in_parentheses([&] { return expressions(); })});
  if (accept_all({"cast", "("}) || accept_all({"try_cast", "("})) {
    const ast::Expr* arg = expression();
    expect("as");
    const ast::TypeName* type = type_name();
    expect(")");
    return first.is("cast") ? make(start, ast::Cast{arg, type})
                            : make(start, ast::Special{"TRY_CAST"});
  }
  if (!at_any({"left", "right", "isnull", "any", "some", "like", "ilike"})) return nullptr;
  const ast::Name function = label();
  return call(first, {.name = function.text, .function = function});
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
  const Token& first = advance();
  const Offset start = first.begin;
  const auto interval = [&](std::string_view text) {
    drop_operands(first);
    return make(start, ast::Cast{make_string(start, arena().copy_text(text)), &kIntervalName});
  };
  const ast::Expr* amount = at("-") ? prefix_expression() : primary();
  const auto* constant = amount->as<ast::Constant>();
  const bool has_unit = at_any({"year", "month", "week", "day", "hour", "minute", "second"});
  const auto at_other_unit = [&](size_t ahead = 0) {
    return at_any({"years", "months", "weeks", "days", "hours", "minutes", "seconds", "quarter",
                   "quarters", "millisecond", "milliseconds", "microsecond", "microseconds"},
                  ahead);
  };
  const bool is_text = constant != nullptr && constant->kind == ConstantKind::String;
  // A plural unit after a string is an alias, as in `INTERVAL '1 day' days`, unless the string is a
  // bare number.
  double number = 0;
  const bool is_number = constant != nullptr && absl::SimpleAtod(constant->text, &number);
  if (is_text && !has_unit && !is_number) return interval(constant->text);
  if (!has_unit && !at_other_unit()) {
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
  // As in INTERVAL '1:30' MINUTE TO SECOND, or INTERVAL 1 DAY 2 HOURS.
  bool has_more = false;
  while (at("to") || peek().kind == TokenKind::Number) {
    has_more = true;
    advance();
    label();
  }
  if (has_more || (is_text && !is_number) || loses_fraction || unit.starts_with("quarter")) {
    if (constant != nullptr) drop_operands(first);
    const ast::Expr* form = make(start, ast::Special{"an interval cut to some of its fields"});
    return make(start, ast::Cast{form, &kIntervalName});
  }
  if (is_number) return interval(absl::StrCat(constant->text, " ", unit));
  const ast::Expr* one = make_string(start, arena().copy_text(absl::StrCat("1 ", unit)));
  return make_operator(start, "*", {make(start, ast::Cast{one, &kIntervalName}), amount});
}

const ast::Expr* Parser::column_or_call() {
  const Token& first = peek();
  std::vector path{name("an expression")};
  const auto at_method = [&] {
    return syntax().has_method_calls && peek(2).is("(") &&
           !std::ranges::contains(std::array{"main", "pg_catalog", "system"}, path.back().text);
  };
  while (at(".") && !at_method()) {
    advance();
    if (accept("*")) return make(first.begin, ast::Star{arena().copy(path), star_changes()});
    path.push_back(label());
  }
  if (!at("(")) return make(first.begin, ast::ColumnRef{arena().copy(path)});
  const ast::Name function = path.back();
  path.pop_back();
  ast::Call node{.name = function.text, .function = function, .schema = arena().copy(path)};
  if (!path.empty() && (path.size() > 1 || path.front().text != "pg_catalog"))
    node.refusal = "a function in a schema";
  return call(first, node);
}

}  // namespace sextant::sql
