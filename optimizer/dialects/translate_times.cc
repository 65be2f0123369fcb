// Arithmetic on dates and times, and their fields.

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "optimizer/dialects/translator.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/calendar.h"

namespace sextant {
namespace {

using enum TimeField;

// In the order of TimeField.
constexpr std::array<std::string_view, 18> kFieldNames{
    "microseconds", "milliseconds", "second",  "minute", "hour",    "day",
    "week",         "month",        "quarter", "year",   "decade",  "century",
    "millennium",   "dow",          "isodow",  "doy",    "isoyear", "epoch"};

std::optional<TimeField> written_field(const Expr* name) {
  if (!name->is_literal() || name->is_null()) return {};
  return find_time_field(name->value->as_string());
}

}  // namespace

std::string_view Translator::field_name(TimeField field) {
  return kFieldNames[static_cast<size_t>(field)];
}

std::string Translator::extracted(std::string_view field, std::string_view source) {
  return absl::StrCat("EXTRACT(", field, " FROM ", source, ")");
}

std::string Translator::time_arithmetic(const Expr* expr) {
  const std::string_view op = expr->function->infix;
  const Expr* left = expr->args[0];
  const Expr* right = expr->args[1];
  if (op == "+" && right->type.is_point_in_time()) std::swap(left, right);
  if (left->type == kDate && (right->type.is_integer() || right->type == kDate)) {
    return date_arithmetic(op, left, right);
  }
  if (!has_time_arithmetic(op, left, right)) {
    refuse(absl::StrCat(left->type.name(), " ", op, " ", right->type.name()));
  }
  return fill(absl::StrCat("({0} ", op, " {1})"), std::array{left, right});
}

std::string Translator::date_arithmetic(std::string_view op, const Expr* date, const Expr* other) {
  const std::array args{date, other};
  if (other->type == kDate) return cast_to(fill("{0} - {1}", args), kInt32);
  return fill(absl::StrCat("({0} ", op, " {#1})"), args);
}

bool Translator::has_time_arithmetic(std::string_view /*op*/, const Expr* left,
                                     const Expr* right) const {
  return left->type.is_point_in_time() && right->type == kInterval && right->is_literal();
}

std::string Translator::time_field(const Expr* expr) {
  const std::optional<TimeField> field = written_field(expr->args[0]);
  const Expr* source = expr->args[1];
  if (!field) refuse("a field of a date that is not named by a literal");
  std::string text = value(source);
  // An engine may refuse to take the hour of a date.
  if (source->type == kDate && (*field <= Hour || *field == Epoch))
    text = cast_to(text, kTimestamp);
  text = time_field(*field, source->type, text);
  if (text.empty())
    refuse(absl::StrCat("the field ", field_name(*field), " of type ", source->type.name()));
  return cast_to(text, expr->type);
}

std::string Translator::time_field(TimeField field, DataType type,
                                   const std::string& source) const {
  const bool is_usual =
      (field >= Minute && field <= Year) || field == DayOfWeek || field == DayOfYear;
  return is_usual && type != kInterval ? extracted(field_name(field), source) : "";
}

bool Translator::truncates_to(TimeField unit) const { return unit >= Second && unit <= Year; }

std::string Translator::time_truncation(const Expr* expr) {
  const std::optional<TimeField> unit = written_field(expr->args[0]);
  if (!unit || !truncates_to(*unit)) refuse("date_trunc to this unit");
  needs_utc_ |= truncates_in_session_zone();
  return cast_to(absl::StrCat("date_trunc('", field_name(*unit), "', ", value(expr->args[1]), ")"),
                 expr->type);
}

}  // namespace sextant
