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
  // The column is a char(n) in its engine.
  bool padded = false;
  // A load inferred the type, so a later load may widen it, but never rounds a value to fit it.
  bool inferred = false;
  // The column is not stored. A scan fills it with each row's position in the table.
  bool row_position = false;
  std::string default_sql;
  std::string engine_type;  // the engine's name for the type; always set if it is opaque
  std::string collation;    // empty for the engine's default
  Equality equality = Equality::Unknown;  // set for an opaque type, if an import reported it
  std::string signature;  // the column's definition in the engine at import, for the guard
  uint32_t id = 0;        // never reused in its table
  int64_t next_identity = 1;
};

// No two rows agree on all the columns, unless one of them is NULL.
struct UniqueKey {
  std::vector<Ordinal> columns;
  bool primary = false;
  bool enforced = true;  // if false, the key is used only for estimates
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
  // `expressions` and `predicate` are in the engine's SQL. An expression index lists all its keys
  // in `expressions`, and has no `columns`. An index with a predicate is partial: it has only the
  // rows that satisfy the predicate.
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
  std::vector<Ordinal> columns;  // the hash key, if `kind` is Hash
  uint32_t segments = 0;         // 0 means as many segments as the plan is made for
  std::string hash_family;       // empty means the engine's hash family
};

// A position in the order of the partitioning columns: just before the rows that begin with these
// values, or just past them. SQL's (2024, MAXVALUE) is the position past {2024}.
struct PartitionBound {
  std::vector<Value> values;  // values for one or more leading partitioning columns
  bool past = false;

  friend bool operator==(const PartitionBound&, const PartitionBound&) = default;
};

// One partition. It holds a range of the partitioning columns' values, or a list of them, or by
// default the rows that no other partition holds.
struct Partition {
  std::string name;
  std::optional<PartitionBound> from;  // absent if unbounded
  std::optional<PartitionBound> to;    // likewise
  std::vector<Value> values;  // the list, flattened: each entry has a value for each column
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
  // The checksum of the whole file. Absent if the file was written in storage format 1.
  std::optional<uint64_t> checksum;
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
  uint32_t last_column_id = 0;  // the greatest id that a column has ever had
  std::vector<UniqueKey> keys;
  std::vector<ForeignKey> foreign_keys;
  std::vector<Index> indexes;  // includes one for each enforced key
  Distribution distribution;
  std::vector<OrderedColumn> sort_order;  // as declared
  // The order in which a scan gives each segment's rows. Plans rely on it: it is the declared order
  // of a foreign table, and what writes have found to hold in an owned one.
  std::vector<OrderedColumn> row_order;
  // An owned table's rows, in order. A file stays on disk for as long as its pointer is held.
  std::vector<std::shared_ptr<const DataFile>> files;
  std::string location;                               // where a foreign table's Parquet files are
  std::shared_ptr<const TableStatistics> statistics;  // may be null
  StatisticsPolicy statistics_policy;
  std::optional<Partitioning> partitioning;  // only for a foreign table; plans rely on it
  // Whether the table was declared by a caller who may only push statistics. Such a table must not
  // change the answer of anyone's query.
  bool provisional = false;
  // For an imported table, the database that it is in, and what kind of relation it was there.
  std::string database;
  std::string signature;
  std::string imported_from;  // the format and address of its files; only clients read it
};

struct View {
  QualifiedName name;
  std::string sql;
  std::vector<std::string> column_names;  // if empty, the names come from the query
  std::vector<std::string> search_path;   // the path under which the query's names are resolved
  // Whether this is a copy of a view in the engine, where it reads tables with its owner's rights.
  bool is_engines = false;
};

}  // namespace sextant
