#include "optimizer/rewrite/inlining.h"

#include <algorithm>

namespace sextant {
namespace {

constexpr size_t kMaxInlinedTerms = 64;

// How many terms the substitution would add to the expression. A substitution that is not allowed,
// such as that of a volatile definition, counts as more than the limit.
size_t inlined_terms(const Expr* expr, const Substitution& definitions) {
  if (!expr->columns.intersects(definitions.replaced())) return 0;
  if (expr->is_column()) {
    const Expr* definition = definitions(expr);
    return definition->is_volatile() ? kMaxInlinedTerms + 1 : definition->size - 1;
  }
  size_t terms = 0;
  for (const Expr* arg : expr->args) {
    // In a native call a column must not be replaced by a literal. The engine adapts a literal's
    // type to the call but not a column's, so the result could change. An implicit conversion, as
    // in a comparison or a union, adapts only strings and NULLs.
    if (expr->native() != nullptr && arg->is_column() && definitions(arg)->is_literal() &&
        (!expr->native()->is_conversion() || arg->type == kString || definitions(arg)->is_null())) {
      return kMaxInlinedTerms + 1;
    }
    terms += inlined_terms(arg, definitions);
  }
  return terms;
}

}  // namespace

bool can_inline(const Expr* expr, const Substitution& definitions) {
  const size_t added = inlined_terms(expr, definitions);
  return added == 0 || (added <= kMaxInlinedTerms && expr->depth <= kMaxInlinedTerms);
}

}  // namespace sextant
