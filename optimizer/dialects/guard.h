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
  // Whether every column has a signature: an import's record of exactly how the engine declares it.
  bool is_signed() const;
};

struct GuardRequest {
  const PlanFacts& facts;
  std::span<const GuardedTable> tables;
  bool is_native = false;  // only a native query's meaning depends on the session's parser settings
  bool has_functions = false;  // the engine's functions have been imported
};

using Conditions = std::vector<std::string>;

// Returns an SQL expression that is NULL if all the conditions are true, and otherwise a message
// that says why the plan may not be used. A client tells the two reasons apart by the word
// "settings".
std::string reason_to_refuse(const Conditions& settings, const Conditions& catalog);

std::string dotted(const Spelling& spelling, const NameParts& name);
// Writes a list of string literals: 'a', 'b', 'c'.
std::string text_list(const Spelling& spelling, std::span<const std::string> texts);

// Regular expressions that check a table's columns, for an engine that can list them in the form
// `<id:int,name:text>`. The listing must match all of `required`, and must not match `forbidden`
// unless that is empty.
struct ColumnPatterns {
  std::vector<std::string> required;
  std::string forbidden;
};
// `types_of` gives the pattern of the engine's types that a column without a signature may have.
ColumnPatterns column_patterns(const GuardRequest& request, const GuardedTable& table,
                               absl::FunctionRef<std::string(const Column&)> types_of);

}  // namespace sextant
