#include "statsstore/ledger/records.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/types/error.h"
#include "optimizer/wire/statistics_message.h"

namespace sextant {
namespace {

constexpr uint64_t kRememberedKeys = 10'000;

std::string key_record(std::string_view key) { return absl::StrCat("key/", key); }

[[noreturn]] void report_damage(const Table& table) {
  throw Error(ErrorCode::DataLoss, absl::StrCat("the stored statistics of table \"",
                                                display_name(table.name), "\" are damaged"));
}

}  // namespace

std::string part_record(std::string_view name) { return absl::StrCat("part/", name); }

LedgerRecord read_ledger(const Store& store, const Table& table) {
  LedgerRecord ledger;
  if (!ledger.ParseFromString(store.record(table.id, kLedgerRecord).value_or("")))
    report_damage(table);
  return ledger;
}

TableStatistics read_summary(const Store& store, const Table& table, std::string_view record) {
  const std::optional<std::string> bytes = store.record(table.id, record);
  v1::TableStatistics message;
  if (!bytes || !message.ParseFromString(*bytes)) report_damage(table);
  TableStatistics summary = read_statistics(message, table, ColumnKeys::Ids);
  if (!table.statistics_policy.samples) summary.sample = nullptr;
  return summary;
}

void write_summary(Transaction& transaction, const Table& table, std::string_view record,
                   const TableStatistics& summary) {
  v1::TableStatistics message;
  write_statistics(summary, table, message, ColumnKeys::Ids);
  transaction.put_record(table.id, record, message.SerializeAsString());
}

bool has_seen_key(const Store& store, const Table& table, std::string_view key) {
  return store.record(table.id, key_record(key)).has_value();
}

void remember_key(const Store& store, Transaction& transaction, const Table& table,
                  LedgerRecord& ledger, std::string_view key) {
  const std::string slot = absl::StrCat("recent/", ledger.keys() % kRememberedKeys);
  if (const std::optional<std::string> oldest = store.record(table.id, slot)) {
    transaction.delete_record(table.id, key_record(*oldest));
  }
  transaction.put_record(table.id, slot, key);
  transaction.put_record(table.id, key_record(key), "");
  ledger.set_keys(ledger.keys() + 1);
}

double current_rows(const LedgerRecord& ledger) {
  double rows = ledger.unseen_rows();
  for (const auto& [name, part] : ledger.parts()) rows += part.rows() + part.unseen_rows();
  return std::max(rows, 0.0);
}

void add_ledger_to(TableStatistics& statistics, const LedgerRecord& ledger) {
  statistics.revision = ledger.revision();
  std::optional<int64_t> counted_at;
  if (ledger.has_counted_at()) counted_at = ledger.counted_at();
  for (const auto& [name, part] : ledger.parts()) {
    if (part.has_counted_at()) counted_at = std::max(counted_at, std::optional(part.counted_at()));
  }
  const double rows = current_rows(ledger);
  statistics.report.reset();
  if (counted_at && (*counted_at > statistics.observed_at || rows != statistics.rows)) {
    statistics.report = {rows, std::max(*counted_at, statistics.observed_at)};
  }
}

}  // namespace sextant
