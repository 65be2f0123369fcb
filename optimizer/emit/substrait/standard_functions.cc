// Writes functions as the Substrait specification defines them. A call gets a standard name only if
// that function has exactly the same meaning. Otherwise it is named in Sextant's extension, so that
// a consumer either knows it or refuses the plan.

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <optional>

#include "optimizer/emit/substrait/expr_writer.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/expr_tools.h"
#include "optimizer/substrait/names.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/decimal.h"

namespace sextant::substrait {
namespace {

enum class Result : uint8_t {
  AsInSql,
  Count,    // an i64
  Derived,  // a decimal by the specification's rule, which must keep every place
};

// A group of standard overloads. Each list is space-separated.
struct Overloads {
  std::string_view functions;  // by their names in SQL
  std::string_view extension;
  std::string_view signatures;  // one that ends in + takes any number of its last type
  std::string_view options;
  Result result = Result::AsInSql;
  std::string_view name;    // set if it differs from the function's Substrait name
  std::string_view choice;  // an enum argument
};

constexpr std::string_view kIntegerPairs = "i16_i16 i32_i32 i64_i64";
constexpr std::string_view kOrderedNumbers = "i16 i32 i64 fp32 fp64";
constexpr std::string_view kChecked = "overflow=ERROR";
constexpr std::string_view kInDomain = "on_domain_error=ERROR";
constexpr std::string_view kHalvesAway = "rounding=TIE_AWAY_FROM_ZERO";

constexpr auto kStandardOverloads = std::to_array<Overloads>({
    {"add subtract multiply", "arithmetic", kIntegerPairs, kChecked},
    {"add subtract multiply", "arithmetic", "fp32_fp32 fp64_fp64"},
    {"add subtract multiply", "arithmetic_decimal", "dec_dec", kChecked, Result::Derived},
    {"add subtract", "datetime", "pts_iyear pts_iday ptstz_iday"},
    {"divide", "arithmetic", kIntegerPairs, "overflow=ERROR on_division_by_zero=ERROR"},
    {"divide", "arithmetic", "fp32_fp32 fp64_fp64", "on_division_by_zero=ERROR"},
    {"mod", "arithmetic", kIntegerPairs, "division_type=TRUNCATE on_domain_error=ERROR"},
    {"negate abs", "arithmetic", "i16 i32 i64", kChecked},
    {"negate abs", "arithmetic", "fp32 fp64"},
    {"abs", "arithmetic_decimal", "dec"},
    {"bitwise_and bitwise_or bitwise_xor", "arithmetic", kIntegerPairs},
    {"exp sin cos tan atan sinh cosh tanh degrees radians sign", "arithmetic", "fp64"},
    {"sqrt asin acos", "arithmetic", "fp64", kInDomain},
    {"power atan2", "arithmetic", "fp64_fp64"},
    {"ln log10 log2", "logarithmic", "fp64", "on_domain_error=ERROR on_log_zero=ERROR"},
    {"floor ceil", "rounding", "fp64"},
    {"floor ceil", "rounding_decimal", "dec"},
    {"round", "rounding_decimal", "dec_i32", kHalvesAway},
    {"greatest least", "comparison", "any+"},

    {"like", "string", "str_str"},
    {"ilike", "string", "str_str", "case_sensitivity=CASE_INSENSITIVE", Result::AsInSql, "like"},
    {"textcat", "string", "str+", "null_handling=ACCEPT_NULLS"},
    {"substring", "string", "str_i32 str_i32_i32", "negative_start=LEFT_OF_BEGINNING"},
    {"lower upper reverse", "string", "str"},
    {"starts_with ends_with contains btrim ltrim rtrim", "string", "str_str"},
    {"replace", "string", "str_str_str"},
    {"length octet_length bit_length", "string", "str", "", Result::Count},
    {"strpos", "string", "str_str", "", Result::Count},

    {"count", "aggregate_generic", "any"},
    {"any_value", "aggregate_generic", "any", "ignore_nulls=TRUE"},
    {"sum", "arithmetic", "i16 i32", kChecked},
    {"sum avg", "arithmetic", "fp64"},
    {"sum", "arithmetic_decimal", "dec", kChecked},
    {"min max", "arithmetic", kOrderedNumbers},
    {"min max", "arithmetic_decimal", "dec"},
    {"min max", "datetime", "date pt pts ptstz"},
    {"bool_and bool_or", "boolean", "bool"},
    {"corr", "arithmetic", "fp64_fp64"},
    {"stddev_samp", "arithmetic", "fp64", "", Result::AsInSql, "std_dev", "SAMPLE"},
    {"stddev_pop", "arithmetic", "fp64", "", Result::AsInSql, "std_dev", "POPULATION"},
    {"var_samp", "arithmetic", "fp64", "", Result::AsInSql, "variance", "SAMPLE"},
    {"var_pop", "arithmetic", "fp64", "", Result::AsInSql, "variance", "POPULATION"},

    {"ntile", "arithmetic", "i64"},
    {"first_value last_value", "arithmetic", "any"},
    {"nth_value", "arithmetic", "any_i32"},
    {"lag lead", "arithmetic", "any any_i32 any_i32_any"},
});

bool is_narrow_integer(const Expr* expr) {
  if (expr->is_literal() && !expr->is_null() && expr->type.is_integer()) {
    return exact_range(kInt32).contains(expr->value->as_integer());
  }
  return without_lossless_cast(expr)->type == kInt32 && expr->type.is_integer();
}

bool has_short_type(const Expr* arg, std::string_view name) {
  if (name == "any" || name == short_type_name({.type = arg->type})) return true;
  if (name == "i32") return is_narrow_integer(arg);
  if (arg->type != kInterval || !arg->is_literal() || arg->is_null()) return false;
  const Interval span = arg->value->as_interval();
  return name == "iday" ? span.months == 0 : name == "iyear" && span.days == 0 && span.micros == 0;
}

// The short name of each argument's type, if the signature takes them.
std::optional<std::vector<std::string_view>> fitted_types(std::string_view signature,
                                                          ExprList args) {
  const bool is_variadic = absl::ConsumeSuffix(&signature, "+");
  std::vector<std::string_view> types = absl::StrSplit(signature, '_');
  if (is_variadic && args.size() > 1) types.resize(args.size(), types.back());
  if (!std::ranges::equal(args, types, has_short_type) || (is_variadic && args.size() == 1)) {
    return {};
  }
  return types;
}

// The specification's result type for adding, subtracting or multiplying decimals. Returns nothing
// if its rule would reduce the scale to fit the precision.
std::optional<DataType> derived_decimal(std::string_view function, DataType a, DataType b) {
  constexpr int kPlacesAlwaysKept = 6;
  const bool multiplies = function == "multiply";
  const int scale = multiplies ? a.scale + b.scale : std::max(a.scale, b.scale);
  const int precision = multiplies ? a.precision + b.precision + 1
                                   : scale + std::max(integer_digits(a), integer_digits(b)) + 1;
  if (precision > kMaxDecimalDigits && scale > kPlacesAlwaysKept) return {};
  return capped_decimal(precision, scale);
}

// The specification's LIKE names no escape character.
bool may_hold_escape(const Expr* pattern) {
  return !pattern->is_literal() || pattern->is_null() || pattern->value->as_string().contains('\\');
}

class StandardWriter final : public ExprWriter {
 public:
  using ExprWriter::ExprWriter;

