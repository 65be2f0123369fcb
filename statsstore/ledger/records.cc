#include "statsstore/ledger/records.h"

#include <absl/strings/str_cat.h>

#include "optimizer/types/error.h"
#include "optimizer/wire/statistics_message.h"

namespace sextant {
namespace {

constexpr std::string_view kLedgerRecord = "ledger";
constexpr uint64_t kRememberedKeys = 10'000;

std::string key_record(std::string_view key) { return absl::StrCat("key/", key); }

}  // namespace

Records::Records(const Store& store, const Table& table)
    : store_(store),
      table_(table),
      stored_ledger_(store.record(table.id, kLedgerRecord).value_or("")) {
  if (!ledger_.ParseFromString(stored_ledger_)) report_damage();
}

void Records::report_damage() const {
  throw Error(ErrorCode::DataLoss, absl::StrCat("the stored statistics of table \"",
                                                display_name(table_.name), "\" are damaged"));
}

uint64_t Records::next_number() {
  ledger_.set_last_number(ledger_.last_number() + 1);
  return ledger_.last_number();
}

bool Records::is_outdated() const { return find(kLedgerRecord).value_or("") != stored_ledger_; }

std::optional<std::string> Records::find(std::string_view name) const {
  const auto change = changes_.find(name);
  return change != changes_.end() ? change->second : store_.record(table_.id, name);
}

void Records::read(std::string_view name, google::protobuf::MessageLite& message) const {
  const std::optional<std::string> bytes = find(name);
  if (!bytes || !message.ParseFromString(*bytes)) report_damage();
}

void Records::write(std::string_view name, const google::protobuf::MessageLite& message) {
  changes_[std::string(name)] = message.SerializeAsString();
}

TableStatistics Records::read_summary(std::string_view name) const {
  v1::TableStatistics message;
  read(name, message);
  TableStatistics summary = read_statistics(message, table_, ColumnKeys::Ids);
  if (!table_.statistics_policy.samples) summary.sample = nullptr;
  return summary;
}

size_t Records::write_summary(std::string_view name, const TableStatistics& summary) {
  v1::TableStatistics message;
  write_statistics(summary, table_, message, ColumnKeys::Ids);
  if (summary.sample) ledger_.set_has_samples(true);
  write(name, message);
  return message.GetCachedSize();
}

void Records::erase(std::string_view name) { changes_[std::string(name)] = std::nullopt; }

bool Records::has_seen_key(std::string_view key) const { return find(key_record(key)).has_value(); }

void Records::remember_key(std::string_view key) {
  const std::string slot = absl::StrCat("recent/", ledger_.keys() % kRememberedKeys);
  if (const std::optional<std::string> oldest = find(slot)) erase(key_record(*oldest));
  changes_[slot] = key;
  changes_[key_record(key)] = "";
  ledger_.set_keys(ledger_.keys() + 1);
}

void Records::commit(Transaction& transaction) {
  if (changes_.empty()) {
    // If only `last_number` has changed, nothing refers to the new number, so nothing is stored.
    LedgerRecord before;
    if (!before.ParseFromString(stored_ledger_)) report_damage();
    before.set_last_number(ledger_.last_number());
    if (before.SerializeAsString() == ledger_.SerializeAsString()) return;
  }
  write(kLedgerRecord, ledger_);
  while (!changes_.empty()) {
    const auto change = changes_.extract(changes_.begin());
    if (change.mapped()) {
      transaction.put_record(table_.id, change.key(), *change.mapped());
    } else {
      transaction.delete_record(table_.id, change.key());
    }
  }
}

}  // namespace sextant
