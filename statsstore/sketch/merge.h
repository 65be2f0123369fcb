#pragma once

#include "optimizer/catalog/statistics.h"

namespace sextant {

// Returns the statistics of the union of two disjoint sets of one table's rows. Both inputs must
// have a row count. What only one input says of a column is assumed to hold for the other's rows
// too: if `a` has 10 NULLs in 100 rows, and `b` has 300 rows and does not describe the column, the
// result has 40 NULLs. The result takes the later `observed_at` and the `source` of `b`, and has no
// `report`.
TableStatistics merge(const TableStatistics& a, const TableStatistics& b);

// Scales `seen` up to a table of `rows` rows, assuming that the rows seen are typical of it.
TableStatistics extrapolate(const TableStatistics& seen, double rows);

}  // namespace sextant
