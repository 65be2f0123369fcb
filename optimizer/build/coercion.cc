#include "optimizer/build/coercion.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <optional>

#include "optimizer/functions/cast.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/types/decimal.h"
#include "optimizer/types/error.h"
#include "optimizer/types/text_errors.h"

namespace sextant::sql {
namespace {

using TypeVector = absl::InlinedVector<DataType, 4>;

bool is_text_literal(const Expr* expr) {
  return expr->is_literal() && expr->type == kString && !expr->is_null();
}

bool is_exact(DataType type) { return type.is_numeric() && !type.is_float(); }

// For -0.01250e7 this returns "125".
std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return !absl::ascii_isdigit(c); });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

// Parses a number that no decimal holds, such as 1e300. Throws if a double would lose any digit.
Value double_with_all_digits(std::string_view text) {
  Value value = Value::parse(kFloat64, text);
  const std::string digits = significant_digits(text);
  const int places = std::max(static_cast<int>(digits.size()) - 1, 0);
  if (significant_digits(absl::StrFormat("%.*e", places, value.as_floating())) == digits)
    return value;
  throw Error(
      ErrorCode::OutOfRange,
      absl::StrCat("the number ", quoted_excerpt(text), " has more than ", kMaxDecimalDigits,
                   " digits; shorten it, or quote it and cast it to double precision"));
}

Value decimal_value(std::string_view text) {
  const size_t exponent_at = std::min(text.find_first_of("eE"), text.size());
  const std::string_view mantissa = text.substr(0, exponent_at);
  int32_t exponent = 0;
  if (exponent_at < text.size() && !absl::SimpleAtoi(text.substr(exponent_at + 1), &exponent)) {
    return Value::parse(kFloat64, text);
  }
  const auto digits_from = [&](size_t at) -> int64_t {
    return std::ranges::count_if(mantissa.substr(std::min(at, mantissa.size())),
                                 absl::ascii_isdigit);
  };
  const int64_t places = digits_from(mantissa.find('.')) - exponent;
  const int64_t scale = std::max<int64_t>(places, 0);
  const int64_t digits = digits_from(mantissa.find_first_of("123456789")) + (scale - places);
  const auto precision = std::max<int64_t>({digits, scale, 1});
  if (precision > kMaxDecimalDigits) return double_with_all_digits(text);
  return Value::parse(DataType::decimal(static_cast<int>(precision), static_cast<int>(scale)),
                      text);
}

// Returns the type that the other operands should adapt to. A literal decides only if no other
// operand has a type, and an integer literal ranks below other literals.
DataType leading_type(ExprList operands) {
  const auto weight = [](const Expr* operand) {
    if (is_untyped(operand)) return 0;
    if (!operand->is_literal()) return 3;
    return operand->type.is_integer() ? 1 : 2;
  };
  const auto leader = std::ranges::max_element(operands, {}, weight);
  return leader == operands.end() || is_untyped(*leader) ? kString : (*leader)->type;
}

// Returns the type to cast round(x, 2) to. A signature cannot depend on an argument's value, so the
// call itself has the scale of x.
DataType rounded_type(const Expr* call) {
  const DataType type = call->type;
  const Expr* places = call->args.back();
  if (type.id != TypeId::Decimal || call->args.size() != 2 || !places->is_literal() ||
      places->is_null())
    return type;
  const auto scale =
      static_cast<int>(std::clamp<int64_t>(places->value->as_integer(), 0, type.scale));
  return capped_decimal(integer_digits(type) + scale, scale);
}

// Resolves an overload by trying types for the untyped arguments, the likeliest first.
std::optional<Signature> resolve_untyped(Resolver resolve, ExprList args) {
  const auto attempt = [&](DataType for_text, DataType for_null) {
    TypeVector types;
    for (const Expr* arg : args) {
      const DataType guess = is_text_literal(arg) ? for_text : for_null;
      types.push_back(is_untyped(arg) ? guess : arg->type);
    }
    std::optional<Signature> signature = resolve(types);
    if (signature && (signature->result == DataType{} ||
                      std::ranges::contains(signature->arguments, DataType{}))) {
      signature.reset();
    }
    return signature;
  };
  auto signature = attempt(kString, {});
  if (signature || std::ranges::none_of(args, is_untyped)) return signature;
  for (const DataType guess : {leading_type(args), kInterval, DataType{}, kString, kInt32}) {
    signature = attempt(guess, guess);
    if (signature) break;
  }
  return signature;
}

}  // namespace

Value number_value(std::string_view text) {
  int64_t integer = 0;
  if (!absl::SimpleAtoi(text, &integer)) return decimal_value(text);
  return Value::integer(exact_range(kInt32).contains(integer) ? kInt32 : kInt64, integer);
}

bool is_untyped(const Expr* expr) { return expr->type.id == TypeId::Null || is_text_literal(expr); }

