#pragma once

#include "optimizer/estimate/estimate.h"

namespace sextant {

// Filters on the two sides of a key join may be correlated, as a customer's country is with an
// order's currency. This joins the two tables' samples, and returns how many times likelier a
// joined pair is to pass both filters than if they were independent. It returns 1 unless the
// samples show a clear difference.
//
// `key` is unique in `parent`, and `reference` is the column of `child` that refers to it.
// `assumed_lift` is the factor by which the join's estimate has already been corrected for children
// that refer to passing parents unusually often.
double filter_correlation(const Estimate& parent, const ColumnEstimate& key, const Estimate& child,
                          const ColumnEstimate& reference, double assumed_lift,
                          Estimator& estimator);

}  // namespace sextant
