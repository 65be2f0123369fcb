#pragma once

#include "optimizer/variants/variants.h"

namespace sextant {

// An aggregation over joins. Any projection between the two is inlined into its calls and keys.
struct GroupedJoins {
  // Returns nothing if the aggregation is not over joins, or if a call has an ORDER BY.
  static std::optional<GroupedJoins> of(PlanBuilder& builder, const LogicalNode* node);

  JoinBlock block;
  std::vector<AggregateCall> calls;       // in terms of the joins' columns
  std::vector<Assignment> computed_keys;  // likewise
};

// Whether the call's arguments or filter can raise an error. Such a call must not be computed
// early, where it would see rows that the later joins drop.
bool can_fail_early(const AggregateCall& call);

}  // namespace sextant
