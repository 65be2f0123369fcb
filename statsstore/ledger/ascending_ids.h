#pragma once

#include "optimizer/catalog/statistics.h"

namespace sextant {

// Marks as advancing the integer columns that, in the sample, rise in step with a time or with a
// unique id, as the number of a batch or an invoice does. So one observation is enough for them.
void find_ascending_ids(const Table& table, TableStatistics& statistics);

}  // namespace sextant
