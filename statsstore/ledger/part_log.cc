#include "statsstore/ledger/part_log.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include "statsstore/sketch/merge.h"

namespace sextant {
namespace {

constexpr size_t kMostLogEntries = 1024;

bool replaces(const LogEntry& entry) { return has_happened(entry.replaced()); }
bool recounts(const LogEntry& entry) { return has_happened(entry.recounted()); }
bool has_rows(const LogEntry& entry) { return entry.tally().parts() > 0; }
bool has_summary(const LogEntry& entry) { return has_happened(entry.tally().summarised()); }

bool straddles(const LogEntry& entry, const Moment& moment) {
  return precedes(entry.tally().earliest(), moment) && precedes(moment, entry.tally().latest());
}

// Updates `sum` to have the effect of `sum` followed by `next`. The caller deals with their
// summaries.
void follow(LogEntry& sum, const LogEntry& next) {
  Tally& tally = *sum.mutable_tally();
  if (replaces(next)) {
    Tally after = next.tally();
    if (has_happened(tally.earliest())) *after.mutable_earliest() = tally.earliest();
    if (!has_happened(after.revised())) {  // a drop, which is a revision only if there were rows
      *after.mutable_revised() = has_rows(sum) ? next.replaced() : tally.revised();
    }
    tally = std::move(after);
    *sum.mutable_replaced() = next.replaced();
    *sum.mutable_recounted() = next.recounted();
    sum.set_rowless(next.rowless());
  } else if (sum.rowless() && has_summary(next)) {
    *tally.mutable_latest() = next.tally().latest();
  } else {
    add_tally(tally, next.tally());
    tally.set_parts(1);
    if (!recounts(next)) return;
    tally.set_rows(next.tally().rows());
    *sum.mutable_recounted() = next.recounted();
  }
}

}  // namespace

PartLog::PartLog(Records& records, PartLink& link) : records_(records), link_(link) {
  if (!has_happened(link.tally().latest())) return;
  store::v1::LedgerPart part;
  records.read(absl::StrCat(kPushRecords, link.name()), part);
  entries_.assign(part.entries().begin(), part.entries().end());
  summed_ = summaries();
}

std::vector<std::string> PartLog::summaries() const {
  std::vector<std::string> names;
  for (const LogEntry& entry : entries_) {
    if (!entry.summary().empty()) names.push_back(entry.summary());
  }
  return names;
}

bool PartLog::is_covered(const LogEntry& entry, size_t position) const {
  const Moment& moment = entry.tally().latest();
  const bool only_counts = !has_summary(entry) && !replaces(entry);
  return std::ranges::any_of(std::span(entries_).subspan(position), [&](const LogEntry& later) {
    return precedes(moment, later.replaced()) ||
           (only_counts && precedes(moment, later.recounted()));
  });
}

bool PartLog::add(LogEntry entry, const TableStatistics* summary) {
  const Moment moment = entry.tally().latest();
  const auto next = std::ranges::find_if(
      entries_, [&](const LogEntry& each) { return precedes(moment, each.tally().latest()); });
  auto position = static_cast<size_t>(next - entries_.begin());
  const bool covered = is_covered(entry, position);
  // A superseded push is ignored, unless the log has a drop. Then it is still recorded, because it
  // may show that the drop removed rows.
  if (covered && std::ranges::all_of(entries_, has_rows)) return false;
  if (next != entries_.end() && straddles(*next, moment)) {
    if (covered) return false;
    if (replaces(entry) || recounts(entry) || precedes(moment, next->recounted())) {
      refuse_as_too_old(records_.table());
    }
    *entry.mutable_tally()->mutable_latest() = next->tally().latest();
    ++position;
  }
  if (summary != nullptr && !covered) {
    entry.set_summary(absl::StrCat(kSummaryRecords, moment.number()));
    entry.set_summary_bytes(records_.write_summary(entry.summary(), *summary));
  }
  if (!covered) link_.clear_stamp();
  entries_.insert(entries_.begin() + static_cast<std::ptrdiff_t>(position), std::move(entry));
  edited_ = true;
  forget_covered();
  while (entries_.size() > kMostLogEntries) join_oldest();
  return !covered;
}

// Removes the entries that a later replacement, drop or recount supersedes. Before a drop, it keeps
// the latest entry that had rows, without its summary, and any drops since. They show when the part
// really lost its rows.
void PartLog::forget_covered() {
  std::vector<LogEntry> kept;
  bool replaced = false;
  bool recounted = false;
  bool drop_lacks_rows = false;
  for (LogEntry& entry : entries_ | std::views::reverse) {
    bool keep = true;
    if (replaced) {
      erase_summary(entry);
      keep = drop_lacks_rows;
      drop_lacks_rows = drop_lacks_rows && !has_rows(entry);
    } else if (replaces(entry)) {
      replaced = true;
      drop_lacks_rows = !has_happened(entry.tally().revised());
    } else {
      keep = !recounted || has_summary(entry);
      recounted = recounted || recounts(entry);
    }
    if (keep) kept.push_back(std::move(entry));
  }
  std::ranges::reverse(kept);
  entries_ = std::move(kept);
}

void PartLog::erase_summary(LogEntry& entry) {
  if (!entry.summary().empty()) records_.erase(entry.summary());
  entry.clear_summary();
  entry.clear_summary_bytes();
}

void PartLog::forget_before(const Moment& moment) {
  for (LogEntry& entry : entries_) {
    if (straddles(entry, moment) && precedes(entry.replaced(), moment))
      refuse_as_too_old(records_.table());
    if (precedes(entry.tally().latest(), moment)) erase_summary(entry);
  }
  std::erase_if(entries_,
                [&](const LogEntry& entry) { return precedes(entry.tally().latest(), moment); });
  edited_ = true;
}

void PartLog::clear() {
  for (LogEntry& entry : entries_) erase_summary(entry);
  entries_.clear();
  edited_ = true;
}

// The entries keep their order.
void PartLog::redate(Redating redating) {
  for (LogEntry& entry : entries_) {
    if (!redating.moves(entry.tally().earliest())) {
      redating.target = std::max(redating.target, entry.tally().earliest().at());
    }
    redating.apply(*entry.mutable_tally());
    redating.apply(*entry.mutable_replaced());
    redating.apply(*entry.mutable_recounted());
    redating.target = std::max(redating.target, entry.tally().latest().at());
  }
  edited_ = true;
}

// Merges the two oldest entries. The part's total summary was merged oldest first too, so it need
// not be computed again.
void PartLog::join_oldest() {
  update_sum();
  LogEntry& first = entries_[0];
  LogEntry& second = entries_[1];
  if (first.summary().empty()) {
    first.set_summary(second.summary());
    first.set_summary_bytes(second.summary_bytes());
  } else if (!second.summary().empty()) {
    if (!first.rowless()) {
      const TableStatistics both =
          merge(records_.read_summary(first.summary()), records_.read_summary(second.summary()));
      first.set_summary_bytes(records_.write_summary(first.summary(), both));
    }
    if (summed_.size() > 2) std::erase(summed_, second.summary());
    erase_summary(second);
  }
  follow(first, second);
  entries_.erase(entries_.begin() + 1);
  edited_ = true;
}

void PartLog::settle() {
  const size_t before = summaries().size();
  while (before > 1 && summaries().size() == before) join_oldest();
}

double PartLog::rows_added_after(const Moment& moment) const {
  double rows = 0;
  for (const LogEntry& entry : entries_) {
    if (straddles(entry, moment)) refuse_as_too_old(records_.table());
    if (precedes(moment, entry.tally().latest())) rows += entry.tally().rows();
  }
  return rows;
}

void PartLog::update_sum() {
  const std::vector<std::string> names = summaries();
  if (names == summed_) return;
  const std::string sum_record = absl::StrCat(kSumRecords, link_.name());
  if (names.size() <= 1) {
    if (summed_.size() > 1) records_.erase(sum_record);
    link_.set_summary(names.empty() ? "" : names[0]);
  } else {
    const bool extends =
        !summed_.empty() && std::ranges::mismatch(summed_, names).in1 == summed_.end();
    TableStatistics sum = records_.read_summary(extends ? link_.summary() : names[0]);
    for (const std::string& name : std::span(names).subspan(extends ? summed_.size() : 1)) {
      if (sum.rows) sum = merge(sum, records_.read_summary(name));
    }
    records_.write_summary(sum_record, sum);
    link_.set_summary(sum_record);
  }
  summed_ = names;
  sum_changed_ = true;
}

Tally PartLog::tally() const {
  LogEntry sum;
  for (const LogEntry& entry : entries_) follow(sum, entry);
  Tally tally = sum.tally();
  const auto is_stored = [](const LogEntry& entry) { return !entry.summary().empty(); };
  for (const LogEntry& spare : entries_ | std::views::filter(is_stored) | std::views::drop(1)) {
    if (tally.spare_bytes() == 0) *tally.mutable_oldest_spare() = spare.tally().latest();
    tally.set_spare_bytes(tally.spare_bytes() + spare.summary_bytes());
  }
  if (!entries_.empty() && !has_rows(sum)) {
    tally.set_drops(1);
    *tally.mutable_oldest_drop() = tally.latest();
  }
  return tally;
}

bool PartLog::save() {
  if (!edited_) return false;
  update_sum();
  *link_.mutable_tally() = tally();
  const std::string record = absl::StrCat(kPushRecords, link_.name());
  if (entries_.empty()) {
    records_.erase(record);
  } else {
    store::v1::LedgerPart part;
    part.mutable_entries()->Assign(entries_.begin(), entries_.end());
    records_.write(record, part);
  }
  return sum_changed_;
}

}  // namespace sextant
