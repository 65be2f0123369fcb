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

// No relation in the snapshot has the table's name. The table and its columns have no ids yet.
struct CreateTable {
  Table table;
  bool if_not_exists = false;
  std::optional<LogicalQuery> rows;  // for CREATE TABLE AS; it returns the table's columns
};

struct CreateView {
  View view;
  bool or_replace = false;
};

// CREATE INDEX, DROP INDEX and ALTER TABLE. New keys come after the old ones. For an owned table,
// new keys and new NOT NULL constraints have yet to be checked against its rows.
struct AlterTable {
  std::shared_ptr<const Table> before;
  Table after;
  // Set if an owned table gains or loses a column, or one changes its type. The query returns all
  // the table's rows in their new form.
  std::optional<LogicalQuery> rows;
};

// DROP TABLE and DROP VIEW.
struct Drop {
  std::vector<Relation> relations;
};

// CREATE FUNCTION and DROP FUNCTION. `function` has all the overloads that the name has afterwards.
struct SetFunction {
  DeclaredFunction function;
  std::string_view command;
};

// The result of `rows` is the table's columns, in their order and of their types.
struct Insert {
  std::shared_ptr<const Table> table;
  LogicalQuery rows;
  std::vector<Ordinal> generated;  // identity columns, where NULL stands for the next number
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
  std::vector<std::shared_ptr<const Table>> tables;  // empty means every table that can be read
};

// SET and RESET. A list of values is joined by commas.
struct Set {
  std::string name;
  std::optional<std::string> value;  // none: back to the default
};

// A statement that does nothing, because of its IF EXISTS or IF NOT EXISTS.
struct Skipped {
  std::string notice;
};

using Statement =
    std::variant<LogicalQuery, Explain, CreateTable, CreateView, AlterTable, Drop, Insert, Delete,
                 Update, Truncate, Analyze, SetFunction, Set, Skipped>;

}  // namespace sextant::sql
