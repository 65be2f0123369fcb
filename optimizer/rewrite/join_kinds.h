#pragma once

#include "optimizer/ir/plan_context.h"

namespace sextant {

// Changes a join's kind to one that the search can reorder more freely. push_filters calls it on
// each join. The rule outer_to_inner_join applies where a condition above discards the NULL-padded
// rows:
//
//   Before: FROM a LEFT JOIN b ON b.k = a.k WHERE b.x > 0
//   After:  FROM a JOIN b ON b.k = a.k WHERE b.x > 0
//
// The rule flatten_semi_join applies where no left row can match twice:
//
//   Before: FROM a SEMI JOIN b ON b.id = a.k
//   After:  FROM a JOIN b ON b.id = a.k   -- if b.id is unique
//
// Among the other changes, a mark join that is filtered on its mark becomes a semi or an anti join,
// and a left join that is filtered for its unmatched rows becomes an anti join.
//
// `predicates` will filter the join's output, and those that the new join enforces are removed from
// the list. A row with a NULL in one of `nulls_discarded` is dropped above the join. Returns the
// node itself, another join, or a projection over one.
const LogicalNode* strengthen_join(PlanContext& context, const LogicalNode* join,
                                   ExprVector& predicates, const ColumnSet& nulls_discarded);

}  // namespace sextant
