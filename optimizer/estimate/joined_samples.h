#pragma once

#include "optimizer/estimate/estimate.h"

namespace sextant {

// Filters on the two sides of a key join may go together, as a customer's country does with an
// order's currency. The rows of the two samples that join show by how many times likelier a joined
// pair is to pass both than if the filters were independent. It is 1 unless they show that clearly.
// `key` is unique in `parent`. The estimate that it corrects may already take children to refer to
// passing parents `assumed_lift` times as often as to others.
double filter_correlation(const Estimate& parent, const ColumnEstimate& key, const Estimate& child,
                          const ColumnEstimate& reference, double assumed_lift,
                          Estimator& estimator);

}  // namespace sextant
