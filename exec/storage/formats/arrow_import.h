#pragma once

#include <arrow/type_fwd.h>

#include <string_view>

#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// Marks a field of text as an opaque column; the value is the name of its type.
inline constexpr std::string_view kOpaqueTypeKey = "sextant.opaque_type";

// The narrowest type that holds every value, or Opaque.
DataType import_type(const arrow::DataType& type);
Column import_field(const arrow::Field& field);

// Throws OutOfRange for a date or timestamp that the calendar does not have.
void check_calendar(const Vector& values);

// Replaces the contents of `out`, which has the type that the array's field imports as. Long
// strings point into the array. Times are rounded down to the microsecond.
//
// Binary values of a fixed size are also read as intervals (of 16 bytes as in a vector, of 12 as in
// Parquet) and as the text of UUIDs, if the type of `out` says so.
void import_array(const arrow::Array& array, VectorBuffer& out);

}  // namespace sextant
