#pragma once

#include <span>

#include "optimizer/estimate/expr_estimate.h"

namespace sextant {

// Like count_groups(), but uses row samples for what column statistics cannot tell: how many
// results a function has, as in GROUP BY length(url), and how many values are left among the rows
// that pass a filter.
double count_groups_with_samples(std::span<const ColumnEstimate* const> keys, const Estimate& input,
                                 PlanContext& context);

}  // namespace sextant
