// Writes functions for DataFusion 44, which looks them up by bare name and ignores options and
// declared types. Where its semantics differ from Sextant's, casts and conditions make up the
// difference. Each value then has Sextant's type, except that a decimal's precision may differ.

#include <algorithm>
#include <array>
#include <optional>

#include "optimizer/emit/substrait/expr_writer.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/expr_tools.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/decimal.h"

namespace sextant::substrait {
namespace {

struct Renaming {
  std::string_view sql;
  std::string_view datafusion;
};

constexpr std::string_view kScalarsAlike =
    "abs sqrt cbrt exp ln log10 log2 sin cos tan cot asin acos atan atan2 sinh cosh tanh power pi "
    "degrees radians random gcd lcm greatest least bitwise_and bitwise_or bitwise_xor lower upper "
    "octet_length bit_length translate reverse ascii concat left right btrim ltrim rtrim "
    "strpos starts_with ends_with repeat lpad rpad current_date now";
constexpr auto kScalarsRenamed = std::to_array<Renaming>(
    {{"sign", "signum"}, {"length", "character_length"}, {"textcat", "str_concat"}});

constexpr std::string_view kMeasuresAlike =
    "count sum min max bool_and bool_or var_samp var_pop stddev_samp stddev_pop covar_samp "
    "covar_pop row_number rank dense_rank percent_rank cume_dist lag lead first_value last_value "
    "nth_value";

constexpr auto kDatePartsAlike = std::to_array<std::string_view>(
    {"minute", "hour", "day", "week", "month", "quarter", "year", "dow", "doy"});

// In DataFusion a decimal quotient has this many more places than its dividend, and is truncated.
constexpr int kPlacesAddedByDivision = 4;
// The Substrait type variation that DataFusion reads as a 256-bit decimal.
constexpr uint32_t kWideDecimal = 1;
constexpr int kWideDecimalDigits = 76;

bool is_given(const Expr* expr) { return expr->is_literal() && !expr->is_null(); }

bool is_positive_literal(const Expr* expr) {
  return is_given(expr) && expr->value->as_integer() > 0;
}

Term wide_decimal(Term number, int scale) {
  Term term = cast_term(std::move(number), DataType::decimal(kWideDecimalDigits, scale));
  term.message.mutable_cast()->mutable_type()->mutable_decimal()->set_type_variation_reference(
      kWideDecimal);
  return term;
}

// Casts a number. DataFusion is off by one in the last place when it narrows a decimal without
// changing the scale, so that cast goes by way of a larger scale.
Term rescaled(Term number, DataType to) {
  const DataType from = number.type;
  if (from.id != TypeId::Decimal || to.id != TypeId::Decimal || from.scale != to.scale) {
    return cast_term(std::move(number), to);
  }
  if (from.precision <= to.precision) {
    return cast_term(std::move(number), DataType::decimal(kMaxDecimalDigits, to.scale));
  }
  return cast_term(cast_term(std::move(number), DataType::decimal(kMaxDecimalDigits, to.scale + 1)),
                   to);
}

// Above a join on a.k = b.k, DataFusion copies a filter to b with b.k in place of a.k. The guard of
// CASE WHEN a.k = b.k THEN 1 / b.x END would then always hold. It copies nothing that is volatile.
bool guards_by_equality(ExprList parts) {
  const auto equates_columns = [](const Expr* condition) {
    return condition->is(Comparison::Equal) &&
           std::ranges::none_of(condition->args, &Expr::is_constant);
  };
  for (size_t i = 0; i + 1 < parts.size(); i += 2) {
    if (parts[i + 1]->can_fail && std::ranges::any_of(conjuncts_of(parts[i]), equates_columns))
      return true;
  }
  return false;
}

class DataFusionWriter final : public ExprWriter {
 public:
  using ExprWriter::ExprWriter;

  Invocation measure(std::string_view name, ExprList args, DataType result) override {
    if (name == "any_value") name = "min";
    if (result == kBool && name == "min") name = "bool_and";
    if (result == kBool && name == "max") name = "bool_or";
    const bool has_count = args.size() > 1 && is_among(name, "lag lead nth_value");
    if (!is_among(name, kMeasuresAlike) || result == kInterval ||
        (has_count && !(is_positive_literal(args[1]) && args.back()->is_literal()))) {
      refuse("this call of ", name);
    }
    return {.name = std::string(name), .args = write(args), .result = result};
  }

