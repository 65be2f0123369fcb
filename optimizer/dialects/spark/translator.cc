// Sextant's expressions in Spark's SQL.

#include "optimizer/dialects/translator.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <array>

#include "optimizer/dialects/spark/spark.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/decimal.h"

namespace sextant::spark {
namespace {

class SparkSpelling final : public Spelling {
 public:
  SparkSpelling() : Spelling("spark") {}

 private:
  std::string parameter(uint32_t number) const override { return absl::StrCat(":p", number); }

  // Spark substitutes ${variable} throughout a statement before it parses it, even within quotes.
  std::string quoted_name(std::string_view name) const override {
    if (name.contains("${")) refuse("a name that holds ${");
    return absl::StrCat("`", absl::StrReplaceAll(name, {{"`", "``"}}), "`");
  }

  std::string quoted_text(std::string_view text) const override {
    return absl::StrCat(
        "'", absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "\\'"}, {"${", "\\u0024{"}}), "'");
  }

  std::string_view type_word(TypeId id) const override {
    switch (id) {
      case TypeId::Float64: return "DOUBLE";
      case TypeId::String: return "STRING";
      case TypeId::Binary: return "BINARY";
      case TypeId::Timestamp: return "TIMESTAMP_NTZ";
      case TypeId::TimestampTz: return "TIMESTAMP_LTZ";
      default: return {};
    }
  }

  std::string interval_literal(Interval span) const override {
    const Value seconds = Value::decimal(DataType::decimal(kMaxInt64DecimalDigits, 6), span.micros);
    return absl::StrCat("make_interval(0, ", span.months, ", 0, ", span.days, ", 0, 0, ",
                        seconds.to_string(), ")");
  }
};

class SparkTranslator final : public Translator {
 public:
  using Translator::Translator;

  // Spark's sequence() fails if the series would be empty, so a CASE tests the bounds first.
  std::string series(const Series& op) override {
    const bool has_known_step = exprs_.info(op.column).type.is_integer() && op.step->is_literal() &&
                                !op.step->is_null() && op.step->value->as_integer() != 0;
    if (!has_known_step || op.start->is_volatile() || op.stop->is_volatile())
      return Translator::series(op);
    const std::string start = value(op.start);
    const std::string stop = value(op.stop);
    return absl::StrCat("explode(CASE WHEN ", start,
                        op.step->value->as_integer() > 0 ? " <= " : " >= ", stop, " THEN sequence(",
                        start, ", ", stop, ", ", value(op.step), ") END)");
  }

 private:
  std::string parameter(const Expr* /*expr*/) const override {
    refuse("a parameter without a value");
  }

  bool has_lambdas() const override { return true; }

  std::string with_operands(NamedOperands operands, std::string_view body) const override {
    return absl::StrCat("transform(array(named_struct('",
                        absl::StrJoin(operands, ", '", absl::PairFormatter("', ")), ")), ",
                        kOperandsName, " -> ", body, ")[0]");
  }

  // Spark's casts to integers truncate.
  std::string ready_for_cast(std::string text, DataType from, DataType to) const override {
    if (!to.is_integer()) return text;
    if (from.is_float()) return absl::StrCat("rint(", text, ")");
    return from.scale > 0 ? cast_to(text, widest_decimal(0)) : text;
  }

  std::string integer_arithmetic(const Expr* expr, std::string_view op) override {
    if (op != "/") return Translator::integer_arithmetic(expr, op);
    const std::string left = operand(expr->args[0]);
    return cast_to(infix(left, "DIV", divisor(expr)), expr->type);
  }

  // Spark makes room for the largest possible result by dropping decimal places, down to six.
  // Casting the operands to narrower types keeps the places, and a value that does not fit is an
  // error.
  std::string decimal_operation(const Expr* expr, const Number& first,
                                const Number& second) override {
    Number left = first;
    Number right = second;
    constexpr int kScaleAlwaysKept = 6;
    const auto narrow = [&](Number& number, int whole) {
      if (number.whole <= whole) return;
      number.whole = std::max(whole, 0);
      number.text = cast_to(number.text, capped_decimal(number.whole + number.scale, number.scale));
    };
    if (expr->type.scale > kScaleAlwaysKept) {
      const bool multiplies = expr->function == &builtin::kMultiply;
      const int room = kMaxDecimalDigits - expr->type.scale - 1;
      narrow(left, multiplies ? std::max(room - right.whole, room / 2) : room);
      narrow(right, multiplies ? room - left.whole : room);
    }
    return Translator::decimal_operation(expr, left, right);
  }

