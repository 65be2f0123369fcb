// How each engine spells a scalar function.

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "optimizer/emit/sql/expr_writer.h"

namespace sextant::sql_out {
namespace {

using enum Dialect;

constexpr int kAnyArity = -1;
constexpr std::string_view kSame = "=";  // the function's own name, with its arguments
constexpr std::string_view kNone;

// In a pattern {0} is the first argument, {#0} the same as an integer, and {*} all of them.
struct Spelling {
  std::string_view name;
  int arity = kAnyArity;
  std::string_view postgres;
  std::string_view duckdb;
  std::string_view spark;
  std::string_view datafusion;
  bool needs_positive_literals = false;  // for every integer argument

  std::string_view in(Dialect dialect) const {
    if (dialect == Spark) return spark;
    if (dialect == DataFusion) return datafusion;
    return dialect == DuckDb ? duckdb : postgres;
  }
};

constexpr Spelling everywhere(std::string_view name, int arity = kAnyArity,
                              std::string_view pattern = kSame) {
  return {name, arity, pattern, pattern, pattern, pattern};
}

// Other engines count a start below 1 from the end of the text.
constexpr std::string_view kSubstringFrom =
    "substr({0}, CASE WHEN ({#1} < 1) IS TRUE THEN 1 ELSE {#1} END)";
constexpr std::string_view kSubstringFor =
    "substr({0}, CASE WHEN ({#1} < 1) IS TRUE THEN 1 ELSE {#1} END, CASE WHEN ({#1} >= 1) IS TRUE "
    "THEN {#2} "
    "WHEN ({#1} + {#2} < 1) IS TRUE THEN 0 ELSE {#1} + {#2} - 1 END)";

// The first that fits a call, and that the dialect has, is used.
constexpr auto kSpellings = std::to_array<Spelling>({
    everywhere("abs"),
    everywhere("sqrt"),
    everywhere("cbrt"),
    everywhere("exp"),
    everywhere("ln"),
    everywhere("log10"),
    everywhere("sin"),
    everywhere("cos"),
    everywhere("tan"),
    everywhere("cot"),
    everywhere("asin"),
    everywhere("acos"),
    everywhere("atan"),
    everywhere("atan2"),
    everywhere("power"),
    everywhere("pi"),
    everywhere("degrees"),
    everywhere("radians"),
    everywhere("sinh"),
    everywhere("cosh"),
    everywhere("tanh"),
    everywhere("negate", 1, "(- {0})"),
    everywhere("log", 1, "log10({0})"),
    {"log", 2, "CAST(log(CAST({0} AS NUMERIC), CAST({1} AS NUMERIC)) AS DOUBLE PRECISION)", kSame,
     kSame, kSame},
    {"log2", 1, "CAST(log(2, CAST({0} AS NUMERIC)) AS DOUBLE PRECISION)", kSame, kSame, kSame},
    {"sign", 1, kSame, "CAST(sign({0}) AS DOUBLE)", kSame, "signum({0})"},
    {"random", 0, kSame, kSame, "rand()", kSame},
    {"gcd", 2, kSame, kSame, kNone, kSame},
    {"lcm", 2, kSame, kSame, kNone, kSame},
    {"width_bucket", 4, "width_bucket({0}, {1}, {2}, {#3})", kNone, kSame},
    everywhere("greatest", 1, "{0}"),
    everywhere("least", 1, "{0}"),
    everywhere("greatest"),
    everywhere("least"),
    everywhere("bitwise_and", 2, "({0} & {1})"),
    everywhere("bitwise_or", 2, "({0} | {1})"),
    {"bitwise_xor", 2, "({0} # {1})", "xor({0}, {1})", "({0} ^ {1})", "({0} ^ {1})"},
    {"shift_left", 2, "({0} << {#1})", kNone, "shiftleft({0}, {#1})"},
    {"shift_right", 2, "({0} >> {#1})", kNone, "shiftright({0}, {#1})"},

    everywhere("lower"),
    everywhere("upper"),
    everywhere("bit_length"),
    everywhere("translate"),
    everywhere("reverse"),
    everywhere("ascii"),
    everywhere("concat_ws"),
    everywhere("textcat", 2, "({0} || {1})"),
    {"concat", kAnyArity, kSame, kSame, "concat_ws('', {*})", kSame},
    everywhere("length"),
    {"octet_length", 1, kSame, "(bit_length({0}) // 8)", kSame, kSame},
    {"initcap", 1, kSame},
    {"substring", 2, kNone, "substr({0}, {#1})", "substr({0}, {#1})", "substr({0}, {#1})", true},
    {"substring", 3, kNone, "substr({0}, {#1}, {#2})", "substr({0}, {#1}, {#2})",
     "substr({0}, {#1}, {#2})", true},
    {"substring", 2, "substr({0}, {#1})", kSubstringFrom, kSubstringFrom, kSubstringFrom},
    {"substring", 3, "substr({0}, {#1}, {#2})", kSubstringFor, kSubstringFor, kSubstringFor},
    {"left", 2, "left({0}, {#1})", kSame, kNone, kSame},
    {"left", 2, kNone, kNone, "left({0}, {#1})", kNone, true},
    {"right", 2, "right({0}, {#1})", kSame, kNone, kSame},
    {"right", 2, kNone, kNone, "right({0}, {#1})", kNone, true},
    {"btrim", 1, kSame, "trim({0}, ' ')", kSame, kSame},
    {"btrim", 2, kSame, "trim({0}, {1})", kSame, kSame},
    {"ltrim", 1, kSame, "ltrim({0}, ' ')", kSame, kSame},
    {"ltrim", 2, kSame, kSame, "trim(LEADING {1} FROM {0})", kSame},
    {"rtrim", 1, kSame, "rtrim({0}, ' ')", kSame, kSame},
    {"rtrim", 2, kSame, kSame, "trim(TRAILING {1} FROM {0})", kSame},
    {"strpos", 2, kSame, kSame, "instr({0}, {1})", kSame},
    {"starts_with", 2, kSame, kSame, "startswith({0}, {1})", kSame},
    {"ends_with", 2, "(right({0}, length({1})) = {1})", kSame, "endswith({0}, {1})", kSame},
    {"contains", 2, "(strpos({0}, {1}) > 0)", kSame, kSame, "(strpos({0}, {1}) > 0)"},
    {"replace", 3, kSame, kSame, kSame,
     "CASE WHEN ({1} = '' AND {2} IS NOT NULL) IS TRUE THEN {0} ELSE replace({0}, {1}, {2}) END"},
    {"to_hex", 1, kSame},
    everywhere("md5"),
    {"chr", 1, "chr({#0})", "chr({#0})", kNone, kSame},
    {"overlay", 3, "overlay({0} PLACING {1} FROM {#2})"},
    {"overlay", 4, "overlay({0} PLACING {1} FROM {#2} FOR {#3})"},
    everywhere("repeat", 2, "repeat({0}, {#1})"),
    everywhere("lpad", 2, "lpad({0}, {#1}, ' ')"),
    everywhere("rpad", 2, "rpad({0}, {#1}, ' ')"),
    everywhere("lpad", 3, "lpad({0}, {#1}, {2})"),
    everywhere("rpad", 3, "rpad({0}, {#1}, {2})"),
    {"split_part", 3, "split_part({0}, {1}, {#2})", kNone, "split_part({0}, {1}, {#2})"},
    {"regexp_like", 2, "({0} ~ {1})", "regexp_matches({0}, {1}, 's')"},
    {"regexp_ilike", 2, "({0} ~* {1})", "regexp_matches({0}, {1}, 'is')"},
    {"regexp_like", 3, kSame},
    {"regexp_replace", kAnyArity, kSame},
    {"regexp_count", 2, kSame},
    {"regexp_substr", 2, kSame},
    {"regexp_capture", 2, "substring({0} FROM {1})"},
    {"similar_to", 2, "({0} SIMILAR TO {1})"},
    {"similar_to", 3, "({0} SIMILAR TO {1} ESCAPE {2})"},

    {"now", 0, kSame, kSame, kSame},
    {"current_date", 0, "CURRENT_DATE", "CURRENT_DATE", "CURRENT_DATE", kSame},
    {"localtimestamp", 0, "LOCALTIMESTAMP", "LOCALTIMESTAMP", kSame},
    {"localtime", 0, "LOCALTIME", "LOCALTIME"},
    {"timezone", 2, kSame},
    {"date_bin", 3, kSame},
    {"age", 2, kSame},
    {"make_date", 3, "make_date({#0}, {#1}, {#2})", kNone, kNone, kNone},
    {"make_date", 3, kNone, kSame, "make_date({#0}, {#1}, {#2})", "make_date({#0}, {#1}, {#2})",
     true},
    {"make_time", 3, "make_time({#0}, {#1}, {2})", kSame},
    {"make_timestamp", 6, "make_timestamp({#0}, {#1}, {#2}, {#3}, {#4}, {5})"},
    {"last_day", 1, "CAST(date_trunc('month', {0}) + INTERVAL '+1 month -1 day' AS DATE)",
     "last_day(CAST({0} AS DATE))", "last_day(CAST({0} AS DATE))"},
    {"to_char", 2, kSame},
    {"to_date", 2, kSame},
    {"to_timestamp", kAnyArity, kSame},
});

bool has_positive_literals(ExprList args) {
  return std::ranges::all_of(args, [](const Expr* arg) {
    return !arg->type.is_integer() ||
           (arg->is_literal() && !arg->is_null() && arg->value->as_integer() > 0);
  });
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, name);
}

}  // namespace

