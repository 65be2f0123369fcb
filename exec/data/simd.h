#pragma once

#include <cstdint>

#include "exec/data/order_code.h"
#include "optimizer/types/vector.h"

// The loops that gain most from SIMD instructions. At run time they use the widest instruction set
// that the processor supports. Each takes a flat column that is stored as integers, and treats a
// NULL as whatever value its slot holds.

namespace sextant::exec::simd {

CodeRange bounds(const Vector& column);

// Returns those of `rows` whose value lies in the range. See select_where for `out`.
Selection select_in_range(const Vector& column, CodeRange range, Selection rows, uint32_t* out);

}  // namespace sextant::exec::simd
