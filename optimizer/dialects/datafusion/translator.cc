// Sextant's expressions in DataFusion's SQL.

#include "optimizer/dialects/translator.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <array>

#include "optimizer/dialects/datafusion/datafusion.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/decimal.h"

namespace sextant::datafusion {
namespace {

class DataFusionSpelling final : public Spelling {
 public:
  DataFusionSpelling() : Spelling("datafusion") {}

 private:
  // DataFusion's parser treats a quote after a backslash, or two quotes in a row, as an escape.
  std::string quoted_text(std::string_view text) const override {
    if (!text.contains("\\'") && !text.contains("''")) return Spelling::quoted_text(text);
    return absl::StrCat("('", absl::StrReplaceAll(text, {{"'", "' || chr(39) || '"}}), "')");
  }

  std::string_view type_word(TypeId id) const override {
    switch (id) {
      case TypeId::Float64: return "DOUBLE";
      case TypeId::String: return "VARCHAR";
      case TypeId::Binary: return "BYTEA";
      case TypeId::Timestamp: return "TIMESTAMP(6)";
      default: return {};
    }
  }

  // DataFusion reads any integer as a bigint, and any fraction as a double.
  bool reads_exact_numbers() const override { return false; }
};

class DataFusionTranslator final : public Translator {
 public:
  using Translator::Translator;

 private:
  // DataFusion may take a branch whose condition is NULL. It also rewrites a boolean CASE into ANDs
  // and ORs, which loses a default of NULL and evaluates every branch.
  std::string choice(std::span<const std::string> parts, DataType type) const override {
    std::vector<std::string> safe;
    for (const std::string& part : parts) {
      if (safe.size() % 2 == 0 && &part != &parts.back()) {
        safe.push_back(absl::StrCat("COALESCE(", part, ", FALSE)"));
      } else {
        safe.push_back(type == kBool ? cast_to(part, kInt32) : part);
      }
    }
    // DataFusion's fast path for a single branch fails on a constant condition, so a second branch
    // is added that is never taken.
    if (safe.size() == 2) safe.insert(safe.end(), {"FALSE", "NULL"});
    const std::string text = Translator::choice(safe, type);
    return type == kBool ? cast_to(text, kBool) : text;
  }

  // DataFusion is off by one in the last place when it narrows a decimal without changing the
  // scale, so the cast goes by way of a larger scale.
  std::string cast_to(std::string_view text, DataType type) const override {
    if (type.id != TypeId::Decimal || type.precision == kMaxDecimalDigits)
      return spelling_.cast(text, type);
    const std::string rounded = cast_to(text, widest_decimal(type.scale));
    return spelling_.cast(cast_to(rounded, widest_decimal(type.scale + 1)), type);
  }

  // DataFusion's casts to integers truncate, and it prints a timestamp with a T before the time.
  std::string ready_for_cast(std::string text, DataType from, DataType to) const override {
    if ((from.is_float() && to.is_integer()) || (from == kTimestamp && to == kString))
      refuse_cast(from, to);
    return from.scale > 0 && to.is_integer() ? cast_to(text, widest_decimal(0)) : text;
  }

  // DataFusion's integer arithmetic wraps on overflow, but its casts fail. So this computes in a
  // wider type and casts the result back.
  std::string integer_arithmetic(const Expr* expr, std::string_view op) override {
    if (op == "/" || op == "%") return Translator::integer_arithmetic(expr, op);
    const DataType wider = expr->type == kInt64 ? as_decimal(kInt64) : kInt64;
    const std::string left = spelling_.cast(operand(expr->args[0]), wider);
    return cast_to(infix(left, op, spelling_.cast(value(expr->args[1]), wider)), expr->type);
  }

  bool divides_by_zero(DataType quotient) const override { return quotient.is_float(); }

  std::string decimal_operation(const Expr* expr, const Number& left,
                                const Number& right) override {
    if (drops_places(expr)) return rounded_product(expr);
    return Translator::decimal_operation(expr, left, right);
  }

