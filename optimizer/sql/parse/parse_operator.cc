#include <absl/strings/str_cat.h>

#include <array>
#include <utility>

#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {
namespace {

std::optional<Comparison> comparison_spelt(std::string_view symbol) {
  static constexpr auto kSpellings = std::to_array<std::pair<std::string_view, Comparison>>({
      {"=", Comparison::Equal},
      {"<", Comparison::Less},
      {">", Comparison::Greater},
      {"<=", Comparison::LessOrEqual},
      {">=", Comparison::GreaterOrEqual},
      {"<>", Comparison::NotEqual},
      {"!=", Comparison::NotEqual},
      {"==", Comparison::Equal},
      {"<=>", Comparison::NotDistinct},
  });
  for (const auto& [text, op] : kSpellings) {
    if (text == symbol) return op;
  }
  return std::nullopt;
}

}  // namespace

const ast::Expr* Parser::make(Offset at, const ast::Expr::Node& node) {
  return arena().make<ast::Expr>(at, node);
}

const ast::Expr* Parser::make_operator(Offset at, std::string_view name,
                                       std::initializer_list<const ast::Expr*> args) {
  return make(at, ast::Operator{name, arena().list(args)});
}

const ast::Expr* Parser::make_string(Offset at, std::string_view text) {
  return make(at, ast::Constant{ast::Constant::Kind::String, text});
}

const ast::Expr* Parser::make_number(Offset at, std::string_view text) {
  return make(at, ast::Constant{ast::Constant::Kind::Number, text});
}

const ast::Expr* Parser::negate_if(bool negated, const ast::Expr* expr) {
  return negated ? make(expr->at, ast::Not{expr}) : expr;
}

const ast::Expr* Parser::expression(Precedence above) {
  const ast::Expr* left = prefix_expression();
  for (Precedence next = infix_precedence(); next > above; next = infix_precedence()) {
    left = infix_expression(left, next);
  }
  return left;
}

ast::Exprs Parser::expressions() {
  return comma_list([&] { return expression(); });
}

const ast::Expr* Parser::prefix_expression() {
  if (!at("not") && !at("-") && !at("+") && !at("~")) return primary();
  const Nested nested(*this);
  const Token& op = advance();
  if (op.is("not")) return make(op.begin, ast::Not{expression(Precedence::Not)});
  if (op.is("~")) source().unsupported(op.begin, "the prefix operator ~");

  const ast::Expr* operand = expression(Precedence::Sign);
  // The sign is part of a number, or the least integer would not be one.
  const auto* constant = operand->as<ast::Constant>();
  if (op.is("-") && constant != nullptr && constant->kind == ast::Constant::Kind::Number) {
    const std::string_view text = constant->text.starts_with('-')
                                      ? constant->text.substr(1)
                                      : arena().copy_text(absl::StrCat("-", constant->text));
    return make_number(op.begin, text);
  }
  return make_operator(op.begin, op.text, {operand});
}

Parser::Precedence Parser::infix_precedence() const {
  const Token& token = peek();
  const Dialect dialect = source().dialect;
  if (token.kind == TokenKind::Symbol) {
    if (token.is(",") || token.is(")")) return Precedence::None;
    if (comparison_spelt(token.text)) return Precedence::Comparison;
    if (token.is("+") || token.is("-")) return Precedence::Sum;
    if (token.is("*") || token.is("/") || token.is("%")) return Precedence::Product;
    if (token.is("^")) return Precedence::Power;
    if (dialect == Dialect::Spark && token.is("||")) return Precedence::Sum;
    if (dialect == Dialect::DuckDb && token.is("//")) return Precedence::Product;
    if (dialect == Dialect::DuckDb && token.is("**")) return Precedence::Power;
    if (token.is("::") || token.is("[")) return Precedence::Cast;
    const bool other =
        at_any({"||", "~", "~*", "!~", "!~*", "&", "|", "#", "<<", ">>", "->", "->>"});
    return other ? Precedence::Other : Precedence::None;
  }
  if (token.is("and")) return Precedence::And;
  if (token.is("or")) return Precedence::Or;
  if (dialect == Dialect::MySql ? at_any({"div", "mod"}) : dialect == Dialect::Spark && at("div")) {
    return Precedence::Product;
  }
  if (token.is("is") || token.is("isnull") || token.is("notnull")) return Precedence::Is;
  if (token.is("collate") || (token.is("at") && peek(1).is("time"))) return Precedence::TimeZone;
  const bool membership = at_any({"in", "between", "like", "ilike", "similar"}, at("not") ? 1 : 0);
  return membership ? Precedence::Membership : Precedence::None;
}

