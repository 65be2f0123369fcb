#include "optimizer/sql/bind/dialect_forms.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <limits>

#include "optimizer/functions/registry.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/decimal.h"
#include "optimizer/types/error.h"

namespace sextant::sql {
namespace {

// What MySQL adds to the scale of a quotient, and Spark to that of an average.
constexpr int kAddedPlaces = 4;

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, name);
}

bool names_a_field(std::string_view name) {
  return is_among(name, {"year", "quarter", "month", "day", "hour", "minute"});
}

// Engines disagree on when a century starts.
bool is_usual_unit(const Expr* name) {
  if (!name->is_literal() || name->is_null() || name->type != kString) return false;
  const std::optional<TimeField> unit = find_time_field(name->value->as_string());
  return unit && *unit <= TimeField::Year;
}

bool is_positive_literal(const Expr* expr) {
  return expr->is_literal() && !expr->is_null() && expr->type.is_numeric() &&
         expr->value->to_double() > 0;
}

constexpr int kLeastSparkScale = 6;

// Past 38 digits Spark gives up decimal places.
DataType spark_decimal(int whole, int scale) {
  if (whole + scale <= kMaxDecimalDigits) return DataType::decimal(whole + scale, scale);
  return DataType::decimal(kMaxDecimalDigits,
                           std::max(kMaxDecimalDigits - whole, std::min(scale, kLeastSparkScale)));
}

// A computed type of 38 digits here may stand for a narrower one there, as that of a sum does.
std::optional<DataType> type_in_spark(const Expr* number) {
  if (!number->type.is_numeric()) return {};
  if (number->type.is_integer() && is_positive_literal(number)) {
    return DataType::decimal(static_cast<int>(number->value->to_string().size()), 0);
  }
  const DataType type = as_decimal(number->type);
  if (type.precision == kMaxDecimalDigits && number->kind != ExprKind::Cast) return {};
  return type;
}

DataType with_added_places(DataType type) {
  return DataType::decimal(kMaxDecimalDigits,
                           std::min(type.scale + kAddedPlaces, kMaxDecimalDigits));
}

}  // namespace

const Expr* DialectForms::call(std::string_view name, ExprVector args) {
  const size_t count = args.size();
  if (count == 1 && names_a_field(name)) return field(name, args[0]);
  if (count == 2) {
    if (name == "/") return divide(args[0], args[1]);
    if (name == "*") return multiply_as_spark(args[0], args[1]);
    if (name == "//" || name == "div") return divide_wholly(args[0], args[1]);
    if (name == "%" || name == "mod") return apply("%", {args[0], unless_zero(args[1])});
    if (name == "-" && args[0]->type.is_point_in_time() && args[1]->type.is_point_in_time()) {
      refuse("a difference of dates");
    }
    if (dialect_ == Dialect::MySql && is_among(name, {"+", "-"}) &&
        args[0]->type.is_numeric() != args[1]->type.is_numeric() &&
        (args[0]->type.is_point_in_time() || args[1]->type.is_point_in_time())) {
      refuse("arithmetic on a date and a number");
    }
    if (name.ends_with("trim")) refuse("a trim of other characters than spaces");
    if (name == "date_trunc" && !is_usual_unit(args[0])) refuse("date_trunc to this unit");
    if (name == "left" || name == "right") args[1] = at_least_zero(args[1]);
    if (is_among(name, {"extract", "date_part"}) && args[0]->is_literal() && !args[0]->is_null() &&
        args[0]->type == kString) {
      return field(args[0]->value->as_string(), args[1]);
    }
  }
  if (name.starts_with("substr") && count >= 2 && !is_positive_literal(args[1])) {
    return substring(std::move(args));
  }
  if (name.ends_with("pad") && count >= 2 && !is_positive_literal(args[1])) {
    refuse("padding to a length that is not a literal");
  }
  if (name.starts_with("concat")) {
    for (const Expr*& arg : args) arg = cast(arg, kString);
  }
  if (dialect_ != Dialect::DuckDb && count > 0 && is_among(name, {"concat", "greatest", "least"})) {
    return null_if_any_is(name, std::move(args));
  }
  // DuckDB's patterns have no escape unless one is named.
  if (name.ends_with("like") && count == 2 &&
      (!args[1]->is_literal() || args[1]->value->to_string().contains('\\'))) {
    args.push_back(exprs_.literal(Value::string("")));
  }
  // Given a number of places, halves round away from zero.
  if (name == "round" && count == 1 && args[0]->type.is_float()) args.push_back(integer(0));

  if (name == "**") name = "power";
  if (name == "length") name = "octet_length";
  if (name == "log" && count == 1) name = "ln";
  if (name == "-" && count == 1) name = "negate";
  const ScalarFunction* function = find_scalar_function(name);
  if (function == nullptr) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat(name, " cannot take ", count, " arguments"));
  }
  return coercion_.call(*function, args);
}

