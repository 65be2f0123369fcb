#pragma once

#include "optimizer/search/searcher.h"

namespace sextant {

// Whether rows that agree on the given columns are on one segment.
bool keeps_together(const Locus& locus, const ColumnSet& agreeing);

// Moves rows so that those that agree on the keys are on one segment. With no keys, it gathers all
// rows to the coordinator.
const PlanNode* bring_together(Searcher& searcher, const PlanNode* input, const ColumnSet& keys,
                               const Estimate& estimate, const Demand& demand);

}  // namespace sextant
