#pragma once

#include "optimizer/catalog/statistics.h"

namespace sextant {

// Compares two observations of a table, and notes in the later which time columns advance. `whole`
// says that it was made from all the rows at once; otherwise some may have come from a backfill.
void observe_trends(const Table& table, const TableStatistics& before, TableStatistics& after,
                    bool whole);

// Whether the part lies behind the head of every time column that is taken to advance. Then it says
// nothing of what has arrived there since.
bool is_backfill(const Table& table, const TableStatistics& total, const TableStatistics& part);

}  // namespace sextant
