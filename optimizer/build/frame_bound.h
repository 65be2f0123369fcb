#pragma once

#include <span>

#include "optimizer/build/coercion.h"
#include "optimizer/build/plan_draft.h"

namespace sextant::sql {

// Makes a frame bound that lies `distance` before or after the current row, in a window sorted by
// `order`. Throws InvalidArgument if the distance does not suit the unit and the order.
FrameBound frame_bound_at(ExprFactory& exprs, Coercion& coercion, FrameUnit unit, FrameEdge edge,
                          const Expr* distance, std::span<const SortExpr> order);

}  // namespace sextant::sql
