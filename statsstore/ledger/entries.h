#pragma once

#include "statsstore/ledger/ledger.h"
#include "statsstore/ledger/part_log.h"

// Converts pushes into entries for a PartLog.

namespace sextant {

bool describes_columns(const TableStatistics& statistics);
// Whether the statistics give a row count and describe no column.
bool is_row_count(const TableStatistics& statistics);
PushedCount count_of(const TableStatistics& statistics, const Moment& moment);

// `mode` must be Replace or Append.
LogEntry summary_entry(PushMode mode, const Table& table, const TableStatistics& summary,
                       const Moment& moment);
LogEntry count_entry(PushMode mode, const PushedCount& count);
LogEntry drop_entry(const Moment& moment);

}  // namespace sextant
