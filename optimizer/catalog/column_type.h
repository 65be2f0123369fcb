#pragma once

#include "optimizer/catalog/table.h"
#include "optimizer/types/engine_type.h"

namespace sextant {

// The type that a column has in its engine. The result points into the column.
EngineType engine_type_of(const Column& column);

// Whether Sextant can count and compare the column's values. It can if the type is one of its own.
// It also can for an opaque type that the engine can sort, such as a uuid or an enum, by using the
// values' text.
inline bool has_comparable_values(const Column& column) {
  return column.type != kOpaque || engine_type_of(column).equality != Equality::Unknown;
}

}  // namespace sextant
