#pragma once

#include "optimizer/types/value.h"
#include "sextant/substrait/v1/type.pb.h"

namespace sextant::substrait {

// Returns Opaque for a type that Sextant cannot compute with.
DataType read_type(const v1::Type& type);

// How many names of a NamedStruct belong to fields within a column of this type.
int nested_name_count(const v1::Type& type);

Value read_literal(const v1::Literal& literal);

}  // namespace sextant::substrait
