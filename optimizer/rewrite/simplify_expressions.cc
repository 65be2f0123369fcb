// Runs the Simplifier over every expression.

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
