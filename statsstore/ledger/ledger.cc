#include "statsstore/ledger/ledger.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "optimizer/catalog/definition.h"
#include "optimizer/catalog/row_sample.h"
#include "optimizer/types/error.h"
#include "statsstore/ledger/entries.h"
#include "statsstore/ledger/format_1.h"
#include "statsstore/ledger/outlook.h"
#include "statsstore/ledger/trend.h"
#include "statsstore/sketch/merge.h"
#include "statsstore/sketch/row_sampler.h"
#include "statsstore/sketch/table_sketch.h"

namespace sextant {
namespace {

constexpr size_t kMaxLabelBytes = 1024;
// The summaries of appends are stored separately, so that a late push can be placed among them.
// Past this many bytes for one table, the oldest are merged.
constexpr uint64_t kMostSpareBytes = uint64_t{256} << 20U;

void check_labels(std::initializer_list<std::string_view> labels) {
  if (std::ranges::max(labels, {}, &std::string_view::size).size() <= kMaxLabelBytes) return;
  throw Error(ErrorCode::InvalidArgument,
              absl::StrCat(
                  "a partition's name, an idempotency key, a stamp and a source each have at most ",
                  kMaxLabelBytes, " bytes"));
}

[[noreturn]] void refuse_changed_part() {
  throw Error(ErrorCode::Aborted, "another request changed the table's statistics; try again");
}

void check_push(const Push& push) {
  const auto refuse = [](const std::string& why) { throw Error(ErrorCode::InvalidArgument, why); };
  check_labels({push.partition, push.idempotency_key, push.statistics.source, push.source_version});
  if (push.mode == PushMode::Drop) {
    if (push.partition.empty()) refuse("name the partition to drop");
  } else if (!push.statistics.rows) {
    if (push.mode == PushMode::Append || !push.partition.empty()) {
      refuse("the statistics of an append or of a partition need `rows`");
    }
    if (!describes_columns(push.statistics) && !push.statistics.bytes) {
      refuse("the statistics are empty: give at least `rows`");
    }
  }
}

// Returns the time beyond which stored pushes count as misdated, and are moved back before a push
// that was observed `at`. A date slightly ahead may only come from a fast clock, so it gives way
// only to a push that is nearer to the present. At 12:00, a push observed at 11:50 overrides one
// dated 12:30, but not one dated 12:05.
int64_t horizon_for(int64_t at, int64_t clock) {
  if (at > clock + kClockSkewMicros) return INT64_MAX;
  return clock + (at > clock || at < clock - kClockSkewMicros ? kClockSkewMicros : clock - at);
}

// The names of the records that hold the summaries of pushes, of parts and of branches.
absl::flat_hash_set<std::string> summary_records(PartTree& parts) {
  absl::flat_hash_set<std::string> names;
  parts.for_each_link([&](const PartLink& link) {
    if (!link.stale()) names.insert(link.summary());
  });
  parts.edit_where([](const Tally& /*any*/) { return true; },
                   [&](const PartLog& log) {
                     for (std::string& name : log.summaries()) names.insert(std::move(name));
                   });
  names.erase("");
  return names;
}

// One change to a table's statistics.
class Ledger {
 public:
  Ledger(const Store& store, Transaction& transaction, const Table& table)
      : transaction_(transaction),
        table_(transaction.current(table)),
        records_(store, *table_),
        ledger_(records_.ledger()),
        parts_(records_),
        counts_(ledger_, parts_) {
    if (!have_same_ids(table, *table_) ||
        !std::ranges::equal(table.columns, table_->columns, {}, &Column::type, &Column::type)) {
      throw Error(ErrorCode::Aborted, "another request changed the table's columns; try again");
    }
  }

