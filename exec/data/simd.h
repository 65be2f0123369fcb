#pragma once

#include <cstdint>

#include "exec/data/order_code.h"
#include "optimizer/types/vector.h"

// The loops that gain most from vector instructions, in the widest form that the processor runs.
// Each takes a flat column that is held as integers, and ignores its validity.

namespace sextant::exec::simd {

CodeRange bounds(const Vector& column);

// Those of `rows` that lie in the range, written to `out`, which may be where `rows` is.
Selection select_in_range(const Vector& column, CodeRange range, Selection rows, uint32_t* out);

}  // namespace sextant::exec::simd
