#pragma once

#include <optional>
#include <vector>

#include "optimizer/ast/ast.h"
#include "optimizer/catalog/engine_catalog.h"

namespace sextant::sql {

// What holds of a call, whichever of its function's overloads the engine chooses. Sextant does not
// choose one: that would take every engine's rules of conversion.
struct CallFacts {
  CallKind kind = CallKind::Scalar;
  Volatility volatility = Volatility::Stable;
  bool strict = false;
  bool built_in = true;
  bool null_over_no_rows = false;
  // Empty if the overloads differ in their columns. One whose type differs is opaque and unnamed.
  std::vector<Column> results;
};

// Nothing if the catalog has no such function for that place in a query. Throws Unimplemented if
// some overloads are aggregates and some are not.
std::optional<CallFacts> look_up_call(const EngineCatalog& catalog, const ast::Call& call,
                                      CallPlace place);

}  // namespace sextant::sql
