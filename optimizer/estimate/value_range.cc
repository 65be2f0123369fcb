#include "optimizer/estimate/value_range.h"

#include <cmath>

namespace sextant {
namespace {

// The text's first bytes as a fraction in base 96, with a digit for each printable ASCII character.
double text_as_fraction(std::string_view text) {
  constexpr double kBase = 96;
  double fraction = 0;
  double unit = 1;
  for (const char byte : text.substr(0, 8)) {
    unit /= kBase;
    fraction += unit * std::clamp(static_cast<unsigned char>(byte) - ' ', 0, 95);
  }
  return fraction;
}

}  // namespace

Point Point::of(const Value& value) {
  const TypeId type = value.type().id;
  if (type == TypeId::String || type == TypeId::Binary) return {0, value.as_string()};
  // Numbers are kept finite, with NaN as the greatest, so that arithmetic on points never gives
  // NaN.
  constexpr double kFar = 1e150;
  const double number = value.to_double();
  return {std::isnan(number) ? 2 * kFar : std::clamp(number, -kFar, kFar)};
}

RangeSet unite(RangeSet ranges) {
  std::ranges::sort(ranges, {}, &ValueRange::low);
  size_t kept = 0;
  for (const ValueRange& range : ranges) {
    if (range.empty()) continue;
    if (kept > 0 && range.low <= ranges[kept - 1].high) {
      ranges[kept - 1].high = std::max(ranges[kept - 1].high, range.high);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
  return ranges;
}

RangeSet complement(const RangeSet& ranges) {
  RangeSet gaps;
  Cut from = kLowestCut;
  for (const ValueRange& range : ranges) {
    if (from < range.low) gaps.push_back({from, range.low});
    from = range.high;
  }
  if (from < kHighestCut) gaps.push_back({from, kHighestCut});
  return gaps;
}

double position_between(Point point, Point low, Point high) {
  if (point >= high) return 1;
  if (point <= low) return 0;
  if (low.number == high.number) {
    const size_t shared = std::ranges::mismatch(low.text, high.text).in1 - low.text.begin();
    for (Point* each : {&point, &low, &high}) {
      each->number = text_as_fraction(each->text.substr(shared));
    }
    if (low.number >= high.number) return 0.5;
  }
  return std::clamp((point.number - low.number) / (high.number - low.number), 0.0, 1.0);
}

}  // namespace sextant
