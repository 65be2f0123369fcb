#include <absl/strings/str_cat.h>

#include <utility>

#include "optimizer/sql/parse/parser.h"
#include "optimizer/sql/parse/type_names.h"

namespace sextant::sql {
namespace {

// A type that holds every value of the unsigned one.
DataType widened_for_unsigned(DataType type) {
  constexpr int kUint64Digits = 20;
  if (type == kInt16) return kInt32;
  if (type == kInt32) return kInt64;
  return type == kInt64 ? DataType::decimal(kUint64Digits, 0) : type;
}

void adapt_to_dialect(ast::TypeName& type, const Syntax& syntax) {
  const std::string_view word = type.any_scale ? "decimal" : type.word;
  const auto found = std::ranges::find(syntax.types, word, &TypeWord::word);
  if (found != syntax.types.end()) {
    type.type = found->type;
    type.any_scale = false;
  }
  if (!syntax.types.empty()) type.length.reset();
}

}  // namespace

bool Parser::at_typed_literal() const {
  if (peek(1).kind == TokenKind::String) return at_name();
  if (at("double")) return peek(1).is("precision");
  if (at_any({"character", "char", "bit"}) && peek(1).is("varying")) return true;
  if (peek(1).is("(") && peek(1).span > 0 && type_named(peek().text)) {
    const size_t after = peek(1).span + 2;
    return peek(after).kind == TokenKind::String ||
           (at_any({"with", "without"}, after) && peek(after + 1).is("time"));
  }
  return (at("timestamp") || at("time")) && at_any({"with", "without"}, 1) && peek(2).is("time");
}

const ast::TypeName* Parser::type_name() {
  auto* type = arena().make<ast::TypeName>();
  const Token& first = peek();
  type->at = here();
  accept_all({"pg_catalog", "."});
  if (at_any({"character", "char"}, 1)) accept("national");
  const ast::Name word = at("array") ? label() : name("a type");
  type->word = word.text;
  type->type =
      word.quoted && word.text == "char" ? kOpaque : type_named(word.text).value_or(kOpaque);
  type->serial = type->type.is_integer() && word.text.ends_with("serial");
  type->any_scale = type->type.id == TypeId::Decimal;
  if (accept(".")) {
    type->word = label().text;
    type->type = kOpaque;
  }
  if (word.text == "double") accept("precision");
  type->is_varying = accept("varying");
  type->padded = type->type == kString && !type->is_varying &&
                 (word.text == "char" || word.text == "character");
  if (type->padded) type->length = 1;
  adapt_to_dialect(*type, syntax());
  // As in map<string, array<int>>.
  const bool is_generic = word.text == "array" || word.text == "map" || word.text == "struct";
  for (size_t depth = 0; is_generic && (depth > 0 || at("<")) && peek().kind != TokenKind::End;) {
    const Token& token = advance();
    if (token.kind != TokenKind::Symbol) continue;
    depth += std::ranges::count(token.text, '<');
    depth -= std::min<size_t>(depth, std::ranges::count(token.text, '>'));
    if (depth == 0) break;
  }
  const auto accept_field = [&] {
    return accept_any({"year", "month", "day", "hour", "minute", "second"});
  };
  if (word.text == "interval" && accept_field()) {
    if (accept("to") && !accept_field()) fail_expected("a field of an interval");
    type->type = kOpaque;
  }
  if (at("(")) type_modifiers(*type);

  type->has_zone = accept_all({"with", "time", "zone"});
  if (type->has_zone) type->type = type->type == kTimestamp ? kTimestampTz : kOpaque;
  accept_all({"without", "time", "zone"});
  if (type->type.is_numeric() && accept("unsigned")) type->type = widened_for_unsigned(type->type);
  if (accept("array")) type->type = kOpaque;
  while (at("[") && (peek(1).is("]") || (peek(1).kind == TokenKind::Number && peek(2).is("]")))) {
    advance();
    if (!at("]")) small_integer();
    expect("]");
    type->type = kOpaque;
  }
  type->text = text_since(type->at);
  type->tokens = tokens_since(first);
  return type;
}

void Parser::type_modifiers(ast::TypeName& type) {
  if (type.type == kOpaque) {
    skip_parentheses();
    return;
  }
  expect("(");
  const uint32_t first = small_integer();
  const bool has_scale = accept(",");
  const uint32_t scale = has_scale ? small_integer() : 0;
  expect(")");

  constexpr uint32_t kFloat32Bits = 24;
  if (type.type.id == TypeId::Decimal) {
    if (first == 0 || scale > first) {
      source().fail(type.at, "a numeric's precision is at least 1, and no less than its scale");
    }
    type.type = first > kMaxDecimalDigits
                    ? kOpaque
                    : DataType::decimal(static_cast<int>(first), static_cast<int>(scale));
    type.any_scale = false;
  } else if (type.type == kString) {
    type.length = first;
  } else if (type.type == kTime || type.type == kTimestamp || type.type == kTimestampTz) {
    type.second_digits = first;
  } else if (type.type.is_float() && !has_scale) {
    type.type = first <= kFloat32Bits ? kFloat32 : kFloat64;
  }
}

}  // namespace sextant::sql