  PushOutcome push(Push push, int64_t clock) {
    check_push(push);
    admit(push.statistics);
    const std::string& key = push.idempotency_key;
    if (!key.empty() && records_.has_seen_key(key)) return PushOutcome::Repeated;
    const bool rowless = table_->statistics && !table_->statistics->rows;
    upgrade();
    const int64_t at = push.statistics.observed_at;
    bring_back({.horizon = horizon_for(at, clock), .target = at});

    const bool applied = enter(push, next_moment(at));
    if (applied && rowless && push.mode == PushMode::Append && push.partition.empty() &&
        !is_row_count(push.statistics)) {
      throw Error(ErrorCode::FailedPrecondition,
                  absl::StrCat("nothing can be added to the statistics of table \"",
                               display_name(table_->name), "\", which have no row count"));
    }
    if (applied && !key.empty()) records_.remember_key(key);
    const bool counts = push.mode != PushMode::Drop && is_row_count(push.statistics);
    if (applied && (!counts || !push.source_version.empty()))
      ledger_.set_source_version(push.source_version);
    keep_within_limits();
    publish();
    return applied ? PushOutcome::Applied : PushOutcome::Late;
  }

  void replace_all(TableStatistics summary) {
    erase_all_parts();
    const Moment moment = next_moment(summary.observed_at);
    if (table_->statistics) observe_trends(*table_, *table_->statistics, summary, true);
    parts_.edit("", [&](PartLog& log) {
      log.add(summary_entry(PushMode::Replace, *table_, summary, moment), &summary);
    });
    start_afresh(moment, summary);
    publish(std::move(summary));
  }

  void put_parts(std::vector<PartSummary> parts) {
    upgrade();
    // Plans keep using the old statistics until finish_parts(). The record that holds them may be
    // about to change, so they are copied to the total's record.
    if (table_->statistics && ledger_.published() != kTotalRecord) {
      records_.write_summary(kTotalRecord, *table_->statistics);
      ledger_.set_published(kTotalRecord);
    }
    if (table_->statistics) *ledger_.mutable_outlook() = outlook_of(*table_->statistics);
    for (PartSummary& part : parts) {
      check_labels({part.name, part.stamp, part.statistics.source});
      if (!part.statistics.rows)
        throw Error(ErrorCode::InvalidArgument, "the statistics of a part need `rows`");
      admit(part.statistics);
      put_part(part);
    }
    // Twice the limit is allowed, because the old parts remain until finish_parts() drops them.
    if (parts_.root().tally().parts() > 2 * kMaxPartitions) refuse_more_parts();
    if (!parts.empty()) parts_.merge_changes_beside(parts.back().name);
    ledger_.set_unfinished(true);
    ledger_.clear_source_version();
    records_.commit(transaction_);
  }

  void finish_parts(const PartStamps& stamps, const std::string& source_version, int64_t now) {
    check_labels({source_version});
    if (stamps.size() > kMaxPartitions) refuse_more_parts();
    upgrade();
    bring_back({.horizon = now, .target = now});
    keep_only(stamps);
    if (stamps.empty()) {
      PartSummary nothing{.statistics = TableSketch(*table_).summary()};
      nothing.statistics.observed_at = now;
      if (table_->statistics) nothing.statistics.source = table_->statistics->source;
      put_part(nothing);
    }
    std::optional<TableStatistics> total = summary_of_parts();
    TableStatistics seen = total.value_or(
        TableStatistics{.columns = std::vector<ColumnStatistics>(table_->columns.size())});
    seen.observed_at = now;
    if (table_->statistics) observe_trends(*table_, *table_->statistics, seen, true);
    start_afresh(next_moment(now), seen);
    ledger_.set_source_version(source_version);
    publish(std::move(total));
  }

  void follow_declaration(const DeclarationChange& change) {
    const bool has_unwanted_samples =
        !table_->statistics_policy.samples && (ledger_.has_samples() || has_format_1(ledger_));
    const bool affects_summaries =
        table_->statistics && (change.has_other_columns || !change.dropped_parts.empty());
    if (!has_unwanted_samples && !affects_summaries) return;
    upgrade();
    for (const std::string& name : change.dropped_parts) {
      parts_.edit(name, [&](PartLog& log) {
        // The partition is no longer declared, so the drop must win even over statistics dated in
        // the future.
        log.redate({.horizon = change.now, .target = change.now});
        log.add(drop_entry(next_moment(change.now)), nullptr);
      });
    }
    if (has_unwanted_samples) remove_samples();
    // Stored summaries identify columns by id, so after a change of columns they only need to be
    // read and published again.
    has_news_ |= change.has_other_columns;
    keep_within_limits();
    publish();
  }

