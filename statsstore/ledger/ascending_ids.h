#pragma once

#include "optimizer/catalog/statistics.h"

namespace sextant {

// Marks an integer column as advancing if, in the sample, it rises together with a time column or a
// unique id, as an invoice number rises with the invoice date. Other trends take two observations
// of the table to detect, but this takes only one.
void find_ascending_ids(const Table& table, TableStatistics& statistics);

}  // namespace sextant
