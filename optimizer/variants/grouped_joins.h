#pragma once

#include "optimizer/variants/variants.h"

namespace sextant {

// An aggregation over joins, with any projection between the two written into it.
struct GroupedJoins {
  // Nothing for any other node, or if a call wants its rows in order.
  static std::optional<GroupedJoins> of(PlanBuilder& builder, const LogicalNode* node);

  JoinBlock block;
  std::vector<AggregateCall> calls;       // over the columns of the joins
  std::vector<Assignment> computed_keys;  // likewise
};

// An early call sees rows that the later joins drop, so it must not be able to fail on them.
bool can_fail_early(const AggregateCall& call);

}  // namespace sextant
