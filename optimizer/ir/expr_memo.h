#pragma once

#include <absl/container/flat_hash_map.h>

#include "optimizer/ir/expr.h"

namespace sextant {

// Lets a recursive rewrite visit a repeated operand only once. The binder expands NULLIF by
// repeating its first operand, so n nested NULLIFs are 3n distinct expressions, but a tree of 2^n
// nodes.
class ExprMemo {
 public:
  // Returns `rewrite()`, or its earlier result for this expression. Small expressions are not
  // cached.
  const Expr* get(const Expr* expr, const auto& rewrite) {
    if (expr->size <= kQuickerToRepeat) return rewrite();
    if (const auto found = results_.find(expr); found != results_.end()) return found->second;
    const Expr* result = rewrite();
    results_.emplace(expr, result);
    return result;
  }

 private:
  static constexpr uint32_t kQuickerToRepeat = 32;

  absl::flat_hash_map<const Expr*, const Expr*> results_;
};

}  // namespace sextant
