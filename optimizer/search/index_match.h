#pragma once

#include <optional>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant {

// The predicate of a partial index over the columns of `source`, or an empty list for any other
// index. Nothing unless the index has every row for which `conjuncts` hold and the columns of
// `non_null` have values.
std::optional<ExprList> implied_predicate(PlanBuilder& builder, const TableRef& source,
                                          const Index& index, ExprList conjuncts,
                                          const ColumnSet& non_null = {});

// Splits the conjuncts into those that the index answers and the rest, unless it is of no use.
// `used` gets the conditions that the fetched rows satisfy.
std::optional<IndexScan> match_index(PlanBuilder& builder, const TableRef& source,
                                     const Index& index, ExprList conjuncts, ExprVector& used);

}  // namespace sextant