void require_comparable(const ExprFactory& exprs, const Expr* expr) {
  if (expr->type != kOpaque || expr->engine_type != nullptr || expr->is_literal() ||
      exprs.is_native())
    return;
  const std::string_view name = expr->is_column() ? exprs.info(expr->column).name : "";
  throw Error(ErrorCode::Unimplemented,
              absl::StrCat(name.empty() ? "this value" : absl::StrCat("column \"", name, "\""),
                           " has an opaque type: it can be selected, but not compared, grouped or "
                           "sorted"));
}

const Expr* Coercion::parameter(uint32_t number) {
  const auto found = parameter_types_.find(number);
  return exprs_.parameter(number, found == parameter_types_.end() ? DataType{} : found->second);
}

const Expr* Coercion::cast(const Expr* expr, DataType type) {
  if (expr->type == type) return expr;
  if (expr->kind == ExprKind::Parameter && expr->type.id == TypeId::Null) {
    parameter_types_.try_emplace(expr->parameter, type);
    return cast(parameter(expr->parameter), type);
  }
  if (expr->type.id == TypeId::Null) return exprs_.null(type);
  if (type == kOpaque && is_text_literal(expr))
    return exprs_.literal(Value::string(expr->value->as_string(), kOpaque));
  if (!can_cast(expr->type, type)) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("cannot cast ", expr->type.name(), " to ", type.name()));
  }
  if (is_text_literal(expr)) return exprs_.literal(Value::parse(type, expr->value->as_string()));
  const Expr* converted = exprs_.cast(expr, type);
  if (!expr->is_literal()) return converted;
  std::optional<Value> value = try_evaluate(converted);
  return value ? exprs_.literal(*value) : converted;
}

const Expr* Coercion::assign(const Expr* expr, DataType type, std::string_view target) {
  if (!is_untyped(expr) && type != kString && !common_type(expr->type, type)) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat(target, " must be ", type.name(), ", not ", expr->type.name()));
  }
  return cast(expr, type);
}

const Expr* Coercion::condition(const Expr* expr, std::string_view place) {
  return expr->type == kBool ? expr : assign(expr, kBool, absl::StrCat("the condition of ", place));
}

const Expr* Coercion::settle(const Expr* expr) {
  return expr->type.id == TypeId::Null ? cast(expr, kString) : expr;
}

// A literal that meets a decimal becomes a decimal with just the digits that it has. That keeps
// result types narrow, and keeps a string from being rounded to the other operand's scale.
const Expr* Coercion::narrowed(const Expr* operand, DataType beside) {
  if (beside.id != TypeId::Decimal || !operand->is_literal() || operand->is_null()) return operand;
  if (operand->type == kString && rules_.text_keeps_its_digits)
    return exprs_.literal(decimal_value(operand->value->as_string()));
  if (!operand->type.is_integer()) return operand;
  const int64_t value = operand->value->as_integer();
  const auto digits =
      std::ranges::upper_bound(kPowersOfTen, static_cast<Int128>(magnitude(value))) -
      kPowersOfTen.begin();
  return exprs_.literal(Value::decimal(capped_decimal(static_cast<int>(digits), 0), value));
}

void Coercion::narrow_to_real(std::span<const Expr*> operands) {
  if (rules_.reals == CoercionRules::Reals::Never ||
      !std::ranges::contains(operands, kFloat32, &Expr::type) ||
      std::ranges::contains(operands, kFloat64, &Expr::type)) {
    return;
  }
  for (const Expr*& operand : operands) {
    if (is_exact(operand->type)) operand = cast(operand, kFloat32);
  }
}

void Coercion::unify(std::span<const Expr*> operands, std::string_view place) {
  DataType type = leading_type(operands);
  const auto widen = [&](const Expr* operand) {
    if (is_untyped(operand)) return;
    const std::optional<DataType> common = common_type(type, operand->type);
    if (!common) {
      throw Error(ErrorCode::InvalidArgument,
                  absl::StrCat(place, " cannot match ", type.name(), " with ", operand->type.name(),
                               "; cast one of them"));
    }
    type = *common;
  };
  for (const Expr* operand : operands) {
    if (!operand->is_literal() || !operand->type.is_integer()) widen(operand);
  }
  for (const Expr*& operand : operands) {
    operand = narrowed(operand, type);
    widen(operand);
  }
  for (const Expr*& operand : operands) operand = cast(operand, type);
}

// Gives the literals the type of the other operands if that cannot change any comparison. A column
// then needs no cast, so its indexes and statistics still apply.
bool Coercion::fit_literals(std::span<const Expr*> operands) {
  const DataType type = leading_type(operands);
  ExprVector fitted;
  for (const Expr* operand : operands) {
    if (operand->type != type) operand = narrowed(operand, type);
    if (operand->type == type || is_untyped(operand)) {
      fitted.push_back(cast(operand, type));
      continue;
    }
    const std::optional<DataType> common = common_type(type, operand->type);
    if (!operand->is_literal() || !common) return false;
    if (!is_exact(*common) && !is_lossless_cast(type, *common)) return false;
    const Expr* literal = cast(operand, type);
    if (!literal->is_literal()) return false;
    if (*common != type && cast(literal, operand->type) != operand) return false;
    if (common->is_float() && cast(literal, *common) != cast(operand, *common)) return false;
    fitted.push_back(literal);
  }
  std::ranges::copy(fitted, operands.begin());
  return true;
}

