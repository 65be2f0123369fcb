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

// A name such as schema.table. A part that had no quotes is in lower case.
using NameParts = std::vector<std::string>;

struct TableFacts {
  const Table* table = nullptr;
  std::vector<NameParts> written_names;  // by which the request's own text calls it
  bool has_all_columns = false;          // and in their order, as * needs
  bool is_read = false;                  // by the plan
  bool is_referenced = false;            // by a foreign key that is relied on
  std::vector<Ordinal> columns;          // ascending
  std::vector<Ordinal> not_null;
  std::vector<const UniqueKey*> keys;
  const UniqueKey* grouping_key = nullptr;  // one of them, which has to be the primary key
  std::vector<const ForeignKey*> foreign_keys;

  bool has_constraints() const {
    return !not_null.empty() || !keys.empty() || !foreign_keys.empty();
  }
};

struct FunctionFact {
  std::string name;
  uint32_t arguments = 0;  // in one of its calls
  // Those of the engine's imported catalog. Without any it is taken for a built-in function, or
  // for a scalar one of the declared volatility.
  std::span<const NativeFunction> overloads;
  std::optional<Volatility> declared;
};

// What a plan takes for granted.
struct PlanFacts {
  std::vector<TableFacts> tables;
  // No table has gained a column of one of these names, which would take the name's meaning or make
  // it ambiguous.
  absl::btree_set<std::string> bare_names;
  std::vector<NameParts> views;  // Sextant's own, for which the engine has no relation
  std::vector<FunctionFact> functions;
  std::vector<FunctionFact> operators;
  bool has_side_effects = false;
};

// The catalog is a copy of the engine's, and may be stale. So the binder and the rules get what
// they prove with from here, and whatever they get is recorded for the guard to check. `./dev lint`
// fails on code that reads a constraint in any other way, but for estimates.
//
// In `SELECT s.total FROM sale s LEFT JOIN shop ON shop.id = s.shop`, a rule asks the Properties of
// shop whether it is unique on id, and removes the join. That key is then among the plan's facts.
class FactRecorder {
 public:
  std::span<const UniqueKey* const> unique_keys(const TableRef& source);
  bool has_primary_key_among(const TableRef& source, const ColumnSet& columns);
  // Whether a foreign key of `child` that passes the test finds its rows in a scan of `parent`.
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

  // Every constraint that was handed out, and no columns: plan_facts.h narrows and completes it.
  const PlanFacts& recorded() const { return facts_; }
  std::span<const TableRef> scans() const { return scans_; }

 private:
  TableFacts& of(const Table& table);

  PlanFacts facts_;
  std::vector<TableRef> scans_;
};

}  // namespace sextant
