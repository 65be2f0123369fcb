#include "optimizer/search/joins/join_candidate.h"

#include <algorithm>
#include <vector>

#include "optimizer/ir/expr_tools.h"
#include "optimizer/search/joins/followed_joins.h"
#include "optimizer/search/joins/runners_up.h"
#include "optimizer/search/joins/runtime_filter_savings.h"

namespace sextant {
namespace {

class JoinPlanBuilder {
 public:
  JoinPlanBuilder(Searcher& searcher, const JoinProblem& problem, const JoinCandidate& candidate,
                  const RunnersUp* runners_up)
      : searcher_(searcher),
        nodes_(searcher.nodes),
        arena_(searcher.builder.arena()),
        problem_(problem),
        candidate_(candidate),
        runners_up_(runners_up),
        shape_(problem.shape(candidate.left.relations, candidate.right.relations)) {}

  const PlanNode* build(const ColumnSet& columns) {
    const ColumnSet joined_columns = columns | columns_of(shape_.filters);
    read_ = joined_columns | columns_of(shape_.residual);
    for (const TermKey& key : shape_.keys) read_ |= key.key.left->columns | key.key.right->columns;
    if (shape_.join != nullptr && shape_.join->test != nullptr) read_ |= shape_.join->test->columns;

    absl::InlinedVector<const PlanNode*, 2> inputs{build_input(candidate_.left, &JoinKey::left)};
    if (candidate_.lookup == nullptr)
      inputs.push_back(build_input(candidate_.right, &JoinKey::right));
    PlanNode node{.op = candidate_.lookup != nullptr ? PhysicalOp(lookup_join()) : plain_join(),
                  .columns = joined_columns,
                  .locus = locus(),
                  .order = order(joined_columns),
                  .rows = candidate_.rows,
                  .width = candidate_.width,
                  .cost = candidate_.cost};
    if (runners_up_ != nullptr) node.options = runners_up_->options(candidate_, arena_);
    if (problem_.place() != 0)
      node.outlined = arena_.make<OutlinedJoin>(outlined(problem_.place(), candidate_));
    const uint64_t fingerprint =
        problem_.sizes().fingerprint(candidate_.left.relations | candidate_.right.relations);
    if (shape_.filters.empty()) {
      node.fingerprint = fingerprint;
      return nodes_.make(std::move(node), inputs);
    }

    node.rows = std::max(node.rows, candidate_.left.plan->rows);
    const PlanNode* join = nodes_.make(std::move(node), inputs);
    PlanNode filter = NodeFactory::like(join, Filter{arena_.copy(shape_.filters)}, {});
    filter.columns = columns;
    filter.rows = candidate_.rows;
    filter.fingerprint = fingerprint;
    return nodes_.make(std::move(filter), {join});
  }

 private:
  const PlanNode* build_input(const JoinInput& input, const Expr* JoinKey::* side) {
    const PlanNode* plan = build_join_plan(searcher_, problem_, *input.plan,
                                           read_ & problem_.columns(input.relations), runners_up_);
    const ColumnId filtered =
        input.rows < input.plan->rows ? filtered_column(shape_, candidate_.build, plan) : kNoColumn;
    if (filtered != kNoColumn)
      plan = with_filtered_scan(arena_, plan, filtered, input.rows / input.plan->rows);
    ExprVector keys;
    for (size_t i = 0; input.move == Move::Redistribute && i < candidate_.hash_key_count; ++i) {
      keys.push_back(shape_.keys[candidate_.hash_keys[i]].key.*side);
    }
    plan = nodes_.move(plan, input.move, keys);
    if (!input.sorted_here) return plan;
    return nodes_.sort(
        plan, arena_.list({SortKey{(shape_.keys[candidate_.merge_key].key.*side)->column}}));
  }

  // The conditions to test on each pair of rows: the keys that the join method does not use, a
  // lookup's HAVING, and the join's other conditions.
  ExprList residual(const auto& is_used) const {
    ExprVector conditions;
    for (const TermKey& key : shape_.keys) {
      if (is_used(key)) continue;
      conditions.push_back(
          key.condition != nullptr
              ? key.condition
              : searcher_.builder.exprs().compare(Comparison::Equal, key.key.left, key.key.right));
    }
    if (candidate_.lookup != nullptr) {
      conditions.insert(conditions.end(), candidate_.lookup->having.begin(),
                        candidate_.lookup->having.end());
    }
    conditions.insert(conditions.end(), shape_.residual.begin(), shape_.residual.end());
    return arena_.copy(conditions);
  }

