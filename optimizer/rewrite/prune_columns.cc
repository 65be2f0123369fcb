// Stops reading and computing the columns that nothing needs. A projection that computes nothing is
// removed too, since the search decides which columns each node emits. A join is removed if it
// keeps each row exactly once and nothing reads the columns that it adds: see unused_joins.h.
//
//   Before: SELECT a.x FROM (SELECT x, y + 1 AS z, k FROM t) a LEFT JOIN b ON b.id = a.k
//   After:  SELECT x FROM t   -- if b.id is unique

#include <algorithm>
#include <ranges>
#include <vector>

#include "optimizer/ir/ctes.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/subquery_effects.h"
#include "optimizer/rewrite/unused_joins.h"

namespace sextant {
namespace {

using JoinTest = absl::FunctionRef<bool(const LogicalNode*)>;

class ColumnPruner {
 public:
  ColumnPruner(PlanContext& context, size_t cte_count, JoinTest may_drop)
      : context_(context),
        builder_(context.builder),
        may_drop_(may_drop),
        needed_of_cte_(cte_count) {}

  // `needed` may hold columns of other nodes too.
  const LogicalNode* prune(const LogicalNode* node, const ColumnSet& needed) {
    return std::visit([&](const auto& op) { return prune(node, op, needed); }, node->op);
  }

  const ColumnSet& needed_of_cte(uint32_t cte) const { return needed_of_cte_[cte]; }

 private:
  const LogicalNode* prune_inputs(const LogicalNode* node, ColumnSet needed) {
    needed |= columns_read(node->op);
    return map_inputs(builder_, node,
                      [&](const LogicalNode* input) { return prune(input, needed); });
  }

  template <typename Producer>
  std::span<const Producer> only_needed(std::span<const Producer> producers,
                                        const ColumnSet& needed) {
    const auto is_needed = [&](const Producer& producer) {
      return needed.contains(producer.column);
    };
    if (std::ranges::all_of(producers, is_needed)) return producers;
    std::vector<Producer> kept;
    std::ranges::copy_if(producers, std::back_inserter(kept), is_needed);
    return builder_.arena().copy(kept);
  }

  // The items that belong to needed columns. `items` has one item for each of `columns`, or several
  // rows of them, as the cells of a Values do.
  template <typename T>
  std::span<const T> at_needed(std::span<const T> items, ColumnList columns,
                               const ColumnSet& needed) {
    std::vector<T> kept;
    for (size_t i = 0; i < items.size(); ++i) {
      if (needed.contains(columns[i % columns.size()])) kept.push_back(items[i]);
    }
    return builder_.arena().copy(kept);
  }

  // Handles Series, TableFunction, Filter, Limit, Recursion and WorkScan.
  const LogicalNode* prune(const LogicalNode* node, const auto& /*op*/, const ColumnSet& needed) {
    return prune_inputs(node, needed);
  }

  const LogicalNode* prune(const LogicalNode* node, const Scan& scan, const ColumnSet& needed) {
    if (needed.contains(scan.columns)) return node;
    return builder_.make(Scan{scan.source, scan.columns & needed});
  }

  const LogicalNode* prune(const LogicalNode* node, const Values& values, const ColumnSet& needed) {
    if (needed.contains(node->columns)) return node;
    return builder_.make(Values{at_needed(values.columns, values.columns, needed), values.row_count,
                                at_needed(values.cells, values.columns, needed)});
  }

  const LogicalNode* prune(const LogicalNode* node, const CteScan& scan, const ColumnSet& needed) {
    if (!needed.contains(node->columns)) {
      node = builder_.make(CteScan{scan.cte, at_needed(scan.columns, scan.columns, needed),
                                   at_needed(scan.sources, scan.columns, needed)});
    }
    needed_of_cte_[scan.cte] |= ColumnSet(node->as<CteScan>()->sources);
    return node;
  }

