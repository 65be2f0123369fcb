#pragma once

#include <cstddef>
#include <span>

#include "optimizer/types/vector.h"

// Measures the string data in batches, since a row count says little about a batch's size when its
// strings are long.

namespace sextant {

// The length of the value if it is a string, and otherwise 0.
size_t text_bytes(const Value& value);

// The total length of the strings in these columns. A string that several rows share counts once
// for each of them.
size_t string_bytes(std::span<const Vector> columns);

// How many rows, starting at `first`, fit in `bytes` of string data. The result is at most `count`,
// and includes the first row even if that row does not fit.
size_t rows_within(std::span<const Vector> columns, size_t first, size_t count, size_t bytes);

}  // namespace sextant
