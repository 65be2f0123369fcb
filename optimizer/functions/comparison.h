#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace sextant {

enum class Comparison : uint8_t {
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  NotDistinct,  // IS NOT DISTINCT FROM
  Distinct,
};

// Whether NULL on either side gives NULL.
constexpr bool is_strict(Comparison op) {
  return op != Comparison::NotDistinct && op != Comparison::Distinct;
}

// The comparison with its sides swapped: a < b is b > a.
constexpr Comparison mirrored(Comparison op) {
  switch (op) {
    case Comparison::Less: return Comparison::Greater;
    case Comparison::LessOrEqual: return Comparison::GreaterOrEqual;
    case Comparison::Greater: return Comparison::Less;
    case Comparison::GreaterOrEqual: return Comparison::LessOrEqual;
    default: return op;
  }
}

// The opposite comparison: NOT (a < b) is a >= b.
constexpr Comparison negated(Comparison op) {
  switch (op) {
    case Comparison::Equal: return Comparison::NotEqual;
    case Comparison::NotEqual: return Comparison::Equal;
    case Comparison::Less: return Comparison::GreaterOrEqual;
    case Comparison::LessOrEqual: return Comparison::Greater;
    case Comparison::Greater: return Comparison::LessOrEqual;
    case Comparison::GreaterOrEqual: return Comparison::Less;
    case Comparison::NotDistinct: return Comparison::Distinct;
    case Comparison::Distinct: break;
  }
  return Comparison::NotDistinct;
}

// Whether two values in this order, neither NULL, satisfy the comparison.
constexpr bool satisfies(std::weak_ordering order, Comparison op) {
  switch (op) {
    case Comparison::Equal:
    case Comparison::NotDistinct: return order == 0;
    case Comparison::Less: return order < 0;
    case Comparison::LessOrEqual: return order <= 0;
    case Comparison::Greater: return order > 0;
    case Comparison::GreaterOrEqual: return order >= 0;
    case Comparison::NotEqual:
    case Comparison::Distinct: break;
  }
  return order != 0;
}

constexpr std::string_view spelling(Comparison op) {
  switch (op) {
    case Comparison::Equal: return "=";
    case Comparison::NotEqual: return "<>";
    case Comparison::Less: return "<";
    case Comparison::LessOrEqual: return "<=";
    case Comparison::Greater: return ">";
    case Comparison::GreaterOrEqual: return ">=";
    case Comparison::NotDistinct: return "IS NOT DISTINCT FROM";
    case Comparison::Distinct: break;
  }
  return "IS DISTINCT FROM";
}

}  // namespace sextant
