#include "statsstore/ledger/entries.h"

#include <algorithm>

namespace sextant {

bool describes_columns(const TableStatistics& statistics) {
  return !statistics.groups.empty() || statistics.sample ||
         std::ranges::any_of(statistics.columns, [](const ColumnStatistics& column) {
           return column.nulls || column.distinct || column.width || column.min || column.max ||
                  !column.frequent_values.empty() || !column.histogram.empty();
         });
}

bool is_row_count(const TableStatistics& statistics) {
  return statistics.rows && !describes_columns(statistics);
}

PushedCount count_of(const TableStatistics& statistics, const Moment& moment) {
  PushedCount count;
  *count.mutable_moment() = moment;
  count.set_rows(statistics.rows.value_or(0));
  if (statistics.bytes) count.set_bytes(*statistics.bytes);
  if (statistics.row_width) count.set_row_width(*statistics.row_width);
  count.set_source(statistics.source);
  return count;
}

LogEntry summary_entry(PushMode mode, const Table& table, const TableStatistics& summary,
                       const Moment& moment) {
  LogEntry entry;
  *entry.mutable_tally() = tally_of_summary(table, summary, moment);
  if (mode == PushMode::Replace) {
    *entry.mutable_replaced() = moment;
    *entry.mutable_tally()->mutable_revised() = moment;
    entry.set_rowless(!summary.rows);
  }
  return entry;
}

LogEntry count_entry(PushMode mode, const PushedCount& count) {
  LogEntry entry;
  *entry.mutable_tally() = tally_of_count(count);
  if (mode == PushMode::Replace) {
    *entry.mutable_recounted() = count.moment();
    *entry.mutable_tally()->mutable_revised() = count.moment();
  }
  return entry;
}

LogEntry drop_entry(const Moment& moment) {
  LogEntry entry;
  *entry.mutable_tally() = tally_of_drop(moment);
  *entry.mutable_replaced() = moment;
  return entry;
}

}  // namespace sextant