void Coercion::unify_for_comparison(std::span<const Expr*> operands) {
  if (!fit_literals(operands)) unify(operands, "a comparison");
  const EngineType* shared = nullptr;
  for (const Expr* operand : operands) {
    require_comparable(exprs_, operand);
    if (operand->type != kOpaque || operand->is_literal() || exprs_.is_native()) continue;
    if (shared != nullptr && shared != operand->engine_type) {
      throw Error(ErrorCode::Unimplemented,
                  absl::StrCat("comparing ", shared->name, " with ", operand->engine_type->name,
                               " is supported only for the engine whose dialect the query is in"));
    }
    shared = operand->engine_type;
  }
}

const Expr* Coercion::compare(Comparison op, const Expr* left, const Expr* right) {
  std::array operands{left, right};
  if (always_narrows()) narrow_to_real(operands);
  unify_for_comparison(operands);
  return exprs_.compare(op, operands[0], operands[1]);
}

const Expr* Coercion::compare_rows(Comparison op, ExprList left, ExprList right) {
  if (left.size() != right.size()) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("cannot compare ", left.size(),
                             left.size() == 1 ? " value" : " values", " with ", right.size()));
  }
  const bool all = op == Comparison::Equal || op == Comparison::NotDistinct;
  if (all || op == Comparison::NotEqual || op == Comparison::Distinct) {
    ExprVector terms;
    for (size_t i = 0; i < left.size(); ++i) terms.push_back(compare(op, left[i], right[i]));
    return all ? exprs_.conjunction(terms) : exprs_.disjunction(terms);
  }
  const bool less = op == Comparison::Less || op == Comparison::LessOrEqual;
  const Expr* rest = compare(op, left.back(), right.back());
  for (size_t i = left.size() - 1; i-- > 0;) {
    const Expr* decided = compare(less ? Comparison::Less : Comparison::Greater, left[i], right[i]);
    const Expr* tied = compare(Comparison::Equal, left[i], right[i]);
    rest = exprs_.disjunction(std::array{decided, exprs_.conjunction(std::array{tied, rest})});
  }
  return rest;
}

const Expr* Coercion::in_list(ExprVector value_then_candidates) {
  if (always_narrows() || value_then_candidates.size() > 2)
    narrow_to_real(std::span(value_then_candidates));
  unify_for_comparison(value_then_candidates);
  return exprs_.in_list(value_then_candidates);
}

const Expr* Coercion::is_truth(const Expr* condition, bool truth) {
  return exprs_.compare(Comparison::NotDistinct, this->condition(condition, "IS"),
                        exprs_.boolean(truth));
}

const Expr* Coercion::null_if(const Expr* value, const Expr* other) {
  const Expr* equal = compare(Comparison::Equal, value, other);
  // PostgreSQL has no operator between integers and decimals, so the integer widens first.
  const bool widens =
      is_untyped(value) || (is_exact(value->type) && value->type.id != other->type.id &&
                            other->type.is_numeric() && !other->type.is_integer());
  if (widens)
    value =
        cast(value, common_type(equal->args[0]->type, other->type).value_or(equal->args[0]->type));
  return exprs_.case_when(std::array{equal, exprs_.null(value->type), value});
}

const Expr* Coercion::case_when(ExprVector branches_then_default) {
  ExprVector& parts = branches_then_default;
  ExprVector results;
  for (size_t i = 1; i < parts.size(); i += 2) results.push_back(parts[i]);
  results.push_back(parts.back());
  narrow_to_real(std::span(results));
  unify(results, "CASE");
  for (size_t i = 1; i < parts.size(); i += 2) {
    parts[i - 1] = condition(parts[i - 1], "WHEN");
    parts[i] = results[i / 2];
  }
  parts.back() = results.back();
  return exprs_.case_when(parts);
}

const Expr* Coercion::coalesce(ExprVector args) {
  narrow_to_real(std::span(args));
  unify(args, "COALESCE");
  return exprs_.coalesce(args);
}

const Expr* Coercion::call(const ScalarFunction& function, ExprList args) {
  const bool arithmetic = args.size() == 2 && function.infix.size() == 1;
  if (arithmetic) {
    std::array operands{narrowed(args[0], args[1]->type), narrowed(args[1], args[0]->type)};
    if (always_narrows() && function.infix != "^") narrow_to_real(operands);
    return exprs_.call(function, arguments(function.resolve, operands));
  }
  const Expr* result = exprs_.call(function, arguments(function.resolve, args));
  const bool rounds = function.name == "round" || function.name == "trunc";
  return rounds ? cast(result, rounded_type(result)) : result;
}

ExprVector Coercion::arguments(Resolver resolve, ExprList args) {
  ExprVector typed(args.begin(), args.end());
  if (const std::optional<Signature> signature = resolve_untyped(resolve, args)) {
    for (size_t i = 0; i < typed.size(); ++i) typed[i] = cast(typed[i], signature->arguments[i]);
  }
  return typed;
}

}  // namespace sextant::sql