 private:
  void admit(TableStatistics& statistics) const {
    validate(statistics, *table_);
    if (statistics.sample)
      statistics.sample =
          table_->statistics_policy.samples ? fit_sample(*statistics.sample) : nullptr;
  }

  void put_part(PartSummary& part) {
    const Moment moment = next_moment(part.statistics.observed_at);
    counts_.note_push(moment);
    parts_.edit(part.name, [&](PartLog& log) {
      if (!part.stamp.empty() && log.stamp() == part.stamp) return;
      if (!part.extended_stamp.empty()) {
        if (log.stamp() != part.extended_stamp) refuse_changed_part();
        part.statistics = merge(records_.read_summary(log.summaries().front()), part.statistics);
      }
      log.clear();
      log.add(summary_entry(PushMode::Replace, *table_, part.statistics, moment), &part.statistics);
      log.set_stamp(part.stamp);
    });
  }

  void keep_only(const PartStamps& stamps) {
    std::vector<std::string> gone;
    size_t found = 0;
    parts_.for_each_link([&](const PartLink& link) {
      if (link.branch() != 0) return;
      const auto wanted = stamps.find(link.name());
      if (wanted == stamps.end()) {
        gone.push_back(link.name());
      } else if (wanted->second == link.stamp()) {
        ++found;
      }
    });
    if (found != stamps.size()) refuse_changed_part();
    for (const std::string& name : gone) parts_.edit(name, [](PartLog& log) { log.clear(); });
  }

  // Rewrites every summary. That removes the samples, because read_summary() omits them once the
  // table's policy forbids them.
  void remove_samples() {
    parts_.merge_changes();
    for (const std::string& name : summary_records(parts_)) {
      records_.write_summary(name, records_.read_summary(name));
    }
    ledger_.set_has_samples(false);
    has_news_ = true;
  }

  [[noreturn]] void refuse_more_parts() const {
    throw Error(ErrorCode::ResourceExhausted,
                absl::StrCat("table \"", display_name(table_->name), "\" has ", kMaxPartitions,
                             " partitions, which is the most; use coarser ones"));
  }

  Moment next_moment(int64_t at) { return make_moment(at, records_.next_number()); }

  void upgrade() {
    if (!has_format_1(ledger_)) return;
    upgrade_format_1(records_, parts_);
    has_news_ = true;
  }

  // Moves back the stored pushes that are dated in the future. Otherwise every correctly dated push
  // would count as older than them, and be ignored.
  void bring_back(Redating redating) {
    const Moment& replaced = ledger_.replaced();
    if (has_happened(replaced) && !redating.moves(replaced)) {
      redating.target = std::max(redating.target, replaced.at());
    }
    const auto is_ahead = [&](const Tally& tally) { return redating.moves(tally.latest()); };
    const bool count_is_ahead =
        !ledger_.counts().empty() && redating.moves(ledger_.counts().rbegin()->moment());
    if (!is_ahead(parts_.root().tally()) && !redating.moves(replaced) && !count_is_ahead) return;
    if (ledger_.has_replaced()) redating.apply(*ledger_.mutable_replaced());
    parts_.edit_where(is_ahead, [&](PartLog& log) { log.redate(redating); });
    counts_.redate(redating);
    forget_sightings(records_, [&](const Moment& moment) { return redating.moves(moment); });
  }

  // Records the push at `moment`. Returns false if later pushes have already superseded it.
  bool enter(const Push& push, const Moment& moment) {
    const TableStatistics& statistics = push.statistics;
    const bool drops = push.mode == PushMode::Drop;
    const bool counts = !drops && is_row_count(statistics);
    const bool whole = push.mode == PushMode::Replace && push.partition.empty();
    if (!drops && !counts) {
      LedgerRecord::Sighting sighting;
      *sighting.mutable_moment() = moment;
      if (!whole) sighting.set_part(push.partition);
      sighting.set_appended(push.mode == PushMode::Append);
      add_sighting(records_, std::move(sighting), statistics);
    }
    if (precedes(moment, ledger_.replaced())) return false;
    bool applied = false;
    if (whole && counts) {
      applied = counts_.add(count_of(statistics, moment));
    } else {
      if (!drops) counts_.note_push(moment);
      if (whole) forget_before(moment);
      LogEntry entry = drops ? drop_entry(moment) : entry_for(push, moment);
      parts_.edit(push.partition, [&](PartLog& log) {
        applied = log.add(std::move(entry), drops || counts ? nullptr : &statistics);
      });
      if (applied && push.mode == PushMode::Append)
        counts_.note_added_rows(moment, *statistics.rows);
    }
    return applied;
  }

