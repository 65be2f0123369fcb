// Sextant's expressions in PostgreSQL's SQL.

#include "optimizer/dialects/translator.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <array>

#include "optimizer/dialects/postgres/postgres.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/decimal.h"

namespace sextant::postgres {
namespace {

class PostgresSpelling final : public Spelling {
 public:
  PostgresSpelling() : Spelling("postgres") {}

 private:
  // An escape string reads the same whatever standard_conforming_strings says.
  std::string quoted_text(std::string_view text) const override {
    if (!text.contains('\\')) return Spelling::quoted_text(text);
    return absl::StrCat("E'", absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "''"}}), "'");
  }

  std::string_view type_word(TypeId id) const override {
    switch (id) {
      case TypeId::Float64: return "DOUBLE PRECISION";
      case TypeId::String: return "TEXT";
      case TypeId::Binary: return "BYTEA";
      case TypeId::Time: return "TIME";
      case TypeId::Timestamp: return "TIMESTAMP";
      case TypeId::TimestampTz: return "TIMESTAMPTZ";
      case TypeId::Interval: return "INTERVAL";
      default: return {};
    }
  }

  std::string binary_literal(std::string_view hex_digits) const override {
    return absl::StrCat("decode('", hex_digits, "', 'hex')");
  }

  // Every part gets a sign, because under IntervalStyle sql_standard a leading minus would apply to
  // all the parts.
  std::string interval_literal(Interval span) const override { return interval_text(span, "+"); }

  bool has_distant_dates() const override { return true; }
};

class PostgresTranslator final : public Translator {
 public:
  using Translator::Translator;

  std::string series(const Series& op) override {
    const std::string start = value(op.start);
    const std::string stop = value(op.stop);
    return absl::StrCat("generate_series(", start, ", ", stop, ", ", value(op.step), ")");
  }

 private:
  bool stops_at_deciding_term() const override { return true; }

  bool compares_unwidened(DataType narrow, DataType wide) const override {
    return narrow.is_numeric() && (wide.is_integer() || wide.id == TypeId::Decimal);
  }

  std::string cast(const Expr* expr) override {
    const Expr* arg = expr->args[0];
    const DataType to = expr->type;
    // In PostgreSQL each numeric value has its own scale, which shows in its text. Only a table's
    // column is sure to have the declared scale.
    const bool is_stored = arg->is_column() && !exprs_.info(arg->column).qualifier.empty();
    if (to == kString && arg->type.scale > 0 && !is_stored) refuse_cast(arg->type, to);
    if (to == kBool && arg->type != kString) return cast_to(operand(arg) + " <> 0", to);
    return cast_to(ready_for_cast(value(arg), arg->type, to), to);
  }

  std::string ready_for_cast(std::string text, DataType from, DataType to) const override {
    return from == kBool && to != kString ? cast_to(text, kInt32) : text;
  }

  std::string arithmetic(const Expr* expr) override {
    if (expr->type.is_float() && expr->function->infix == "%")
      refuse("% of floating-point numbers");
    return Translator::arithmetic(expr);
  }

  // PostgreSQL gives a quotient at least the scale of its dividend, so the dividend is first given
  // the result's scale.
  std::string quotient(const Number& dividend, const Number& divisor,
                       DataType result) const override {
    const int scale = result.scale;
    return absl::StrCat("round(round(", dividend.text, ", ", scale, ") / ", divisor.text, ", ",
                        scale, ")");
  }

  std::string rounding(const Expr* expr) override {
    require_rounding(expr, !expr->args[0]->type.is_float() || expr->args.size() == 1);
    return cast_to(rounding_call(expr), expr->type);
  }

  bool has_time_arithmetic(std::string_view /*op*/, const Expr* /*left*/,
                           const Expr* /*right*/) const override {
    return true;
  }

  std::string time_field(TimeField field, DataType /*type*/,
                         const std::string& source) const override {
    return extracted(field_name(field), source);
  }

  bool truncates_to(TimeField unit) const override { return unit <= TimeField::Millennium; }

  std::string escaped_like(ExprList args, std::string_view op) override {
    return fill(absl::StrCat("({0} ", op, args.size() == 3 ? " {1} ESCAPE {2})" : " {1})"), args);
  }