  Invocation measure(std::string_view name, ExprList args, DataType result) override {
    if (args.empty()) {
      const bool counts = name == "count";
      return {counts ? "aggregate_generic" : "arithmetic",
              absl::StrCat(name, ":"),
              {},
              result,
              {},
              {},
              counts};
    }
    Invocation written = invocation(name, name, args, result);
    written.never_null = name == "count";
    return written;
  }

 private:
  Term call(const Expr* expr) override {
    const ScalarFunction& function = *expr->function;
    const ExprList args = expr->args;
    if (function.name == "now" || function.name == "current_date") return clock(expr->type);
    // The specification has no negate for decimals, so -x is written 0 - x.
    if (function.name == "negate" && expr->type.id == TypeId::Decimal) {
      const Expr* zero = exprs().literal(Value::parse(expr->type, "0"));
      return write(exprs().cast(exprs().call(builtin::kSubtract, {zero, args[0]}), expr->type));
    }
    std::optional<Invocation> written;
    if (function.name == "extract") {
      written = extraction(args);
    } else if (function.trait == ScalarTrait::PatternMatch || function.name == "ilike") {
      if (may_hold_escape(args[1])) written = own(function.name, args, expr->type);
    }
    if (!written) written = invocation(function.name, function.substrait_name, args, expr->type);
    Term term = scalar(*std::move(written));
    return term.type == expr->type ? std::move(term) : cast_term(std::move(term), expr->type);
  }

