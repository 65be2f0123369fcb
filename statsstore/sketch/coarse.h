#pragma once

#include "optimizer/catalog/statistics.h"

namespace sextant {

// A value that at least so many rows share tells of none of them.
inline constexpr double kManyRows = 10;

// The statistics without anything that singles out a row. Estimates give away what they are made
// from: with a sample, those of `id = 7 AND salary > X` for a few X spell out one person's salary.
//
// What stays is the counts, the bounds of columns that have many values, the values that many rows
// share, and the rough shape of the rest.
TableStatistics coarsened(const TableStatistics& statistics);

}  // namespace sextant
