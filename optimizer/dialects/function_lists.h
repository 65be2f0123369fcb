#pragma once

#include <string_view>

#include "optimizer/catalog/engine_catalog.h"

namespace sextant {

// An engine's common functions, as space-separated lists. A function that returns rows lists its
// columns, as in `json_each=key,value`, unless it has a single column that is named after the call.
struct FunctionLists {
  std::string_view scalars;
  std::string_view volatile_scalars;
  std::string_view aggregates;  // those that give NULL over no rows
  std::string_view other_aggregates;
  std::string_view set_returning;
  std::string_view tables;
};

// Returns a catalog of the listed functions and of those that every engine has.
EngineCatalog catalog_of(const FunctionLists& lists);

}  // namespace sextant
