#include "optimizer/rewrite/simplifier.h"

#include <algorithm>

#include "optimizer/dialects/dialect.h"
#include "optimizer/dialects/target.h"
#include "optimizer/functions/cast.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/expr_tools.h"
#include "optimizer/ir/nullability.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/ir/properties.h"
#include "optimizer/rewrite/disjunctions.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/types/string_bytes.h"

namespace sextant {
namespace {

// Whether a folded value is short enough to replace its expression. The result of repeat('a',
// 1000000) is not, since it is far longer than any of the call's literals.
bool is_compact(const Value& value, const Expr* expr) {
  constexpr size_t kMostGrowth = 4096;
  size_t longest = 0;
  for (const Expr* arg : expr->args) {
    if (arg->is_literal()) longest = std::max(longest, text_bytes(*arg->value));
  }
  return text_bytes(value) <= longest + kMostGrowth;
}

}  // namespace

const Expr* Simplifier::operator()(const Expr* expr) {
  if (expr->args.empty()) return expr->kind == ExprKind::Call ? fold(expr) : expr;
  return simplified_.get(expr, [&] {
    return reduce(map_args(exprs_, expr, [this](const Expr* arg) { return (*this)(arg); }));
  });
}

const Expr* Simplifier::reduce(const Expr* expr) {
  // A native call, CASE or COALESCE is left alone, since only the engine knows its value and type.
  const bool is_choice = expr->kind == ExprKind::Case || expr->kind == ExprKind::Coalesce;
  if (expr->args.empty() || expr->native() != nullptr ||
      (is_choice && exprs_.is_native() && expr->engine_type != nullptr)) {
    return expr;
  }
  if (std::ranges::all_of(expr->args, &Expr::is_literal)) return fold(expr);
  switch (expr->kind) {
    case ExprKind::Call:
      return expr->function->strict && std::ranges::any_of(expr->args, &Expr::is_null)
                 ? exprs_.null(expr->type)
                 : expr;
    case ExprKind::Compare: return reduce_compare(expr);
    case ExprKind::InList: return reduce_in_list(expr);
    case ExprKind::IsNull: return never_null(expr->args[0]) ? exprs_.boolean(false) : expr;
    case ExprKind::Not: return negate(expr->args[0]);
    case ExprKind::And:
    case ExprKind::Or: return reduce_connective(expr);
    case ExprKind::Case: return reduce_case(expr);
    case ExprKind::Coalesce: return reduce_coalesce(expr);
    default: return expr;
  }
}

const Expr* Simplifier::fold(const Expr* expr) {
  const bool compares_text = expr->type == kBool && !expr->args.empty() &&
                             expr->kind != ExprKind::Cast && expr->args[0]->type == kString;
  const EngineProfile& profile = context_.profile;
  const bool equates_bytes =
      profile.sql && dialect_of(profile.sql->dialect).target()->forms().equates_text_by_bytes &&
      (expr->is(Comparison::Equal) || expr->is(Comparison::NotEqual) ||
       expr->kind == ExprKind::InList);
  if (compares_text && !profile.compares_strings_by_bytes && !equates_bytes) return expr;
  const std::optional<Value> value = speculate([&] { return try_evaluate(expr); });
  return value && is_compact(*value, expr) ? exprs_.literal(*value) : expr;
}

const Expr* Simplifier::reduce_compare(const Expr* expr) {
  Comparison op = expr->comparison;
  const Expr* left = expr->args[0];
  const Expr* right = expr->args[1];
  if (left->is_literal() || (left->is_constant() && !right->is_constant())) {
    std::swap(left, right);
    op = mirrored(op);
  }
  if (right->is_null()) {
    if (is_strict(op)) return exprs_.null(kBool);
    const Expr* is_null = reduce(exprs_.is_null(left));
    return op == Comparison::NotDistinct ? is_null : negate(is_null);
  }
  if (!is_strict(op) && never_null(left) && never_null(right)) {
    op = op == Comparison::NotDistinct ? Comparison::Equal : Comparison::NotEqual;
  }
  // Moves a cast from the column to the literal, since statistics, indexes and block bounds apply
  // only to a bare column.
  if (const Expr* bare = without_lossless_cast(left); bare != left) {
    if (const Expr* literal = narrowed(right, bare->type)) {
      return reduce(exprs_.compare(op, bare, literal));
    }
  }
  return op == expr->comparison && left == expr->args[0] ? expr : exprs_.compare(op, left, right);
}

const Expr* Simplifier::reduce_in_list(const Expr* expr) {
  if (expr->args.size() == 2) {
    return reduce(exprs_.compare(Comparison::Equal, expr->args[0], expr->args[1]));
  }
  ExprVector args{without_lossless_cast(expr->args[0])};
  if (args[0] == expr->args[0]) return expr;
  for (const Expr* candidate : expr->args.subspan(1)) {
    args.push_back(narrowed(candidate, args[0]->type));
    if (args.back() == nullptr) return expr;
  }
  return exprs_.in_list(args);
}

const Expr* Simplifier::reduce_connective(const Expr* expr) {
  const bool is_and = expr->kind == ExprKind::And;
  ExprVector terms;
  for (const Expr* term : expr->args) {
    if (is_and ? term->is_false() : term->is_true()) return term;
    if (!(is_and ? term->is_true() : term->is_false())) terms.push_back(term);
  }
  remove_repeats(terms);
  if (is_and) return exprs_.conjunction(terms);

  if (const Expr* factored =
          context_.rule_enabled(kFactorOr) ? factor_or(exprs_, terms) : nullptr) {
    context_.note_fired(kFactorOr);
    return (*this)(factored);
  }
  return exprs_.disjunction(merge_into_in_lists(exprs_, terms));
}

const Expr* Simplifier::reduce_case(const Expr* expr) {
  ExprVector args;
  const Expr* otherwise = expr->args.back();
  for (size_t i = 0; i + 1 < expr->args.size(); i += 2) {
    const Expr* condition = expr->args[i];
    if (condition->is_true()) {
      otherwise = expr->args[i + 1];
      break;
    }
    if (!condition->is_literal()) args.insert(args.end(), {condition, expr->args[i + 1]});
  }
  if (args.empty()) return otherwise;
  args.push_back(otherwise);
  return exprs_.with_args(expr, args);
}

const Expr* Simplifier::reduce_coalesce(const Expr* expr) {
  ExprVector args;
  for (const Expr* arg : expr->args) {
    if (arg->is_null()) continue;
    args.push_back(arg);
    if (never_null(arg)) break;
  }
  return exprs_.coalesce(args);
}

// Pushes a NOT inwards. De Morgan's laws hold in three-valued logic. NOT (a < b) is a >= b because
// values have a total order, NaN included.
const Expr* Simplifier::negate(const Expr* expr) {
  switch (expr->kind) {
    case ExprKind::Literal: return fold(exprs_.negation(expr));
    case ExprKind::Not: return expr->args[0];
    case ExprKind::Compare:
      return exprs_.compare(negated(expr->comparison), expr->args[0], expr->args[1]);
    case ExprKind::And:
    case ExprKind::Or: {
      ExprVector terms;
      for (const Expr* term : expr->args) terms.push_back(negate(term));
      return reduce(expr->kind == ExprKind::And ? exprs_.disjunction(terms)
                                                : exprs_.conjunction(terms));
    }
    default: return exprs_.negation(expr);
  }
}

// The literal in a narrower type, or nullptr if that type has no such value.
const Expr* Simplifier::narrowed(const Expr* literal, DataType type) {
  if (!literal->is_literal() || !can_cast(literal->type, type)) return nullptr;
  const Expr* narrow = fold(exprs_.cast(literal, type));
  return narrow->is_literal() && fold(exprs_.cast(narrow, literal->type)) == literal ? narrow
                                                                                     : nullptr;
}

bool Simplifier::never_null(const Expr* expr) {
  ColumnSet non_null;
  for (const LogicalNode* input : inputs_)
    non_null |= Properties(context_.builder, input).non_null_among(expr->columns);
  return is_never_null(expr, non_null);
}

}  // namespace sextant
