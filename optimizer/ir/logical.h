#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <array>
#include "optimizer/ir/operators.h"

namespace sextant {

struct Scan {
  TableRef source;
  ColumnSet columns;
};

// Two rows match when every condition is true.
//
// A `test` gives Mark and Anti the three-valued meaning of IN and ANY. The mark is the OR of the
// test over the matching right rows, false if there are none; Anti keeps the rows whose mark would
// be false.
//
// The join is dependent when its right input reads columns of its left. That is how subqueries and
// LATERAL are bound; unnesting leaves none.
struct Join {
  JoinKind kind = JoinKind::Inner;
  ExprList conditions;
  const Expr* test = nullptr;
  ColumnId mark = kNoColumn;
};

// Relations are bags: only Limit, Window and the query's result speak of order.
using LogicalOp = std::variant<Scan, Values, Series, CteScan, Filter, Project, Join, Aggregate,
                               Window, UnionAll, Limit, Recursion, WorkScan, TableFunction>;

struct Derivation;
struct LogicalNode;
using LogicalInputs = std::span<const LogicalNode* const>;

// Immutable, made by PlanBuilder. Each column is defined by one node of a query.
struct LogicalNode {
  LogicalOp op;
  LogicalInputs inputs;
  ColumnSet columns;        // of the output
  ColumnSet outer_columns;  // read here or below, and defined by an enclosing join or recursion
  uint32_t depth = 1;
  uint32_t size = 1;                                       // nodes in the subtree
  bool has_volatile = false;                               // here or below
  mutable std::array<const Derivation*, 2> derivations{};  // by their Premises, on first use

  template <typename Op>
  const Op* as() const {
    return std::get_if<Op>(&op);
  }
  const LogicalNode* input() const { return inputs[0]; }
  const LogicalNode* left() const { return inputs[0]; }
  const LogicalNode* right() const { return inputs[1]; }
};

// A subplan that CteScans read. It has no outer columns, and no cycle runs through the readers.
struct Cte {
  std::string_view name;
  const LogicalNode* root = nullptr;  // stale once nothing reads it: see live_ctes
  bool materialized = false;          // the query asks that it be computed once
};

struct ResultColumn {
  std::string name;
  ColumnId column = kNoColumn;
};

struct LogicalQuery {
  const LogicalNode* root = nullptr;
  std::vector<ResultColumn> result;  // a column of the root may appear twice
  Order order;                       // of the result, on columns of the root
  std::vector<Cte> ctes;
};

}  // namespace sextant
