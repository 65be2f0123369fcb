#pragma once

#include "optimizer/catalog/statistics.h"

namespace sextant {

// Compares two observations of a table, and notes in the later which time columns advance. `whole`
// says that it was made from all the rows at once; otherwise some may have come from a backfill.
void observe_trends(const Table& table, const TableStatistics& before, TableStatistics& after,
                    bool whole);

}  // namespace sextant
