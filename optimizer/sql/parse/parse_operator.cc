#include <absl/strings/str_cat.h>

#include <array>
#include <utility>

#include "optimizer/sql/parse/parser.h"
#include "optimizer/sql/parse/scanner.h"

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

bool is_operator_symbol(const Token& token) {
  return token.kind == TokenKind::Symbol && !token.is("=>") &&
         kOperatorCharacters.contains(token.text.front());
}

}  // namespace

const ast::Expr* Parser::written(const Token& first, const ast::Expr* expr, Precedence precedence) {
  auto own = operands_.end();
  while (own != operands_.begin() && own[-1].tokens.data() >= &first) --own;
  const Tokens tokens = tokens_since(first);
  // For `(a + b)`, `expr` is the inner expression, which keeps the text that it already has.
  if (expr->written.tokens.empty())
    expr->written = {tokens, arena().copy(std::span(own, operands_.end())), precedence};
  operands_.erase(own, operands_.end());
  operands_.push_back({expr, tokens});
  return expr;
}

void Parser::drop_operands(const Token& first) {
  while (!operands_.empty() && operands_.back().tokens.data() >= &first) operands_.pop_back();
}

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
  const Token& first = peek();
  const ast::Expr* left = prefix_expression();
  for (Precedence next = infix_precedence(); next > above; next = infix_precedence()) {
    left = written(first, infix_expression(left, next), next);
  }
  return left;
}

ast::Exprs Parser::expressions() {
  return comma_list([&] { return expression(); });
}

const ast::Expr* Parser::prefix_expression() {
  const Token& op = peek();
  if (!at("not") && (!is_operator_symbol(op) || at("*") || at("?"))) return primary();
  if (comparison_spelt(op.text)) fail_expected("an expression");
  if (syntax().has_positional_references) refuse("#", "a column by its position");
  const Nested nested(*this);
  advance();
  if (op.is("not"))
    return written(op, make(op.begin, ast::Not{expression(Precedence::Not)}), Precedence::Not);
  if (!op.is("-") && !op.is("+")) {
    expression(syntax().has_open_operators ? Precedence::Other : Precedence::Sign);
    const ast::Special form{arena().copy_text(absl::StrCat("the prefix operator ", op.text))};
    return written(op, make(op.begin, form), Precedence::Other);
  }

  const ast::Expr* operand = expression(Precedence::Sign);
  // The sign is folded into the number. Otherwise the most negative integer would not fit its type,
  // since its absolute value does not.
  const auto* constant = operand->as<ast::Constant>();
  if (op.is("-") && constant != nullptr && constant->kind == ast::Constant::Kind::Number) {
    const std::string_view text = constant->text.starts_with('-')
                                      ? constant->text.substr(1)
                                      : arena().copy_text(absl::StrCat("-", constant->text));
    drop_operands(op);
    return written(op, make_number(op.begin, text), Precedence::Sign);
  }
  return written(op, make_operator(op.begin, op.text, {operand}), Precedence::Sign);
}

Precedence Parser::infix_precedence() const {
  const Token& token = peek();
  if (token.is(",") || token.is(")")) return Precedence::None;
  const size_t word = at("not") ? 1 : 0;
  for (const auto& [spelling, precedence] : syntax().operators) {
    if (peek(precedence == Precedence::Membership ? word : 0).is(spelling)) return precedence;
  }
  if (token.kind == TokenKind::Symbol) {
    if (comparison_spelt(token.text)) return Precedence::Comparison;
    if (token.is("+") || token.is("-")) return Precedence::Sum;
    if (token.is("*") || token.is("/") || token.is("%")) return Precedence::Product;
    if (token.is("^")) return Precedence::Power;
    if (token.is("::") || token.is("[") || token.is(".")) return Precedence::Postfix;
    return is_operator_symbol(token) ? Precedence::Other : Precedence::None;
  }
  if (token.is("and")) return Precedence::And;
  if (token.is("or")) return Precedence::Or;
  if (token.is("is") || token.is("isnull") || token.is("notnull")) return Precedence::Is;
  if (token.is("collate") || (token.is("at") && at_any({"time", "local"}, 1)))
    return Precedence::TimeZone;
  if (at_any({"operator", "overlaps"}) && peek(1).is("(")) return Precedence::Other;
  const bool membership = at_any({"in", "between", "like", "ilike", "similar"}, word);
  return membership ? Precedence::Membership : Precedence::None;
}

