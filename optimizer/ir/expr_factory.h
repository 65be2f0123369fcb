#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/catalog/table.h"
#include "optimizer/ir/arena.h"
#include "optimizer/ir/expr.h"

namespace sextant {

inline constexpr int kMaxExprDepth = 2'000;
inline constexpr uint32_t kMaxExprSize = 4'000'000;

// A column's names and type. The names are only for display, and need not be unique. Their text
// must live in the factory's arena or outlive it.
struct ColumnInfo {
  std::string_view name;       // may be empty
  std::string_view qualifier;  // the alias of its table; may be empty
  DataType type;
  bool padded = false;  // a char(n) in its engine
  const EngineType* engine_type = nullptr;
};

// Makes the columns and expressions of one query. It checks no types and simplifies nothing:
// arguments already have the types that the operation takes.
class ExprFactory {
 public:
  explicit ExprFactory(Arena& arena);

  void set_column_limit(size_t columns) { column_limit_ = columns; }
  // Charges the arena for writing a name or a literal into output text. The text repeats it at each
  // mention, and is itself copied a few times before it is sent.
  void charge_mention(size_t bytes) const { arena_.charge(4 * bytes); }
  const Value& mention(const Expr* literal) const {
    const Value& value = *literal->value;
    if (!value.is_null() && value.type().representation() == Representation::String)
      charge_mention(value.as_string().size());
    return value;
  }

  // Consecutive calls give consecutive ids.
  ColumnId add_column(ColumnInfo info);
  const ColumnInfo& info(ColumnId column) const { return columns_[column].info; }
  // Whether any expression has ever referred to the column.
  bool is_referenced(ColumnId column) const { return columns_[column].reference != nullptr; }
  size_t column_count() const { return columns_.size(); }

  // Whether any expression so far, even one that has since been folded, may depend on the time
  // zone.
  bool has_used_time_zone() const { return has_used_time_zone_; }

  // Whether the query is native: bound with its engine's meaning, to be run by that engine. Its
  // calls and casts are then NativeCalls, and a Cast node is only a widening that the engine does
  // implicitly.
  bool is_native() const { return is_native_; }
  void set_native(bool is_native) { is_native_ = is_native; }

  // Interns an engine type. `key` tells apart types whose names are not known, and may be empty for
  // a type that has a name.
  const EngineType* engine_type(const EngineType& type, std::string_view key = {});

  const Expr* column(ColumnId column);
  const Expr* literal(const Value& value);
  const Expr* boolean(bool value) { return literal(Value::boolean(value)); }
  const Expr* null(DataType type) { return literal(Value::null(type)); }
  const Expr* parameter(uint32_t number, DataType type);
  // Casts the arguments to the overload that fits them. Throws InvalidArgument if none does.
  const Expr* call(const ScalarFunction& function, ExprList args);
  const Expr* call(const ScalarFunction& function, std::initializer_list<const Expr*> args) {
    return call(function, ExprList(args));
  }
  // Gives the argument itself if it already has the type.
  const Expr* cast(const Expr* arg, DataType type);
  const Expr* compare(Comparison op, const Expr* left, const Expr* right);
  const Expr* in_list(ExprList value_then_candidates);
  const Expr* is_null(const Expr* arg);
  const Expr* negation(const Expr* arg);
  // Both flatten nested ANDs or ORs. A list of one term gives that term. An empty list gives true
  // for a conjunction and false for a disjunction.
  const Expr* conjunction(ExprList terms) { return connective(ExprKind::And, terms); }
  const Expr* disjunction(ExprList terms) { return connective(ExprKind::Or, terms); }
  const Expr* case_when(ExprList branches_then_default);
  const Expr* coalesce(ExprList args);

  // Marks a CASE or COALESCE as written in a native query, and gives it the engine's type. No rule
  // may then remove a branch, since the engine derives the type from all of them.
  const Expr* as_written(const Expr* choice, const EngineType* type);

  // The same operation on other arguments of the same types.
  const Expr* with_args(const Expr* expr, ExprList args);

 private:
  struct ColumnSlot {
    ColumnInfo info;
    const Expr* reference = nullptr;
  };
  // The hash is stored beside the pointer, so that the set can grow without reading its
  // expressions.
  struct Interned {
    size_t hash;
    const Expr* expr;

    bool operator==(const Interned& other) const;
  };
  struct ByHash {
    size_t operator()(const Interned& interned) const { return interned.hash; }
  };

  const Expr* connective(ExprKind kind, ExprList terms);
  const Expr* intern(Expr draft);
  // In approximation.cc.
  const Expr* approximate(const Expr* expr);
  const Expr* instantiate(const Expr* like, ExprList placeholders, ExprList args);
  const Expr* folded(const Expr* expr);

  Arena& arena_;
  std::vector<ColumnSlot> columns_;
  absl::flat_hash_set<Interned, ByHash> interned_;
  absl::flat_hash_map<std::string, const EngineType*> engine_types_;
  bool is_native_ = false;
  size_t column_limit_ = Limits().columns;
  uint32_t next_id_ = 0;
  bool has_used_time_zone_ = false;
};

}  // namespace sextant
