// Moves each predicate as far down as it can go. A predicate can pass an operator if filtering the
// input removes exactly the rows that filtering the output would. That holds for a projection and a
// union; for a grouping or a window, if the predicate reads only their keys; and for an input of a
// join, if the join never pads that side with NULLs. A join's own condition moves into an input
// whose unmatched rows the join does not keep. Volatile predicates stay where they are written.
//
//   Before: SELECT * FROM (SELECT k, sum(x) FROM t GROUP BY k) WHERE k > 5
//   After:  SELECT k, sum(x) FROM t WHERE k > 5 GROUP BY k

#include <algorithm>
#include <ranges>
#include <vector>

#include "optimizer/ir/ctes.h"
#include "optimizer/ir/nullability.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/rewrite/disjunctions.h"
#include "optimizer/rewrite/inlining.h"
#include "optimizer/rewrite/join_kinds.h"
#include "optimizer/rewrite/restrictions.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/simplifier.h"

namespace sextant {
namespace {

// What the operators above want of a node's rows.
struct Wanted {
  ExprVector predicates;
  // Predicates implied by an OR that is still tested above: see implied_by_or. They are redundant,
  // and so are worth applying to a single relation but not between joins.
  ExprVector implied;
  ColumnSet nulls_discarded;  // a row with a NULL in one of these is dropped above
};

void append(ExprVector& target, ExprList more) {
  target.insert(target.end(), more.begin(), more.end());
}

// Whether the predicate uses these columns only as operands of comparisons, so that it gives the
// same result for equal values.
bool only_compares(const Expr* predicate, const ColumnSet& columns) {
  if (!predicate->columns.intersects(columns)) return true;
  using enum ExprKind;
  const ExprKind kind = predicate->kind;
  const auto is_compared = [&](const Expr* arg) {
    return !arg->columns.intersects(columns) ||
           (without_lossless_cast(arg)->is_column() && can_group(arg->engine_type));
  };
  if (kind == Compare || kind == InList || kind == IsNull)
    return std::ranges::all_of(predicate->args, is_compared);
  return (kind == And || kind == Or || kind == Not) &&
         std::ranges::all_of(predicate->args,
                             [&](const Expr* term) { return only_compares(term, columns); });
}

class FilterPusher {
 public:
  FilterPusher(PlanContext& context, size_t cte_count)
      : context_(context),
        builder_(context.builder),
        exprs_(builder_.exprs()),
        wanted_of_cte_(cte_count) {}

  const LogicalNode* push(const LogicalNode* node, Wanted wanted) {
    if (node->as<Join>() == nullptr && node->as<Filter>() == nullptr) {
      for (const Expr* implied : std::exchange(wanted.implied, {})) {
        context_.note_fired(kImpliedFilters);
        add_simplified(wanted.predicates, implied, node);
      }
    }
    return std::visit([&](const auto& op) { return push(node, op, wanted); }, node->op);
  }

  // A shared CTE need only give the rows that some reader wants.
  const LogicalNode* push_into_cte(uint32_t cte, const LogicalNode* root) {
    Wanted wanted;
    add_simplified(wanted.predicates, exprs_.disjunction(wanted_of_cte_[cte]), root);
    return push(root, std::move(wanted));
  }

 private:
  void add_simplified(ExprVector& target, const Expr* predicate, const LogicalNode* over) {
    const Expr* simplified = Simplifier(context_, {&over, 1})(predicate);
    if (!simplified->is_true()) append(target, conjuncts_of(simplified));
  }

  const LogicalNode* apply(const LogicalNode* node, ExprVector predicates) {
    remove_repeats(predicates);
    return builder_.filter(node, predicates);
  }

  // Whether the predicate treats equal values alike, and so keeps all of a group's rows or none. On
  // an engine's numeric type it may not: length(x::text) = 3 keeps 1.0 and drops 1.00.
  bool takes_whole_groups(const Expr* predicate) {
    if (!exprs_.is_native()) return true;
    ColumnSet varying;
    for (const ColumnId column : predicate->columns) {
      if (!are_equals_alike(exprs_.column(column))) varying.insert(column);
    }
    return only_compares(predicate, varying);
  }

  // Pushes predicates through an operator with one input. `lower` rewrites a predicate over the
  // input's columns, or gives nullptr if it must stay above.
  const LogicalNode* push_through(const LogicalNode* node, const Wanted& wanted,
                                  const ColumnSet& passed, ExprMapper lower) {
    Wanted below{.nulls_discarded = wanted.nulls_discarded & passed};
    ExprVector staying;
    for (const Expr* predicate : wanted.predicates) {
      const Expr* lowered = lower(predicate);
      if (lowered == nullptr) {
        staying.push_back(predicate);
      } else if (lowered == predicate) {
        below.predicates.push_back(predicate);
      } else {
        add_simplified(below.predicates, lowered, node->input());
      }
    }
    const LogicalNode* input = push(node->input(), std::move(below));
    return apply(builder_.with_inputs(node, {&input, 1}), std::move(staying));
  }

