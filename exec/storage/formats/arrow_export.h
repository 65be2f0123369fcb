#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "exec/storage/formats/decimals.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// Returns the Arrow type for a Sextant type. An opaque column is exported as text.
std::shared_ptr<arrow::DataType> export_type(DataType type, Decimals decimals);
std::shared_ptr<arrow::Field> export_field(const Column& column, Decimals decimals);

// Converts a vector to an Arrow array, which may refer to the vector's memory. `type` must be the
// result of export_type(), or for an interval it may be a fixed-size binary of 16 bytes.
std::shared_ptr<arrow::Array> export_vector(const Vector& vector,
                                            const std::shared_ptr<arrow::DataType>& type);

}  // namespace sextant
