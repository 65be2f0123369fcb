#pragma once

#include <arrow/type_fwd.h>

#include <string>
#include <string_view>
#include <vector>

#include "exec/storage/formats/value_loss.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// Marks a field of text as an opaque column; the value is the name of its type.
inline constexpr std::string_view kOpaqueTypeKey = "sextant.opaque_type";

// The narrowest type that holds every value, or Opaque.
DataType import_type(const arrow::DataType& type);
Column import_field(const arrow::Field& field);

// What each row has lost; empty if none has lost anything.
using Losses = std::vector<Loss>;

// Moves each date or timestamp that the calendar does not have, such as infinity, to its nearer
// end.
Losses clamp_to_calendar(VectorBuffer& values);

// Checks rows from anyone. Unlike Arrow's own check it allows the time 24:00:00, which SQL has.
// Throws BadValue for a plain string that is not UTF-8.
arrow::Status validate_rows(const arrow::RecordBatch& rows);

// The whole of a value that import_array changes.
std::string exact_text(const arrow::Array& array, int64_t row);

// Replaces the contents of `out`, which has the type that the array's field imports as. Long
// strings point into the array. Times are rounded down to the microsecond, and clamped to the
// calendar.
//
// Binary values of a fixed size are also read as intervals (of 16 bytes as in a vector, of 12 as in
// Parquet) and as the text of UUIDs, if the type of `out` says so.
Losses import_array(const arrow::Array& array, VectorBuffer& out);

}  // namespace sextant
