#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "optimizer/types/engine_type.h"

namespace sextant {

struct Expr;

// How tightly an expression's text binds, which decides whether it needs parentheses inside another
// expression. The precedence of operators that are not listed varies between engines, so they are
// Loose, and always get parentheses as an operand.
enum class Cohesion : uint8_t { Loose, Concatenation, Sum, Product, Atom, Name, Never };

// An operation in an engine's own SQL, as the query wrote it. Sextant does not compute it. It may
// rewrite the arguments, and then writes the same text around them.
//
// round(total / 7, 2) is the call `round({0}, 2)` of the call `{0} / 7` of a column. Literals are
// part of the text, since an engine may derive a type from their spelling and their place.
struct NativeCall {
  // The place of one argument.
  struct Hole {
    std::string_view before;
    // An argument of less than this cohesion needs parentheses here.
    Cohesion least = Cohesion::Atom;
  };

  std::span<const Hole> holes;  // one for each argument
  std::string_view tail;        // the text after the last hole
  Cohesion cohesion = Cohesion::Atom;
  const EngineType* result = nullptr;
  // The same operation in Sextant's terms, or nullptr. It guides estimates, the choice of an
  // index, and which failures are expected. No value computed from it enters the engine's SQL,
  // since the engine's digits and types may differ.
  const Expr* like = nullptr;
  std::span<const Expr* const> placeholders;  // the columns that stand for the arguments in `like`

  // Whether this is an implicit conversion by the engine, which has no text of its own.
  bool is_conversion() const {
    return holes.size() == 1 && holes[0].before.empty() && tail.empty();
  }
};

}  // namespace sextant
