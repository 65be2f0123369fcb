#pragma once

#include <optional>
#include <vector>

#include "optimizer/ast/ast.h"
#include "optimizer/catalog/engine_catalog.h"

namespace sextant::sql {

// What is true of a call whichever overload the engine chooses. Sextant does not resolve the
// overload, since that would need every engine's rules for implicit conversion.
struct CallFacts {
  CallKind kind = CallKind::Scalar;
  Volatility volatility = Volatility::Stable;
  bool strict = false;
  bool built_in = true;
  bool null_over_no_rows = false;
  // The result columns, or none if the overloads differ in their columns. A column whose type
  // differs between overloads is opaque, with no engine type.
  std::vector<Column> results;
};

// Returns nothing if the catalog has no such function that may be called at `place`. Throws
// Unimplemented if the overloads are of different kinds, such as aggregate and scalar.
std::optional<CallFacts> look_up_call(const EngineCatalog& catalog, const ast::Call& call,
                                      CallPlace place);

}  // namespace sextant::sql
