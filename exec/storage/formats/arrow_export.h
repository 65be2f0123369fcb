#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// The Arrow type that the most readers take: every decimal has 128 bits, and an opaque value is
// text.
std::shared_ptr<arrow::DataType> export_type(DataType type);
std::shared_ptr<arrow::Field> export_field(const Column& column);

// Copies the rows. `type` is what export_type gives, or one that matches the vector's slots: a
// decimal of 64 bits, or 16 bytes for an interval.
std::shared_ptr<arrow::Array> export_vector(const Vector& vector,
                                            const std::shared_ptr<arrow::DataType>& type);

}  // namespace sextant
