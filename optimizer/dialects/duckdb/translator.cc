// Sextant's expressions in DuckDB's SQL.

#include "optimizer/dialects/translator.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <array>

#include "optimizer/dialects/duckdb/duckdb.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/decimal.h"

namespace sextant::duckdb {
namespace {

class DuckDbSpelling final : public Spelling {
 public:
  DuckDbSpelling() : Spelling("duckdb") {}

 private:
  std::string_view type_word(TypeId id) const override {
    switch (id) {
      case TypeId::Float64: return "DOUBLE";
      case TypeId::String: return "VARCHAR";
      case TypeId::Binary: return "BLOB";
      case TypeId::Time: return "TIME";
      case TypeId::Timestamp: return "TIMESTAMP";
      case TypeId::TimestampTz: return "TIMESTAMPTZ";
      case TypeId::Interval: return "INTERVAL";
      default: return {};
    }
  }

  std::string binary_literal(std::string_view hex_digits) const override {
    return absl::StrCat("unhex('", hex_digits, "')");
  }
};

// Whether the expression is `CASE WHEN b = 0 THEN a * Infinity ELSE a / b END`, which is what
// DuckDB means by a / b.
bool divides_as_ieee(const Expr* choice) {
  const ExprList args = choice->args;
  if (choice->type != kFloat64 || args.size() != 3 || !args[0]->is(Comparison::Equal) ||
      args[1]->function != &builtin::kMultiply || args[2]->function != &builtin::kDivide) {
    return false;
  }
  const auto is_number = [](const Expr* expr, double number) {
    return expr->is_literal() && !expr->is_null() && expr->value->to_double() == number;
  };
  const Expr* divisor = args[2]->args[1];
  const Expr* tested = args[0]->args[0];
  return (tested == divisor || (divisor->kind == ExprKind::Cast && tested == divisor->args[0])) &&
         is_number(args[0]->args[1], 0) && args[1]->args[0] == args[2]->args[0] &&
         is_number(args[1]->args[1], std::numeric_limits<double>::infinity());
}

class DuckDbTranslator final : public Translator {
 public:
  using Translator::Translator;

  std::string series(const Series& op) override {
    const DataType type = exprs_.info(op.column).type;
    if (!type.is_integer() && type != kTimestamp) return Translator::series(op);
    const std::string start = value(op.start);
    const std::string stop = value(op.stop);
    return absl::StrCat("unnest(generate_series(", start, ", ", stop, ", ", value(op.step), "))");
  }

  // DuckDB's generate_series returns bigints.
  std::string series_value(std::string text, DataType type) const override {
    return cast_to(text, type);
  }

 private:
  std::string case_when(const Expr* expr) override {
    if (!divides_as_ieee(expr)) return Translator::case_when(expr);
    const ExprList division = expr->args[2]->args;
    return infix(operand(division[0]), "/", operand(division[1]));
  }

  bool has_lambdas() const override { return true; }

  // Writes a list comprehension such as
  //   [o.f0 // CASE WHEN o.f1 = 0 ... END FOR o IN [{'f0': a, 'f1': b}]][1]
  std::string with_operands(NamedOperands operands, std::string_view body) const override {
    return absl::StrCat("[", body, " FOR ", kOperandsName, " IN [{'",
                        absl::StrJoin(operands, ", '", absl::PairFormatter("': ")), "}]][1]");
  }

  std::string ready_for_cast(std::string text, DataType from, DataType to) const override {
    if (!from.is_float()) return text;
    if (to.is_integer()) return absl::StrCat("round_even(", text, ", 0)");
    // A float is cast to a decimal by way of text. Otherwise DuckDB would scale it in the float's
    // own precision.
    return to.id == TypeId::Decimal ? cast_to(text, kString) : text;
  }

  std::string integer_arithmetic(const Expr* expr, std::string_view op) override {
    if (op != "/") return Translator::integer_arithmetic(expr, op);
    const std::string left = operand(expr->args[0]);
    return infix(left, "//", divisor(expr));
  }

  bool divides_by_zero(DataType /*quotient*/) const override { return true; }

  std::string division_failure(std::string_view /*divisor*/, DataType /*type*/) const override {
    return "error('division by zero')";
  }

  std::string decimal_operation(const Expr* expr, const Number& left,
                                const Number& right) override {
    if (drops_places(expr)) return rounded_product(expr);
    return Translator::decimal_operation(expr, left, right);
  }

  // DuckDB divides decimals as doubles. So this divides 128-bit integers instead, with one more
  // place than the result has, and the final cast rounds.
  std::string quotient(const Number& dividend, const Number& divisor,
                       DataType result) const override {
    const int shifted_scale = result.scale + 1;
    if (auto inexact = inexact_quotient(dividend, divisor, shifted_scale, result)) return *inexact;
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
        absl::StrCat(cast_to(units, widest_decimal(0)), " * ", power_of_ten(-shifted_scale)),
        result);
  }

