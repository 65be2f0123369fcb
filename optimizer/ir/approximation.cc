// Sextant does not compute a native call, which is an engine's own operation, but it still has to
// estimate one. So an expression that holds such a call gets an approximation when it is made: the
// nearest expression in Sextant's own terms. The estimator then reads `day < DATE '2024-01-31' + 1`
// as a comparison with a literal date, while the rules still see a call whose meaning they do not
// know.

#include <algorithm>

#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/expr_factory.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/types/string_bytes.h"

namespace sextant {
namespace {

// A call's approximation may repeat an argument, so without a limit each level of nesting could
// double the expression's size.
constexpr uint32_t kLargestApproximatedArgument = 500;
constexpr int kDeepestApproximated = kMaxExprDepth / 2;

}  // namespace

// Returns nullptr if the expression is its own approximation.
const Expr* ExprFactory::approximate(const Expr* expr) {
  const NativeCall* native = expr->native();
  const bool has_like = native != nullptr && native->like != nullptr;
  const auto is_approximated = [](const Expr* arg) { return arg->like != nullptr; };
  if (expr->depth > kDeepestApproximated ||
      (!has_like && std::ranges::none_of(expr->args, is_approximated))) {
    return nullptr;
  }
  ExprVector args;
  for (const Expr* arg : expr->args) args.push_back(arg->approximation());
  const auto is_small = [](const Expr* arg) { return arg->size <= kLargestApproximatedArgument; };
  if (has_like && std::ranges::all_of(args, is_small))
    return instantiate(native->like, native->placeholders, args);
  const Expr* result = folded(with_args(expr, args));
  return result != expr ? result : nullptr;
}

const Expr* ExprFactory::instantiate(const Expr* like, ExprList placeholders, ExprList args) {
  if (like->is_column()) return args[std::ranges::find(placeholders, like) - placeholders.begin()];
  ExprVector filled;
  for (const Expr* arg : like->args) filled.push_back(instantiate(arg, placeholders, args));
  return folded(with_args(like, filled));
}

const Expr* ExprFactory::folded(const Expr* expr) {
  constexpr size_t kLongestFolded = 4096;
  if (expr->args.empty() || !std::ranges::all_of(expr->args, &Expr::is_literal)) return expr;
  const std::optional<Value> value = speculate([&] { return try_evaluate(expr); });
  return value && text_bytes(*value) <= kLongestFolded ? literal(*value) : expr;
}

}  // namespace sextant
