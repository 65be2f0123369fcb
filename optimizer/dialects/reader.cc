#include "optimizer/dialects/reader.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "optimizer/functions/registry.h"
#include "optimizer/types/decimal.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

constexpr std::string_view kSameEverywhere =
    "+ * negate abs floor ceil ceiling sign sqrt exp ln log2 log10 power pow sin cos tan cot asin "
    "acos atan atan2 pi degrees radians lower upper reverse replace repeat lpad rpad bit_length "
    "octet_length char_length character_length strpos instr last_day now "
    "current_timestamp current_date localtimestamp count sum min max avg stddev_pop "
    "stddev_samp var_pop var_samp";
constexpr std::string_view kRedefinedEverywhere =
    "/ concat_ws extract substring substr year quarter month day hour minute";

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, name);
}

bool is_text_constant(const Expr* expr) {
  return expr->is_literal() && !expr->is_null() && expr->type == kString;
}

// Engines disagree on when a century starts.
bool is_usual_unit(const Expr* name) {
  if (!is_text_constant(name)) return false;
  const std::optional<TimeField> unit = find_time_field(name->value->as_string());
  return unit && *unit <= TimeField::Year;
}

const Expr* at_least_zero(const ExprKit& kit, const Expr* count) {
  count = kit.draft.once(count);
  return kit.coercion.case_when(
      {kit.coercion.compare(Comparison::Less, count, kit.integer(0)), kit.integer(0), count});
}

const Expr* null_if_any_is(const ExprKit& kit, std::string_view name, ExprVector args) {
  ExprVector tests;
  for (const Expr*& arg : args) {
    arg = kit.draft.once(arg);
    tests.push_back(kit.exprs.is_null(kit.coercion.settle(arg)));
  }
  const Expr* value = kit.coercion.call(*find_scalar_function(name), args);
  return kit.exprs.case_when(
      std::array{kit.exprs.disjunction(tests), kit.exprs.null(value->type), value});
}

}  // namespace

const Expr* ExprKit::apply(std::string_view name, std::initializer_list<const Expr*> args) const {
  return coercion.call(*find_scalar_function(name), args);
}

const Expr* ExprKit::integer(int64_t value) const {
  return exprs.literal(Value::integer(kInt32, value));
}

Reader::Vocabulary Reader::vocabulary(std::initializer_list<std::string_view> same,
                                      std::string_view redefined) {
  Vocabulary words;
  const auto add = [&](std::string_view list, Meaning meaning) {
    for (const std::string_view word : absl::StrSplit(list, ' ')) words[word] = meaning;
  };
  add(kSameEverywhere, Meaning::Same);
  add(kRedefinedEverywhere, Meaning::Redefined);
  for (const std::string_view list : same) add(list, Meaning::Same);
  add(redefined, Meaning::Redefined);
  return words;
}

Meaning Reader::look_up(const Vocabulary& words, std::string_view name) {
  const auto found = words.find(name);
  return found != words.end() ? found->second : Meaning::Unknown;
}

void Reader::refuse(std::string_view construct) const {
  throw Error(ErrorCode::Unimplemented,
              absl::StrCat(construct, " is not supported in the dialect ", dialect_));
}

bool Reader::is_positive_literal(const Expr* expr) {
  return expr->is_literal() && !expr->is_null() && expr->type.is_numeric() &&
         expr->value->to_double() > 0;
}

DataType Reader::with_added_places(DataType type) {
  constexpr int kAddedPlaces = 4;
  return DataType::decimal(kMaxDecimalDigits,
                           std::min(type.scale + kAddedPlaces, kMaxDecimalDigits));
}

