#pragma once

#include "optimizer/catalog/statistics.h"

namespace sextant {

// The statistics of two sets of one table's rows taken together, observed when the later of them
// was. Both have a row count. What only one of them knows of a column is assumed to hold for the
// other's rows too. Reports are left to the caller, and the source is that of `b`.
TableStatistics merge(const TableStatistics& a, const TableStatistics& b);

// What a table of so many rows is like if those that were seen are typical of it.
TableStatistics extrapolate(const TableStatistics& seen, double rows);

}  // namespace sextant