  PhysicalJoin plain_join() const {
    const auto is_used = [&](const TermKey& key) {
      return candidate_.method == JoinMethod::Hash ||
             (candidate_.method == JoinMethod::Merge && &key == &shape_.keys[candidate_.merge_key]);
    };
    PhysicalJoin join{.method = candidate_.method,
                      .kind = shape_.kind(),
                      .build = candidate_.build,
                      .residual = residual(is_used)};
    absl::InlinedVector<JoinKey, 4> keys;
    absl::InlinedVector<RuntimeFilterBuild, 4> filters;
    for (const TermKey& key : shape_.keys) {
      if (!is_used(key)) continue;
      if (candidate_.runtime_filter && !key.key.nulls_match)
        filters.push_back({.key = static_cast<uint32_t>(keys.size())});
      keys.push_back(key.key);
    }
    if (shape_.join != nullptr) {
      join.mark = shape_.join->mark;
      join.null_aware = candidate_.method == JoinMethod::Hash && shape_.null_aware_key;
      join.test = join.null_aware ? nullptr : shape_.join->test;
      if (join.null_aware) keys.push_back(*shape_.null_aware_key);
    }
    join.keys = arena_.copy(keys);
    join.runtime_filters = arena_.copy(filters);
    return join;
  }

  LookupJoin lookup_join() const {
    const LookupPath& path = *candidate_.lookup;
    absl::InlinedVector<const TermKey*, 4> used;
    ExprVector probe;
    for (size_t i = 0; i < path.probed_columns(shape_.keys); ++i) {
      used.push_back(path.key_for(shape_.keys, i));
      probe.push_back(used.back()->key.left);
    }
    return {.kind = shape_.kind(),
            .source = path.source,
            .index = path.index,
            .probe = arena_.copy(probe),
            .filters = path.filters,
            .aggregates = path.aggregate != nullptr,
            .calls = path.aggregate != nullptr ? path.aggregate->calls
                                               : std::span<const AggregateCall>{},
            .residual =
                residual([&](const TermKey& key) { return std::ranges::contains(used, &key); })};
  }

  Locus locus() const {
    absl::InlinedVector<ColumnSet, kMaxHashTerms> keys;
    for (const TermId term : candidate_.locus.keys()) keys.push_back(problem_.term(term).columns);
    return {candidate_.locus.kind, arena_.copy(keys)};
  }

  // The order of the join's rows. If its leading column is not emitted, an equal one stands in:
  // given a.x = b.x, rows ordered by a.x are ordered by b.x.
  Order order(const ColumnSet& emitted) const {
    if (candidate_.ordered_as == nullptr) return {};
    const Order order = candidate_.ordered_as->order;
    const ColumnSet equal = problem_.term(candidate_.order).columns & emitted;
    if (emitted.contains(order[0].column) || equal.empty()) return order;
    std::vector<SortKey> renamed(order.begin(), order.end());
    renamed[0].column = equal.front();
    return arena_.copy(renamed);
  }

  Searcher& searcher_;
  NodeFactory& nodes_;
  Arena& arena_;
  const JoinProblem& problem_;
  const JoinCandidate& candidate_;
  const RunnersUp* runners_up_;
  JoinShape shape_;
  ColumnSet read_;
};

}  // namespace

const PlanNode* build_join_plan(Searcher& searcher, const JoinProblem& problem,
                                const JoinCandidate& candidate, const ColumnSet& columns,
                                const RunnersUp* runners_up) {
  if (candidate.leaf != nullptr) {
    // A leaf candidate has fewer rows than its plan only if a top-k bound will drop the others.
    if (candidate.rows >= candidate.leaf->rows) return candidate.leaf;
    auto* bounded = searcher.builder.arena().make<PlanNode>(*candidate.leaf);
    bounded->rows = candidate.rows;
    bounded->fingerprint = 0;
    return bounded;
  }
  return JoinPlanBuilder(searcher, problem, candidate, runners_up).build(columns);
}

}  // namespace sextant
