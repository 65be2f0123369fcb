#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <compare>
#include <limits>
#include <string_view>

#include "optimizer/types/value.h"

namespace sextant {

// A value's place in the order of its type. A string has only text, anything else only a number.
struct Point {
  double number = 0;
  std::string_view text;

  // For a string, the result points into `value`.
  static Point of(const Value& value);

  friend auto operator<=>(const Point&, const Point&) = default;
};

// Divides the values of a type in two, just before a point or just after it. Cuts express both open
// and closed bounds: x >= 5 starts at Cut::before(5), and x > 5 at Cut::past(5).
struct Cut {
  Point point;
  bool after = false;

  static Cut before(double number) { return {{number}, false}; }
  static Cut past(double number) { return {{number}, true}; }

  friend auto operator<=>(const Cut&, const Cut&) = default;
};

inline constexpr Cut kLowestCut{{-std::numeric_limits<double>::infinity()}, false};
inline constexpr Cut kHighestCut{{std::numeric_limits<double>::infinity()}, true};

// The values between two cuts.
struct ValueRange {
  Cut low = kLowestCut;
  Cut high = kHighestCut;

  static ValueRange between(Point first, Point last) { return {{first, false}, {last, true}}; }

  bool empty() const { return low >= high; }
  bool is_point() const { return low.point == high.point; }
  bool has_low() const { return low != kLowestCut; }
  bool has_high() const { return high != kHighestCut; }
  double length() const { return high.point.number - low.point.number; }

  friend ValueRange operator&(const ValueRange& a, const ValueRange& b) {
    return {std::max(a.low, b.low), std::min(a.high, b.high)};
  }
};

// Ranges that are ascending, disjoint and not empty.
using RangeSet = absl::InlinedVector<ValueRange, 1>;

// The union of ranges that may be in any order, overlap or be empty.
RangeSet unite(RangeSet ranges);
RangeSet complement(const RangeSet& ranges);

// How far `point` lies on the way from `low` to `high`, from 0 to 1.
double position_between(Point point, Point low, Point high);

}  // namespace sextant
