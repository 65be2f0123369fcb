// Casts and arithmetic on numbers: where engines differ most.

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cmath>

#include "optimizer/dialects/translator.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/expr_tools.h"
#include "optimizer/types/decimal.h"

namespace sextant {
namespace {

// An exact quotient adds places to its dividend, within 38 digits in all. If that leaves fewer than
// this many before the point, ordinary values would overflow, so the quotient is computed in double
// precision.
constexpr int kLeastDividendDigits = 14;

bool is_never_zero(const Expr* expr) {
  while (expr != without_lossless_cast(expr)) expr = expr->args[0];
  if (expr->is_literal()) return expr->is_null() || expr->value->to_double() != 0;
  if (expr->kind != ExprKind::Case || expr->args.size() != 3) return false;
  const Expr* test = expr->args[0];
  return test->is(Comparison::Equal) && expr->args[1]->is_null() &&
         test->args[0] == expr->args[2] && test->args[1]->is_literal() &&
         !test->args[1]->is_null() && test->args[1]->value->to_double() == 0;
}

}  // namespace

DataType Translator::widest_decimal(int scale) {
  return DataType::decimal(kMaxDecimalDigits, scale);
}

std::string Translator::power_of_ten(int exponent) {
  return exponent >= 0 ? "1" + std::string(exponent, '0')
                       : absl::StrCat("0.", std::string(-exponent - 1, '0'), "1");
}

std::string Translator::infix(std::string_view left, std::string_view op, std::string_view right) {
  return absl::StrCat("(", left, " ", op, " ", right, ")");
}

std::string Translator::cast_to(std::string_view text, DataType type) const {
  return spelling_.cast(text, type);
}

void Translator::refuse_cast(DataType from, DataType to) const {
  refuse(absl::StrCat("a cast from ", from.name(), " to ", to.name()));
}

std::string Translator::cast(const Expr* expr) {
  const DataType from = expr->args[0]->type;
  const DataType to = expr->type;
  if (to == kFloat64) {
    if (std::optional<std::string> mean = inexact_mean(expr->args[0])) return *std::move(mean);
  }
  const bool prints_alike = (from.is_numeric() && !from.is_float()) || from == kBool ||
                            from == kDate || from == kTimestamp || from.id == TypeId::Null;
  if (to == kString ? !prints_alike
                    : from == kInterval || to == kInterval || (from == kString && to == kBinary)) {
    refuse_cast(from, to);
  }
  std::string text = ready_for_cast(value(expr->args[0]), from, to);
  if (to == kString && from.id == TypeId::Decimal) text = cast_to(text, from);
  const bool keeps_scale = from.id == TypeId::Decimal && from.scale == to.scale;
  return keeps_scale ? cast_to(text, to) : spelling_.cast(text, to);
}

// Writes a decimal quotient that is only cast to a double as a division of doubles, which is much
// cheaper. Both operands are first scaled to whole numbers, so that the result is the nearest
// double. Returns nothing for any other expression.
std::optional<std::string> Translator::inexact_mean(const Expr* exact) {
  constexpr int kFineScale = 10;
  constexpr int kFinestUnit = 6;  // every engine multiplies by so many places exactly
  while (exact->kind == ExprKind::Cast && exact->type.scale >= kFineScale) exact = exact->args[0];
  if (exact->function != &builtin::kDivide || exact->type.scale < kFineScale ||
      exact->args[1]->type.scale != 0 || !exact->args[1]->type.is_numeric() ||
      exact->args[0]->type.scale > kFinestUnit) {
    return {};
  }
  const Expr* total = exact->args[0];
  const std::string count =
      cast_to(divisor(exact, without_lossless_cast(exact->args[1])), kFloat64);
  if (total->type.scale == 0)
    return infix(cast_to(value(without_lossless_cast(total)), kFloat64), "/", count);
  const std::string unit = power_of_ten(total->type.scale);
  return infix(cast_to(infix(operand(total), "*", unit), kFloat64), "/", infix(count, "*", unit));
}

std::string Translator::arithmetic(const Expr* expr) {
  const ExprList args = expr->args;
  if (!args[0]->type.is_numeric() || !args[1]->type.is_numeric()) return time_arithmetic(expr);
  const std::string_view op = expr->function->infix;
  if (expr->type.is_integer()) return integer_arithmetic(expr, op.empty() ? "/" : op);
  if (!expr->type.is_float()) return decimal_arithmetic(expr);
  const std::string text =
      infix(operand(args[0]), op, op == "/" || op == "%" ? divisor(expr) : operand(args[1]));
  return expr->type == kFloat32 ? cast_to(text, kFloat32) : text;
}

std::string Translator::integer_arithmetic(const Expr* expr, std::string_view op) {
  const std::string left = operand(expr->args[0]);
  return infix(left, op, op == "/" || op == "%" ? divisor(expr) : operand(expr->args[1]));
}

// A cast that fails is the one way to raise an error that every engine has.
std::string Translator::division_failure(std::string_view divisor, DataType type) const {
  return cast_to(absl::StrCat("'division by ' || ", cast_to(divisor, kString)), type);
}

std::string Translator::divisor(const Expr* division, const Expr* right) {
  if (!divides_by_zero(division->type) || is_never_zero(right)) return operand(right);
  const std::string text = repeatable(right);
  const std::string failure = division_failure(text, right->type);
  return absl::StrCat("CASE WHEN (", text, " = 0 AND ",
                      repeatable(without_lossless_cast(division->args[0])),
                      " IS NOT NULL) IS TRUE THEN ", failure, " ELSE ", text, " END");
}

Translator::Number Translator::number(const Expr* expr) {
  Number number{operand(expr), integer_digits(expr->type), expr->type.scale};
  if (expr->is_literal() && !expr->is_null()) {
    number.whole = 1;
    const UInt128 whole = magnitude(expr->value->as_unscaled() / kPowersOfTen[number.scale]);
    for (UInt128 rest = whole / 10; rest != 0; rest /= 10) ++number.whole;
    const DataType least = capped_decimal(number.whole + number.scale, number.scale);
    number.text = spelling_.typed_literal(Value::decimal(least, expr->value->as_unscaled()));
  }
  return number;
}

std::string Translator::decimal_arithmetic(const Expr* expr) {
  const std::string_view op = expr->function->infix;
  Number left = number(expr->args[0]);
  Number right = number(expr->args[1]);
  if (op == "/" || op == "%") {
    if (!expr->args[1]->is_literal() || !is_never_zero(expr->args[1])) right.text = divisor(expr);
    return op == "/" ? quotient(left, right, expr->type) : infix(left.text, op, right.text);
  }
  return decimal_operation(expr, left, right);
}

bool Translator::drops_places(const Expr* expr) {
  return expr->function == &builtin::kMultiply &&
         expr->args[0]->type.scale + expr->args[1]->type.scale != expr->type.scale;
}

std::string Translator::decimal_operation(const Expr* expr, const Number& left,
                                          const Number& right) {
  const std::string text = infix(left.text, expr->function->infix, right.text);
  return drops_places(expr) ? cast_to(text, expr->type) : text;
}

// Keeping all the product's places would leave no digits before the point. So each operand is split
// into a whole part and a fraction. Only the product of the two fractions needs all the places, and
// it is less than 1.
std::string Translator::rounded_product(const Expr* expr) {
  const Expr* left = expr->args[0];
  const Expr* right = expr->args[1];
  if (left->type.scale + right->type.scale >= kMaxDecimalDigits) {
    refuse("a product of 38 or more decimal places");
  }
  const auto fraction = [&](const Expr* arg) {
    const std::string one = spelling_.typed_literal(Value::decimal(DataType::decimal(1, 0), 1));
    return cast_to(infix(repeatable(arg), "%", one),
                   DataType::decimal(arg->type.scale + 1, arg->type.scale));
  };
  const auto whole = [&](const Expr* arg) {
    return cast_to(infix(operand(arg), "-", fraction(arg)), widest_decimal(0));
  };
  const auto product = [&](std::string_view a, std::string_view b) {
    return cast_to(infix(a, "*", b), expr->type);
  };
  const int scale = right->type.scale;
  return absl::StrCat(
      "(", product(whole(left), operand(right)), " + ", product(fraction(left), whole(right)),
      " + ", product(fraction(left), cast_to(fraction(right), widest_decimal(scale))), ")");
}

std::optional<std::string> Translator::inexact_quotient(const Number& dividend,
                                                        const Number& divisor, int shifted_scale,
                                                        DataType result) const {
  const int room = kMaxDecimalDigits - shifted_scale - divisor.scale;
  if (room >= std::min(dividend.whole, kLeastDividendDigits)) return {};
  return cast_to(infix(cast_to(dividend.text, kFloat64), "/", cast_to(divisor.text, kFloat64)),
                 result);
}

void Translator::require_rounding(const Expr* expr, bool holds) const {
  if (holds) return;
  refuse(absl::StrCat("this call of ", expr->function->name, " on ", expr->args[0]->type.name()));
}

std::string Translator::rounding_call(const Expr* expr) {
  const ExprList args = expr->args;
  return absl::StrCat(expr->function->name, "(", value(args[0]),
                      args.size() == 2 ? ", " + as_integer(args[1]) : "", ")");
}

// A cast rounds to the nearest value. For trunc, floor and ceil, comparing that with the argument
// shows which way the cast went, and so whether to add or subtract one unit.
std::string Translator::rounded_by_cast(const Expr* expr) {
  const std::string_view name = expr->function->name;
  const Expr* arg = expr->args[0];
  const Expr* places = expr->args.size() == 2 ? expr->args[1] : nullptr;
  require_rounding(expr, places == nullptr || (places->is_literal() && !places->is_null()));
  const int64_t kept = places != nullptr ? places->value->as_integer() : 0;
  require_rounding(expr, kept >= 0);
  if (kept >= arg->type.scale) return cast_to(value(arg), expr->type);
  const DataType rounded = capped_decimal(integer_digits(arg->type) + 1 + kept, kept);
  if (name == "round") return cast_to(cast_to(value(arg), rounded), expr->type);
  const std::string text = repeatable(arg);
  const std::string nearest = cast_to(text, rounded);
  const std::string unit =
      spelling_.typed_literal(Value::decimal(capped_decimal(kept + 1, kept), 1));
  const std::string is_down =
      name == "trunc" ? text + " > 0" : (name == "floor" ? "TRUE" : "FALSE");
  const std::string widened =
      cast_to(nearest, capped_decimal(arg->type.precision + 1, arg->type.scale));
  return cast_to(
      absl::StrCat("CASE WHEN (", widened, " > ", text, " AND ", is_down, ") IS TRUE THEN ",
                   nearest, " - ", unit, " WHEN (", widened, " < ", text, " AND NOT ", is_down,
                   ") IS TRUE THEN ", nearest, " + ", unit, " ELSE ", nearest, " END"),
      expr->type);
}

}  // namespace sextant