  // Handles Scan, Values and WorkScan.
  const LogicalNode* push(const LogicalNode* node, const auto& /*op*/, Wanted& wanted) {
    return apply(node, std::move(wanted.predicates));
  }

  const LogicalNode* push(const LogicalNode* node, const Series& series, Wanted& wanted) {
    if (node->inputs.empty()) return apply(node, std::move(wanted.predicates));
    return push_through(node, wanted, node->input()->columns, [&](const Expr* predicate) {
      return predicate->columns.contains(series.column) ? nullptr : predicate;
    });
  }

  const LogicalNode* push(const LogicalNode* node, const TableFunction& function, Wanted& wanted) {
    if (node->inputs.empty()) return apply(node, std::move(wanted.predicates));
    return push_through(node, wanted, node->input()->columns, [&](const Expr* predicate) {
      return predicate->columns.intersects(ColumnSet(function.columns)) ? nullptr : predicate;
    });
  }

  // Predicates stay above a recursion: a row that they drop may have descendants that they keep.
  const LogicalNode* push(const LogicalNode* node, const Recursion& /*op*/, Wanted& wanted) {
    return apply(
        map_inputs(builder_, node, [&](const LogicalNode* input) { return push(input, {}); }),
        std::move(wanted.predicates));
  }

  const LogicalNode* push(const LogicalNode* node, const CteScan& scan, Wanted& wanted) {
    const Substitution in_cte(exprs_, scan.columns, scan.sources);
    ExprVector safe;
    for (const Expr* predicate : wanted.predicates) {
      if (!predicate->can_fail) safe.push_back(in_cte(predicate));
    }
    wanted_of_cte_[scan.cte].push_back(exprs_.conjunction(safe));
    return apply(node, std::move(wanted.predicates));
  }

  const LogicalNode* push(const LogicalNode* node, const Filter& filter, Wanted& wanted) {
    // A later conjunct that can fail may rely on the earlier ones to guard it.
    ExprVector moving;
    ExprVector staying;
    for (const ExprList predicates : {filter.conjuncts, ExprList(wanted.predicates)}) {
      for (const Expr* predicate : predicates) {
        (predicate->is_volatile() ? staying : moving).push_back(predicate);
      }
    }
    wanted.predicates = std::move(moving);
    const LogicalNode* result = builder_.filter(push(node->input(), std::move(wanted)), staying);
    const auto* same = result->as<Filter>();
    const bool unchanged = same != nullptr && result->input() == node->input() &&
                           std::ranges::equal(same->conjuncts, filter.conjuncts);
    return unchanged ? node : result;
  }

  const LogicalNode* push(const LogicalNode* node, const Project& project, Wanted& wanted) {
    std::optional<Substitution> definitions;
    return push_through(node, wanted, project.kept, [&](const Expr* predicate) -> const Expr* {
      if (project.kept.contains(predicate->columns)) return predicate;
      if (!definitions) definitions.emplace(exprs_, project.computed);
      return can_inline(predicate, *definitions) ? (*definitions)(predicate) : nullptr;
    });
  }

  const LogicalNode* push(const LogicalNode* node, const Aggregate& aggregate, Wanted& wanted) {
    if (aggregate.grouping_sets.empty()) {
      return push_through(node, wanted, aggregate.keys, [&](const Expr* predicate) {
        const bool passes = !aggregate.keys.empty() &&
                            aggregate.keys.contains(predicate->columns) &&
                            takes_whole_groups(predicate);
        return passes ? predicate : nullptr;
      });
    }
    Substitution in_every_set(exprs_);
    for (size_t i = 0; const ColumnId key : aggregate.keys) {
      const auto has_key = [&](const ColumnSet& set) { return set.contains(key); };
      if (std::ranges::all_of(aggregate.grouping_sets, has_key))
        in_every_set.add(aggregate.key_outputs[i], key);
      ++i;
    }
    return push_through(node, wanted, {}, [&](const Expr* predicate) {
      const bool passes = !predicate->columns.empty() &&
                          in_every_set.replaced().contains(predicate->columns) &&
                          takes_whole_groups(predicate);
      return passes ? in_every_set(predicate) : nullptr;
    });
  }

  const LogicalNode* push(const LogicalNode* node, const Window& window, Wanted& wanted) {
    return push_through(node, wanted, window.partition, [&](const Expr* predicate) {
      const bool passes =
          window.partition.contains(predicate->columns) && takes_whole_groups(predicate);
      return passes ? predicate : nullptr;
    });
  }

  const LogicalNode* push(const LogicalNode* node, const Limit& /*limit*/, Wanted& wanted) {
    return push_through(node, wanted, {}, [](const Expr*) -> const Expr* { return nullptr; });
  }

