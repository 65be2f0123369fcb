#pragma once

#include <optional>

#include "optimizer/estimate/expr_estimate.h"

// A band keeps a column near values of another table: e.at BETWEEN s.start AND s.stop, or
// abs(a.x - b.y) < 5. Each of its two bounds alone passes about half of all pairs, so as
// independent conditions they would give a quarter. What counts is the band's width.

namespace sextant {

// The selectivity of two conditions, or of one given twice, if they form a band.
std::optional<double> band_selectivity(const Expr* first, const Expr* second, const Scope& scope,
                                       PlanContext& context);

}  // namespace sextant