const Expr* DialectForms::cast(const Expr* arg, DataType type) {
  if (dialect_ == Dialect::Postgres) return coercion_.cast(arg, type);
  const DataType from = arg->type;
  const bool is_printed_alike =
      !from.is_float() && from != kInterval && from != kTimestampTz && from != kBinary &&
      (dialect_ != Dialect::MySql || (from != kBool && from != kTimestamp && from != kTime));
  if (type == kString && !is_printed_alike)
    refuse(absl::StrCat("a cast of ", from.name(), " to text"));
  if (type == kBinary && from == kString) refuse("a cast of text to bytes");
  const bool truncates =
      dialect_ == Dialect::Spark && type.is_integer() && (from.is_float() || from.scale > 0);
  return coercion_.cast(truncates ? apply("trunc", {arg}) : arg, type);
}

const Expr* DialectForms::average(const Expr* mean, DataType averaged) {
  if (dialect_ == Dialect::Postgres || mean->type.id != TypeId::Decimal) return mean;
  const bool is_exact =
      dialect_ == Dialect::MySql || (dialect_ == Dialect::Spark && !averaged.is_integer());
  return exprs_.cast(mean, is_exact ? with_added_places(averaged) : kFloat64);
}

void DialectForms::refuse(std::string_view construct) const {
  throw Error(ErrorCode::Unimplemented,
              absl::StrCat(construct, " is not supported in the dialect ", name_of(dialect_)));
}

const Expr* DialectForms::apply(std::string_view name, std::initializer_list<const Expr*> args) {
  return coercion_.call(*find_scalar_function(name), args);
}

const Expr* DialectForms::integer(int64_t value) {
  return exprs_.literal(Value::integer(kInt32, value));
}

// In ANSI mode, its default, Spark raises the error.
const Expr* DialectForms::unless_zero(const Expr* divisor) {
  if (dialect_ == Dialect::Spark || is_positive_literal(divisor) || !divisor->type.is_numeric()) {
    return divisor;
  }
  return coercion_.null_if(draft_.once(divisor), coercion_.cast(integer(0), divisor->type));
}

const Expr* DialectForms::divide(const Expr* dividend, const Expr* divisor) {
  if (!dividend->type.is_numeric() || !divisor->type.is_numeric())
    return apply("/", {dividend, divisor});
  const bool is_exact = !dividend->type.is_float() && !divisor->type.is_float();
  if (dialect_ == Dialect::MySql) {
    if (!is_exact) return apply("/", {dividend, unless_zero(divisor)});
    const Expr* quotient =
        apply("/", {coercion_.cast(dividend, as_decimal(dividend->type)), unless_zero(divisor)});
    return exprs_.cast(quotient, with_added_places(dividend->type));
  }
  if (dialect_ == Dialect::Spark && is_exact &&
      !(dividend->type.is_integer() && divisor->type.is_integer())) {
    return divide_as_spark(dividend, divisor);
  }
  const bool is_safe = dialect_ == Dialect::Spark || is_positive_literal(divisor);
  dividend = coercion_.cast(dividend, kFloat64);
  divisor = coercion_.cast(divisor, kFloat64);
  if (is_safe) return apply("/", {dividend, divisor});
  // DuckDB follows IEEE 754: an infinity of the dividend's sign, or NaN for 0 / 0.
  dividend = draft_.once(dividend);
  divisor = draft_.once(divisor);
  const Expr* infinity =
      exprs_.literal(Value::floating(kFloat64, std::numeric_limits<double>::infinity()));
  return coercion_.case_when({coercion_.compare(Comparison::Equal, divisor, integer(0)),
                              apply("*", {dividend, infinity}), apply("/", {dividend, divisor})});
}

// Spark's scale follows from the digits of the types.
const Expr* DialectForms::divide_as_spark(const Expr* dividend, const Expr* divisor) {
  const Expr* quotient = apply("/", {dividend, divisor});
  const std::optional<DataType> above = type_in_spark(dividend);
  const std::optional<DataType> below = type_in_spark(divisor);
  if (!above || !below) return quotient;
  const int scale = std::max(kLeastSparkScale, above->scale + below->precision + 1);
  const DataType type = spark_decimal(integer_digits(*above) + below->scale, scale);
  return type.scale >= quotient->type.scale ? quotient : exprs_.cast(quotient, type);
}

