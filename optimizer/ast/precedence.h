#pragma once

#include <cstdint>

namespace sextant::sql {

// How tightly an operator binds, from the loosest to the tightest.
enum class Precedence : uint8_t {
  None,
  Lambda,
  Or,
  And,
  Not,
  Is,
  Comparison,
  Membership,
  BitOr,
  BitXor,
  BitAnd,
  Other,
  Sum,
  Product,
  Power,
  TimeZone,
  Sign,
  Postfix,  // a cast, a subscript or a field
  Atom,     // a name, a literal, a call, or anything else that is closed at both ends
};

}  // namespace sextant::sql
