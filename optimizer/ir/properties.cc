#include "optimizer/ir/properties.h"

#include <algorithm>

#include "optimizer/ir/derivation.h"
#include "optimizer/ir/nullability.h"
#include "optimizer/ir/operator_tools.h"

namespace sextant {

template <typename Question>
auto Properties::ask(Needs needs, const Question& question) const {
  Arena& arena = builder_.arena();
  auto answer = question(derive(arena, node_, Premises::Constraints));
  // A false or empty answer claims nothing, and so relies on no constraint. Neither does an answer
  // that the operators alone give.
  if (answer == decltype(answer){} || answer == question(derive(arena, node_, Premises::Operators)))
    return answer;
  for_each_node(node_, [&](const LogicalNode* node) {
    const auto* scan = node->as<Scan>();
    if (scan == nullptr) return;
    builder_.facts().note_not_null(scan->source);
    if (needs == Needs::Keys) builder_.facts().unique_keys(scan->source);
  });
  return answer;
}

ColumnSet Properties::non_null_among(const ColumnSet& columns) const {
  return ask(Needs::NotNull, [&](const Derivation& proved) { return proved.non_null & columns; });
}

bool Properties::is_never_null(const Expr* expr) const {
  return ask(Needs::NotNull, [&](const Derivation& proved) {
    return sextant::is_never_null(expr, proved.non_null);
  });
}

bool Properties::is_unique_on(const ColumnSet& columns) const {
  return ask(Needs::Keys, [&](const Derivation& proved) { return proved.is_unique_on(columns); });
}

bool Properties::determines(const ColumnSet& from, const ColumnSet& to) const {
  return ask(Needs::Keys,
             [&](const Derivation& proved) { return proved.determined_by(from).contains(to); });
}

ColumnSet Properties::determined_by(const ColumnSet& columns) const {
  return ask(Needs::Keys, [&](const Derivation& proved) { return proved.determined_by(columns); });
}

// This records no facts, since no constraint can make two columns equal.
bool Properties::are_equal(ColumnId a, ColumnId b) const {
  const auto has_both = [&](const ColumnSet& equal) {
    return equal.contains(a) && equal.contains(b);
  };
  return a == b ||
         std::ranges::any_of(derive(builder_.arena(), node_, Premises::Constraints).equal_columns,
                             has_both);
}

bool matches_at_most_once(PlanBuilder& builder, const LogicalNode* right, ExprList conditions) {
  return Properties(builder, right).is_unique_on(equated_columns(right, conditions));
}

}  // namespace sextant