const Expr* DialectForms::multiply_as_spark(const Expr* left, const Expr* right) {
  const Expr* product = apply("*", {left, right});
  if (product->type.id != TypeId::Decimal) return product;
  const std::optional<DataType> a = type_in_spark(left);
  const std::optional<DataType> b = type_in_spark(right);
  if (!a || !b) return product;
  return exprs_.cast(
      product, spark_decimal(integer_digits(*a) + integer_digits(*b) + 1, a->scale + b->scale));
}

const Expr* DialectForms::divide_wholly(const Expr* dividend, const Expr* divisor) {
  const bool are_integers = dividend->type.is_integer() && divisor->type.is_integer();
  // What is an integer there, such as a sum, may be a decimal or a double here.
  const auto may_be_integer = [](const Expr* operand) {
    return operand->type.is_float() ? operand->kind == ExprKind::Call : operand->type.scale == 0;
  };
  if (dialect_ == Dialect::DuckDb && !are_integers && may_be_integer(dividend) &&
      may_be_integer(divisor)) {
    refuse("// on a value that may or may not be an integer");
  }
  if (dialect_ == Dialect::DuckDb && !are_integers) dividend = coercion_.cast(dividend, kFloat64);
  const Expr* quotient = apply("/", {dividend, unless_zero(divisor)});
  if (dialect_ == Dialect::DuckDb) return quotient;
  return coercion_.cast(are_integers ? quotient : apply("trunc", {quotient}), kInt64);
}

// A field is an integer, but for Spark's seconds.
const Expr* DialectForms::field(std::string_view name, const Expr* source) {
  const Expr* value = coercion_.call(
      extract_function(name), std::array{exprs_.literal(Value::string(std::string(name))), source});
  const std::optional<TimeField> known = find_time_field(name);
  // Its weeks start on Sunday, and its microseconds leave out the seconds.
  if (dialect_ == Dialect::MySql && (known == TimeField::Week || known < TimeField::Second)) {
    refuse(absl::StrCat("the field ", name));
  }
  if (known == TimeField::Epoch || (known == TimeField::Second && dialect_ == Dialect::Spark)) {
    return value;
  }
  value = exprs_.cast(value->type.scale > 0 ? apply("trunc", {value}) : value, kInt64);
  const bool counts_from_one = known == TimeField::DayOfWeek && dialect_ == Dialect::Spark;
  return counts_from_one ? apply("+", {value, integer(1)}) : value;
}

const Expr* DialectForms::at_least_zero(const Expr* count) {
  if (is_positive_literal(count)) return count;
  count = draft_.once(count);
  return coercion_.case_when(
      {coercion_.compare(Comparison::Less, count, integer(0)), integer(0), count});
}

// A negative start counts from the end. Spark takes 0 for 1; to MySQL a start before the text gives
// nothing.
const Expr* DialectForms::substring(ExprVector args) {
  const Expr* text = args[0] = draft_.once(coercion_.settle(args[0]));
  const Expr* start = draft_.once(coercion_.cast(args[1], kInt64));
  const Expr* past_end = apply("+", {apply("length", {text}), integer(1)});
  const Expr* from_end = apply("+", {past_end, start});
  const Expr* is_negative = coercion_.compare(Comparison::Less, start, integer(0));
  ExprVector branches{is_negative, from_end};
  if (dialect_ != Dialect::DuckDb) {
    branches.push_back(coercion_.compare(Comparison::Equal, start, integer(0)));
    branches.push_back(dialect_ == Dialect::Spark ? integer(1) : past_end);
  }
  if (dialect_ == Dialect::MySql) {
    branches.insert(branches.begin(),
                    {coercion_.compare(Comparison::Less, from_end, integer(1)), past_end});
  }
  branches.push_back(start);
  args[1] = coercion_.case_when(std::move(branches));
  return coercion_.call(*find_scalar_function("substring"), args);
}

const Expr* DialectForms::null_if_any_is(std::string_view name, ExprVector args) {
  ExprVector tests;
  for (const Expr*& arg : args) {
    arg = draft_.once(arg);
    tests.push_back(exprs_.is_null(coercion_.settle(arg)));
  }
  const Expr* value = coercion_.call(*find_scalar_function(name), args);
  return exprs_.case_when(std::array{exprs_.disjunction(tests), exprs_.null(value->type), value});
}

}  // namespace sextant::sql
