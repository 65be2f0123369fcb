#pragma once

#include <memory>
#include <span>

#include "optimizer/functions/comparison.h"
#include "optimizer/functions/kernel.h"

namespace sextant {

// Of two arguments of `type`. Strict if the comparison is.
std::unique_ptr<ScalarKernel> make_comparison_kernel(Comparison op, DataType type);

// Strict, of one argument: whether it is among the candidates, and NULL for false if one is NULL.
std::unique_ptr<ScalarKernel> make_in_list_kernel(DataType type,
                                                  std::span<const Value* const> candidates);

// Not strict.
std::unique_ptr<ScalarKernel> make_is_null_kernel();
// Strict.
std::unique_ptr<ScalarKernel> make_not_kernel();

}  // namespace sextant