std::string ExprWriter::call(const Expr* expr) {
  const ScalarFunction& function = *expr->function;
  const std::string_view name = function.name;
  const ExprList args = expr->args;
  needs_utc_ |= (function.trait == ScalarTrait::CurrentTime) != (expr->type == kTimestampTz) ||
                std::ranges::contains(args, kTimestampTz, &Expr::type);
  if (function.declared != nullptr) {
    return absl::StrCat(quoted_name(dialect_, name), "(", list(args), ")");
  }
  if (is_one_of(name, {"add", "subtract", "multiply", "divide", "mod", "div"}))
    return arithmetic(expr);
  if (name == "concat_ws" && dialect_ == DataFusion && !args[0]->is_literal()) {
    refuse("concat_ws with a separator that is not a literal");
  }
  if (name.starts_with("regexp_") && dialect_ == DuckDb &&
      (!args[1]->is_literal() || args[1]->value->to_string().contains('\\'))) {
    refuse("a regular expression that may hold an escape");
  }
  if (is_one_of(name, {"round", "trunc", "floor", "ceil"})) return rounding(expr);
  if (is_one_of(name, {"like", "ilike"})) return like(expr);
  if (name == "date_trunc") return time_truncation(expr);
  if (function.trait == ScalarTrait::DatePart) return time_field(expr);

  for (const Spelling& spelling : kSpellings) {
    const std::string_view pattern = spelling.in(dialect_);
    if (spelling.name != name || pattern.empty() ||
        (spelling.arity != kAnyArity && std::cmp_not_equal(spelling.arity, args.size())) ||
        (spelling.needs_positive_literals && !has_positive_literals(args))) {
      continue;
    }
    const std::string text =
        pattern == kSame ? absl::StrCat(name, "(", list(args), ")") : fill(pattern, args);
    // Engines differ in the width of a length or a position.
    const bool keeps_type = !args.empty() && args[0]->type == expr->type;
    return expr->type.is_integer() && !keeps_type ? cast_to(text, expr->type) : text;
  }
  refuse(absl::StrCat("this call of the function ", name));
}

