#include "optimizer/rewrite/restrictions.h"

#include <algorithm>
#include <ranges>

#include "optimizer/ir/expr_tools.h"

namespace sextant {
namespace {

// Testing a longer IN list on both inputs costs more than it is likely to save.
constexpr size_t kMaxCarriedTerms = 256;
// How far below a join to look for filters. The limit keeps the time for a long chain of joins
// linear.
constexpr int kMaxSearchDepth = 32;

bool compares_with_constants(const Expr* predicate) {
  const bool compares = predicate->kind == ExprKind::InList ||
                        (predicate->kind == ExprKind::Compare && is_strict(predicate->comparison));
  return compares && predicate->size <= kMaxCarriedTerms &&
         std::ranges::all_of(predicate->args.subspan(1), &Expr::is_constant);
}

// An engine may interpret a constant by the type of the column that it is compared with. So unless
// it is a plain literal, it carries over only between columns of one type.
bool means_the_same_for(const Expr* restriction, const Expr* other) {
  return restriction->args[0]->engine_type == other->engine_type ||
         std::ranges::all_of(restriction->args.subspan(1), &Expr::is_literal);
}

// The input whose rows the column comes from, if the node never replaces it by NULL.
const LogicalNode* input_carrying(const LogicalNode* node, ColumnId column) {
  if (const auto* join = node->as<Join>()) {
    if (join->kind == JoinKind::Full) return nullptr;
    if (join->kind == JoinKind::Inner && node->right()->columns.contains(column))
      return node->right();
  }
  return !node->inputs.empty() && node->input()->columns.contains(column) ? node->input() : nullptr;
}

}  // namespace

void carry_restrictions(ExprFactory& exprs, ExprList join_conditions, const LogicalNode* from,
                        ExprList predicates, const ColumnSet& other_input, ExprVector& target) {
  // Filtered once here, so that a join with many keys does not go over every predicate for each.
  ExprVector restrictions;
  std::ranges::copy_if(predicates, std::back_inserter(restrictions), compares_with_constants);
  for (const Expr* condition : join_conditions) {
    const std::optional<JoinKey> key = as_join_key(condition, other_input);
    if (!key || !key->left->is_column() || !without_lossless_cast(key->right)->is_column())
      continue;
    const auto carry = [&](auto&& known) {
      for (const Expr* predicate : known) {
        if (predicate->args[0] != key->left || !means_the_same_for(predicate, key->right)) continue;
        ExprVector args(predicate->args.begin(), predicate->args.end());
        args[0] = key->right;
        const Expr* carried = exprs.with_args(predicate, args);
        if (!std::ranges::contains(target, carried)) target.push_back(carried);
      }
    };
    carry(restrictions);
    const LogicalNode* node = from;
    for (int depth = 0; node != nullptr && depth < kMaxSearchDepth; ++depth) {
      if (const auto* filter = node->as<Filter>())
        carry(filter->conjuncts | std::views::filter(compares_with_constants));
      node = input_carrying(node, key->left->column);
    }
  }
}

}  // namespace sextant