  LogEntry entry_for(const Push& push, const Moment& moment) const {
    return is_row_count(push.statistics)
               ? count_entry(push.mode, count_of(push.statistics, moment))
               : summary_entry(push.mode, *table_, push.statistics, moment);
  }

  void forget_before(const Moment& moment) {
    *ledger_.mutable_replaced() = moment;
    ledger_.set_unfinished(false);
    counts_.forget_before(moment);
    parts_.edit_where([&](const Tally& tally) { return precedes(tally.earliest(), moment); },
                      [&](PartLog& log) { log.forget_before(moment); });
  }

  // Deletes the parts' records without reading them, so it works even after columns have changed
  // type.
  void erase_all_parts() {
    for (const std::string_view prefix :
         {kBranchRecords, kPushRecords, kSummaryRecords, kSumRecords, kFormat1Records}) {
      transaction_.delete_records(table_->id, prefix);
    }
    ledger_.clear_root();
    ledger_.clear_parts();
    ledger_.clear_replaced_at();
    ledger_.clear_unseen_rows();
    ledger_.clear_counted_at();
  }

  // Discards the earlier counts and sightings, whatever their dates, because the server itself has
  // just summarised all the rows.
  void start_afresh(const Moment& moment, const TableStatistics& summary) {
    *ledger_.mutable_replaced() = moment;
    ledger_.set_unfinished(false);
    ledger_.clear_counts();
    ledger_.clear_source_version();
    counts_.note_push(moment);
    forget_sightings(records_, [](const Moment& /*any*/) { return true; });
    LedgerRecord::Sighting sighting;
    *sighting.mutable_moment() = moment;
    add_sighting(records_, std::move(sighting), summary);
    has_news_ = true;
  }

  void keep_within_limits() {
    const auto tally = [&]() -> const Tally& { return parts_.root().tally(); };
    if (tally().parts() > kMaxPartitions && tally().parts() > parts_before_) refuse_more_parts();
    while (tally().spare_bytes() > kMostSpareBytes) {
      const uint64_t oldest = tally().oldest_spare().number();
      parts_.edit_where([&](const Tally& each) { return each.oldest_spare().number() == oldest; },
                        [](PartLog& log) { log.settle(); });
    }
    while (tally().drops() > kMaxPartitions) {
      const uint64_t oldest = tally().oldest_drop().number();
      parts_.edit_where([&](const Tally& each) { return each.oldest_drop().number() == oldest; },
                        [](PartLog& log) { log.clear(); });
    }
  }

  std::optional<TableStatistics> summary_of_parts() {
    std::optional<TableStatistics> merged = parts_.merge_changes();
    if (merged || parts_.root().summary().empty()) return merged;
    return records_.read_summary(parts_.root().summary());
  }

  void publish() { publish(summary_of_parts()); }

  void publish(std::optional<TableStatistics> merged) {
    if (!has_happened(ledger_.first()) && ledger_.counts().empty() && !table_->statistics) {
      records_.commit(transaction_);  // nothing but drops so far
      return;
    }
    const std::string record =
        merged && counts_.base() == nullptr ? parts_.root().summary() : std::string(kTotalRecord);
    TableStatistics total = make_total(records_, counts_, std::move(merged));
    const LedgerRecord::Outlook outlook = outlook_of(total);
    const TableStatistics* before = table_->statistics.get();
    const bool changed = has_news_ || parts_.has_new_summaries() || before == nullptr ||
                         record != ledger_.published() ||
                         outlook.SerializeAsString() != ledger_.outlook().SerializeAsString() ||
                         std::tie(total.bytes, total.row_width, total.source) !=
                             std::tie(before->bytes, before->row_width, before->source);
    if (changed) {
      if (record == kTotalRecord) {
        records_.write_summary(kTotalRecord, total);
      } else if (ledger_.published() == kTotalRecord) {
        records_.erase(kTotalRecord);
      }
      ledger_.set_published(record);
      *ledger_.mutable_outlook() = outlook;
      ledger_.set_revision(ledger_.revision() + 1);
      total.revision = ledger_.revision();
      transaction_.set_statistics(*table_,
                                  std::make_shared<const TableStatistics>(std::move(total)));
    }
    records_.commit(transaction_);
  }

