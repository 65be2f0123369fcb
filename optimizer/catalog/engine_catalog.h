#pragma once

#include <absl/container/btree_map.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/catalog/dialect_id.h"
#include "optimizer/catalog/table.h"
#include "optimizer/functions/function.h"

namespace sextant {

// What a call does to the rows of its query.
enum class CallKind : uint8_t {
  Scalar,
  Aggregate,
  Window,
  SetReturning,  // in a select list or in FROM
  Table,         // only in FROM
};

// One overload of an engine's function or operator.
struct NativeFunction {
  std::string schema;
  CallKind kind = CallKind::Scalar;
  Volatility volatility = Volatility::Volatile;
  bool strict = false;
  // Whether the function ships with the engine. If so, it has the meaning that Sextant knows for
  // its name in that dialect.
  bool built_in = false;
  // Whether an aggregate gives NULL over no rows. False if that is not known.
  bool null_over_no_rows = false;
  uint32_t arguments = 0;
  // The function's single result, or the named columns of the rows that it returns. Empty if they
  // are not known, or depend on the arguments' types.
  std::vector<Column> results;
  std::string signature;  // for the guard to compare, like Column::signature
};

// The functions and operators of an engine, by name.
struct EngineCatalog {
  DialectId dialect = kDefaultDialect;
  absl::btree_map<std::string, std::vector<NativeFunction>> functions;
  std::string database;  // the database that they were imported from, like Table::database

  static std::string key_of(DialectId dialect, std::string_view database) {
    return std::string(name_of(dialect)).append("/").append(database);
  }
  std::string key() const { return key_of(dialect, database); }

  std::span<const NativeFunction> find(std::string_view name) const {
    const auto found = functions.find(name);
    return found != functions.end() ? std::span(found->second) : std::span<const NativeFunction>{};
  }
};

}  // namespace sextant
