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
    // The relation without its filter, whose conditions are among the block's conjuncts.
    const LogicalNode* node = nullptr;
    // The relation as it was in the tree, with any filter. It is null if a rule made the relation.
    const LogicalNode* filtered = nullptr;
  };
  struct Attached {
    Join join;  // not Inner or Full
    const LogicalNode* right = nullptr;
  };

  // Returns nothing if the tree is volatile, reads a work table, or is too large for rules to
  // compare its parts.
  static std::optional<JoinBlock> of(const LogicalNode* root);

  // Makes a tree of joins again, in which each relation is filtered by the conjuncts that read it
  // alone. The joins are in the block's order, which the search will change.
  const LogicalNode* build(PlanBuilder& builder) const;

  ColumnSet relation_columns() const;

  // The columns that the conjuncts and the attached joins read.
  ColumnSet columns_read() const;

  // Applies the substitution to the conjuncts and the attached joins.
  void substitute(PlanBuilder& builder, const Substitution& renamed);

  // The column, and those that the conjuncts make equal to it.
  ColumnSet equals_of(ColumnId column) const;

  // Whether the predicate is one of the conjuncts, or an equality that they chain together.
  bool implies(ExprFactory& exprs, const Expr* predicate) const;

  // Removes the relations that have any of these columns, and the conjuncts that read only those
  // relations. Returns them as a block of their own.
  JoinBlock split_off(const ColumnSet& columns);

  std::vector<Relation> relations;
  std::vector<Attached> attached;
  ExprVector conjuncts;
};

inline bool equates_columns(const Expr* expr) {
  return expr->is(Comparison::Equal) && expr->args[0]->is_column() && expr->args[1]->is_column();
}

// Whether the list has the predicate, or the same comparison with its sides swapped.
bool has_predicate(ExprFactory& exprs, ExprList list, const Expr* predicate);

// The given columns, plus all that the conjuncts make equal to one of them. With a = b AND b = c,
// {a} grows to {a, b, c}.
ColumnSet closed_under_equalities(ColumnSet columns, ExprList conjuncts);

}  // namespace sextant
