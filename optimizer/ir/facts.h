#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/catalog/snapshot.h"
#include "optimizer/ir/operators.h"

namespace sextant {

// A qualified name such as schema.table. A part that was written without quotes is in lower case.
using NameParts = std::vector<std::string>;

// What a plan relies on about one table.
struct TableFacts {
  const Table* table = nullptr;
  std::vector<NameParts> written_names;  // the names that the request's text uses for it
  bool has_all_columns = false;          // all columns and their order matter, as for *
  bool is_read = false;                  // the plan scans the table
  bool is_referenced = false;            // a foreign key that is relied on points here
  std::vector<Ordinal> columns;          // the columns in use, ascending
  std::vector<Ordinal> not_null;
  std::vector<const UniqueKey*> keys;
  // The one of `keys` that lets the query select columns that it does not group by. It must still
  // be the primary key.
  const UniqueKey* grouping_key = nullptr;
  std::vector<const ForeignKey*> foreign_keys;

  bool has_constraints() const {
    return !not_null.empty() || !keys.empty() || !foreign_keys.empty();
  }
};

// What a plan relies on about a function or an operator that the query uses.
struct FunctionFact {
  std::string name;
  uint32_t arguments = 0;  // the number of arguments in one of its calls
  // The function's overloads in the engine's imported catalog. If there are none, the function is
  // assumed to be built in or, if `declared` is set, to be a scalar function of that volatility.
  std::span<const NativeFunction> overloads;
  std::optional<Volatility> declared;
};

// What a plan takes for granted.
struct PlanFacts {
  std::vector<TableFacts> tables;
  // Names that the query uses without a table. The plan assumes that no table has gained a column
  // of such a name, which would change what the name means or make it ambiguous.
  absl::btree_set<std::string> bare_names;
  std::vector<NameParts> views;  // views that exist only in Sextant, not in the engine
  std::vector<FunctionFact> functions;
  std::vector<FunctionFact> operators;
  bool has_side_effects = false;
};

// Hands out constraints and records them as facts. Sextant's catalog is a copy of the engine's, and
// may be stale. So the binder and the rules get every constraint that they rely on from here, where
// it is recorded for the guard to check. `./dev lint` rejects code that reads a constraint in any
// other way, except to make an estimate.
//
// In `SELECT s.total FROM sale s LEFT JOIN shop ON shop.id = s.shop`, a rule asks the Properties of
// shop whether it is unique on id, and removes the join. That key is then among the plan's facts.
class FactRecorder {
 public:
  std::span<const UniqueKey* const> unique_keys(const TableRef& source);
  bool has_primary_key_among(const TableRef& source, const ColumnSet& columns);
  // Whether `child` has an enforced foreign key that passes `test`, and whose referenced rows are
  // all in the scan `parent`.
  bool has_foreign_key(const TableRef& child, const TableRef& parent,
                       absl::FunctionRef<bool(const ForeignKey&)> test);

  void note_not_null(const TableRef& source);
  void note_scan(const TableRef& source);
  void note_name(const Relation& relation, std::span<const Identifier> written);
  void note_bare_name(std::string_view name) { facts_.bare_names.emplace(name); }
  void note_all_columns(const TableRef& source);
  void note_function(FunctionFact function);
  void note_operator(FunctionFact symbol);
  void note_side_effects() { facts_.has_side_effects = true; }

  // The facts so far, with every constraint that was handed out but no lists of columns. facts_of()
  // in plan_facts.h adds those, and drops the constraints that cannot matter.
  const PlanFacts& recorded() const { return facts_; }
  std::span<const TableRef> scans() const { return scans_; }

 private:
  TableFacts& of(const Table& table);

  PlanFacts facts_;
  std::vector<TableRef> scans_;
};

}  // namespace sextant
