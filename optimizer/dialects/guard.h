#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/dialects/spelling.h"
#include "optimizer/ir/facts.h"

// What the engines' guards have in common. Each dialect's guard.cc writes its own.

namespace sextant {

// SqlBundle of the API describes the fields.
struct Guard {
  std::string statement;
  std::string query;
  bool needs_transaction = false;
};

struct GuardedTable {
  const TableFacts& facts;
  NameParts name;  // in the plan's SQL

  const Table& table() const { return *facts.table; }
  const std::string& column_name(Ordinal ordinal) const { return table().columns[ordinal].name; }
  // Whether an import has said exactly how the engine has each column.
  bool is_signed() const;
};

struct GuardRequest {
  const PlanFacts& facts;
  std::span<const GuardedTable> tables;
  bool is_native = false;      // otherwise the query was not read under the session's settings
  bool has_functions = false;  // the engine's have been imported
};

using Conditions = std::vector<std::string>;

// An expression that is NULL if all the conditions are true, and otherwise says why the plan may
// not be used. A client tells the two reasons apart by the word "settings".
std::string reason_to_refuse(const Conditions& settings, const Conditions& catalog);

std::string dotted(const Spelling& spelling, const NameParts& name);
// 'a', 'b', 'c'
std::string text_list(const Spelling& spelling, std::span<const std::string> texts);

// For an engine that can list a table's columns as in `<id:int,name:text>`: regular expressions
// that the list must match, and one that it must not match, which may be empty.
struct ColumnPatterns {
  std::vector<std::string> required;
  std::string forbidden;
};
// `types_of` gives the pattern of the engine's types that a column without a signature may have.
ColumnPatterns column_patterns(const GuardRequest& request, const GuardedTable& table,
                               absl::FunctionRef<std::string(const Column&)> types_of);

}  // namespace sextant
