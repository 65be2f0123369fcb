#pragma once

#include <optional>
#include <string_view>

#include "optimizer/estimate/value_range.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// The values of one column on which a condition is true. It is only accurate enough for estimates:
// casts are taken not to round, and months in intervals to have 30 days.
//
// For example, x < 3 OR x BETWEEN 5 AND 7 restricts x to two ranges.
struct Restriction {
  ColumnId column = kNoColumn;
  RangeSet ranges;
  std::optional<bool> on_null;  // what the condition gives where the column is NULL
};

// Converts any mix of AND, OR and NOT over comparisons of one column with constants, and returns
// nothing for other conditions. The column may be inside casts, truncations, sums with a constant,
// the extraction of a year and coalesce.
std::optional<Restriction> restriction_of(const Expr* condition, PlanContext& context);

// The AND and the OR of one or more restrictions on the same column.
Restriction all_of(std::span<Restriction> terms);
Restriction any_of(std::span<Restriction> terms);

// The value that an expression will have when the query runs, or null if that is not known.
const Value* constant_value(const Expr* expr, PlanContext& context);

// A unit that date_trunc accepts. `length` is in microseconds. `months` is nonzero for a month, a
// quarter or a year, whose `length` is only an average.
struct CalendarUnit {
  double length = 0;
  int months = 0;

  static std::optional<CalendarUnit> named(const Expr* name);
  // The start of the unit that is `ahead` units after the one that holds the moment.
  double start(double moment, int ahead) const;
};

}  // namespace sextant
