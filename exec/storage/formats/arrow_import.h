#pragma once

#include <arrow/type_fwd.h>

#include <string>
#include <string_view>
#include <vector>

#include "exec/storage/formats/value_loss.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// The Arrow metadata key that marks a text field as an opaque column. Its value is the name of the
// column's type in its engine.
inline constexpr std::string_view kOpaqueTypeKey = "sextant.opaque_type";

// Returns the narrowest Sextant type that holds every value of the Arrow type, or Opaque if there
// is none.
DataType import_type(const arrow::DataType& type);
Column import_field(const arrow::Field& field);

// How the import changed each row's value. Empty if it changed none.
using Losses = std::vector<Loss>;

// Replaces each date or timestamp outside the supported calendar, such as infinity, with the
// calendar's first or last value.
Losses clamp_to_calendar(VectorBuffer& values);

// Validates a batch from an untrusted source. Unlike Arrow's own check it allows the time 24:00:00,
// which is valid in SQL. Throws BadValue if a column of Arrow's plain string type holds text that
// is not UTF-8.
arrow::Status validate_rows(const arrow::RecordBatch& rows);

// Returns the exact text of a value that import_array() would change, such as a timestamp with
// nanoseconds.
std::string exact_text(const arrow::Array& array, int64_t row);

// Converts an Arrow array, replacing the contents of `out`, which must have the type that the
// array's field imports as. Long strings point into the array. Times are rounded down to the
// microsecond, and clamped to the calendar.
//
// A fixed-size binary array is read according to the type of `out`: as bytes, as the text of UUIDs,
// or as intervals, in either Sextant's layout of 16 bytes or Parquet's of 12.
Losses import_array(const arrow::Array& array, VectorBuffer& out);

}  // namespace sextant
