#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <optional>
#include "optimizer/types/data_type.h"
#include "optimizer/types/direction.h"
#include "optimizer/types/engine_type.h"
#include "optimizer/types/value.h"

namespace sextant {

struct TableStatistics;

// A column's position in its table.
using Ordinal = uint32_t;

struct QualifiedName {
  std::string catalog;
  std::string schema;
  std::string name;

  friend bool operator==(const QualifiedName&, const QualifiedName&) = default;
};

struct Column {
  std::string name;
  DataType type;
  bool not_null = false;
  bool identity = false;
  bool padded = false;        // a char(n) in its engine
  bool inferred = false;      // a load chose the type, so a later one may widen it but never rounds
  bool row_position = false;  // not stored: a scan fills it with the place of the row in the table
  std::string default_sql;
  std::string engine_type;  // the engine's name for it; always there if the type is opaque
  std::string collation;    // unless it is the engine's default
  Equality equality = Equality::Unknown;  // of an opaque type, where an import has said
  std::string signature;  // how the engine's catalog had it at the import; the guard compares it
  uint32_t id = 0;        // never reused in its table
  int64_t next_identity = 1;
};

// No two rows agree on all the columns, unless one of them is NULL.
struct UniqueKey {
  std::vector<Ordinal> columns;
  bool primary = false;
  bool enforced = true;  // otherwise it informs estimates alone
};

struct ForeignKey {
  std::vector<Ordinal> columns;
  QualifiedName referenced_table;
  std::vector<std::string> referenced_columns;
  bool enforced = true;
};

// Finds rows by equality on leading columns, then by a range on the next one.
struct Index {
  std::string name;
  std::vector<Ordinal> columns;
  // These two are in the engine's SQL. With expressions, which stand for all its keys, it has no
  // columns. With a predicate it is partial: it has only the rows that satisfy that.
  std::vector<std::string> expressions;
  std::string predicate;

  bool is_plain() const { return expressions.empty() && predicate.empty(); }
};

struct OrderedColumn {
  Ordinal column = 0;
  Direction direction = Direction::Ascending;
  bool nulls_first = false;

  friend bool operator==(OrderedColumn, OrderedColumn) = default;
};

enum class DistributionKind : uint8_t { Random, Hash, Replicated, Coordinator };

struct Distribution {
  DistributionKind kind = DistributionKind::Random;
  std::vector<Ordinal> columns;  // of Hash
  uint32_t segments = 0;         // 0: as many as the plan is made for
  std::string hash_family;       // empty: that of the engine
};

// A place in the order of the partitioning columns: just before the rows that begin with these
// values, or just past them. SQL's (2024, MAXVALUE) is the place past {2024}.
struct PartitionBound {
  std::vector<Value> values;  // of the first columns, one or more
  bool past = false;

  friend bool operator==(const PartitionBound&, const PartitionBound&) = default;
};

// A range of the partitioning columns' values, or a list of them, or the rest.
struct Partition {
  std::string name;
  std::optional<PartitionBound> from;  // absent if unbounded
  std::optional<PartitionBound> to;    // likewise
  std::vector<Value> values;           // one for each column in turn
  bool is_default = false;
};

struct Partitioning {
  std::vector<Ordinal> columns;
  std::vector<Partition> partitions;
};

// An immutable Parquet file that holds some of an owned table's rows.
struct DataFile {
  uint64_t id = 0;    // never reused by a running server, whatever the table
  uint32_t rows = 0;  // from 1 to kMaxDataFileRows
  uint64_t bytes = 0;
  std::optional<uint64_t> checksum;  // of the whole file; absent if format 1 wrote it
};

inline constexpr uint32_t kMaxDataFileRows = 1U << 18U;

// What is collected when a table's rows are summarised, and how often.
struct StatisticsPolicy {
  std::vector<Ordinal> columns;              // to summarise; empty means all, unless `no_columns`
  std::vector<std::vector<Ordinal>> groups;  // whose combinations are counted
  int64_t max_age = 0;                       // microseconds; 0: a week
  bool samples = true;
  bool no_columns = false;  // all the listed columns have been dropped
};

enum class TableKind : uint8_t { Owned, Foreign };

struct Table {
  uint64_t id = 0;  // never reused
  QualifiedName name;
  TableKind kind = TableKind::Foreign;
  std::vector<Column> columns;
  uint32_t last_column_id = 0;  // the greatest that a column has ever had
  std::vector<UniqueKey> keys;
  std::vector<ForeignKey> foreign_keys;
  std::vector<Index> indexes;  // with one for each enforced key
  Distribution distribution;
  std::vector<OrderedColumn> sort_order;  // as declared
  // The order in which a scan gives each segment's rows. Plans rely on it: it is the declared order
  // of a foreign table, and what writes have found to hold in an owned one.
  std::vector<OrderedColumn> row_order;
  // An owned table's rows, in order. A file stays on disk for as long as its pointer is held.
  std::vector<std::shared_ptr<const DataFile>> files;
  std::string location;                               // of a foreign table's Parquet files
  std::shared_ptr<const TableStatistics> statistics;  // may be null
  StatisticsPolicy statistics_policy;
  std::optional<Partitioning> partitioning;  // of a foreign table; plans rely on it
  // Declared by a caller who may only push statistics, and so must not change anyone's answer.
  bool provisional = false;
  // Of an imported table: the database that it is in, and what kind of relation it was there.
  std::string database;
  std::string signature;
  std::string imported_from;  // the format and address of its files; only clients read it
};

struct View {
  QualifiedName name;
  std::string sql;
  std::vector<std::string> column_names;  // empty: those of the query
  std::vector<std::string> search_path;   // under which the query's names are resolved
  bool is_engines = false;  // a copy of the engine's view, which reads with its owner's rights
};

}  // namespace sextant