  // The specification does not say whether a cast rounds or truncates, so the value is rounded
  // first.
  Term cast(const Expr* expr) override {
    const Expr* arg = expr->args[0];
    const DataType to = expr->type;
    const ScalarFunction& round = *find_scalar_function("round");
    const bool is_exact = to.is_integer() || to.id == TypeId::Decimal;
    if (is_exact && arg->type.scale > to.scale && arg->function != &round) {
      arg = exprs().call(round, {arg, exprs().literal(Value::integer(kInt64, to.scale))});
    } else if (to.is_integer() && arg->type.is_float()) {
      arg = exprs().call(round, {arg});
    }
    return cast_term(write(arg), to);
  }

  Term parameter(const Expr* expr) override {
    Term term{.type = expr->type};
    v1::Expression::Parameter& parameter = *term.message.mutable_dynamic_parameter();
    *parameter.mutable_type() = type_message(expr->type);
    parameter.set_parameter_reference(expr->parameter - 1);
    return term;
  }

  static Term clock(DataType type) {
    Term term{.type = type};
    auto& variable = *term.message.mutable_execution_context_variable();
    const v1::Type written = type_message(type, v1::NULLABILITY_REQUIRED);
    if (type == kDate) {
      *variable.mutable_current_date() = written.date();
    } else {
      *variable.mutable_current_timestamp() = written.precision_timestamp_tz();
    }
    return term;
  }

  std::optional<Invocation> extraction(ExprList args) {
    if (!args[0]->is_literal() || args[0]->is_null()) return {};
    const std::optional<TimeField> field = find_time_field(args[0]->value->as_string());
    const auto* part = std::ranges::find(
        kDatePartNames, field, [](const DatePartName& name) { return find_time_field(name.sql); });
    const DataType source = args[1]->type;
    if (part == kDatePartNames.end() ||
        (source != kTimestamp && (source != kDate || *field <= TimeField::Hour))) {
      return {};
    }
    Invocation written{"datetime", {}, write(args.subspan(1)), kInt64, {part->name}};
    if (part->is_indexed) written.enums.emplace_back("ONE");
    written.name = absl::StrCat("extract:req_", part->is_indexed ? "req_" : "",
                                short_type_name(written.args[0]));
    return written;
  }

  Invocation invocation(std::string_view function, std::string_view substrait_name, ExprList args,
                        DataType result) {
    for (const Overloads& overloads : kStandardOverloads) {
      if (!is_among(function, overloads.functions)) continue;
      for (const std::string_view signature : absl::StrSplit(overloads.signatures, ' ')) {
        const auto types = fitted_types(signature, args);
        if (!types) continue;
        std::optional<DataType> given = overloads.result == Result::Count ? kInt64 : result;
        if (overloads.result == Result::Derived) {
          given = derived_decimal(function, args[0]->type, args[1]->type);
        }
        if (!given) continue;
        Invocation written{.extension = overloads.extension, .result = *given};
        written.name = absl::StrCat(overloads.name.empty() ? substrait_name : overloads.name,
                                    overloads.choice.empty() ? ":" : ":req_",
                                    absl::StripSuffix(signature, "+"));
        written.options = overloads.options;
        if (!overloads.choice.empty()) written.enums.push_back(overloads.choice);
        for (size_t i = 0; i < args.size(); ++i) {
          written.args.push_back(argument(args[i], (*types)[i]));
        }
        return written;
      }
    }
    return own(function, args, result);
  }

  Term argument(const Expr* arg, std::string_view type) {
    if (type == "i32" && arg->type != kInt32) {
      return arg->is_literal() ? literal_term(Value::integer(kInt32, arg->value->as_integer()))
                               : write(without_lossless_cast(arg));
    }
    Term term = write(arg);
    if (type == "iyear" || type == "iday") {
      v1::Literal& literal = *term.message.mutable_literal();
      const v1::Literal::Compound span = literal.interval_compound();
      if (type == "iyear") {
        *literal.mutable_interval_year_to_month() = span.interval_year_to_month();
      } else {
        *literal.mutable_interval_day_to_second() = span.interval_day_to_second();
      }
    }
    return term;
  }

  Invocation own(std::string_view function, ExprList args, DataType result) {
    Invocation written{.args = write(args), .result = result};
    const auto type_name = [](std::string* out, const Term& arg) { *out += short_type_name(arg); };
    written.name = absl::StrCat(function, ":", absl::StrJoin(written.args, "_", type_name));
    return written;
  }
};

}  // namespace

std::unique_ptr<ExprWriter> standard_writer(ExprFactory& exprs, v1::Plan& plan) {
  return std::make_unique<StandardWriter>(exprs, plan, kSextantExtension);
}

}  // namespace sextant::substrait
