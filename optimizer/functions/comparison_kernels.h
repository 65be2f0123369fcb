#pragma once

#include <memory>
#include <span>

#include "optimizer/functions/comparison.h"
#include "optimizer/functions/kernel.h"

namespace sextant {

// The kernel compares two arguments of `type`. It is strict if the comparison is.
std::unique_ptr<ScalarKernel> make_comparison_kernel(Comparison op, DataType type);

// The kernel is strict, and tests whether its one argument is among the candidates. If a candidate
// is NULL, it gives NULL in place of false.
std::unique_ptr<ScalarKernel> make_in_list_kernel(DataType type,
                                                  std::span<const Value* const> candidates);

// The kernel is not strict.
std::unique_ptr<ScalarKernel> make_is_null_kernel();
// The kernel is strict.
std::unique_ptr<ScalarKernel> make_not_kernel();

}  // namespace sextant
