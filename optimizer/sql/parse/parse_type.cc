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

void adapt_to_dialect(ast::TypeName& type, std::string_view word, Dialect dialect) {
  if (word == "float") type.type = kFloat32;
  if (std::exchange(type.any_scale, false)) {
    type.type = dialect == Dialect::DuckDb ? DataType::decimal(18, 3) : DataType::decimal(10, 0);
  }
  type.length.reset();
  if (dialect == Dialect::MySql) {
    if (word == "real") type.type = kFloat64;
    if (word == "signed") type.type = kInt64;
  } else {
    if (word == "long") type.type = kInt64;
    if (word == "timestamp_ntz") type.type = kTimestamp;
    if (word == "timestamp_ltz") type.type = kTimestampTz;
  }
}

}  // namespace

bool Parser::at_typed_literal() const {
  if (peek(1).kind == TokenKind::String) return type_named(peek().text).has_value();
  if (at("double")) return peek(1).is("precision");
  return (at("timestamp") || at("time")) && at_any({"with", "without"}, 1) && peek(2).is("time");
}

const ast::TypeName* Parser::type_name() {
  auto* type = arena().make<ast::TypeName>();
  type->at = here();
  accept_all({"pg_catalog", "."});
  const std::string_view word = name("a type").text;
  type->type = type_named(word).value_or(kOpaque);
  type->serial = type->type.is_integer() && word.ends_with("serial");
  type->any_scale = type->type.id == TypeId::Decimal;
  if (accept(".")) {
    label();
    type->type = kOpaque;
  }
  if (word == "double") accept("precision");
  type->padded = !accept("varying") && (word == "char" || word == "character");
  if (type->padded) type->length = 1;
  if (source().dialect != Dialect::Postgres) adapt_to_dialect(*type, word, source().dialect);
  if (at("(")) type_modifiers(*type);

  if (accept_all({"with", "time", "zone"}))
    type->type = type->type == kTimestamp ? kTimestampTz : kOpaque;
  accept_all({"without", "time", "zone"});
  if (type->type.is_numeric() && accept("unsigned")) type->type = widened_for_unsigned(type->type);
  while (accept("[")) {
    if (!at("]")) small_integer();
    expect("]");
    type->type = kOpaque;
  }
  type->text = text_since(type->at);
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
  } else if (type.type.is_float() && !has_scale) {
    type.type = first <= kFloat32Bits ? kFloat32 : kFloat64;
  }
}

}  // namespace sextant::sql
