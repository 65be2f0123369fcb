#pragma once

#include <optional>

#include "optimizer/types/data_type.h"

namespace sextant {

// The type that was inferred for a column of a file, with the details needed to combine it with
// another.
struct FoundType {
  // The best type for these values alone. It is Null if there are no values.
  DataType type;
  // The narrowest decimal type that holds every number among the values, if there is one.
  std::optional<DataType> decimal;
  // Whether some values may be codes that look like numbers, such as 02134, whose spelling only
  // text keeps.
  bool is_code = false;

  // For values of which nothing is known but their type.
  static FoundType of(DataType type);
};

// Combines the types found in two files. Returns nothing if only text could hold both.
std::optional<FoundType> merge_types(const FoundType& a, const FoundType& b);

// Returns the type that a column of type `stored` needs in order to hold the found values too, or
// `stored` if widening cannot help. Sometimes no type holds every value of both, as with bigint and
// double precision. It then returns the most likely one, so each value must still be checked.
DataType widened_type(DataType stored, const FoundType& found);

}  // namespace sextant
