#pragma once

#include <span>

#include "optimizer/ir/expr_tools.h"

namespace sextant {

// Whether the expression may read the definitions of a projection's columns in place of the
// columns: none is volatile, and the result stays small enough that stacked projections cannot
// blow it up.
bool can_inline(const Expr* expr, const Substitution& definitions);

}  // namespace sextant
