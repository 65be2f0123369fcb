#include "optimizer/rewrite/disjunctions.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <vector>

#include "optimizer/ir/expr_tools.h"

namespace sextant {
namespace {

// A term that can fail may rely on the other terms of its arm to guard it.
bool can_leave_its_arm(const Expr* term) { return !term->can_fail && !term->is_volatile(); }

bool tests_for_literals(const Expr* arm) {
  return (arm->is(Comparison::Equal) || arm->kind == ExprKind::InList) && can_leave_its_arm(arm) &&
         std::ranges::all_of(arm->args.subspan(1), &Expr::is_literal);
}

}  // namespace

void remove_repeats(ExprVector& exprs) {
  constexpr size_t kQuickerToScan = 16;
  absl::flat_hash_set<const Expr*> seen;
  auto* kept_end = exprs.begin();
  for (const Expr* expr : exprs) {
    const bool is_new = exprs.size() <= kQuickerToScan
                            ? std::find(exprs.begin(), kept_end, expr) == kept_end
                            : seen.insert(expr).second;
    if (is_new) *kept_end++ = expr;
  }
  exprs.erase(kept_end, exprs.end());
}

const Expr* factor_or(ExprFactory& exprs, ExprList arms) {
  if (arms.size() < 2) return nullptr;
  // For each term of the first arm, the number of consecutive arms, from the first on, that have
  // it.
  absl::flat_hash_map<const Expr*, size_t> run;
  for (const Expr* term : conjuncts_of(arms[0])) {
    if (can_leave_its_arm(term)) run[term] = 0;
  }
  for (size_t i = 0; i < arms.size(); ++i) {
    bool any_in_all = false;
    for (const Expr* term : conjuncts_of(arms[i])) {
      const auto found = run.find(term);
      if (found == run.end() || found->second != i) continue;
      ++found->second;
      any_in_all = true;
    }
    if (!any_in_all) return nullptr;
  }
  const auto is_common = [&](const Expr* term) {
    const auto found = run.find(term);
    return found != run.end() && found->second == arms.size();
  };

  ExprVector remainders;
  for (const Expr* const& arm : arms) {
    ExprVector rest;
    std::ranges::remove_copy_if(conjuncts_of(arm), std::back_inserter(rest), is_common);
    remainders.push_back(exprs.conjunction(rest));
  }
  ExprVector factors;
  std::ranges::copy_if(conjuncts_of(arms[0]), std::back_inserter(factors), is_common);
  factors.push_back(exprs.disjunction(remainders));
  return exprs.conjunction(factors);
}

ExprVector merge_into_in_lists(ExprFactory& exprs, ExprList arms) {
  absl::flat_hash_map<const Expr*, std::vector<const Expr*>> tests_of;
  for (const Expr* arm : arms) {
    if (tests_for_literals(arm)) tests_of[arm->args[0]].push_back(arm);
  }
  ExprVector merged;
  for (const Expr* arm : arms) {
    if (!tests_for_literals(arm) || tests_of[arm->args[0]].size() == 1) {
      merged.push_back(arm);
    } else if (const auto& tests = tests_of[arm->args[0]]; tests.front() == arm) {
      ExprVector args{arm->args[0]};
      for (const Expr* test : tests)
        args.insert(args.end(), test->args.begin() + 1, test->args.end());
      merged.push_back(exprs.in_list(args));
    }
  }
  return merged;
}

const Expr* implied_by_or(ExprFactory& exprs, const Expr* disjunction, const ColumnSet& columns) {
  ExprVector arms;
  for (const Expr* const& arm : disjunction->args) {
    ExprVector terms;
    for (const Expr* term : conjuncts_of(arm)) {
      if (!term->columns.intersects(columns)) continue;
      if (columns.contains(term->columns) && can_leave_its_arm(term)) {
        terms.push_back(term);
      } else if (term->kind == ExprKind::Or) {
        if (const Expr* implied = implied_by_or(exprs, term, columns)) terms.push_back(implied);
      }
    }
    if (terms.empty()) return nullptr;
    arms.push_back(exprs.conjunction(terms));
  }
  return exprs.disjunction(arms);
}

}  // namespace sextant
