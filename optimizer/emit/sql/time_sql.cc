// Arithmetic on dates and times, and their fields.

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "optimizer/emit/sql/expr_writer.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/calendar.h"

namespace sextant::sql_out {
namespace {

using enum Dialect;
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

std::string_view field_name(TimeField field) { return kFieldNames[static_cast<size_t>(field)]; }

}  // namespace

std::string ExprWriter::time_arithmetic(const Expr* expr) {
  const std::string_view op = expr->function->infix;
  const Expr* left = expr->args[0];
  const Expr* right = expr->args[1];
  if (op == "+" && right->type.is_point_in_time()) std::swap(left, right);
  const std::array args{left, right};
  const auto written = [&](std::string_view before, std::string_view after) {
    return fill(absl::StrCat(before, " ", op, " ", after), args);
  };
  if (left->type == kDate && right->type.is_integer()) {
    if (dialect_ == DataFusion)
      return written("CAST(CAST({0} AS INTEGER)", "CAST({1} AS INTEGER) AS DATE)");
    return written("({0}", "{#1})");
  }
  if (left->type == kDate && right->type == kDate) {
    if (dialect_ == Spark) return fill("datediff({0}, {1})", args);
    if (dialect_ == DataFusion) return written("(CAST({0} AS INTEGER)", "CAST({1} AS INTEGER))");
    return cast_to(written("{0}", "{1}"), kInt32);
  }
  const bool moves_a_timestamp = left->type.is_point_in_time() && right->type == kInterval;
  const bool adds_alike = dialect_ == DuckDb && (op == "+" || op == "-") &&
                          !(left->type == kTime && right->type == kTime);
  if (dialect_ != Postgres && !adds_alike && !(moves_a_timestamp && right->is_literal())) {
    refuse(absl::StrCat(left->type.name(), " ", op, " ", right->type.name()));
  }
  return written("({0}", "{1})");
}

std::string ExprWriter::time_field(const Expr* expr) {
  const std::optional<TimeField> field = written_field(expr->args[0]);
  const Expr* source = expr->args[1];
  if (!field) refuse("a field of a date that is not named by a literal");
  std::string text = value(source);
  // PostgreSQL refuses to take the hour of a date.
  if (source->type == kDate && (*field <= Hour || *field == Epoch))
    text = cast_to(text, kTimestamp);
  const auto extracted = [&](std::string_view name) {
    return absl::StrCat("EXTRACT(", name, " FROM ", text, ")");
  };
  const bool is_usual = source->type != kInterval && ((*field >= Minute && *field <= Year) ||
                                                      *field == DayOfWeek || *field == DayOfYear);
  if (dialect_ == Spark && is_usual && *field == DayOfWeek) {
    return cast_to(extracted("dow") + " - 1", expr->type);
  }
  if (dialect_ == Postgres || is_usual) return cast_to(extracted(field_name(*field)), expr->type);
  if (source->type != kInterval && dialect_ != DataFusion) {
    if (*field == Second) {
      return cast_to(
          dialect_ == Spark ? extracted("second") : extracted("microseconds") + " * 0.000001",
          expr->type);
    }
    if (*field == IsoDayOfWeek) {
      return cast_to(extracted(dialect_ == Spark ? "dow_iso" : "isodow"), expr->type);
    }
    if (*field == IsoYear) {
      return cast_to(extracted(dialect_ == Spark ? "yearofweek" : "isoyear"), expr->type);
    }
    if (*field == Epoch && dialect_ == DuckDb) {
      return cast_to(
          cast_to(absl::StrCat("epoch_us(", text, ")"), DataType::decimal(24, 0)) + " * 0.000001",
          expr->type);
    }
  }
  refuse(absl::StrCat("the field ", field_name(*field), " of type ", source->type.name()));
}

std::string ExprWriter::time_truncation(const Expr* expr) {
  const std::optional<TimeField> field = written_field(expr->args[0]);
  if (!field || *field > Millennium ||
      (dialect_ != Postgres && (*field < Second || *field > Year))) {
    refuse("date_trunc to this unit");
  }
  // Spark truncates in the session's zone.
  needs_utc_ |= dialect_ == Spark;
  return cast_to(absl::StrCat("date_trunc('", field_name(*field), "', ", value(expr->args[1]), ")"),
                 expr->type);
}

}  // namespace sextant::sql_out
