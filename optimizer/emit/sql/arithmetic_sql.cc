// Casts and arithmetic on numbers: where engines differ most.

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cmath>

#include "optimizer/emit/sql/expr_writer.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/expr_tools.h"
#include "optimizer/types/decimal.h"

namespace sextant::sql_out {
namespace {

using enum Dialect;

// An exact quotient shifts its dividend within 38 digits. With less room than this it would
// overflow on ordinary values, and is computed in double precision.
constexpr int kLeastDividendDigits = 14;

// Spark rounds a result of more than 38 digits to this scale at the least.
constexpr int kScaleThatSparkKeeps = 6;

DataType widest_decimal(int scale) { return DataType::decimal(kMaxDecimalDigits, scale); }

std::string power_of_ten(int exponent) {
  return exponent >= 0 ? "1" + std::string(exponent, '0')
                       : absl::StrCat("0.", std::string(-exponent - 1, '0'), "1");
}

std::string infix(std::string_view left, std::string_view op, std::string_view right) {
  return absl::StrCat("(", left, " ", op, " ", right, ")");
}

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

// DataFusion adds a unit to a decimal that it narrows without changing the scale.
std::string ExprWriter::cast_to(std::string_view text, DataType type) const {
  if (dialect_ != DataFusion || type.id != TypeId::Decimal || type.precision == kMaxDecimalDigits) {
    return sql_out::cast_to(dialect_, text, type);
  }
  const std::string rounded = cast_to(text, widest_decimal(type.scale));
  return sql_out::cast_to(dialect_, cast_to(rounded, widest_decimal(type.scale + 1)), type);
}

std::string ExprWriter::cast(const Expr* expr) {
  const DataType from = expr->args[0]->type;
  const DataType to = expr->type;
  if (to == kFloat64 && dialect_ != Postgres) {
    if (std::optional<std::string> mean = inexact_mean(expr->args[0])) return *std::move(mean);
  }
  std::string text = value(expr->args[0]);
  const auto require = [&](bool holds) {
    if (!holds) refuse(absl::StrCat("a cast from ", from.name(), " to ", to.name()));
  };
  needs_utc_ |= from == kTimestampTz || to == kTimestampTz;
  const bool truncates = dialect_ == Spark || dialect_ == DataFusion;
  if (to == kString && dialect_ == Postgres) {
    // There each value has a scale of its own, which only a table's column is sure to keep.
    const Expr* arg = expr->args[0];
    require(from.scale == 0 || (arg->is_column() && !exprs_.info(arg->column).qualifier.empty()));
  } else if (to == kString) {
    require((from.is_numeric() && !from.is_float()) || from == kBool || from == kDate ||
            from.id == TypeId::Null || (from == kTimestamp && dialect_ != DataFusion));
    if (from.id == TypeId::Decimal) text = cast_to(text, from);
  } else if (from == kString) {
    require(dialect_ == Postgres || (to != kBinary && to != kInterval));
  } else if (from == kBool || to == kBool) {
    if (dialect_ == Postgres) {
      text = to == kBool ? operand(expr->args[0]) + " <> 0" : cast_to(text, kInt32);
    }
  } else if (from.is_float() && to.is_integer() && dialect_ != Postgres) {
    require(dialect_ != DataFusion);
    text = absl::StrCat(dialect_ == Spark ? "rint(" : "round_even(", text,
                        dialect_ == Spark ? ")" : ", 0)");
  } else if (from.is_float() && to.id == TypeId::Decimal && dialect_ == DuckDb) {
    // Otherwise it scales in the float's own precision.
    text = cast_to(text, kString);
  } else if (from.scale > 0 && to.is_integer() && truncates) {
    text = cast_to(text, widest_decimal(0));
  } else if (from == kInterval || to == kInterval) {
    require(dialect_ == Postgres);
  }
  const bool keeps_scale = from.id == TypeId::Decimal && from.scale == to.scale;
  return keeps_scale ? cast_to(text, to) : sql_out::cast_to(dialect_, text, to);
}

// An exact quotient is dear, and a waste if only a double is wanted of it. Whole numbers of units
// divide to the nearest double.
std::optional<std::string> ExprWriter::inexact_mean(const Expr* exact) {
  constexpr int kFineScale = 10;
  while (exact->kind == ExprKind::Cast && exact->type.scale >= kFineScale) exact = exact->args[0];
  if (exact->function != &builtin::kDivide || exact->type.scale < kFineScale ||
      exact->args[1]->type.scale != 0 || !exact->args[1]->type.is_numeric() ||
      exact->args[0]->type.scale > kScaleThatSparkKeeps) {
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

std::string ExprWriter::arithmetic(const Expr* expr) {
  const ExprList args = expr->args;
  if (!args[0]->type.is_numeric() || !args[1]->type.is_numeric()) return time_arithmetic(expr);
  if (expr->type.is_integer()) return integer_arithmetic(expr);
  if (!expr->type.is_float()) return decimal_arithmetic(expr);
  const std::string_view op = expr->function->infix;
  if (op == "%" && dialect_ == Postgres) refuse("% of floating-point numbers");
  const std::string text =
      infix(operand(args[0]), op, op == "/" || op == "%" ? divisor(expr) : operand(args[1]));
  return expr->type == kFloat32 ? cast_to(text, kFloat32) : text;
}

std::string ExprWriter::integer_arithmetic(const Expr* expr) {
  std::string_view op = expr->function->infix.empty() ? "/" : expr->function->infix;
  const std::string left = operand(expr->args[0]);
  if (op == "/" || op == "%") {
    if (op == "/" && dialect_ == Spark)
      return cast_to(infix(left, "DIV", divisor(expr)), expr->type);
    if (op == "/" && dialect_ == DuckDb) op = "//";
    return infix(left, op, divisor(expr));
  }
  if (dialect_ != DataFusion) return infix(left, op, operand(expr->args[1]));
  // DataFusion's integers wrap around, but its casts check.
  const DataType wider = expr->type == kInt64 ? as_decimal(kInt64) : kInt64;
  const auto widened = [&](std::string_view text) {
    return sql_out::cast_to(dialect_, text, wider);
  };
  return cast_to(infix(widened(left), op, widened(value(expr->args[1]))), expr->type);
}

// DuckDB answers a division by zero with NULL or infinity, and so does DataFusion for floats.
std::string ExprWriter::divisor(const Expr* division, const Expr* right) {
  const bool is_silent =
      dialect_ == DuckDb || (dialect_ == DataFusion && division->type.is_float());
  if (!is_silent || is_never_zero(right)) return operand(right);
  const std::string text = repeatable(right);
  const std::string failure =
      dialect_ == DuckDb
          ? "error('division by zero')"
          : cast_to(absl::StrCat("'division by ' || ", cast_to(text, kString)), right->type);
  return absl::StrCat("CASE WHEN (", text, " = 0 AND ",
                      repeatable(without_lossless_cast(division->args[0])),
                      " IS NOT NULL) IS TRUE THEN ", failure, " ELSE ", text, " END");
}

ExprWriter::Number ExprWriter::number(const Expr* expr) {
  Number number{operand(expr), integer_digits(expr->type), expr->type.scale};
  if (expr->is_literal() && !expr->is_null()) {
    number.whole = 1;
    const UInt128 whole = magnitude(expr->value->as_unscaled() / kPowersOfTen[number.scale]);
    for (UInt128 rest = whole / 10; rest != 0; rest /= 10) ++number.whole;
    const DataType least = capped_decimal(number.whole + number.scale, number.scale);
    number.text = typed_literal(dialect_, Value::decimal(least, expr->value->as_unscaled()));
  }
  return number;
}

std::string ExprWriter::decimal_arithmetic(const Expr* expr) {
  const std::string_view op = expr->function->infix;
  Number left = number(expr->args[0]);
  Number right = number(expr->args[1]);
  if (op == "/" || op == "%") {
    if (!expr->args[1]->is_literal() || !is_never_zero(expr->args[1])) right.text = divisor(expr);
    return op == "/" ? quotient(left, right, expr->type) : infix(left.text, op, right.text);
  }
  const int scale = expr->type.scale;
  // Spark makes room for the largest values of the types by dropping decimal places. Narrower
  // types keep them, and a value that does not fit is an error.
  if (dialect_ == Spark && scale > kScaleThatSparkKeeps) {
    const auto narrow = [&](Number& number, int whole) {
      if (number.whole <= whole) return;
      number.whole = std::max(whole, 0);
      number.text = cast_to(number.text, capped_decimal(number.whole + number.scale, number.scale));
    };
    const int room = kMaxDecimalDigits - scale - 1;
    narrow(left, op == "*" ? std::max(room - right.whole, room / 2) : room);
    narrow(right, op == "*" ? room - left.whole : room);
  }
  const bool drops_places = op == "*" && left.scale + right.scale != scale;
  if (drops_places && (dialect_ == DuckDb || dialect_ == DataFusion)) return rounded_product(expr);
  const std::string text = infix(left.text, op, right.text);
  return drops_places ? cast_to(text, expr->type) : text;
}

// These two keep every place of a product, which leaves no room before the point. Only the product
// of the operands' fractions needs that many places, and it is less than 1.
std::string ExprWriter::rounded_product(const Expr* expr) {
  const Expr* left = expr->args[0];
  const Expr* right = expr->args[1];
  if (left->type.scale + right->type.scale >= kMaxDecimalDigits) {
    refuse("a product of 38 or more decimal places");
  }
  const auto fraction = [&](const Expr* arg) {
    const std::string one = typed_literal(dialect_, Value::decimal(DataType::decimal(1, 0), 1));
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

std::string ExprWriter::quotient(const Number& dividend, const Number& divisor,
                                 DataType result) const {
  const int scale = result.scale;
  // PostgreSQL gives at least the scale of the dividend.
  if (dialect_ == Postgres) {
    return absl::StrCat("round(round(", dividend.text, ", ", scale, ") / ", divisor.text, ", ",
                        scale, ")");
  }
  // DataFusion adds four places to the dividend's, and truncates.
  const int dividend_scale = std::max(dividend.scale, scale - 3);
  const int shifted_scale = dialect_ == DataFusion ? dividend_scale + 4 : scale + 1;
  const int room = kMaxDecimalDigits - shifted_scale - divisor.scale;
  if (room < std::min(dividend.whole, kLeastDividendDigits)) {
    const std::string inexact =
        infix(cast_to(dividend.text, kFloat64), "/", cast_to(divisor.text, kFloat64));
    return cast_to(inexact, result);
  }
  if (dialect_ == DataFusion) {
    return cast_to(infix(cast_to(dividend.text, widest_decimal(dividend_scale)), "/", divisor.text),
                   result);
  }
  // Spark gives the quotient all the places that the dividend's type leaves room for.
  if (dialect_ == Spark) {
    return cast_to(
        infix(cast_to(dividend.text, capped_decimal(room + dividend.scale, dividend.scale)), "/",
              cast_to(divisor.text, widest_decimal(divisor.scale))),
        result);
  }
  // DuckDB divides decimals as doubles. Its 128-bit integers give one more place, to round by.
  const auto unscaled = [&](const Number& number, int exponent) {
    const std::string wide = cast_to(number.text, widest_decimal(number.scale));
    const std::string whole =
        number.scale == 0 ? number.text : infix(wide, "*", power_of_ten(number.scale));
    const std::string integer = absl::StrCat("CAST(", whole, " AS HUGEINT)");
    return exponent == 0 ? integer : infix(integer, "*", power_of_ten(exponent));
  };
  const std::string units =
      absl::StrCat(unscaled(dividend, shifted_scale + divisor.scale - dividend.scale), " // ",
                   unscaled(divisor, 0));
  return cast_to(
      absl::StrCat(cast_to(units, widest_decimal(0)), " * ", power_of_ten(-shifted_scale)), result);
}

// round, trunc, floor and ceil.
std::string ExprWriter::rounding(const Expr* expr) {
  const std::string_view name = expr->function->name;
  const Expr* arg = expr->args[0];
  const Expr* places = expr->args.size() == 2 ? expr->args[1] : nullptr;
  const auto require = [&](bool holds) {
    if (!holds) refuse(absl::StrCat("this call of ", name, " on ", arg->type.name()));
  };
  const auto called = [&] {
    return absl::StrCat(name, "(", value(arg), places != nullptr ? ", " + as_integer(places) : "",
                        ")");
  };
  if (arg->type.is_float() && places != nullptr) {
    require(dialect_ == DuckDb || dialect_ == DataFusion);
    return called();
  }
  if (arg->type.is_float() && name == "round" && dialect_ != Postgres) {
    require(dialect_ != DataFusion);
    return dialect_ == Spark ? fill("rint({0})", expr->args)
                             : fill("round_even({0}, 0)", expr->args);
  }
  if (dialect_ == Postgres) return cast_to(called(), expr->type);
  require(places == nullptr || (places->is_literal() && !places->is_null()));
  if (dialect_ == DuckDb) return cast_to(called(), expr->type);
  if (arg->type.is_float()) {
    require(dialect_ == DataFusion || name != "trunc");
    return cast_to(called(), expr->type);
  }
  // On the other two a cast rounds, and a remainder tells which way it went.
  const int64_t kept = places != nullptr ? places->value->as_integer() : 0;
  require(kept >= 0);
  if (kept >= arg->type.scale) return cast_to(value(arg), expr->type);
  const DataType rounded = capped_decimal(integer_digits(arg->type) + 1 + kept, kept);
  if (name == "round") return cast_to(cast_to(value(arg), rounded), expr->type);
  const std::string text = repeatable(arg);
  const std::string nearest = cast_to(text, rounded);
  const std::string unit =
      typed_literal(dialect_, Value::decimal(capped_decimal(kept + 1, kept), 1));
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

}  // namespace sextant::sql_out