const ast::Expr* Parser::infix_expression(const ast::Expr* left, Precedence precedence) {
  const Offset start = here();
  switch (precedence) {
    case Precedence::Or:
    case Precedence::And: return connective(left, precedence);
    case Precedence::Is: return is_test(left);
    case Precedence::Comparison: return comparison(left);
    case Precedence::Membership: return membership(left);
    case Precedence::Cast:
      refuse("[", "an array subscript");
      advance();
      return make(start, ast::Cast{left, type_name()});
    case Precedence::TimeZone:
      if (accept("collate")) {
        // Strings always compare by their bytes, which is what these two ask for.
        const std::string_view collation = label().text;
        if (collation != "C" && collation != "POSIX") source().unsupported(start, "COLLATE");
        return left;
      }
      accept_all({"at", "time"});
      expect("zone");
      return make_operator(start, "timezone", {expression(precedence), left});
    default: break;
  }
  std::string_view symbol = advance().text;
  const bool negated = symbol.starts_with('!');
  if (negated) symbol.remove_prefix(1);
  return negate_if(negated, make_operator(start, symbol, {left, expression(precedence)}));
}

const ast::Expr* Parser::connective(const ast::Expr* first, Precedence precedence) {
  const bool is_and = precedence == Precedence::And;
  std::vector terms{first};
  while (accept(is_and ? "and" : "or")) terms.push_back(expression(precedence));
  return make(first->at, ast::Connective{is_and, arena().copy(terms)});
}

const ast::Expr* Parser::is_test(const ast::Expr* left) {
  const Token& op = advance();
  if (!op.is("is")) return make(op.begin, ast::IsNull{left, op.is("notnull")});
  const bool negated = accept("not");
  if (accept("null")) return make(op.begin, ast::IsNull{left, negated});
  if (accept("distinct")) {
    expect("from");
    const Comparison comparison = negated ? Comparison::NotDistinct : Comparison::Distinct;
    return make(op.begin, ast::Compare{comparison, left, expression(Precedence::Is)});
  }
  ast::IsTruth test{left};
  if (at_any({"true", "false"})) {
    test.value = advance().is("true");
  } else if (!accept("unknown")) {
    fail_expected("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
  }
  return negate_if(negated, make(op.begin, test));
}

const ast::Expr* Parser::comparison(const ast::Expr* left) {
  const Token& symbol = advance();
  const Comparison op = comparison_spelt(symbol.text).value_or(Comparison::Equal);
  if (!at_any({"any", "some", "all"})) {
    const ast::Expr* right = expression(Precedence::Comparison);
    if (infix_precedence() == Precedence::Comparison) {
      source().fail(here(), "comparisons do not chain; join them with AND, or add parentheses");
    }
    return make(symbol.begin, ast::Compare{op, left, right});
  }
  ast::Quantified test{.op = op, .all = advance().is("all"), .left = left};
  if (at_subquery()) {
    test.query = subquery();
  } else {
    expect("(");
    if (!accept_all({"array", "["})) {
      source().unsupported(here(), "ANY or ALL over anything but a query or ARRAY[...]");
    }
    test.list = expressions();
    expect("]");
    expect(")");
  }
  return make(symbol.begin, test);
}

const ast::Expr* Parser::membership(const ast::Expr* left) {
  const Offset start = here();
  const bool negated = accept("not");
  if (accept("in")) {
    ast::Quantified test{.left = left};
    if (at_subquery()) {
      test.query = subquery();
    } else {
      test.list = in_parentheses([&] { return expressions(); });
    }
    return negate_if(negated, make(start, test));
  }
  if (accept("between")) {
    ast::Between range{.arg = left, .symmetric = accept("symmetric")};
    accept("asymmetric");
    range.low = expression(Precedence::Membership);
    expect("and");
    range.high = expression(Precedence::Membership);
    return negate_if(negated, make(start, range));
  }
  return negate_if(negated, pattern_match(left));
}

const ast::Expr* Parser::pattern_match(const ast::Expr* left) {
  const Token& op = advance();
  const std::string_view function = op.is("similar") ? "similar_to" : op.text;
  if (op.is("similar")) expect("to");
  if (at_any({"any", "some", "all"})) source().unsupported(op.begin, "LIKE with ANY or ALL");
  const ast::Expr* pattern = expression(Precedence::Membership);
  if (!accept("escape")) return make_operator(op.begin, function, {left, pattern});
  return make_operator(op.begin, function, {left, pattern, expression(Precedence::Membership)});
}

}  // namespace sextant::sql
