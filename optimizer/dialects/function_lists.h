#pragma once

#include <string_view>

#include "optimizer/catalog/engine_catalog.h"

namespace sextant {

// An engine's common functions, as words between spaces. One that gives rows names their columns,
// as in `json_each=key,value`, unless it has one that is named after the call.
struct FunctionLists {
  std::string_view scalars;
  std::string_view volatile_scalars;
  std::string_view aggregates;  // that give NULL over no rows
  std::string_view other_aggregates;
  std::string_view set_returning;
  std::string_view tables;
};

// With the functions that every engine has.
EngineCatalog catalog_of(const FunctionLists& lists);

}  // namespace sextant