  Transaction& transaction_;
  std::shared_ptr<const Table> table_;
  Records records_;
  LedgerRecord& ledger_;
  PartTree parts_;
  TableCounts counts_;
  uint32_t parts_before_ = ledger_.root().tally().parts();
  bool has_news_ = false;  // forces a new revision, for changes that publish() cannot detect
};

PartList parts_in(Records& records) {
  PartList list{.unfinished = records.ledger().unfinished()};
  if (has_format_1(records.ledger())) list.parts = parts_of_format_1(records.ledger());
  PartTree(records).for_each_link([&](const PartLink& link) {
    const Tally& tally = link.tally();
    if (link.branch() != 0 || tally.parts() == 0) return;
    const Moment& seen =
        has_happened(tally.summarised()) ? tally.summarised() : tally.count().moment();
    list.parts.push_back({link.name(), tally.rows(), seen.at(), link.stamp()});
  });
  std::ranges::sort(list.parts, {}, &PartEntry::name);
  return list;
}

}  // namespace

PushOutcome apply_push(const Store& store, Transaction& transaction, const Table& table, Push push,
                       int64_t clock) {
  return Ledger(store, transaction, table).push(std::move(push), clock);
}

void put_statistics(const Store& store, Transaction& transaction, const Table& table,
                    TableStatistics statistics) {
  Ledger(store, transaction, table).replace_all(std::move(statistics));
}

void put_count(const Store& store, Transaction& transaction, const Table& table, RowReport count) {
  apply_push(store, transaction, table,
             {.statistics = {.rows = count.rows, .observed_at = count.at}}, count.at);
}

void follow_declaration(const Store& store, Transaction& transaction, const Table& table,
                        const DeclarationChange& change) {
  Ledger(store, transaction, table).follow_declaration(change);
}

void put_parts(const Store& store, Transaction& transaction, const Table& table,
               std::vector<PartSummary> parts) {
  Ledger(store, transaction, table).put_parts(std::move(parts));
}

void finish_parts(const Store& store, Transaction& transaction, const Table& table,
                  const PartStamps& stamps, const std::string& source_version, int64_t now) {
  Ledger(store, transaction, table).finish_parts(stamps, source_version, now);
}

std::string source_version_of(const Store& store, const Table& table) {
  return Records(store, table).ledger().source_version();
}

// This takes no lock, so a concurrent change may remove a branch just before it is read. That looks
// like damage, so it tries again if the ledger has changed.
PartList list_parts(const Store& store, const Table& table) {
  for (;;) {
    Records records(store, table);
    try {
      return parts_in(records);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::DataLoss || !records.is_outdated()) throw;
    }
  }
}

void restore_statistics(const Store& store, Table& table) {
  const Records records(store, table);
  const LedgerRecord& ledger = records.ledger();
  if (ledger.published().empty()) return;
  TableStatistics statistics = records.read_summary(ledger.published());
  if (has_format_1(ledger)) {
    statistics.report = report_of_format_1(ledger, statistics);
  } else {
    apply_outlook(ledger.outlook(), statistics);
  }
  statistics.revision = ledger.revision();
  table.statistics = std::make_shared<const TableStatistics>(std::move(statistics));
}

// The changes that this makes to `records` are never committed.
void check_statistics(const Store& store, const Table& table) {
  Records records(store, table);
  PartTree parts(records);
  if (has_format_1(records.ledger())) upgrade_format_1(records, parts);
  for (const std::string& name : summary_records(parts)) records.read_summary(name);
  TableStatistics blank{.columns = std::vector<ColumnStatistics>(table.columns.size())};
  set_trends(records, blank);
}

}  // namespace sextant