// The escape is a backslash unless the call names another. DuckDB has none by default, and
// DataFusion honours one only in part.
std::string ExprWriter::like(const Expr* expr) {
  const ExprList args = expr->args;
  const std::string match = absl::StrCat("({0} ", expr->function->infix, " {1}");
  const bool escapes = args.size() == 3 || !args[1]->is_literal() ||
                       (!args[1]->is_null() && args[1]->value->as_string().contains('\\'));
  if (!escapes) return fill(match + ")", args);
  if (args.size() == 3 && args[2]->is_literal() && !args[2]->is_null() &&
      args[2]->value->as_string().empty() && dialect_ != DataFusion) {
    if (dialect_ == Spark) {
      return fill(absl::StrCat("({0} ", expr->function->infix, R"( replace({1}, '\\', '\\\\')))"),
                  args);
    }
    return fill(match + (dialect_ == DuckDb ? ")" : " ESCAPE '')"), args);
  }
  if (dialect_ == DataFusion || (dialect_ == Spark && args.size() == 3 && !args[2]->is_literal())) {
    refuse("LIKE with a pattern that may hold an escape");
  }
  if (args.size() == 3) return fill(match + " ESCAPE {2})", args);
  return fill(match + (dialect_ == DuckDb ? " ESCAPE '\\')" : ")"), args);
}

std::string ExprWriter::fill(std::string_view pattern, ExprList args) {
  std::string text;
  uint64_t written = 0;
  for (size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    const size_t close = pattern.find('}', open);
    text += pattern.substr(0, open);
    if (pattern[open + 1] == '*') {
      text += list(args);
    } else {
      const auto index = static_cast<size_t>(pattern[close - 1] - '0');
      const uint64_t bit = uint64_t{1} << index;
      const bool is_count = pattern[open + 1] == '#';
      const Expr* arg = is_count ? without_lossless_cast(args[index]) : args[index];
      if ((std::exchange(written, written | bit) & bit) != 0) repeatable(arg);
      text += is_count ? as_integer(arg) : operand(arg);
    }
    pattern.remove_prefix(close + 1);
  }
  return text += pattern;
}

}  // namespace sextant::sql_out
