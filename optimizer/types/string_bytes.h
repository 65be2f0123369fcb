#pragma once

#include <cstddef>
#include <span>

#include "optimizer/types/vector.h"

// A batch is counted in rows, which says little of its size when its strings are long.

namespace sextant {

// The length of the value if it is a string, and otherwise 0.
size_t text_bytes(const Value& value);

// The length of all the strings in these columns. One that several rows share counts for each.
size_t string_bytes(std::span<const Vector> columns);

// How many of `count` rows from `first` have at most `bytes` of strings together; at least one.
size_t rows_within(std::span<const Vector> columns, size_t first, size_t count, size_t bytes);

}  // namespace sextant