  // Spark gives a quotient all the places that the dividend's type leaves room for.
  std::string quotient(const Number& dividend, const Number& divisor,
                       DataType result) const override {
    const int shifted_scale = result.scale + 1;
    if (auto inexact = inexact_quotient(dividend, divisor, shifted_scale, result)) return *inexact;
    const int room = kMaxDecimalDigits - shifted_scale - divisor.scale;
    return cast_to(
        infix(cast_to(dividend.text, capped_decimal(room + dividend.scale, dividend.scale)), "/",
              cast_to(divisor.text, widest_decimal(divisor.scale))),
        result);
  }

  std::string rounding(const Expr* expr) override {
    if (!expr->args[0]->type.is_float()) return rounded_by_cast(expr);
    const std::string_view name = expr->function->name;
    require_rounding(expr, expr->args.size() == 1 && name != "trunc");
    return name == "round" ? fill("rint({0})", expr->args)
                           : cast_to(rounding_call(expr), expr->type);
  }

  std::string date_arithmetic(std::string_view op, const Expr* date, const Expr* other) override {
    if (other->type == kDate) return fill("datediff({0}, {1})", std::array{date, other});
    return Translator::date_arithmetic(op, date, other);
  }

  std::string time_field(TimeField field, DataType type, const std::string& source) const override {
    if (type == kInterval) return {};
    switch (field) {
      case TimeField::Second: return extracted("second", source);
      case TimeField::DayOfWeek: return extracted("dow", source) + " - 1";
      case TimeField::IsoDayOfWeek: return extracted("dow_iso", source);
      case TimeField::IsoYear: return extracted("yearofweek", source);
      default: return Translator::time_field(field, type, source);
    }
  }

  bool truncates_in_session_zone() const override { return true; }

  std::string escaped_like(ExprList args, std::string_view op) override {
    if (args.size() == 2) return fill(absl::StrCat("({0} ", op, " {1})"), args);
    if (!args[2]->is_literal()) refuse("LIKE with a pattern that may hold an escape");
    const char* rest = has_no_escape(args) ? R"( replace({1}, '\\', '\\\\')))" : " {1} ESCAPE {2})";
    return fill(absl::StrCat("({0} ", op, rest), args);
  }

  std::string other_aggregate(std::string_view name, const AggregateText& text) override {
    if (name == "any_value") return text.called(name, text.first + ", TRUE");
    return Translator::other_aggregate(name, text);
  }

  // Spark adds a frame's offset to the key in the key's own type, and lets the sum wrap around.
  std::string window_key(ColumnId key, const Frame& frame) const override {
    return has_range_offset(frame) ? cast_to(column(key), kInt64) : column(key);
  }

  void check_window_call(const WindowCall& call) const override {
    if (call.frame.unit == FrameUnit::Groups) refuse("a frame of GROUPS");
  }

  std::span<const FunctionPattern> function_patterns() const override {
    static constexpr auto kPatterns = std::to_array<FunctionPattern>({
        {"log", 2},
        {"log2", 1},
        {"sign", 1},
        {"random", 0, "rand()"},
        {"width_bucket", 4},
        {"bitwise_xor", 2, "({0} ^ {1})"},
        {"shift_left", 2, "shiftleft({0}, {#1})"},
        {"shift_right", 2, "shiftright({0}, {#1})"},
        {"concat", FunctionPattern::kAnyArity, "concat_ws('', {*})"},
        {"octet_length", 1},
        {"substring", 2, "substr({0}, {#1})", true},
        {"substring", 3, "substr({0}, {#1}, {#2})", true},
        {"substring", 2, kSubstringFrom},
        {"substring", 3, kSubstringFor},
        {"left", 2, "left({0}, {#1})", true},
        {"right", 2, "right({0}, {#1})", true},
        {"btrim", 1},
        {"btrim", 2},
        {"ltrim", 1},
        {"ltrim", 2, "trim(LEADING {1} FROM {0})"},
        {"rtrim", 1},
        {"rtrim", 2, "trim(TRAILING {1} FROM {0})"},
        {"strpos", 2, "instr({0}, {1})"},
        {"starts_with", 2, "startswith({0}, {1})"},
        {"ends_with", 2, "endswith({0}, {1})"},
        {"contains", 2},
        {"replace", 3},
        {"split_part", 3, "split_part({0}, {1}, {#2})"},
        {"now", 0},
        {"current_date", 0, "CURRENT_DATE"},
        {"localtimestamp", 0},
        {"make_date", 3, "make_date({#0}, {#1}, {#2})", true},
        {"last_day", 1, "last_day(CAST({0} AS DATE))"},
    });
    return kPatterns;
  }
};

}  // namespace

const Spelling& spelling() {
  static const SparkSpelling kSpelling;
  return kSpelling;
}

std::unique_ptr<Translator> translator(const Target& target, ExprFactory& exprs) {
  return std::make_unique<SparkTranslator>(target, exprs);
}

}  // namespace sextant::spark