  std::string rounding(const Expr* expr) override {
    const ExprList args = expr->args;
    if (args[0]->type.is_float()) {
      if (args.size() == 2) return rounding_call(expr);
      if (expr->function->name == "round") return fill("round_even({0}, 0)", args);
    }
    require_rounding(expr, args.size() == 1 || (args[1]->is_literal() && !args[1]->is_null()));
    return cast_to(rounding_call(expr), expr->type);
  }

  bool has_time_arithmetic(std::string_view op, const Expr* left,
                           const Expr* right) const override {
    return (op == "+" || op == "-") && (left->type != kTime || right->type != kTime);
  }

  std::string time_field(TimeField field, DataType type, const std::string& source) const override {
    if (type == kInterval) return {};
    switch (field) {
      case TimeField::Second: return extracted("microseconds", source) + " * 0.000001";
      case TimeField::IsoDayOfWeek:
      case TimeField::IsoYear: return extracted(field_name(field), source);
      case TimeField::Epoch:
        return cast_to(absl::StrCat("epoch_us(", source, ")"), DataType::decimal(24, 0)) +
               " * 0.000001";
      default: return Translator::time_field(field, type, source);
    }
  }

  std::string call(const Expr* expr) override {
    const ExprList args = expr->args;
    if (expr->function->declared == nullptr && expr->function->name.starts_with("regexp_") &&
        (!args[1]->is_literal() || args[1]->value->to_string().contains('\\'))) {
      refuse("a regular expression that may hold an escape");
    }
    return Translator::call(expr);
  }

  // DuckDB's LIKE has no escape character by default.
  std::string escaped_like(ExprList args, std::string_view op) override {
    std::string_view escape = args.size() == 3 ? " ESCAPE {2}" : " ESCAPE '\\'";
    if (has_no_escape(args)) escape = {};
    return fill(absl::StrCat("({0} ", op, " {1}", escape, ")"), args);
  }

  std::string other_aggregate(std::string_view name, const AggregateText& text) override {
    const ExprList args = text.call.args;
    const bool takes_rest = name.starts_with("covar") || args.size() < 2 ||
                            (args[1]->is_literal() && !args[1]->is_null());
    if (!takes_rest) refuse_aggregate(name);
    if (is_one_of(name, {"any_value", "string_agg", "quantile_cont"})) return text.called(name);
    return Translator::other_aggregate(name, text);
  }

  bool widens_sums() const override { return true; }

  // The distance keeps its full type, since DuckDB would add a narrow one to the key in the key's
  // type, and overflow. A time key is refused, since DuckDB lets it wrap around at midnight.
  std::string range_offset(DataType key, const Expr* distance) override {
    return key != kTime ? value(distance) : "";
  }

  std::span<const FunctionPattern> function_patterns() const override {
    static constexpr auto kPatterns = std::to_array<FunctionPattern>({
        {"log", 2},
        {"log2", 1},
        {"sign", 1, "CAST(sign({0}) AS DOUBLE)"},
        {"random", 0},
        {"gcd", 2},
        {"lcm", 2},
        {"bitwise_xor", 2, "xor({0}, {1})"},
        {"concat"},
        {"octet_length", 1, "(bit_length({0}) // 8)"},
        {"substring", 2, "substr({0}, {#1})", true},
        {"substring", 3, "substr({0}, {#1}, {#2})", true},
        {"substring", 2, kSubstringFrom},
        {"substring", 3, kSubstringFor},
        {"left", 2},
        {"right", 2},
        {"btrim", 1, "trim({0}, ' ')"},
        {"btrim", 2, "trim({0}, {1})"},
        {"ltrim", 1, "ltrim({0}, ' ')"},
        {"ltrim", 2},
        {"rtrim", 1, "rtrim({0}, ' ')"},
        {"rtrim", 2},
        {"strpos", 2},
        {"starts_with", 2},
        {"ends_with", 2},
        {"contains", 2},
        {"replace", 3},
        {"chr", 1, "chr({#0})"},
        {"regexp_like", 2, "regexp_matches({0}, {1}, 's')"},
        {"regexp_ilike", 2, "regexp_matches({0}, {1}, 'is')"},
        {"now", 0},
        {"current_date", 0, "CURRENT_DATE"},
        {"localtimestamp", 0, "LOCALTIMESTAMP"},
        {"localtime", 0, "LOCALTIME"},
        {"make_date", 3, {}, true},
        {"make_time", 3},
        {"last_day", 1, "last_day(CAST({0} AS DATE))"},
    });
    return kPatterns;
  }
};

}  // namespace

const Spelling& spelling() {
  static const DuckDbSpelling kSpelling;
  return kSpelling;
}

std::unique_ptr<Translator> translator(const Target& target, ExprFactory& exprs) {
  return std::make_unique<DuckDbTranslator>(target, exprs);
}

}  // namespace sextant::duckdb