 private:
  Term parameter(const Expr* /*expr*/) override { refuse("a parameter without a value"); }

  // DataFusion cannot aggregate an IS TRUE, because its logical and physical plans disagree on
  // whether the result is nullable.
  bool has_truth_tests() const override { return false; }

  // DataFusion may take a branch whose condition is NULL, so each condition gets IS TRUE. It also
  // rewrites a boolean CASE into ANDs and ORs, which evaluates every branch, so such a CASE is
  // computed on integers and cast back.
  Term case_when(ExprList parts) override {
    const bool counts = parts.back()->type == kBool;
    Terms written;
    for (size_t i = 0; i < parts.size(); ++i) {
      if (i % 2 == 0 && i + 1 < parts.size()) {
        written.push_back(is_true(parts[i]));
      } else {
        written.push_back(counts ? cast_term(write(parts[i]), kInt32) : write(parts[i]));
      }
    }
    // DataFusion's fast path for a CASE with one branch and no default fails if the condition is a
    // constant. A second branch, which is never taken, avoids that path.
    const bool has_fast_path =
        parts.size() == 3 && parts[2]->is_null() && !parts[1]->is_literal() && !counts;
    const bool must_stay = guards_by_equality(parts);
    if (has_fast_path || must_stay) {
      Term unreached = written.back();
      written.insert(written.end() - 1, must_stay ? write(volatile_false(exprs()))
                                                  : literal_term(Value::boolean(false)));
      written.push_back(std::move(unreached));
    }
    Term term = if_then_term(std::move(written));
    return counts ? cast_term(std::move(term), kBool) : std::move(term);
  }

  Term cast(const Expr* expr) override {
    const DataType from = expr->args[0]->type;
    const DataType to = expr->type;
    const auto is_exact = [](DataType type) { return type.is_numeric() && !type.is_float(); };
    const bool is_alike = (is_exact(from) && to.is_numeric()) ||
                          (from.is_float() && to.is_float()) ||
                          (from.is_point_in_time() && to.is_point_in_time()) ||
                          (to == kString && (is_exact(from) || from == kBool || from == kDate)) ||
                          (from == kString && to.is_integer()) ||
                          (from == kBool && to.is_integer()) || (from.is_integer() && to == kBool);
    if (!is_alike) refuse("a cast from ", from.name(), " to ", to.name());
    Term term = write(expr->args[0]);
    // DataFusion truncates in a cast to an integer but rounds in a cast to a decimal. Sextant
    // rounds, so the value goes through a decimal of scale 0.
    if (from.scale > 0 && to.is_integer()) {
      term = cast_term(std::move(term), DataType::decimal(kMaxDecimalDigits, 0));
    }
    return rescaled(std::move(term), to);
  }

  Term call(const Expr* expr) override {
    const std::string_view name = expr->function->name;
    const ExprList args = expr->args;
    if (expr->function->declared != nullptr) return converted(name, write(args), expr->type);
    if (is_among(name, "add subtract multiply divide mod")) return arithmetic(expr);
    if (is_among(name, "round trunc floor ceil")) return rounding(expr);
    if (is_among(name, "like ilike")) return like(expr);
    if (expr->function->trait == ScalarTrait::DatePart) return date_part(expr);
    if (name == "date_trunc") return date_truncation(expr);
    if (name == "negate" && expr->type.is_numeric()) return negation(args[0]);
    // DataFusion treats a start position below 1 differently, so only positive literals are
    // accepted.
    if (name == "substring" && std::ranges::all_of(args.subspan(1), is_positive_literal)) {
      return named("substr", write(args), kString);
    }
    if (is_among(name, "greatest least") && args.size() == 1) return write(args[0]);
    const auto* renamed = std::ranges::find(kScalarsRenamed, name, &Renaming::sql);
    if ((renamed == kScalarsRenamed.end() && !is_among(name, kScalarsAlike)) ||
        std::ranges::contains(args, kBinary, &Expr::type)) {
      refuse("this call of ", name);
    }
    return converted(renamed != kScalarsRenamed.end() ? renamed->datafusion : name, write(args),
                     expr->type);
  }

  Term named(std::string_view name, Terms args, DataType result) {
    return scalar({.name = std::string(name), .args = std::move(args), .result = result});
  }

