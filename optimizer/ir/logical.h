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

// A left row and a right row match when every condition is true.
//
// A `test` gives Mark and Anti the three-valued meaning of IN and ANY. The mark is the OR of the
// test over the matching right rows, false if there are none; Anti keeps the rows whose mark would
// be false.
//
//   x IN (SELECT y FROM t WHERE t.k = s.k)   has the condition t.k = s.k and the test x = y
//
// The join is dependent when its right input reads columns of its left. That is how subqueries and
// LATERAL are bound; unnesting leaves none.
struct Join {
  JoinKind kind = JoinKind::Inner;
  ExprList conditions;
  const Expr* test = nullptr;
  ColumnId mark = kNoColumn;
};

// Relations are unordered bags of rows. Only Limit, Window and the query's result specify an order.
using LogicalOp = std::variant<Scan, Values, Series, CteScan, Filter, Project, Join, Aggregate,
                               Window, UnionAll, Limit, Recursion, WorkScan, TableFunction>;

struct Derivation;
struct LogicalNode;
using LogicalInputs = std::span<const LogicalNode* const>;

// A node of a logical plan. It is immutable, and made by PlanBuilder. Each column of a query is
// defined by exactly one node.
struct LogicalNode {
  LogicalOp op;
  LogicalInputs inputs;
  // The columns that the node emits.
  ColumnSet columns;
  // The columns that the subtree reads, but that an enclosing dependent join or recursion defines.
  ColumnSet outer_columns;
  uint32_t depth = 1;
  uint32_t size = 1;          // nodes in the subtree
  bool has_volatile = false;  // the subtree has a volatile call
  // A cache of what is proved about the node, indexed by Premises and filled on first use.
  mutable std::array<const Derivation*, 2> derivations{};

  template <typename Op>
  const Op* as() const {
    return std::get_if<Op>(&op);
  }
  const LogicalNode* input() const { return inputs[0]; }
  const LogicalNode* left() const { return inputs[0]; }
  const LogicalNode* right() const { return inputs[1]; }
};

// A subplan that CteScans read. It has no outer columns, and never reads itself, even through other
// CTEs.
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
  Order order;                       // the result's order, on columns of the root
  std::vector<Cte> ctes;
};

}  // namespace sextant
