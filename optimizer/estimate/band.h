#pragma once

#include <optional>

#include "optimizer/estimate/expr_estimate.h"

// A band is a join condition that keeps a column near values of another table, such as e.at BETWEEN
// s.start AND s.stop, or abs(a.x - b.y) < 5. Each of its two bounds alone passes about half of all
// pairs, so treating them as independent would give a quarter. The real selectivity depends on the
// band's width.

namespace sextant {

// The selectivity of two conditions together, or nothing if they do not form a band. For a band
// that is a single condition, as with abs, pass that condition twice.
std::optional<double> band_selectivity(const Expr* first, const Expr* second, const Scope& scope,
                                       PlanContext& context);

}  // namespace sextant
