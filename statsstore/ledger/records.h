#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "optimizer/catalog/statistics.h"
#include "sextant/store/v1/statistics.pb.h"
#include "statsstore/store/store.h"

// The records that hold a table's statistics. A number is that of a push or of a branch.
//
//   ledger             StatisticsLedger
//   branch/<number>    LedgerBranch
//   pushes/<name>      LedgerPart
//   summary/<number>   the summary of a push, or of all the parts under a branch
//   sum/<name>         the sum of a part's summaries, if it has several
//   part/<name>        the summary of a part as format 1 left it
//   sighting/<number>  the time columns of a recent summary
//   total              the summary that plans use, unless that is one of the others
//   key/<key>          nothing: the idempotency key has been seen
//   recent/<slot>      that key, in a ring, so that old ones can be forgotten

namespace sextant {

using LedgerRecord = store::v1::StatisticsLedger;

inline constexpr std::string_view kTotalRecord = "total";
inline constexpr std::string_view kBranchRecords = "branch/";
inline constexpr std::string_view kPushRecords = "pushes/";
inline constexpr std::string_view kSummaryRecords = "summary/";
inline constexpr std::string_view kSumRecords = "sum/";
inline constexpr std::string_view kFormat1Records = "part/";
inline constexpr std::string_view kSightingRecords = "sighting/";

// A table's records with the changes so far, which reach the store in commit(). Reading a record
// that is missing or damaged throws DataLoss.
class Records {
 public:
  // `store` and `table` must outlive this object.
  Records(const Store& store, const Table& table);

  const Table& table() const { return table_; }
  LedgerRecord& ledger() { return ledger_; }
  const LedgerRecord& ledger() const { return ledger_; }
  uint64_t next_number();
  // Whether another change has been stored since this object was made.
  bool is_outdated() const;

  void read(std::string_view name, google::protobuf::MessageLite& message) const;
  void write(std::string_view name, const google::protobuf::MessageLite& message);
  TableStatistics read_summary(std::string_view name) const;
  // Returns the record's size in bytes.
  size_t write_summary(std::string_view name, const TableStatistics& summary);
  void erase(std::string_view name);

  bool has_seen_key(std::string_view key) const;
  void remember_key(std::string_view key);

  bool has_changes() const { return !changes_.empty(); }
  // Stores nothing if nothing has changed.
  void commit(Transaction& transaction);

 private:
  std::optional<std::string> find(std::string_view name) const;
  [[noreturn]] void report_damage() const;

  const Store& store_;
  const Table& table_;
  std::string stored_ledger_;
  LedgerRecord ledger_;
  // The uncommitted changes by record name, with nullopt for an erased record.
  std::map<std::string, std::optional<std::string>, std::less<>> changes_;
};

}  // namespace sextant