  // DataFusion gives a quotient four more places than its dividend, and truncates it.
  std::string quotient(const Number& dividend, const Number& divisor,
                       DataType result) const override {
    const int scale = std::max(dividend.scale, result.scale - 3);
    if (auto inexact = inexact_quotient(dividend, divisor, scale + 4, result)) return *inexact;
    return cast_to(infix(cast_to(dividend.text, widest_decimal(scale)), "/", divisor.text), result);
  }

  std::string rounding(const Expr* expr) override {
    if (!expr->args[0]->type.is_float()) return rounded_by_cast(expr);
    if (expr->args.size() == 2) return rounding_call(expr);
    require_rounding(expr, expr->function->name != "round");
    return cast_to(rounding_call(expr), expr->type);
  }

  std::string date_arithmetic(std::string_view op, const Expr* date, const Expr* other) override {
    const std::string days =
        fill(absl::StrCat("CAST({0} AS INTEGER) ", op, " CAST({1} AS INTEGER)"),
             std::array{date, other});
    return other->type == kDate ? absl::StrCat("(", days, ")") : cast_to(days, kDate);
  }

  std::string call(const Expr* expr) override {
    if (expr->function->name == "concat_ws" && !expr->args[0]->is_literal())
      refuse("concat_ws with a separator that is not a literal");
    return Translator::call(expr);
  }

  // DataFusion supports LIKE's escape character only in part.
  std::string escaped_like(ExprList /*args*/, std::string_view /*op*/) override {
    refuse("LIKE with a pattern that may hold an escape");
  }

  std::string other_aggregate(std::string_view name, const AggregateText& text) override {
    return Translator::other_aggregate(name == "any_value" ? "min" : name, text);
  }

  // DataFusion adds a frame's offset to the key in the key's own type, and lets the sum wrap
  // around. It also has no frames over the type in which it reads text. So such keys are cast.
  std::string window_key(ColumnId key, const Frame& frame) const override {
    const std::string text = has_range_offset(frame) ? cast_to(column(key), kInt64) : column(key);
    return exprs_.info(key).type == kString ? cast_to(text, kString) : text;
  }

  void check_window_call(const WindowCall& call) const override {
    if (call.function != nullptr && call.function->kind == WindowKind::Ntile)
      refuse("ntile, whose buckets it fills otherwise,");
  }

  std::span<const FunctionPattern> function_patterns() const override {
    static constexpr auto kPatterns = std::to_array<FunctionPattern>({
        {"log", 2},
        {"log2", 1},
        {"sign", 1, "signum({0})"},
        {"random", 0},
        {"gcd", 2},
        {"lcm", 2},
        {"bitwise_xor", 2, "({0} ^ {1})"},
        {"concat"},
        {"octet_length", 1},
        {"substring", 2, "substr({0}, {#1})", true},
        {"substring", 3, "substr({0}, {#1}, {#2})", true},
        {"substring", 2, kSubstringFrom},
        {"substring", 3, kSubstringFor},
        {"left", 2},
        {"right", 2},
        {"btrim", 1},
        {"btrim", 2},
        {"ltrim", 1},
        {"ltrim", 2},
        {"rtrim", 1},
        {"rtrim", 2},
        {"strpos", 2},
        {"starts_with", 2},
        {"ends_with", 2},
        {"contains", 2, "(strpos({0}, {1}) > 0)"},
        {"replace", 3,
         "CASE WHEN ({1} = '' AND {2} IS NOT NULL) IS TRUE THEN {0} ELSE replace({0}, {1}, {2}) "
         "END"},
        {"chr", 1},
        {"current_date", 0},
        {"make_date", 3, "make_date({#0}, {#1}, {#2})", true},
    });
    return kPatterns;
  }
};

}  // namespace

const Spelling& spelling() {
  static const DataFusionSpelling kSpelling;
  return kSpelling;
}

std::unique_ptr<Translator> translator(const Target& target, ExprFactory& exprs) {
  return std::make_unique<DataFusionTranslator>(target, exprs);
}

}  // namespace sextant::datafusion
