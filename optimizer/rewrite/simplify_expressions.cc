// Runs the Simplifier over every expression.
//
//   Before: WHERE x > 1 + 2 AND (y = 1 OR y = 2)
//   After:  WHERE x > 3 AND y IN (1, 2)

#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/simplifier.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {

void simplify_expressions(PlanContext& context, LogicalQuery& query) {
  map_nodes(context.builder, query, [&](const LogicalNode* node) {
    Simplifier simplify(context, node->inputs);
    return map_exprs(context.builder, node, [&](const Expr* expr) { return simplify(expr); });
  });
}

}  // namespace sextant
