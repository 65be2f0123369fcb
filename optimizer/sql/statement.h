#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "optimizer/catalog/snapshot.h"
#include "optimizer/ir/logical.h"

// Statements with their names resolved and their types checked against one catalog snapshot.

namespace sextant::sql {

enum class ExplainMode : uint8_t { Plan, Analyze, CostTrace };

struct Explain {
  ExplainMode mode = ExplainMode::Plan;
  LogicalQuery query;
};

// The name is free in the snapshot. The table and its columns have no ids yet.
struct CreateTable {
  Table table;
  bool if_not_exists = false;
  std::optional<LogicalQuery> rows;  // its result is the table's columns
};

struct CreateView {
  View view;
  bool or_replace = false;
};

// CREATE INDEX, DROP INDEX and ALTER TABLE. New keys come after the old ones; they and new NOT NULL
// marks have yet to be checked against an owned table.
struct AlterTable {
  std::shared_ptr<const Table> before;
  Table after;
  // All the rows of an owned table that gains, loses or retypes a column, as they are to be stored.
  std::optional<LogicalQuery> rows;
};

// DROP TABLE and DROP VIEW.
struct Drop {
  std::vector<Relation> relations;
};

// CREATE FUNCTION and DROP FUNCTION: all the overloads that the name is left with.
struct SetFunction {
  DeclaredFunction function;
  std::string_view command;
};

// The result of `rows` is the table's columns, in their order and of their types.
struct Insert {
  std::shared_ptr<const Table> table;
  LogicalQuery rows;
  std::vector<Ordinal> generated;  // identity columns whose NULLs stand for the next number
};

// The result of `rows` is the position of each affected row, once. The query scans a copy of the
// table that has one more column, marked `row_position`.
struct Delete {
  std::shared_ptr<const Table> table;
  LogicalQuery rows;
};

// As Delete, but the position is followed by the new value of every column of the table.
struct Update {
  std::shared_ptr<const Table> table;
  LogicalQuery rows;
};

struct Truncate {
  std::vector<std::shared_ptr<const Table>> tables;
};

struct Analyze {
  std::vector<std::shared_ptr<const Table>> tables;  // empty: all that can be read
};

// SET and RESET. A list of values is joined by commas.
struct Set {
  std::string name;
  std::optional<std::string> value;  // none: back to the default
};

// What IF EXISTS or IF NOT EXISTS turned into nothing.
struct Skipped {
  std::string notice;
};

using Statement =
    std::variant<LogicalQuery, Explain, CreateTable, CreateView, AlterTable, Drop, Insert, Delete,
                 Update, Truncate, Analyze, SetFunction, Set, Skipped>;

}  // namespace sextant::sql