const ast::Expr* Parser::infix_expression(const ast::Expr* left, Precedence precedence) {
  const Offset start = here();
  switch (precedence) {
    case Precedence::Lambda:
      // On its left ->> binds as loosely as -> does, but on its right like any other operator.
      if (accept("->>")) return make_operator(start, "->>", {left, expression(Precedence::Other)});
      return arrow(left);
    case Precedence::Or:
    case Precedence::And: return connective(left, precedence);
    case Precedence::Is: return is_test(left);
    case Precedence::Comparison: return comparison(left);
    case Precedence::Membership: return membership(left);
    case Precedence::Postfix: return postfix(left);
    case Precedence::TimeZone:
      if (const auto* number = left->as<ast::Constant>();
          number != nullptr && number->kind == ast::Constant::Kind::Number &&
          syntax().has_positional_references) {
        refuse("collate", "COLLATE after a column's position");
      }
      if (accept("collate")) {
        // Sextant always compares strings by their bytes, which is what "C" and "POSIX" ask for.
        std::string_view collation = label().text;
        while (accept(".")) collation = label().text;
        return make(start,
                    ast::Special{.construct = "COLLATE",
                                 .subject = left,
                                 .changes_nothing = collation == "C" || collation == "POSIX"});
      }
      if (accept_all({"at", "local"})) return make(start, ast::Special{"AT LOCAL", "timezone"});
      accept_all({"at", "time"});
      expect("zone");
      return make_operator(start, "timezone", {expression(precedence), left});
    default: break;
  }
  if (accept("overlaps")) {
    expression(precedence);
    return make(start,
                ast::Special{.construct = "OVERLAPS", .name = "overlaps", .is_condition = true});
  }
  const bool is_qualified = at("operator");
  std::string_view symbol = advance().text;
  if (is_qualified) skip_parentheses();
  if (at_any({"any", "some", "all"}) && peek(1).is("(")) return quantified_operator(start);
  const ast::Expr* right = expression(precedence);
  if (is_qualified) return make(start, ast::Special{"OPERATOR()"});
  const bool negated = symbol.starts_with("!~");
  if (negated) symbol.remove_prefix(1);
  return negate_if(negated, make_operator(start, symbol, {left, right}));
}

// Parses ANY or ALL after an operator that is not a comparison, as in `a LIKE ANY (...)`. Its
// operand is an array, a list or a query.
const ast::Expr* Parser::quantified_operator(Offset start) {
  advance();
  ast::Special form{.construct = "ANY or ALL after this operator", .is_condition = true};
  if (at_subquery()) {
    form.query = subquery();
  } else {
    in_parentheses([&] { return expressions(); });
  }
  return make(start, form);
}

const ast::Expr* Parser::postfix(const ast::Expr* left) {
  const Offset start = here();
  if (accept("::")) return make(start, ast::Cast{left, type_name()});
  if (at("[")) {
    subscripts();
    return make(start, ast::Special{.construct = "an array subscript", .subject = left});
  }
  advance();
  refuse("*", "the fields of a value as columns");
  const ast::Name field = label();
  if (!at("(") || !syntax().has_method_calls)
    return make(start, ast::Special{"a field of a value", field.written});
  return call(*operands_.back().tokens.data(),
              {.name = field.text, .function = field, .refusal = "a call written as a method"});
}

// Parses ->, which either makes a lambda or extracts a part of a JSON value.
const ast::Expr* Parser::arrow(const ast::Expr* left) {
  const Offset start = advance().begin;
  const auto* row = left->as<ast::Row>();
  std::vector<ast::Name> variables;
  for (const ast::Expr* field : row != nullptr ? row->fields : ast::Exprs(&left, 1)) {
    const auto* column = field->as<ast::ColumnRef>();
    if (column != nullptr && column->path.size() == 1) variables.push_back(column->path.front());
  }
  const bool names_a_part = peek().kind == TokenKind::String || peek().kind == TokenKind::Number;
  const Token& first = *operands_.back().tokens.data();
  const ast::Expr* right = expression(Precedence::Lambda);
  if (variables.empty() || (names_a_part && right->as<ast::Constant>() != nullptr))
    return make_operator(start, "->", {left, right});
  // The variables belong to the lambda's own text, so only the body stays an operand.
  const ast::Operand body = operands_.back();
  drop_operands(first);
  operands_.push_back(body);
  return make(start, ast::Special{.construct = "a lambda", .variables = arena().copy(variables)});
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
  if (at_any({"json", "document", "normalized", "nfc", "nfd", "nfkc", "nfkd"})) {
    while (accept_any({"json", "document", "normalized", "nfc", "nfd", "nfkc", "nfkd", "value",
                       "scalar", "array", "object"})) {
    }
    return make(op.begin, ast::Special{.construct = "this test with IS", .is_condition = true});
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
    // ARRAY[...] is a list of values, unless a cast or a subscript follows it.
    const bool is_list = peek(1).is("array") && peek(2).is("[") && !at_any({"]", "["}, 3) &&
                         peek(2).span + 3 == peek().span;
    if (!is_list) {
      in_parentheses([&] { return expression(); });
      return make(symbol.begin,
                  ast::Special{.construct = "ANY or ALL over anything but a query or ARRAY[...]",
                               .is_condition = true});
    }
    accept_all({"(", "array", "["});
    test.list = expressions();
    test.is_array = true;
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
    } else if (!at("(") && syntax().has_method_calls) {
      expression(Precedence::Membership);
      return make(start, ast::Special{.construct = "IN before a list value", .is_condition = true});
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
  if (at_any({"any", "some", "all"})) return quantified_operator(op.begin);
  const ast::Expr* pattern = expression(Precedence::Membership);
  if (!accept("escape")) return make_operator(op.begin, function, {left, pattern});
  return make_operator(op.begin, function, {left, pattern, expression(Precedence::Membership)});
}

}  // namespace sextant::sql
