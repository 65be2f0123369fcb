#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <map>
#include "optimizer/catalog/statistics.h"
#include "statsstore/store/store.h"

// The ledger stores each table's statistics and applies pushes to them. A table's statistics are
// the merged statistics of its parts. A part is a partition, a file, or all the rows as one.
//
// Pushes may arrive in any order, and the result is as if they had been applied in order of
// `observed_at`. So 1,000 rows observed at 1:00 and 50 appended at 2:00 make 1,050, even if the
// append arrives first.

namespace sextant {

inline constexpr size_t kMaxPartitions = 10'000;
// How far a client's clock may be ahead of the server's.
inline constexpr int64_t kClockSkewMicros = int64_t{3600} * 1'000'000;

enum class PushMode : uint8_t { Replace, Append, Drop };
enum class PushOutcome : uint8_t { Applied, Repeated, Late };

struct Push {
  PushMode mode = PushMode::Replace;
  std::string partition;
  std::string idempotency_key;
  TableStatistics statistics;  // only a row count if it describes no column
  std::string source_version;
};

// Applies one push. `clock` is the current time. Stored pushes that are dated in the future are
// moved back, so that they cannot make this one look late. Throws InvalidArgument for impossible
// statistics, and FailedPrecondition if the push falls among old ones that have been merged.
PushOutcome apply_push(const Store& store, Transaction& transaction, const Table& table, Push push,
                       int64_t clock);

// Replaces all the table's statistics with ones that the server has collected from all its rows.
void put_statistics(const Store& store, Transaction& transaction, const Table& table,
                    TableStatistics statistics);

// Stores a row count that the server has taken itself. The table must have statistics.
void put_count(const Store& store, Transaction& transaction, const Table& table, RowReport count);

// What a new declaration means for a table's statistics.
struct DeclarationChange {
  bool has_other_columns = false;
  std::vector<std::string> dropped_parts;
  int64_t now = 0;
};
// Updates the table's statistics after a new declaration. It also removes the stored samples if the
// table's statistics policy, as of this transaction, allows none.
void follow_declaration(const Store& store, Transaction& transaction, const Table& table,
                        const DeclarationChange& change);

struct PartSummary {
  std::string name;
  std::string stamp;  // changes when the part's rows do
  TableStatistics statistics;
  std::string extended_stamp;  // if set, the rows were added to the part when it had this stamp
};
// Maps each part's name to its stamp.
using PartStamps = std::map<std::string, std::string, std::less<>>;

// These two serve a table that is collected part by part. put_parts() stores a few parts at a time
// as they are read. Plans see them only after finish_parts(), which drops every part that is not in
// `stamps`. Both throw Aborted if a stamp shows that another caller has changed a part.
void put_parts(const Store& store, Transaction& transaction, const Table& table,
               std::vector<PartSummary> parts);
void finish_parts(const Store& store, Transaction& transaction, const Table& table,
                  const PartStamps& stamps, const std::string& source_version, int64_t now);

// The table's version in its source system when it was last summarised, or "" if none was given.
std::string source_version_of(const Store& store, const Table& table);

struct PartEntry {
  std::string name;
  double rows = 0;
  int64_t observed_at = 0;
  std::string stamp;
};
struct PartList {
  std::vector<PartEntry> parts;  // in order of name
  bool unfinished = false;       // parts have been put since finish_parts()
};
PartList list_parts(const Store& store, const Table& table);

// Sets the table's statistics as the store opens.
void restore_statistics(const Store& store, Table& table);
// Reads the records that only a later change would need. Throws DataLoss if one is missing or
// damaged.
void check_statistics(const Store& store, const Table& table);

}  // namespace sextant
