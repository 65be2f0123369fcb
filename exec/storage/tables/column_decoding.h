#pragma once

#include <arrow/type_fwd.h>
#include <parquet/file_reader.h>

#include <optional>

#include "exec/cache/column_source.h"

// Turns one column of a data file into the form that the cache keeps.

namespace sextant {

// Decodes an integer or string column straight into its final buffer. Returns nothing for other
// columns, which must be read as an Arrow array and passed to decode_array().
std::optional<exec::DecodedColumn> decode_directly(parquet::RowGroupReader& group, int leaf,
                                                   DataType type);

exec::DecodedColumn decode_array(const arrow::Array& array, DataType type);

}  // namespace sextant
