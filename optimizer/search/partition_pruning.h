#pragma once

#include <cstdint>
#include <vector>

#include "optimizer/ir/operators.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// The positions of the table's partitions that can hold a row on which all the conjuncts are true.
std::vector<uint32_t> partitions_to_read(const PlanContext& context, const TableRef& source,
                                         ExprList conjuncts);

}  // namespace sextant
