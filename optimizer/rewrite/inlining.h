#pragma once

#include <span>

#include "optimizer/ir/expr_tools.h"

namespace sextant {

// Whether a projection's definitions may be substituted for its columns in the expression, as when
// y > 0 over y := a + b becomes a + b > 0. No definition that is used may be volatile, and the
// result must stay small, or stacked projections could make it grow exponentially.
bool can_inline(const Expr* expr, const Substitution& definitions);

}  // namespace sextant
