#pragma once

#include <cstdint>
#include <string_view>

namespace sextant {

// What `=` says of two values of one type.
enum class Equality : uint8_t {
  // It may not be the equality that groups and sorts, or the type may have none.
  Unknown,
  // Equal values group together but may be told apart: 1.0 and 1.00, or 'a' and 'A' in citext.
  Equivalent,
  // One of two equal values can stand for the other.
  Identical,
};

// How well a value's DataType describes the type that its engine gives it.
enum class Certainty : uint8_t {
  Guess,  // good for estimates
  Kind,   // the same, but for a decimal's digits
  Exact,
};

// The type that an engine gives a value. The value has a DataType as well: the nearest of Sextant's
// own, or Opaque.
//
// These are interned for a query, so the same type has the same address. That holds even where
// Sextant cannot name it. Whatever the type of sum(a - b) is, sum(c - d) has it too, if a and c
// have one type and b and d another.
struct EngineType {
  std::string_view name;       // empty if it is not known
  std::string_view collation;  // empty for the default
  Equality equality = Equality::Unknown;
  // It compares as its DataType does, also with other plain types. char(n), text with a collation
  // of its own, intervals and opaque types do not.
  bool is_plain = false;
  Certainty certainty = Certainty::Guess;
};

// A value without an engine type has just its DataType.
inline bool is_plain(const EngineType* type) { return type == nullptr || type->is_plain; }

// Whether a rule may group, partition or sort by such values where the query did not.
inline bool can_group(const EngineType* type) {
  return type == nullptr || type->equality != Equality::Unknown;
}

}  // namespace sextant