  // Calls a function and casts the result if DataFusion's may have another integer width or time
  // unit.
  Term converted(std::string_view name, Terms args, DataType result) {
    Term term = named(name, std::move(args), result);
    const bool may_differ = result.is_integer() || result.is_point_in_time();
    return may_differ ? cast_term(std::move(term), result) : std::move(term);
  }

  const Expr* repeatable(const Expr* expr) {
    if (expr->is_volatile()) refuse("this use of a volatile value");
    return expr;
  }

  Term arithmetic(const Expr* expr) {
    const ExprList args = expr->args;
    const std::string_view name = expr->function->name;
    const DataType type = expr->type;
    if (!args[0]->type.is_numeric() || !args[1]->type.is_numeric()) return time_arithmetic(expr);
    if (type.id == TypeId::Decimal) return decimal_arithmetic(expr);
    if (!is_among(name, "divide mod")) {
      return type.is_float() ? named(name, write(args), type)
                             : checked(name, write(args[0]), write(args[1]), type);
    }
    return named(name, terms(write(args[0]), type.is_float() ? divisor(args) : write(args[1])),
                 type);
  }

  // DataFusion's integer arithmetic wraps on overflow, but its casts fail. So this computes in a
  // wider type and casts the result back.
  Term checked(std::string_view name, Term left, Term right, DataType type) {
    const DataType wider = type == kInt64 ? DataType::decimal(kMaxDecimalDigits, 0) : kInt64;
    Terms widened = terms(cast_term(std::move(left), wider), cast_term(std::move(right), wider));
    return cast_term(named(name, std::move(widened), wider), type);
  }

  Term negation(const Expr* arg) {
    if (!arg->type.is_integer()) return named("negate", terms(write(arg)), arg->type);
    return checked("subtract", literal_term(Value::integer(arg->type, 0)), write(arg), arg->type);
  }

  // Writes the divisor of a float division so that it fails on zero, where DataFusion would give
  // infinity. For a zero it casts the text "division by " and the divisor to a number. The text
  // includes the divisor so that constant folding cannot raise the error while planning.
  Term divisor(ExprList operands) {
    const Expr* right = operands[1];
    if (is_given(right) && right->value->as_floating() != 0) return write(right);
    const Expr* is_zero = exprs().conjunction(std::array{
        exprs().compare(Comparison::Equal, exprs().call(*find_scalar_function("abs"), {right}),
                        exprs().literal(Value::floating(right->type, 0))),
        exprs().negation(exprs().is_null(operands[0]))});
    Term text =
        named("str_concat",
              terms(literal_term(Value::string("division by ")), cast_term(write(right), kString)),
              kString);
    return if_then_term(
        terms(is_true(repeatable(is_zero)), cast_term(std::move(text), right->type), write(right)));
  }

  // Computes in 128-bit decimals if the operands' types leave enough digits, and otherwise in 256
  // bits.
  Term decimal_arithmetic(const Expr* expr) {
    const std::string_view name = expr->function->name;
    const DataType a = expr->args[0]->type;
    const DataType b = expr->args[1]->type;
    const DataType result = expr->type;
    // DataFusion simplifies x * 1.00 to x, which loses the product's scale. So that is written as a
    // cast.
    for (size_t i = 0; i < 2 && name == "multiply"; ++i) {
      const Expr* factor = expr->args[i];
      if (is_given(factor) && factor->value->as_unscaled() == kPowersOfTen[factor->type.scale]) {
        return write(exprs().cast(expr->args[1 - i], result));
      }
    }
    Term left = write(expr->args[0]);
    Term right = write(expr->args[1]);
    const int exact_scale = name == "multiply" ? a.scale + b.scale : std::max(a.scale, b.scale);
    if (name != "divide" && exact_scale == result.scale) {
      return named(name, terms(std::move(left), std::move(right)), result);
    }
    // DataFusion truncates a quotient. With at least one more place than the result has, the final
    // cast still rounds it correctly.
    const int scale = name == "divide"
                          ? std::max<int>(a.scale, result.scale + 1 - kPlacesAddedByDivision)
                          : a.scale;
    const int digits = integer_digits(a) + scale + kPlacesAddedByDivision + b.scale;
    if (name == "divide" && digits <= kMaxDecimalDigits) {
      left = cast_term(std::move(left), DataType::decimal(kMaxDecimalDigits, scale));
    } else {
      left = wide_decimal(std::move(left), scale);
      right = wide_decimal(std::move(right), b.scale);
    }
    return cast_term(named(name, terms(std::move(left), std::move(right)), result), result);
  }

