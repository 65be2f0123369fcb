#pragma once

#include <optional>
#include <vector>

#include "optimizer/ir/expr_tools.h"
#include "optimizer/ir/operator_tools.h"

namespace sextant {

// A tree of joins and filters in a form that rules can take apart: the cross product of
// `relations`, then each of the `attached` joins in turn, then the `conjuncts`.
//
// In a JOIN b ON a.k = b.k LEFT JOIN c ON c.j = b.j WHERE a.x > 0, the relations are a and b, the
// left join of c is attached, and the conjuncts are a.k = b.k and a.x > 0.
struct JoinBlock {
  struct Relation {
    const LogicalNode* node = nullptr;      // without its filter, which is among the conjuncts
    const LogicalNode* filtered = nullptr;  // as it was found; null for one that a rule has made
  };
  struct Attached {
    Join join;  // not Inner or Full
    const LogicalNode* right = nullptr;
  };

  // Nothing if the tree is volatile, reads a work table, or is too large for rules to compare its
  // parts.
  static std::optional<JoinBlock> of(const LogicalNode* root);

  // Each relation gets the conjuncts that read it alone. The search orders the rest.
  const LogicalNode* build(PlanBuilder& builder) const;

  ColumnSet relation_columns() const;

  // All that the conjuncts and the attached joins read.
  ColumnSet columns_read() const;

  // Changes what the conjuncts and the attached joins read.
  void substitute(PlanBuilder& builder, const Substitution& renamed);

  // The column, and those that the conjuncts make equal to it.
  ColumnSet equals_of(ColumnId column) const;

  // Whether the predicate is one of the conjuncts, or an equality that they chain together.
  bool implies(ExprFactory& exprs, const Expr* predicate) const;

  // Takes out the relations that have these columns, with the conjuncts that read nothing else.
  JoinBlock split_off(const ColumnSet& columns);

  std::vector<Relation> relations;
  std::vector<Attached> attached;
  ExprVector conjuncts;
};

inline bool equates_columns(const Expr* expr) {
  return expr->is(Comparison::Equal) && expr->args[0]->is_column() && expr->args[1]->is_column();
}

// Whether one of the list is the predicate, or the same comparison written the other way round.
bool has_predicate(ExprFactory& exprs, ExprList list, const Expr* predicate);

// The columns that chains of the equalities make equal to the given ones, and those.
ColumnSet closed_under_equalities(ColumnSet columns, ExprList conjuncts);

}  // namespace sextant
