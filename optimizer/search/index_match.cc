#include "optimizer/search/index_match.h"

#include <algorithm>

#include "optimizer/ir/expr_tools.h"
#include "optimizer/ir/nullability.h"

namespace sextant {
namespace {

const IndexTerms* terms_of(PlanBuilder& builder, const Index& index) {
  const auto found = std::ranges::find(builder.index_terms(), &index, &IndexTerms::index);
  return found != builder.index_terms().end() ? &*found : nullptr;
}

// Rewrites an expression of an index's definition over the columns of `source`. Gives nullptr if it
// needs a column outside `read`, since it then cannot match any of the query's expressions.
const Expr* moved(ExprFactory& exprs, const Expr* term, const IndexTerms& terms,
                  const TableRef& source, const ColumnSet& read) {
  Substitution substitution(exprs);
  for (const ColumnId column : term->columns) {
    const ColumnId same = source.column(terms.source.ordinal(column));
    if (!read.contains(same)) return nullptr;
    substitution.add(column, same);
  }
  return substitution(term);
}

// The form in which expressions are compared with an index's. An engine prints an index's
// definition with casts that a query leaves implicit, so those are removed.
const Expr* plain_form(const Expr* expr) { return without_conversion(expr)->approximation(); }

// 1 for > and >=, -1 for < and <=, and otherwise 0.
int side_of(const Expr* comparison) {
  if (comparison->is(Comparison::Greater) || comparison->is(Comparison::GreaterOrEqual)) return 1;
  return comparison->is(Comparison::Less) || comparison->is(Comparison::LessOrEqual) ? -1 : 0;
}

// Whether `condition` implies `term`. For example, `total > 500` and `total = 500` each imply
// `total > 100`.
bool implies(const Expr* condition, const Expr* term) {
  if (condition == term) return true;
  const int side = side_of(term);
  if (side == 0 || (side_of(condition) != side && !condition->is(Comparison::Equal))) return false;
  const Expr* given = condition->args[1];
  const Expr* bound = term->args[1];
  const auto is_ordered = [](const Expr* each) {
    return each->is_literal() && !each->is_null() && each->type != kString && each->type != kOpaque;
  };
  if (condition->args[0] != term->args[0] || !is_ordered(given) || !is_ordered(bound)) return false;
  const auto order = compare(*given->value, *bound->value);
  return side > 0 ? order > 0 : order < 0;
}

}  // namespace

std::optional<ExprList> implied_predicate(PlanBuilder& builder, const TableRef& source,
                                          const Index& index, ExprList conjuncts,
                                          const ColumnSet& non_null) {
  if (index.predicate.empty()) return ExprList{};
  const IndexTerms* terms = terms_of(builder, index);
  if (terms == nullptr) return {};
  ColumnSet has_value = non_null;
  for (const Expr* conjunct : conjuncts) has_value |= columns_proved_non_null(conjunct);

  ExprVector predicate;
  for (const Expr* written : terms->predicate) {
    const Expr* term =
        moved(builder.exprs(), written, *terms, source, columns_of(conjuncts) | non_null);
    if (term == nullptr) return {};
    const Expr* plain = plain_form(term);
    const bool tests_presence =
        plain->kind == ExprKind::Not && plain->args[0]->kind == ExprKind::IsNull;
    const auto is_enough = [&](const Expr* conjunct) {
      return implies(plain_form(conjunct), plain);
    };
    if (!(tests_presence && is_never_null(plain->args[0]->args[0], has_value)) &&
        std::ranges::none_of(conjuncts, is_enough)) {
      return {};
    }
    predicate.push_back(term);
  }
  return builder.arena().copy(predicate);
}

std::optional<IndexScan> match_index(PlanBuilder& builder, const TableRef& source,
                                     const Index& index, ExprList conjuncts, ExprVector& used) {
  const std::optional<ExprList> predicate = implied_predicate(builder, source, index, conjuncts);
  const IndexTerms* terms = index.expressions.empty() ? nullptr : terms_of(builder, index);
  if (!predicate || (terms == nullptr && index.columns.empty())) return {};

  ExprVector keys;
  const auto is_key = [&](const Expr* side, size_t position) {
    if (terms == nullptr) return side->column == source.column(index.columns[position]);
    const Expr* key = moved(builder.exprs(), terms->keys[position], *terms, source, side->columns);
    return key != nullptr && plain_form(key) == plain_form(side);
  };
  const auto find = [&](size_t position, Comparison op) -> const Expr* {
    for (const Expr* conjunct : conjuncts) {
      if (!conjunct->is(op) || !conjunct->args[1]->is_constant() || conjunct->args[1]->can_fail ||
          !is_key(conjunct->args[0], position)) {
        continue;
      }
      used.push_back(conjunct);
      if (terms != nullptr && keys.size() == position) keys.push_back(conjunct->args[0]);
      return conjunct->args[1];
    }
    return nullptr;
  };
  const auto find_bound = [&](size_t position, Comparison strict, Comparison inclusive) {
    const Expr* value = find(position, strict);
    return value != nullptr ? IndexBound{value, false}
                            : IndexBound{find(position, inclusive), true};
  };

  IndexScan scan{source, &index};
  ExprVector equal;
  while (equal.size() < std::max(index.columns.size(), index.expressions.size())) {
    const Expr* value = find(equal.size(), Comparison::Equal);
    if (value == nullptr) {
      scan.lower = find_bound(equal.size(), Comparison::Greater, Comparison::GreaterOrEqual);
      scan.upper = find_bound(equal.size(), Comparison::Less, Comparison::LessOrEqual);
      break;
    }
    equal.push_back(value);
  }
  if (used.empty() && predicate->empty()) return {};
  ExprVector rest;
  std::ranges::copy_if(conjuncts, std::back_inserter(rest), [&](const Expr* conjunct) {
    return !std::ranges::contains(used, conjunct);
  });
  used.insert(used.end(), predicate->begin(), predicate->end());
  Arena& arena = builder.arena();
  scan.equal = arena.copy(equal);
  scan.filters = arena.copy(rest);
  scan.expressions = arena.copy(keys);
  return scan;
}

}  // namespace sextant
