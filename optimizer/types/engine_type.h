#pragma once

#include <cstdint>
#include <string_view>

namespace sextant {

// What can be concluded when `=` is true of two values of one type.
enum class Equality : uint8_t {
  // The type's `=` may differ from the equality that grouping and sorting use, or may not exist.
  Unknown,
  // Equal values group together but may be told apart: 1.0 and 1.00, or 'a' and 'A' in citext.
  Equivalent,
  // One of two equal values can stand for the other.
  Identical,
};

// How well a value's DataType describes the type that its engine gives it.
enum class Certainty : uint8_t {
  Guess,  // good enough only for estimates
  Kind,   // the same type, except perhaps for a decimal's precision and scale
  Exact,
};

// The type that an engine gives a value. The value has a DataType as well: the nearest of Sextant's
// own, or Opaque.
//
// Engine types are interned for each query, so equal types have the same address. That holds even
// for a type that Sextant cannot name. For example, sum(a - b) and sum(c - d) share an EngineType
// if a has the type of c, and b has the type of d.
struct EngineType {
  std::string_view name;       // empty if it is not known
  std::string_view collation;  // empty for the default
  Equality equality = Equality::Unknown;
  // Whether values compare as their DataType does, including with values of other plain types. That
  // is false of char(n), text with its own collation, intervals and opaque types.
  bool is_plain = false;
  Certainty certainty = Certainty::Guess;
};

// A value without an engine type has just its DataType.
inline bool is_plain(const EngineType* type) { return type == nullptr || type->is_plain; }

// Whether a rule may group, partition or sort by values of this type where the query did not.
inline bool can_group(const EngineType* type) {
  return type == nullptr || type->equality != Equality::Unknown;
}

}  // namespace sextant
