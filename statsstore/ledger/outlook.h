#pragma once

#include <optional>

#include "statsstore/ledger/table_counts.h"

// Derives the statistics that plans use. They depend only on the table's parts, its row counts
// (table_counts.h) and its sightings (trend.h).

namespace sextant {

// `merged` is the summary of all the parts, if there is one.
TableStatistics make_total(const Records& records, const TableCounts& counts,
                           std::optional<TableStatistics> merged);

// The outlook is what make_total() adds to a stored summary: the observation time, the columns'
// trends and the latest row count. Storing it separately avoids writing the summary again.
LedgerRecord::Outlook outlook_of(const TableStatistics& total);
void apply_outlook(const LedgerRecord::Outlook& outlook, TableStatistics& summary);

}  // namespace sextant
