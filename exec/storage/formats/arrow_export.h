#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "exec/storage/formats/decimals.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// An opaque value becomes text.
std::shared_ptr<arrow::DataType> export_type(DataType type, Decimals decimals);
std::shared_ptr<arrow::Field> export_field(const Column& column, Decimals decimals);

// The array may be a view of the vector's values. `type` is what export_type gives, or 16 bytes for
// an interval.
std::shared_ptr<arrow::Array> export_vector(const Vector& vector,
                                            const std::shared_ptr<arrow::DataType>& type);

}  // namespace sextant
