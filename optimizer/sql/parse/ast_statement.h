#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "optimizer/ast/ast.h"
#include "optimizer/sql/parse/source.h"
#include "optimizer/sql/statement.h"

// The syntax tree of statements.

namespace sextant::sql::ast {

struct Explain {
  ExplainMode mode = ExplainMode::Plan;
  const Query* query = nullptr;
};

struct ColumnDefault {
  const Expr* expr = nullptr;
  std::string_view text;
};

struct ColumnDefinition {
  Name name;
  const TypeName* type = nullptr;
  bool not_null = false;
  bool identity = false;
  ColumnDefault default_value;
};

// A constraint or an index, whether written on a column, on the table or in CREATE INDEX.
struct Constraint {
  enum class Kind : uint8_t { PrimaryKey, Unique, ForeignKey, Index, Check };
  Kind kind = Kind::Index;
  Offset at = 0;
  Name name;
  Names columns;
  Path referenced_table;
  Names referenced_columns;
  bool enforced = true;
  bool if_not_exists = false;
};

struct Distribution {
  DistributionKind kind = DistributionKind::Random;
  Names columns;
  uint32_t segments = 0;
  std::string_view hash_family;
};

struct CollectStatistics {
  Names columns;
  std::span<const Names> groups;
  Offset every_at = 0;
  std::optional<std::string_view> every;
  bool samples = true;
};

// The values of a range's bound, up to its first MINVALUE or MAXVALUE.
struct PartitionBound {
  Exprs values;
  bool ends_with_maxvalue = false;
};

struct Partition {
  Name name;
  bool is_default = false;
  bool follows_previous = false;  // its range starts where the one before ends
  PartitionBound from;
  PartitionBound to;
  std::span<const Exprs> values;
};

struct DropPartition {
  Name name;
};

struct CreateTable {
  Path name;
  bool foreign = false;
  bool if_not_exists = false;
  std::span<const ColumnDefinition> columns;
  std::span<const Constraint> constraints;
  Distribution distribution;
  SortItems sort_order;
  std::string_view location;
  CollectStatistics statistics;
  std::optional<int64_t> next_identity;
  Names query_columns;
  Names partition_columns;
  std::span<const Partition> partitions;
  const Query* query = nullptr;
};

struct CreateView {
  Path name;
  bool or_replace = false;
  bool if_not_exists = false;
  Names columns;
  const Query* query = nullptr;
  std::string_view text;  // the text of `query`
};

struct SetNotNull {
  Name column;
  bool not_null = true;
};

struct SetDefault {
  Name column;
  ColumnDefault value;
};

struct AddColumn {
  ColumnDefinition column;
  std::span<const Constraint> constraints;
  bool if_not_exists = false;
};

struct DropColumn {
  Name column;
  bool if_exists = false;
};

struct RenameColumn {
  Name column;
  Name new_name;
};

struct SetType {
  Name column;
  const TypeName* type = nullptr;
  const Expr* conversion = nullptr;  // after USING
};

struct SetLocation {
  Offset at = 0;
  std::string_view location;
};

using Alteration =
    std::variant<Constraint, Distribution, SetNotNull, SetDefault, CollectStatistics, Partition,
                 DropPartition, AddColumn, DropColumn, RenameColumn, SetType, SetLocation>;

struct AlterTable {
  Path name;
  bool if_exists = false;
  std::span<const Alteration> alterations;
};

struct Drop {
  bool views = false;
  bool if_exists = false;
  std::span<const Path> names;
};

struct DropIndex {
  Path name;
  Path table;  // may be empty
  bool if_exists = false;
};

struct CreateFunction {
  Name name;
  bool or_replace = false;
  std::span<const TypeName* const> arguments;
  const TypeName* result = nullptr;
  Volatility volatility = Volatility::Volatile;
  bool strict = false;
  std::optional<float> cost;
};

struct DropFunction {
  bool if_exists = false;
  Name name;
  std::optional<std::span<const TypeName* const>> arguments;  // none: every overload
};

struct Insert {
  Path table;
  Names columns;
  const Query* rows = nullptr;  // none: DEFAULT VALUES
};

struct SetClause {
  Names columns;
  const Expr* value = nullptr;
};

// An UPDATE, or a DELETE if `sets` is empty.
struct Modify {
  Path table;
  Name alias;
  std::span<const SetClause> sets;
  FromItems from;
  const Expr* where = nullptr;
};

struct Truncate {
  std::span<const Path> tables;
};

struct Analyze {
  std::span<const Path> tables;
};

// The query of a statement such as INSERT or CREATE TABLE AS, with the text around it.
struct EmbeddedQuery {
  const Query* query = nullptr;
  std::string_view before;
  std::string_view after;
};

struct Statement {
  using Node =
      std::variant<const Query*, Explain, CreateTable, CreateView, AlterTable, Drop, DropIndex,
                   Insert, Modify, Truncate, Analyze, CreateFunction, DropFunction, const Set*>;
  Source source;
  Offset at = 0;
  Node node;
};

}  // namespace sextant::sql::ast
