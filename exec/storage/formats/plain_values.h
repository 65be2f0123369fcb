#pragma once

#include "optimizer/types/vector.h"

namespace sextant {

// A fast path that parses integers, decimals and dates in their plainest form, such as -12, 19.99
// or 2024-01-31, into the type of `result`. These convert without loss. Returns false if any text
// has another form, and the caller must then use the general cast for all of them.
bool read_plain_values(const Vector& texts, VectorBuffer& result);

}  // namespace sextant