  const LogicalNode* push(const LogicalNode* node, const UnionAll& union_all, Wanted& wanted) {
    const ColumnSet converted = converted_columns(exprs_, union_all);
    const auto above = std::ranges::stable_partition(wanted.predicates, [&](const Expr* predicate) {
      return only_compares(predicate, converted);
    });
    ExprVector staying(above.begin(), above.end());
    wanted.predicates.erase(above.begin(), above.end());

    NodeVector inputs;
    for (const LogicalNode* input : node->inputs) {
      Wanted below;
      if (!wanted.predicates.empty()) {
        const Substitution in_input(exprs_, union_all.columns, union_all.sources[inputs.size()]);
        std::ranges::transform(wanted.predicates, std::back_inserter(below.predicates),
                               std::cref(in_input));
      }
      inputs.push_back(push(input, std::move(below)));
    }
    return apply(builder_.with_inputs(node, inputs), std::move(staying));
  }

  const LogicalNode* push(const LogicalNode* node, const Join& join, Wanted& wanted) {
    const LogicalNode* stronger =
        strengthen_join(context_, node, wanted.predicates, wanted.nulls_discarded);
    if (stronger != node) return push(stronger, std::move(wanted));
    context_.check_cancelled();

    const JoinKind kind = join.kind;
    const bool drops_unmatched_left = kind == JoinKind::Inner || kind == JoinKind::Semi;
    const bool drops_unmatched_right = kind != JoinKind::Full;
    const ColumnSet& left_columns = node->left()->columns;
    const ColumnSet& right_columns = node->right()->columns;
    Wanted left;
    Wanted right;
    ExprVector conditions;
    ExprVector above;

    const auto place_condition = [&](const Expr* condition) {
      const bool moves = !condition->is_volatile();
      if (moves && drops_unmatched_left && left_columns.contains(condition->columns)) {
        left.predicates.push_back(condition);
      } else if (moves && drops_unmatched_right && right_columns.contains(condition->columns)) {
        right.predicates.push_back(condition);
      } else {
        conditions.push_back(condition);
      }
    };
    std::ranges::for_each(join.conditions, place_condition);
    for (const Expr* predicate : wanted.predicates) {
      if (kind == JoinKind::Inner) {
        place_condition(predicate);
      } else {
        const bool passes = kind != JoinKind::Full && left_columns.contains(predicate->columns);
        (passes ? left.predicates : above).push_back(predicate);
      }
    }
    remove_repeats(conditions);

    if (kind != JoinKind::Full) {
      imply(left, left_columns, wanted.implied, wanted.nulls_discarded);
      imply(left, left_columns, above, {});
    }
    if (kind == JoinKind::Inner)
      imply(right, right_columns, wanted.implied, wanted.nulls_discarded);
    if (drops_unmatched_left) imply(left, left_columns, conditions, {});
    if (drops_unmatched_right) imply(right, right_columns, conditions, {});

    if (drops_unmatched_left) {
      carry(conditions, node->left(), left.predicates, node->right(), right);
      carry(conditions, node->right(), right.predicates, node->left(), left);
    }
    const LogicalNode* new_left = push(node->left(), std::move(left));
    if (drops_unmatched_right) carry(conditions, new_left, {}, node->right(), right);
    const LogicalNode* new_right = push(node->right(), std::move(right));

    node = std::ranges::equal(conditions, join.conditions)
               ? builder_.with_inputs(node, std::array{new_left, new_right})
               : builder_.join(kind, new_left, new_right, conditions, join.test, join.mark);
    return apply(node, std::move(above));
  }

  // Tells a join's input what follows for its `columns` from predicates that are tested above it:
  // which NULLs are discarded, and which filters an OR implies.
  void imply(Wanted& input, const ColumnSet& columns, ExprList predicates,
             const ColumnSet& nulls_discarded) {
    input.nulls_discarded |= nulls_discarded;
    for (const Expr* predicate : predicates) {
      input.nulls_discarded |= columns_proved_non_null(predicate);
      if (!context_.rule_enabled(kImpliedFilters)) continue;
      if (predicate->kind == ExprKind::Or) {
        if (const Expr* implied = implied_by_or(exprs_, predicate, columns))
          input.implied.push_back(implied);
      }
    }
    input.nulls_discarded &= columns;
  }

  void carry(ExprList conditions, const LogicalNode* from, ExprList known, const LogicalNode* to,
             Wanted& wanted) {
    if (!context_.rule_enabled(kTransitiveClosure)) return;
    ExprVector carried;
    carry_restrictions(exprs_, conditions, from, known, to->columns, carried);
    for (const Expr* restriction : carried) {
      context_.note_fired(kTransitiveClosure);
      add_simplified(wanted.predicates, restriction, to);
    }
    if (!carried.empty()) remove_repeats(wanted.predicates);
  }

  PlanContext& context_;
  PlanBuilder& builder_;
  ExprFactory& exprs_;
  std::vector<ExprVector> wanted_of_cte_;  // by CTE, a predicate for each of its readers
};

}  // namespace

void push_filters(PlanContext& context, LogicalQuery& query) {
  FilterPusher pusher(context, query.ctes.size());
  query.root = pusher.push(query.root, {});
  for (const uint32_t cte : live_ctes(query) | std::views::reverse) {
    query.ctes[cte].root = pusher.push_into_cte(cte, query.ctes[cte].root);
  }
}

}  // namespace sextant
