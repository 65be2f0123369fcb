#include "statsstore/ledger/ledger.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/catalog/row_sample.h"
#include "optimizer/types/error.h"
#include "statsstore/ledger/records.h"
#include "statsstore/ledger/trend.h"
#include "statsstore/sketch/merge.h"
#include "statsstore/sketch/row_sampler.h"

namespace sextant {
namespace {

using Part = LedgerRecord::Part;

constexpr size_t kMaxLabelBytes = 1024;
constexpr int64_t kNever = INT64_MIN;

bool describes_columns(const TableStatistics& statistics) {
  return !statistics.groups.empty() || statistics.sample ||
         std::ranges::any_of(statistics.columns, [](const ColumnStatistics& column) {
           return column.nulls || column.distinct || column.width || column.min || column.max ||
                  !column.frequent_values.empty() || !column.histogram.empty();
         });
}

void check_push(const Push& push) {
  const auto refuse = [](const std::string& why) { throw Error(ErrorCode::InvalidArgument, why); };
  if (std::max({push.partition.size(), push.idempotency_key.size(),
                push.statistics.source.size()}) > kMaxLabelBytes) {
    refuse(absl::StrCat("a partition's name, an idempotency key and a source each have at most ",
                        kMaxLabelBytes, " bytes"));
  }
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

// One change to a table's statistics.
class Ledger {
 public:
  Ledger(const Store& store, Transaction& transaction, const Table& table)
      : store_(store),
        transaction_(transaction),
        table_(transaction.current(table)),
        record_(read_ledger(store, table)) {}

  PushOutcome push(Push push) {
    check_push(push);
    validate(push.statistics, *table_);
    if (push.statistics.sample) {
      push.statistics.sample =
          table_->statistics_policy.samples ? fit_sample(*push.statistics.sample) : nullptr;
    }
    const std::string& key = push.idempotency_key;
    if (!key.empty() && has_seen_key(store_, *table_, key)) return PushOutcome::Repeated;
    // A count is a report on the summary that there is, or else the first summary.
    const bool counts = push.mode != PushMode::Drop && push.statistics.rows &&
                        !describes_columns(push.statistics) && table_->statistics &&
                        describes_columns(*table_->statistics);
    if (push.statistics.observed_at < superseded_until(push, counts)) return PushOutcome::Late;
    if (!key.empty()) remember_key(store_, transaction_, *table_, record_, key);

    if (counts) {
      count(push);
    } else if (push.mode == PushMode::Drop) {
      drop(push.partition, push.statistics.observed_at);
    } else if (push.mode == PushMode::Append) {
      append(push.partition, push.statistics);
    } else if (push.partition.empty()) {
      replace_all(std::move(push.statistics),
                  table_->statistics ? table_->statistics->report : std::nullopt);
    } else {
      replace(push.partition, push.statistics);
    }
    return PushOutcome::Applied;
  }

  // The report still holds if it is newer than the summary.
  void replace_all(TableStatistics summary, std::optional<RowReport> report) {
    const int64_t at = summary.observed_at;
    transaction_.delete_records(table_->id, part_record(""));
    record_.clear_parts();
    record_.set_replaced_at(at);
    record_.set_unfinished(false);
    forget_table_count();
    store_part("", summary, {});
    if (report && report->at > at) count_table(report->rows, report->at);
    publish(std::move(summary), true);
  }

  void put_file(const std::string& name, const TableStatistics& summary, std::string stamp) {
    store_part(name, summary, std::move(stamp));
    record_.set_unfinished(true);
    transaction_.put_record(table_->id, kLedgerRecord, record_.SerializeAsString());
  }

  void finish_files(std::span<const std::string> names, int64_t now) {
    const absl::flat_hash_set<std::string_view> kept(names.begin(), names.end());
    for (const std::string& name : part_names()) {
      if (kept.contains(name)) {
        part(name).set_unseen_rows(0);
        part(name).clear_counted_at();
      } else {
        transaction_.delete_record(table_->id, part_record(name));
        record_.mutable_parts()->erase(name);
      }
    }
    forget_table_count();
    record_.set_unfinished(false);
    record_.set_replaced_at(now);
    TableStatistics total = total_of_parts({}, nullptr);
    total.observed_at = now;
    publish(std::move(total), true);
  }

  void drop_parts(std::span<const std::string> names, int64_t now) {
    for (const std::string& name : names) {
      if (record_.parts().contains(name)) drop(name, now);
    }
  }

  void put_count(RowReport count) {
    count_table(count.rows, count.at);
    announce(*table_->statistics);
  }

  // Reading a summary leaves its sample out.
  void apply_sample_policy() {
    if (table_->statistics_policy.samples || !table_->statistics || !table_->statistics->sample)
      return;
    for (const std::string& name : part_names()) {
      if (has_summary(name)) write_part(name, read_summary(store_, *table_, part_record(name)));
    }
    TableStatistics total = *table_->statistics;
    total.sample = nullptr;
    write_summary(transaction_, *table_, record_.published(), total);
    announce(std::move(total));
  }

 private:
  // Rows that were observed before this are covered by what is stored.
  int64_t superseded_until(const Push& push, bool counts) const {
    const bool appends = push.mode == PushMode::Append;
    const bool whole = push.partition.empty() && !appends;
    int64_t until = record_.parts().empty() ? kNever : record_.replaced_at();
    if (counts && record_.has_counted_at()) until = std::max(until, record_.counted_at());
    for (const auto& [name, part] : record_.parts()) {
      if (!whole && name != push.partition) continue;
      until = std::max(until, appends ? part.replaced_at() : part.observed_at());
      if (counts && !appends && part.has_counted_at()) until = std::max(until, part.counted_at());
    }
    return until;
  }

  std::vector<std::string> part_names() const {
    std::vector<std::string> names;
    for (const auto& [name, part] : record_.parts()) names.push_back(name);
    std::ranges::sort(names);
    return names;
  }

  bool has_summary(const std::string& name) const {
    const auto found = record_.parts().find(name);
    return found != record_.parts().end() && !found->second.empty();
  }

  // Makes it if it is missing, in place of the partition that was dropped longest ago if need be.
  Part& part(const std::string& name) {
    auto& parts = *record_.mutable_parts();
    if (parts.contains(name)) return parts[name];
    if (parts.size() >= kMaxPartitions) {
      const auto age = [](const auto& entry) {
        return std::pair(!entry.second.empty() || entry.second.has_counted_at(),
                         entry.second.observed_at());
      };
      const auto oldest = std::ranges::min_element(parts, {}, age);
      if (age(*oldest).first) {
        throw Error(ErrorCode::ResourceExhausted,
                    absl::StrCat("table \"", display_name(table_->name), "\" has ", kMaxPartitions,
                                 " partitions or files, which is the most; use coarser ones"));
      }
      parts.erase(oldest);
    }
    Part& added = parts[name];
    added.set_empty(true);
    added.set_observed_at(kNever);
    added.set_replaced_at(kNever);
    return added;
  }

  void store_part(const std::string& name, const TableStatistics& summary, std::string stamp) {
    Part& entry = part(name);
    const double counted = entry.rows() + entry.unseen_rows();
    if (entry.has_counted_at() && entry.counted_at() <= summary.observed_at)
      entry.clear_counted_at();
    entry.set_rows(summary.rows.value_or(0));
    entry.set_unseen_rows(entry.has_counted_at() ? counted - entry.rows() : 0);
    entry.set_observed_at(summary.observed_at);
    entry.set_replaced_at(summary.observed_at);
    entry.set_empty(false);
    entry.set_stamp(std::move(stamp));
    write_part(name, summary);
  }

  // Keeps a few times the part's share of the table's sample.
  void write_part(const std::string& name, TableStatistics summary) {
    if (summary.sample && summary.rows > 0) {
      const double share = *summary.rows / std::max(current_rows(record_), *summary.rows);
      const double rows = 256 + (4 * share * static_cast<double>(summary.sample->size));
      summary.sample = fit_sample(*summary.sample, static_cast<size_t>(rows));
    }
    write_summary(transaction_, *table_, part_record(name), summary);
  }

  void forget_table_count() {
    record_.clear_counted_at();
    record_.set_unseen_rows(0);
  }

  void count_table(double rows, int64_t at) {
    record_.set_unseen_rows(record_.unseen_rows() + rows - current_rows(record_));
    record_.set_counted_at(at);
  }

  void count(const Push& push) {
    const double rows = *push.statistics.rows;
    const int64_t at = push.statistics.observed_at;
    if (push.mode == PushMode::Replace && push.partition.empty()) {
      count_table(rows, at);
    } else {
      Part& entry = part(push.partition);
      const bool appends = push.mode == PushMode::Append;
      entry.set_unseen_rows(appends ? entry.unseen_rows() + rows : rows - entry.rows());
      entry.set_counted_at(entry.has_counted_at() ? std::max(at, entry.counted_at()) : at);
      if (!appends) entry.set_replaced_at(at);
    }
    announce(*table_->statistics);
  }

  void append(const std::string& name, const TableStatistics& added) {
    if (table_->statistics && !table_->statistics->rows) {
      throw Error(ErrorCode::FailedPrecondition,
                  absl::StrCat("nothing can be added to the statistics of table \"",
                               display_name(table_->name), "\", which have no row count"));
    }
    const bool is_total = record_.published() == part_record(name);
    TableStatistics summary = added;
    if (has_summary(name)) {
      summary =
          merge(is_total ? published() : read_summary(store_, *table_, part_record(name)), added);
    }
    Part& entry = part(name);
    entry.set_rows(*summary.rows);
    entry.set_observed_at(summary.observed_at);
    entry.set_empty(false);
    entry.clear_stamp();
    // A count of the whole table that was made later has included these rows.
    if (record_.has_counted_at() && added.observed_at < record_.counted_at()) {
      record_.set_unseen_rows(record_.unseen_rows() - *added.rows);
    }
    write_part(name, summary);
    publish_part(is_total || !table_->statistics ? std::move(summary) : merge(published(), added),
                 added);
  }

  void replace(const std::string& name, const TableStatistics& summary) {
    const bool only_adds = !has_summary(name) && table_->statistics && table_->statistics->rows;
    store_part(name, summary, {});
    forget_table_count();
    publish_part(only_adds ? merge(published(), summary) : total_of_parts(name, &summary), summary);
  }

  void drop(const std::string& name, int64_t at) {
    Part& entry = part(name);
    entry.Clear();
    entry.set_empty(true);
    entry.set_observed_at(at);
    entry.set_replaced_at(at);
    transaction_.delete_record(table_->id, part_record(name));
    if (!table_->statistics) {
      transaction_.put_record(table_->id, kLedgerRecord, record_.SerializeAsString());
      return;
    }
    forget_table_count();
    TableStatistics total = total_of_parts({}, nullptr);
    total.observed_at = std::min(total.observed_at, table_->statistics->observed_at);
    publish(std::move(total), false);
  }

  // Without its trends, which would pass for those that a push declares.
  TableStatistics published() const {
    TableStatistics total = *table_->statistics;
    for (ColumnStatistics& column : total.columns) column.trend = Trend::Unknown;
    return total;
  }

  // The store does not give back what this transaction has put, so the changed part is passed in.
  TableStatistics total_of_parts(const std::string& changed, const TableStatistics* summary) const {
    TableStatistics total{.rows = 0,
                          .columns = std::vector<ColumnStatistics>(table_->columns.size())};
    for (const std::string& name : part_names()) {
      if (!has_summary(name) || (summary != nullptr && name == changed)) continue;
      total = merge(total, read_summary(store_, *table_, part_record(name)));
    }
    for (ColumnStatistics& column : total.columns) column.trend = Trend::Unknown;
    return summary != nullptr ? merge(total, *summary) : total;
  }

  void publish_part(TableStatistics total, const TableStatistics& part) {
    if (table_->statistics && is_backfill(*table_, *table_->statistics, part)) {
      total.observed_at = table_->statistics->observed_at;
    }
    publish(std::move(total), false);
  }

  // With one part, the total takes the place of its summary.
  void publish(TableStatistics total, bool whole) {
    if (table_->statistics) observe_trends(*table_, *table_->statistics, total, whole);
    std::vector<std::string> names = part_names();
    std::erase_if(names, [&](const std::string& name) { return !has_summary(name); });
    const bool alone = names.size() == 1;
    record_.set_published(alone ? part_record(names[0]) : std::string(kTotalRecord));
    if (alone) transaction_.delete_record(table_->id, kTotalRecord);
    write_summary(transaction_, *table_, record_.published(), total);
    announce(std::move(total));
  }

  void announce(TableStatistics total) {
    record_.set_revision(record_.revision() + 1);
    transaction_.put_record(table_->id, kLedgerRecord, record_.SerializeAsString());
    add_ledger_to(total, record_);
    transaction_.update_table(*table_, [&](Table& table) {
      table.statistics = std::make_shared<const TableStatistics>(std::move(total));
    });
  }

  const Store& store_;
  Transaction& transaction_;
  std::shared_ptr<const Table> table_;
  LedgerRecord record_;
};

}  // namespace

PushOutcome apply_push(const Store& store, Transaction& transaction, const Table& table,
                       Push push) {
  return Ledger(store, transaction, table).push(std::move(push));
}

void put_statistics(const Store& store, Transaction& transaction, const Table& table,
                    TableStatistics statistics) {
  Ledger(store, transaction, table).replace_all(std::move(statistics), {});
}

void put_count(const Store& store, Transaction& transaction, const Table& table, RowReport count) {
  Ledger(store, transaction, table).put_count(count);
}

void drop_parts(const Store& store, Transaction& transaction, const Table& table,
                std::span<const std::string> names, int64_t now) {
  Ledger(store, transaction, table).drop_parts(names, now);
}

void apply_sample_policy(const Store& store, Transaction& transaction, const Table& table) {
  Ledger(store, transaction, table).apply_sample_policy();
}

void put_file(const Store& store, Transaction& transaction, const Table& table,
              const std::string& name, const TableStatistics& statistics, std::string stamp) {
  Ledger(store, transaction, table).put_file(name, statistics, std::move(stamp));
}

void finish_files(const Store& store, Transaction& transaction, const Table& table,
                  std::span<const std::string> names, int64_t now) {
  Ledger(store, transaction, table).finish_files(names, now);
}

PartList list_parts(const Store& store, const Table& table) {
  const LedgerRecord record = read_ledger(store, table);
  PartList list{.unfinished = record.unfinished()};
  for (const auto& [name, part] : record.parts()) {
    if (part.empty() && !part.has_counted_at()) continue;
    list.parts.push_back({name, part.rows() + part.unseen_rows(),
                          part.empty() ? part.counted_at() : part.observed_at(), part.stamp()});
  }
  std::ranges::sort(list.parts, {}, &PartEntry::name);
  return list;
}

void restore_statistics(const Store& store, Table& table) {
  const LedgerRecord record = read_ledger(store, table);
  if (record.published().empty()) return;
  TableStatistics statistics = read_summary(store, table, record.published());
  add_ledger_to(statistics, record);
  table.statistics = std::make_shared<const TableStatistics>(std::move(statistics));
}

}  // namespace sextant
