#pragma once

#include "optimizer/catalog/table.h"
#include "optimizer/types/engine_type.h"

namespace sextant {

// The type that a column has in its engine. The result points into the column.
EngineType engine_type_of(const Column& column);

// Whether Sextant can count and compare the column's values: it has the type, or takes the text of
// a uuid, an enum or another type that the engine can sort.
inline bool has_comparable_values(const Column& column) {
  return column.type != kOpaque || engine_type_of(column).equality != Equality::Unknown;
}

}  // namespace sextant