  std::string other_aggregate(std::string_view name, const AggregateText& text) override {
    if (is_one_of(name, {"any_value", "string_agg", "corr"}) || name.starts_with("regr_"))
      return text.called(name);
    if (!is_one_of(name, {"median", "quantile_cont", "mode", "quantile_disc"}))
      return Translator::other_aggregate(name, text);
    if (!text.over.empty() || text.call.distinct) refuse_aggregate(name);
    std::string head = name == "mode" ? "mode(" : "percentile_cont(0.5";
    if (name.starts_with("quantile_")) {
      head = absl::StrCat("percentile_", name.substr(name.find('_') + 1), "(",
                          value(text.call.args[1]));
    }
    return absl::StrCat(head, ") WITHIN GROUP (ORDER BY ", text.first, ")");
  }

  bool sums_intervals() const override { return true; }
  bool widens_sums() const override { return true; }
  bool takes_any_window_count() const override { return true; }

  std::string range_offset(DataType /*key*/, const Expr* distance) override {
    return comparand(distance);
  }

  std::span<const FunctionPattern> function_patterns() const override {
    static constexpr auto kPatterns = std::to_array<FunctionPattern>({
        {"log", 2, "CAST(log(CAST({0} AS NUMERIC), CAST({1} AS NUMERIC)) AS DOUBLE PRECISION)"},
        {"log2", 1, "CAST(log(2, CAST({0} AS NUMERIC)) AS DOUBLE PRECISION)"},
        {"sign", 1},
        {"random", 0},
        {"gcd", 2},
        {"lcm", 2},
        {"width_bucket", 4, "width_bucket({0}, {1}, {2}, {#3})"},
        {"bitwise_xor", 2, "({0} # {1})"},
        {"shift_left", 2, "({0} << {#1})"},
        {"shift_right", 2, "({0} >> {#1})"},
        {"concat"},
        {"octet_length", 1},
        {"initcap", 1},
        {"substring", 2, "substr({0}, {#1})"},
        {"substring", 3, "substr({0}, {#1}, {#2})"},
        {"left", 2, "left({0}, {#1})"},
        {"right", 2, "right({0}, {#1})"},
        {"btrim", 1},
        {"btrim", 2},
        {"ltrim", 1},
        {"ltrim", 2},
        {"rtrim", 1},
        {"rtrim", 2},
        {"strpos", 2},
        {"starts_with", 2},
        {"ends_with", 2, "(right({0}, length({1})) = {1})"},
        {"contains", 2, "(strpos({0}, {1}) > 0)"},
        {"replace", 3},
        {"to_hex", 1},
        {"chr", 1, "chr({#0})"},
        {"overlay", 3, "overlay({0} PLACING {1} FROM {#2})"},
        {"overlay", 4, "overlay({0} PLACING {1} FROM {#2} FOR {#3})"},
        {"split_part", 3, "split_part({0}, {1}, {#2})"},
        {"regexp_like", 2, "({0} ~ {1})"},
        {"regexp_ilike", 2, "({0} ~* {1})"},
        {"regexp_like", 3},
        {"regexp_replace"},
        {"regexp_count", 2},
        {"regexp_substr", 2},
        {"regexp_capture", 2, "substring({0} FROM {1})"},
        {"similar_to", 2, "({0} SIMILAR TO {1})"},
        {"similar_to", 3, "({0} SIMILAR TO {1} ESCAPE {2})"},
        {"now", 0},
        {"current_date", 0, "CURRENT_DATE"},
        {"localtimestamp", 0, "LOCALTIMESTAMP"},
        {"localtime", 0, "LOCALTIME"},
        {"timezone", 2},
        {"date_bin", 3},
        {"age", 2},
        {"make_date", 3, "make_date({#0}, {#1}, {#2})"},
        {"make_time", 3, "make_time({#0}, {#1}, {2})"},
        {"make_timestamp", 6, "make_timestamp({#0}, {#1}, {#2}, {#3}, {#4}, {5})"},
        {"last_day", 1, "CAST(date_trunc('month', {0}) + INTERVAL '+1 month -1 day' AS DATE)"},
        {"to_char", 2},
        {"to_date", 2},
        {"to_timestamp"},
    });
    return kPatterns;
  }
};

}  // namespace

const Spelling& spelling() {
  static const PostgresSpelling kSpelling;
  return kSpelling;
}

std::unique_ptr<Translator> translator(const Target& target, ExprFactory& exprs) {
  return std::make_unique<PostgresTranslator>(target, exprs);
}

}  // namespace sextant::postgres
