#include "statsstore/ledger/outlook.h"

#include <algorithm>
#include <utility>

#include "statsstore/ledger/ascending_ids.h"
#include "statsstore/ledger/trend.h"
#include "statsstore/sketch/merge.h"

namespace sextant {
namespace {

// Statistics for `rows` rows, of which nothing is known but the row width and bytes per row of
// `count`.
TableStatistics counted_statistics(const Table& table, const PushedCount& count, double rows) {
  TableStatistics statistics{.rows = rows,
                             .observed_at = count.moment().at(),
                             .columns = std::vector<ColumnStatistics>(table.columns.size()),
                             .source = count.source()};
  if (count.has_row_width()) statistics.row_width = count.row_width();
  if (count.has_bytes())
    statistics.bytes = count.bytes() * (count.rows() > 0 ? rows / count.rows() : 1);
  return statistics;
}

const PushedCount& later_count(const PushedCount& a, const PushedCount* b) {
  return b != nullptr && precedes(a.moment(), b->moment()) ? *b : a;
}

}  // namespace

TableStatistics make_total(const Records& records, const TableCounts& counts,
                           std::optional<TableStatistics> merged) {
  const Table& table = records.table();
  const Tally& tally = records.ledger().root().tally();
  const PushedCount& count = later_count(tally.count(), counts.current());
  const double rows = std::max(0.0, counts.rows());
  if (!merged) {
    TableStatistics total = counted_statistics(table, later_count(count, counts.base()), rows);
    if (has_happened(tally.revised()))
      total.observed_at = std::max(total.observed_at, tally.revised().at());
    return total;
  }

  TableStatistics total = std::move(*merged);
  if (const PushedCount* base = counts.base()) {
    total = merge(counted_statistics(table, *base, base->rows()), total);
  }
  set_trends(records, total);
  find_ascending_ids(table, total);
  date_by_heads(table, tally, total);
  const Moment& replaced = records.ledger().replaced();
  if (has_happened(replaced)) total.observed_at = std::max(total.observed_at, replaced.at());
  total.report.reset();
  const int64_t counted_at = count.moment().at();
  if (has_happened(count.moment()) && (counted_at > total.observed_at || rows != total.rows)) {
    total.report = {rows, std::max(counted_at, total.observed_at), counts.current() != nullptr};
  }
  return total;
}

LedgerRecord::Outlook outlook_of(const TableStatistics& total) {
  LedgerRecord::Outlook outlook;
  outlook.set_rows(total.rows.value_or(0));
  outlook.set_observed_at(total.observed_at);
  for (const ColumnStatistics& column : total.columns)
    outlook.add_trends(std::to_underlying(column.trend));
  if (total.report) {
    outlook.set_reported_rows(total.report->rows);
    outlook.set_reported_at(total.report->at);
    outlook.set_report_is_net(total.report->is_net);
  }
  return outlook;
}

void apply_outlook(const LedgerRecord::Outlook& outlook, TableStatistics& summary) {
  summary.observed_at = outlook.observed_at();
  for (size_t i = 0; i < summary.columns.size() && std::cmp_less(i, outlook.trends_size()); ++i) {
    summary.columns[i].trend = static_cast<Trend>(outlook.trends(static_cast<int>(i)));
  }
  if (outlook.has_reported_rows())
    summary.report = {outlook.reported_rows(), outlook.reported_at(), outlook.report_is_net()};
}

}  // namespace sextant