  Term time_arithmetic(const Expr* expr) {
    const std::string_view name = expr->function->name;
    const Expr* left = expr->args[0];
    const Expr* right = expr->args[1];
    if (name == "add" && right->type.is_point_in_time()) std::swap(left, right);
    if (left->type == kDate && (right->type == kDate || right->type.is_integer())) {
      const auto days = [&](const Expr* operand) { return cast_term(write(operand), kInt32); };
      return cast_term(checked(name, days(left), days(right), kInt32), expr->type);
    }
    if (!left->type.is_point_in_time() || right->type != kInterval) {
      refuse(left->type.name(), " ", expr->function->infix, " ", right->type.name());
    }
    return named(name, terms(write(left), write(right)), expr->type);
  }

  Term rounding(const Expr* expr) {
    const std::string_view name = expr->function->name;
    const ExprList args = expr->args;
    const DataType type = args[0]->type;
    if (type.is_float() && args.size() == 1 && name != "round") {
      return named(name, write(args), type);
    }
    const int64_t places = args.size() == 2 && is_given(args[1]) ? args[1]->value->as_integer() : 0;
    if (type.is_float() || places < 0 || !std::ranges::all_of(args.subspan(1), is_given)) {
      refuse("this call of ", name, " on ", type.name());
    }
    if (places >= type.scale) return rescaled(write(args[0]), expr->type);
    const DataType kept = DataType::decimal(kMaxDecimalDigits, static_cast<int>(places));
    if (name == "round") return rescaled(cast_term(write(args[0]), kept), expr->type);

    const Expr* unit = exprs().literal(Value::decimal(capped_decimal(type.scale + 1, type.scale),
                                                      kPowersOfTen[type.scale - places]));
    const Expr* rest = exprs().call(*find_scalar_function("mod"), {repeatable(args[0]), unit});
    const Expr* whole = exprs().call(builtin::kSubtract, {args[0], rest});
    if (name != "trunc") {
      const bool is_down = name == "floor";
      const Expr* zero = exprs().literal(Value::decimal(rest->type, 0));
      const Expr* next = exprs().call(is_down ? builtin::kSubtract : builtin::kAdd, {whole, unit});
      whole = exprs().case_when(
          std::array{exprs().compare(is_down ? Comparison::Less : Comparison::Greater, rest, zero),
                     next, exprs().cast(whole, next->type)});
    }
    return cast_term(write(whole), expr->type);
  }

  // DataFusion supports LIKE's escape character only in part, so a pattern that may have one is
  // refused.
  Term like(const Expr* expr) {
    const ExprList args = expr->args;
    if (args.size() == 3 || !is_given(args[1]) || args[1]->value->as_string().contains('\\')) {
      refuse("LIKE with a pattern that may hold an escape");
    }
    return named(expr->function->name, write(args), kBool);
  }

  // Returns the literal that names the date part of a call, such as 'month'. It refuses a part that
  // is not in kDatePartsAlike, or that comes after `last` there.
  static Term field_name(const Expr* call, std::string_view last) {
    const Expr* name = call->args[0];
    if (is_given(name) && call->args[1]->type.is_point_in_time()) {
      for (const std::string_view part : kDatePartsAlike) {
        if (find_time_field(part) == find_time_field(name->value->as_string())) {
          return literal_term(Value::string(std::string(part)));
        }
        if (part == last) break;
      }
    }
    refuse("this call of ", call->function->name);
  }

  Term date_part(const Expr* expr) {
    Terms args = terms(field_name(expr, "doy"), write(expr->args[1]));
    return cast_term(named("date_part", std::move(args), kInt32), expr->type);
  }

  Term date_truncation(const Expr* expr) {
    return converted("date_trunc", terms(field_name(expr, "year"), write(expr->args[1])),
                     expr->type);
  }
};

}  // namespace

const Expr* volatile_false(ExprFactory& exprs) {
  const Expr* drawn = exprs.call(*find_scalar_function("random"), ExprList());
  return exprs.compare(Comparison::Less, drawn, exprs.literal(Value::floating(kFloat64, 0)));
}

std::unique_ptr<ExprWriter> datafusion_writer(ExprFactory& exprs, v1::Plan& plan) {
  return std::make_unique<DataFusionWriter>(exprs, plan,
                                            "extension:org.apache.datafusion:functions");
}

}  // namespace sextant::substrait
