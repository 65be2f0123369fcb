#pragma once

#include "optimizer/catalog/statistics.h"

namespace sextant {

// A value that at least this many rows share is taken to reveal nothing about any one of them.
inline constexpr double kManyRows = 10;

// Returns the statistics without anything that singles out a row. Estimates reveal the data that
// they are made from: with a row sample, the estimates of `id = 7 AND salary > X` for a few values
// of X would give away one person's salary.
//
// The result keeps the counts, the bounds of columns with at least kManyRows non-NULL rows, the
// values that kManyRows rows share, and a blurred histogram of the other values.
TableStatistics coarsened(const TableStatistics& statistics);

}  // namespace sextant
