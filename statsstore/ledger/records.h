#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "optimizer/catalog/statistics.h"
#include "sextant/store/v1/statistics.pb.h"
#include "statsstore/store/store.h"

// The records that hold a table's statistics.
//
//   ledger         StatisticsLedger
//   part/<name>    the summary of a part
//   total          the summary of all the parts, unless there is just one
//   key/<key>      nothing: the idempotency key has been seen
//   recent/<slot>  that key, in a ring, so that old ones can be forgotten

namespace sextant {

using LedgerRecord = store::v1::StatisticsLedger;

inline constexpr std::string_view kLedgerRecord = "ledger";
inline constexpr std::string_view kTotalRecord = "total";
std::string part_record(std::string_view name);

// Reading throws DataLoss.
LedgerRecord read_ledger(const Store& store, const Table& table);
TableStatistics read_summary(const Store& store, const Table& table, std::string_view record);
void write_summary(Transaction& transaction, const Table& table, std::string_view record,
                   const TableStatistics& summary);

bool has_seen_key(const Store& store, const Table& table, std::string_view key);
void remember_key(const Store& store, Transaction& transaction, const Table& table,
                  LedgerRecord& ledger, std::string_view key);

// The rows of all the parts, with those that have only been counted.
double current_rows(const LedgerRecord& ledger);
// Sets the report and the revision.
void add_ledger_to(TableStatistics& statistics, const LedgerRecord& ledger);

}  // namespace sextant
