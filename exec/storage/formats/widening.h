#pragma once

#include <optional>

#include "optimizer/types/data_type.h"

namespace sextant {

// What the values of a file's column need of a type.
struct FoundType {
  // The best for these values alone. It is Null if there are none.
  DataType type;
  // The narrowest that holds every number among them, if there is one.
  std::optional<DataType> decimal;
  // If they are numbers, some may have a spelling that only text keeps, as 02134 has.
  bool is_code = false;

  // For values of which nothing is known but their type.
  static FoundType of(DataType type);
};

// For the values of two files together. Nothing if only text could hold both.
std::optional<FoundType> merge_types(const FoundType& a, const FoundType& b);

// The type that a column needs so as to take the found values too, or its own if no type of its
// kind would help. Where no type holds every value of both, as with bigint and double precision,
// it gives the likeliest, so each value must still be checked.
DataType widened_type(DataType stored, const FoundType& found);

}  // namespace sextant
