// Scalar functions.

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "optimizer/dialects/translator.h"

namespace sextant {
namespace {

// What every engine spells alike.
constexpr auto kCommonPatterns = std::to_array<FunctionPattern>({
    {"abs"},
    {"sqrt"},
    {"cbrt"},
    {"exp"},
    {"ln"},
    {"log10"},
    {"sin"},
    {"cos"},
    {"tan"},
    {"cot"},
    {"asin"},
    {"acos"},
    {"atan"},
    {"atan2"},
    {"power"},
    {"pi"},
    {"degrees"},
    {"radians"},
    {"sinh"},
    {"cosh"},
    {"tanh"},
    {"negate", 1, "(- {0})"},
    {"log", 1, "log10({0})"},
    {"greatest", 1, "{0}"},
    {"least", 1, "{0}"},
    {"greatest"},
    {"least"},
    {"bitwise_and", 2, "({0} & {1})"},
    {"bitwise_or", 2, "({0} | {1})"},
    {"lower"},
    {"upper"},
    {"bit_length"},
    {"translate"},
    {"reverse"},
    {"ascii"},
    {"concat_ws"},
    {"textcat", 2, "({0} || {1})"},
    {"length"},
    {"md5"},
    {"repeat", 2, "repeat({0}, {#1})"},
    {"lpad", 2, "lpad({0}, {#1}, ' ')"},
    {"rpad", 2, "rpad({0}, {#1}, ' ')"},
    {"lpad", 3, "lpad({0}, {#1}, {2})"},
    {"rpad", 3, "rpad({0}, {#1}, {2})"},
});

bool has_positive_literals(ExprList args) {
  return std::ranges::all_of(args, [](const Expr* arg) {
    return !arg->type.is_integer() ||
           (arg->is_literal() && !arg->is_null() && arg->value->as_integer() > 0);
  });
}

const FunctionPattern* find_pattern(std::span<const FunctionPattern> patterns, const Expr* call) {
  const auto found = std::ranges::find_if(patterns, [&](const FunctionPattern& each) {
    return each.name == call->function->name &&
           (each.arity == FunctionPattern::kAnyArity ||
            std::cmp_equal(each.arity, call->args.size())) &&
           (!each.needs_positive_literals || has_positive_literals(call->args));
  });
  return found != patterns.end() ? &*found : nullptr;
}

}  // namespace

std::string Translator::call(const Expr* expr) {
  const ScalarFunction& function = *expr->function;
  const std::string_view name = function.name;
  const ExprList args = expr->args;
  needs_utc_ |= (function.trait == ScalarTrait::CurrentTime) != (expr->type == kTimestampTz) ||
                std::ranges::contains(args, kTimestampTz, &Expr::type);
  if (function.declared != nullptr) {
    return absl::StrCat(spelling_.name(name), "(", list(args), ")");
  }
  if (is_one_of(name, {"add", "subtract", "multiply", "divide", "mod", "div"}))
    return arithmetic(expr);
  if (is_one_of(name, {"round", "trunc", "floor", "ceil"})) return rounding(expr);
  if (is_one_of(name, {"like", "ilike"})) return like(expr);
  if (name == "date_trunc") return time_truncation(expr);
  if (function.trait == ScalarTrait::DatePart) return time_field(expr);

  const FunctionPattern* found = find_pattern(function_patterns(), expr);
  if (found == nullptr) found = find_pattern(kCommonPatterns, expr);
  if (found == nullptr) refuse(absl::StrCat("this call of the function ", name));
  const std::string text = found->pattern.empty() ? absl::StrCat(name, "(", list(args), ")")
                                                  : fill(found->pattern, args);
  // Engines differ in the integer type of a length or a position.
  const bool keeps_type = !args.empty() && args[0]->type == expr->type;
  return expr->type.is_integer() && !keeps_type ? cast_to(text, expr->type) : text;
}

// The escape is a backslash unless the call names another.
std::string Translator::like(const Expr* expr) {
  const ExprList args = expr->args;
  const std::string_view op = expr->function->infix;
  const bool escapes = args.size() == 3 || !args[1]->is_literal() ||
                       (!args[1]->is_null() && args[1]->value->as_string().contains('\\'));
  return escapes ? escaped_like(args, op) : fill(absl::StrCat("({0} ", op, " {1})"), args);
}

bool Translator::has_no_escape(ExprList args) {
  return args.size() == 3 && args[2]->is_literal() && !args[2]->is_null() &&
         args[2]->value->as_string().empty();
}

std::string Translator::fill(std::string_view pattern, ExprList args) {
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

}  // namespace sextant
