#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "optimizer/types/engine_type.h"

namespace sextant {

struct Expr;

// How firmly the text of an expression holds together inside another's. The order of other
// operators varies between engines, so they always get parentheses.
enum class Cohesion : uint8_t { Loose, Concatenation, Sum, Product, Atom, Name, Never };

// An operation of an engine's own, as a query wrote it. Sextant does not compute it: it changes the
// arguments, and gives the text back.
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
  std::string_view tail;        // after the last
  Cohesion cohesion = Cohesion::Atom;
  const EngineType* result = nullptr;
  // The same operation in Sextant's terms, or nullptr. It guides estimates, the choice of an
  // index, and which failures are expected. No value computed from it enters the engine's SQL,
  // since the engine's digits and types may differ.
  const Expr* like = nullptr;
  std::span<const Expr* const> placeholders;  // the columns that stand for the arguments in it

  // It is no text of its own, but a conversion that the engine makes by itself.
  bool is_conversion() const {
    return holes.size() == 1 && holes[0].before.empty() && tail.empty();
  }
};

}  // namespace sextant
