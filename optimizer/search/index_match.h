#pragma once

#include <optional>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant {

// Checks that the index has every row that the query needs: those on which `conjuncts` hold and the
// columns of `non_null` are not NULL. An index WHERE total > 100 serves the conjunct total > 500,
// but not total > 50.
//
// Returns the predicate of a partial index, rewritten over the columns of `source`, or an empty
// list for any other index. Returns nothing if the index may lack some of the rows.
std::optional<ExprList> implied_predicate(PlanBuilder& builder, const TableRef& source,
                                          const Index& index, ExprList conjuncts,
                                          const ColumnSet& non_null = {});

// Makes a scan of the index, or returns nothing if the index is of no use. With an index on (a, b),
// a = 1 AND b > 2 AND c = 3 becomes an equality on a, a lower bound on b, and the filter c = 3.
// `used` gets the conditions that every fetched row satisfies before the filters are applied.
std::optional<IndexScan> match_index(PlanBuilder& builder, const TableRef& source,
                                     const Index& index, ExprList conjuncts, ExprVector& used);

}  // namespace sextant
