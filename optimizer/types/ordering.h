#pragma once

#include <cmath>
#include <compare>

#include "optimizer/types/value.h"

// SQL's equality and order on the C++ types that hold values. NaN equals itself and is the
// greatest; -0.0 equals 0.0.

namespace sextant {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;
inline constexpr int64_t kDaysPerMonth = 30;

constexpr Int128 length_in_micros(Interval interval) {
  const Int128 days = (interval.months * kDaysPerMonth) + interval.days;
  return (days * kMicrosPerDay) + interval.micros;
}

template <typename T>
bool is_equal(const T& a, const T& b) {
  return a == b;
}
inline bool is_equal(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }
inline bool is_equal(Interval a, Interval b) { return length_in_micros(a) == length_in_micros(b); }

template <typename T>
bool is_less(const T& a, const T& b) {
  return a < b;
}
inline bool is_less(double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }
inline bool is_less(Interval a, Interval b) { return length_in_micros(a) < length_in_micros(b); }

template <typename T>
std::weak_ordering order_of(const T& a, const T& b) {
  if constexpr (std::three_way_comparable<T, std::weak_ordering>) {
    return a <=> b;
  } else {
    if (is_less(a, b)) return std::weak_ordering::less;
    return is_less(b, a) ? std::weak_ordering::greater : std::weak_ordering::equivalent;
  }
}

}  // namespace sextant
