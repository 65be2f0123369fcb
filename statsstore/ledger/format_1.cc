#include "statsstore/ledger/format_1.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>

#include "statsstore/ledger/entries.h"
#include "statsstore/ledger/table_counts.h"
#include "statsstore/ledger/trend.h"

namespace sextant {
namespace {

using OldPart = LedgerRecord::Part;

double rows_of_format_1(const LedgerRecord& ledger) {
  double rows = ledger.unseen_rows();
  for (const auto& [name, part] : ledger.parts()) rows += part.rows() + part.unseen_rows();
  return std::max(rows, 0.0);
}

void retell_part(Records& records, PartLog& log, TableCounts& counts, const std::string& name,
                 const OldPart& part) {
  const auto next_moment = [&](int64_t at) { return make_moment(at, records.next_number()); };
  if (!part.empty()) {
    const std::string record = absl::StrCat(kFormat1Records, name);
    const TableStatistics summary = records.read_summary(record);
    const Moment replaced = next_moment(std::min(part.replaced_at(), part.observed_at()));
    const Moment latest = next_moment(part.observed_at());
    const bool is_count = is_row_count(summary);
    LogEntry entry = is_count ? count_entry(PushMode::Replace, count_of(summary, latest))
                              : summary_entry(PushMode::Replace, records.table(), summary, latest);
    if (is_count) {
      records.erase(record);
    } else {
      entry.set_summary(record);
      // The old summary includes any appends since the part was last replaced, so the entry spans
      // that whole period.
      *entry.mutable_replaced() = replaced;
      *entry.mutable_tally()->mutable_earliest() = replaced;
      *entry.mutable_tally()->mutable_revised() = replaced;
    }
    counts.note_push(replaced);
    log.add(std::move(entry), nullptr);
  } else if (!part.has_counted_at() || part.observed_at() != INT64_MIN) {
    log.add(drop_entry(next_moment(part.observed_at())), nullptr);
  }
  if (part.has_counted_at()) {
    const Moment moment = next_moment(std::max(part.counted_at(), part.observed_at()));
    counts.note_push(moment);
    log.add(count_entry(PushMode::Append, count_of({.rows = part.unseen_rows()}, moment)), nullptr);
  }
  log.set_stamp(part.stamp());
}

}  // namespace

bool has_format_1(const LedgerRecord& ledger) {
  return ledger.last_number() == 0 && (!ledger.parts().empty() || !ledger.published().empty());
}

std::optional<RowReport> report_of_format_1(const LedgerRecord& ledger,
                                            const TableStatistics& total) {
  std::optional<int64_t> counted_at;
  if (ledger.has_counted_at()) counted_at = ledger.counted_at();
  for (const auto& [name, part] : ledger.parts()) {
    if (part.has_counted_at()) counted_at = std::max(counted_at, std::optional(part.counted_at()));
  }
  const double rows = rows_of_format_1(ledger);
  if (!counted_at || (*counted_at <= total.observed_at && rows == total.rows)) return {};
  return RowReport{rows, std::max(*counted_at, total.observed_at)};
}

std::vector<PartEntry> parts_of_format_1(const LedgerRecord& ledger) {
  std::vector<PartEntry> parts;
  for (const auto& [name, part] : ledger.parts()) {
    if (part.empty() && !part.has_counted_at()) continue;
    parts.push_back({name, part.rows() + part.unseen_rows(),
                     part.empty() ? part.counted_at() : part.observed_at(), part.stamp()});
  }
  return parts;
}

void upgrade_format_1(Records& records, PartTree& tree) {
  LedgerRecord& ledger = records.ledger();
  const LedgerRecord old = ledger;
  ledger.clear_parts();
  ledger.clear_replaced_at();
  ledger.clear_unseen_rows();
  ledger.clear_counted_at();
  const uint64_t first_number = records.next_number();
  if (old.replaced_at() != 0)
    *ledger.mutable_replaced() = make_moment(old.replaced_at(), first_number);

  TableCounts counts(ledger, tree);
  const std::map<std::string, OldPart> parts(old.parts().begin(), old.parts().end());
  for (const auto& [name, part] : parts) {
    tree.edit(name, [&](PartLog& log) { retell_part(records, log, counts, name, part); });
  }
  if (old.has_counted_at()) {
    // The old row total already includes the appends since the count. The new count is dated after
    // them, so that they are not added twice.
    const int64_t at = std::max(old.counted_at(), tree.root().tally().latest().at());
    counts.add(count_of({.rows = rows_of_format_1(old)}, make_moment(at, records.next_number())));
  }
  if (const auto& total = records.table().statistics) {
    LedgerRecord::Sighting sighting;
    *sighting.mutable_moment() = make_moment(total->observed_at, records.next_number());
    add_sighting(records, std::move(sighting), *total);
  }
}

}  // namespace sextant