  const LogicalNode* prune(const LogicalNode* node, const Project& project,
                           const ColumnSet& needed) {
    Project pruned{project.kept & needed, only_needed(project.computed, needed)};
    if (pruned.computed.empty()) return prune(node->input(), pruned.kept);
    const LogicalNode* input = prune(node->input(), columns_read(pruned));
    if (input == node->input() && needed.contains(node->columns)) return node;
    return builder_.make(std::move(pruned), {input});
  }

  const LogicalNode* prune(const LogicalNode* node, const Join& /*join*/, const ColumnSet& needed) {
    if (const LogicalNode* rest =
            may_drop_(node) ? without_unused_input(context_, node, needed) : nullptr) {
      if (context_.rule_enabled(kRemoveUnusedJoin)) context_.note_fired(kRemoveUnusedJoin);
      return prune(rest, needed);
    }
    const ColumnSet read = needed | columns_read(node->op);
    const LogicalNode* right = prune(node->right(), read);
    const LogicalNode* left = prune(node->left(), read | right->outer_columns);
    return builder_.with_inputs(node, std::array{left, right});
  }

  const LogicalNode* prune(const LogicalNode* node, const Aggregate& aggregate,
                           const ColumnSet& needed) {
    const auto calls = only_needed(aggregate.calls, needed);
    if (calls.empty() && aggregate.keys.empty() && aggregate.grouping_sets.empty()) {
      return builder_.single_row();
    }
    if (calls.size() != aggregate.calls.size()) {
      Aggregate pruned = aggregate;
      pruned.calls = calls;
      node = builder_.make(std::move(pruned), node->inputs);
    }
    return prune_inputs(node, {});
  }

  const LogicalNode* prune(const LogicalNode* node, const Window& window, const ColumnSet& needed) {
    const auto calls = only_needed(window.calls, needed);
    if (calls.empty()) return prune(node->input(), needed);
    if (calls.size() != window.calls.size()) {
      node = builder_.make(Window{window.partition, window.order, calls}, node->inputs);
    }
    return prune_inputs(node, needed);
  }

  const LogicalNode* prune(const LogicalNode* node, const UnionAll& union_all,
                           const ColumnSet& needed) {
    NodeVector inputs;
    std::vector<ColumnList> sources;
    for (const LogicalNode* input : node->inputs) {
      sources.push_back(at_needed(union_all.sources[inputs.size()], union_all.columns, needed));
      inputs.push_back(prune(input, ColumnSet(sources.back())));
    }
    if (needed.contains(node->columns)) return builder_.with_inputs(node, inputs);
    return builder_.make(UnionAll{at_needed(union_all.columns, union_all.columns, needed),
                                  builder_.arena().copy(sources)},
                         inputs);
  }

  PlanContext& context_;
  PlanBuilder& builder_;
  JoinTest may_drop_;
  std::vector<ColumnSet> needed_of_cte_;
};

void prune_query(PlanContext& context, LogicalQuery& query, JoinTest may_drop) {
  ColumnPruner pruner(context, query.ctes.size(), may_drop);
  query.root = pruner.prune(query.root, result_columns(query) | columns_of(query.order));
  for (const uint32_t cte : live_ctes(query) | std::views::reverse) {
    query.ctes[cte].root = pruner.prune(query.ctes[cte].root, ColumnSet(pruner.needed_of_cte(cte)));
  }
}

}  // namespace

void prune_columns(PlanContext& context, LogicalQuery& query) {
  const bool drops_joins = context.rule_enabled(kRemoveUnusedJoin);
  prune_query(context, query, [&](const LogicalNode* /*join*/) { return drops_joins; });
}

void prune_unread_subqueries(PlanContext& context, LogicalQuery& query) {
  prune_query(context, query, [](const LogicalNode* join) {
    return joins_expression_subquery(join) || is_dependent_join(join);
  });
}

}  // namespace sextant