const Expr* Reader::call(const ExprKit& kit, std::string_view name, ExprVector args) const {
  const size_t count = args.size();
  if (count == 1 && is_among(name, {"year", "quarter", "month", "day", "hour", "minute"}))
    return field(kit, name, args[0]);
  if (count == 2) {
    const bool are_numbers = args[0]->type.is_numeric() && args[1]->type.is_numeric();
    if (name == "/" && are_numbers) return divide(kit, args[0], args[1]);
    if (name == "//" || name == "div") return divide_wholly(kit, args[0], args[1]);
    if (name == "%" || name == "mod") return kit.apply("%", {args[0], unless_zero(kit, args[1])});
    if (name == "-" && args[0]->type.is_point_in_time() && args[1]->type.is_point_in_time()) {
      refuse("a difference of dates");
    }
    if (name.ends_with("trim")) refuse("a trim of other characters than spaces");
    if (name == "date_trunc" && !is_usual_unit(args[0])) refuse("date_trunc to this unit");
    if (is_among(name, {"left", "right"}) && !is_positive_literal(args[1]))
      args[1] = at_least_zero(kit, args[1]);
    if (is_among(name, {"extract", "date_part"}) && is_text_constant(args[0]))
      return field(kit, args[0]->value->as_string(), args[1]);
  }
  if (name.starts_with("substr") && count >= 2 && !is_positive_literal(args[1])) {
    return substring(kit, std::move(args));
  }
  if (name.ends_with("pad") && count >= 2 && !is_positive_literal(args[1])) {
    refuse("padding to a length that is not a literal");
  }
  if (name.starts_with("concat")) {
    for (const Expr*& arg : args) arg = cast(kit, arg, kString);
  }
  if (propagates_null() && count > 0 && is_among(name, {"concat", "greatest", "least"})) {
    return null_if_any_is(kit, name, std::move(args));
  }
  // These dialects round a float's halves away from zero. Sextant does that only if it is given a
  // number of places.
  if (name == "round" && count == 1 && args[0]->type.is_float()) args.push_back(kit.integer(0));

  if (name == "log" && count == 1) name = "ln";
  if (name == "-" && count == 1) name = "negate";
  const ScalarFunction* function = find_scalar_function(name);
  if (function == nullptr) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat(name, " cannot take ", count, " arguments"));
  }
  return kit.coercion.call(*function, args);
}

bool Reader::prints_alike(DataType type) const {
  return !type.is_float() && type != kInterval && type != kTimestampTz && type != kBinary;
}

const Expr* Reader::cast(const ExprKit& kit, const Expr* arg, DataType type) const {
  if (type == kString && !prints_alike(arg->type))
    refuse(absl::StrCat("a cast of ", arg->type.name(), " to text"));
  if (type == kBinary && arg->type == kString) refuse("a cast of text to bytes");
  return kit.coercion.cast(arg, type);
}

const Expr* Reader::unless_zero(const ExprKit& kit, const Expr* divisor) const {
  if (is_positive_literal(divisor) || !divisor->type.is_numeric()) return divisor;
  return kit.coercion.null_if(kit.draft.once(divisor),
                              kit.coercion.cast(kit.integer(0), divisor->type));
}

const Expr* Reader::divide_wholly(const ExprKit& kit, const Expr* dividend,
                                  const Expr* divisor) const {
  const bool are_integers = dividend->type.is_integer() && divisor->type.is_integer();
  const Expr* quotient = kit.apply("/", {dividend, unless_zero(kit, divisor)});
  return kit.coercion.cast(are_integers ? quotient : kit.apply("trunc", {quotient}), kInt64);
}

const Expr* Reader::exact_field(const ExprKit& kit, std::string_view name, const Expr* source) {
  return kit.coercion.call(extract_function(name),
                           std::array{kit.exprs.literal(Value::string(std::string(name))), source});
}

// Every field is an integer, except for the epoch.
const Expr* Reader::field(const ExprKit& kit, std::string_view name, const Expr* source) const {
  const Expr* value = exact_field(kit, name, source);
  if (find_time_field(name) == TimeField::Epoch) return value;
  return kit.exprs.cast(value->type.scale > 0 ? kit.apply("trunc", {value}) : value, kInt64);
}

// A negative start counts from the end.
ExprVector Reader::odd_starts(const ExprKit& kit, const Expr* start, const Expr* from_end,
                              const Expr* /*past_end*/) const {
  return {kit.coercion.compare(Comparison::Less, start, kit.integer(0)), from_end};
}

const Expr* Reader::substring(const ExprKit& kit, ExprVector args) const {
  const Expr* text = args[0] = kit.draft.once(kit.coercion.settle(args[0]));
  const Expr* start = kit.draft.once(kit.coercion.cast(args[1], kInt64));
  const Expr* past_end = kit.apply("+", {kit.apply("length", {text}), kit.integer(1)});
  ExprVector branches = odd_starts(kit, start, kit.apply("+", {past_end, start}), past_end);
  branches.push_back(start);
  args[1] = kit.coercion.case_when(std::move(branches));
  return kit.coercion.call(*find_scalar_function("substring"), args);
}

}  // namespace sextant
