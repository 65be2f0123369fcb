// Chooses join order, methods and motions together, by dynamic programming. The enumeration lists
// pairs of sets of relations, smaller sets first. For each pair, PairCosting joins the plans kept
// for its two sets, and their union keeps the best results. For the chain a - b - c, the plans of
// abc come from those of (ab, c) and of (a, bc).

#include <algorithm>
#include <cmath>
#include <vector>

#include "optimizer/search/joins/enumeration.h"
#include "optimizer/search/joins/graph_extraction.h"
#include "optimizer/search/joins/pair_costing.h"
#include "optimizer/search/joins/runners_up.h"
#include "optimizer/search/search.h"
#include "optimizer/search/searcher.h"

namespace sextant {
namespace {

// A top-k bound's effect on the relation that it restricts.
struct Streaming {
  RelationSet relation = 0;
  double fraction = 1;  // the fraction of the relation's rows that pass the bound
};

class JoinPlanner {
 public:
  JoinPlanner(Searcher& searcher, const LogicalNode* root, const Demand& demand)
      : searcher_(searcher),
        demand_(demand),
        problem_(searcher, root, demand),
        hints_(searcher.context, problem_.graph(), searcher.hints) {}

  Alternatives plan() {
    for (const JoinHints::Placed& count : hints_.row_counts()) {
      if (!std::has_single_bit(count.relations))
        problem_.set_rows(count.relations, count.hint->rows);
    }
    enumerate();
    for (size_t i = 0; i < problem_.graph().relations.size(); ++i) {
      lookups_.push_back(searcher_.methods.lookup_join ? find_lookup_paths(searcher_, problem_, i)
                                                       : std::vector<LookupPath>{});
    }
    Alternatives result{problem_.sizes().result(demand_.columns)};
    cost_pairs({}, result);
    if (const Streaming streaming = expected_streaming(result.estimate); streaming.relation != 0) {
      cost_pairs(streaming, result);
    }
    return result;
  }

 private:
  JoinBudget budget() const {
    // Small graphs are listed in full even when larger ones have spent the query's budget.
    constexpr uint64_t kPairsAlwaysAllowed = 200;
    const PlanContext& context = searcher_.context;
    const uint64_t most =
        std::max(searcher_.pairs_left, std::min(kPairsAlwaysAllowed, context.settings.join_budget));
    CostModel& costs = searcher_.nodes.costs();
    if (hints_.steer() || costs.is_perturbed()) return {most, most};
    double work = 0;
    for (size_t i = 0; i < problem_.graph().relations.size(); ++i) {
      work += costs.total(problem_.input(i).plans[0]->cost);
    }
    JoinBudget budget = JoinBudget::for_work(work, most);
    if (!context.rule_enabled(kJointOrderAndMotion) && context.segments() > 1) budget.costed = 0;
    return budget;
  }

  void enumerate() {
    const auto rows = [this](RelationSet set) { return problem_.sizes().rows(set); };
    const auto steered = [&](RelationSet set) { return hints_.steering_rows(set, rows(set)); };
    Hypergraph graph = Hypergraph::of(problem_.graph(), rows);
    hints_.add_edges(graph);
    const JoinBudget allowed = budget();
    if (const FollowedJoins followed(searcher_.context.steering.outline, problem_.place());
        !followed.empty()) {
      enumeration_ = greedy_joins(
          graph, [&](RelationSet set) { return followed.makes(set) ? 0 : 1 + rows(set); });
    } else if (graph.size() > searcher_.context.settings.reorder_limit) {
      enumeration_ = joins_as_written(graph);
    } else {
      enumeration_ = enumerate_joins(graph, steered, allowed);
    }
    const bool overran = enumeration_.method > EnumerationMethod::Shortlisted;
    searcher_.pairs_left -=
        std::min(searcher_.pairs_left, enumeration_.listed + (overran ? allowed.listed : 0));
    searcher_.effort.add({enumeration_.method, enumeration_.pairs.size()});
    for (const RelationSet set : enumeration_.sets) rows_.push_back(rows(set));
  }

  void cost_pairs(Streaming streaming, Alternatives& result) {
    std::vector<SetPlans> sets;
    sets.reserve(rows_.size());
    for (const RelationSet set : enumeration_.sets) {
      const double fraction = (set & streaming.relation) != 0 ? streaming.fraction : 1;
      SetPlans& plans = sets.emplace_back(problem_, set, rows_[sets.size()] * fraction);
      if (CostModel& costs = searcher_.nodes.costs();
          !costs.is_perturbed() && !problem_.reads_work_table(set)) {
        const double segments = searcher_.nodes.segments();
        plans.motion_cost = costs.total(
            costs.motion(MotionKind::Redistribute, {plans.rows, plans.width, segments}, segments));
      }
    }
    for (size_t i = 0; i < lookups_.size(); ++i) add_leaves(i, sets[i]);

    constexpr size_t kPairsBetweenChecks = 1024;
    const auto runners_up =
        searcher_.context.notes ? std::make_unique<RunnersUp>(problem_.graph()) : nullptr;
    PairCosting costing(searcher_, problem_, hints_, lookups_, streaming.relation,
                        runners_up.get());
    for (size_t done = 0; const auto& [a, b, joined] : enumeration_.pairs) {
      if (done++ % kPairsBetweenChecks == 0) searcher_.context.check_cancelled();
      costing.join(sets[a], sets[b], sets[joined]);
    }
    const SetPlans& all = sets[enumeration_.pairs.back().joined];
    if (streaming.relation == 0) searcher_.hints.broken |= broken_ = all.cheapest()->broken_hints;
    for (const JoinCandidate* candidate : all.candidates()) {
      const bool leaves_outline = searcher_.context.steering.outline != nullptr &&
                                  candidate->total > all.cheapest()->total + (kBrokenHintCost / 2);
      if (candidate->broken_hints != broken_ || leaves_outline) continue;
      searcher_.nodes.offer(
          result,
          build_join_plan(searcher_, problem_, *candidate, demand_.columns, runners_up.get()),
          demand_);
    }
  }

  void add_leaves(size_t relation, SetPlans& set) {
    for (const PlanNode* plan : problem_.input(relation).plans) {
      JoinCandidate leaf{.total = searcher_.nodes.costs().total(plan->cost),
                         .locus = problem_.term_locus(plan->locus),
                         .rows = set.rows,
                         .width = plan->width,
                         .leaf = plan};
      if (!plan->order.empty()) {
        leaf.ordered_as = plan;
        leaf.order = problem_.term_of(plan->order[0].column);
      }
      if (set.improves(leaf.total, leaf.locus, leaf.order))
        set.add(searcher_.builder.arena(), leaf);
    }
  }

  // Estimates what a top-k bound will save. If n rows arrive in random order, about k (1 + ln(n /
  // k)) of them are among the best k so far when they arrive. The same fraction of the bounded
  // table's rows passes the bound, however few of them survive the joins. For the top 10 of a
  // million rows, that is about 125 in a million.
  Streaming expected_streaming(const Estimate& joined) {
    constexpr double kWorthStreaming = 0.5;
    const std::optional<ExpectedBound>& bound = demand_.bound;
    const RelationSet relation = bound ? relations_with(problem_.graph(), {bound->column}) : 0;
    if (relation == 0 || problem_.awaits_its_join(relation)) return {};
    const LogicalNode* node = problem_.graph().relations[first_relation(relation)].node;
    if ((node->as<Filter>() != nullptr ? node->input() : node)->as<Scan>() == nullptr) return {};

    const double n = bound->group_keys.empty()
                         ? joined.rows
                         : searcher_.estimator.groups(joined, bound->group_keys);
    const double k = std::max(bound->k, 1.0);
    const double before_any_bound = searcher_.context.settings.batch_rows *
                                    searcher_.nodes.segments() /
                                    std::max(rows_[first_relation(relation)], 1.0);
    const double fraction = n > k ? (k / n * (1 + std::log(n / k))) + before_any_bound : 1;
    return fraction < kWorthStreaming ? Streaming{relation, fraction} : Streaming{};
  }

  Searcher& searcher_;
  const Demand& demand_;
  JoinProblem problem_;
  JoinHints hints_;
  HintSet broken_ = 0;
  Enumeration enumeration_;
  std::vector<double> rows_;                      // by set
  std::vector<std::vector<LookupPath>> lookups_;  // by relation
};

}  // namespace

Alternatives plan_joins(Searcher& searcher, const LogicalNode* root, const Demand& demand) {
  return JoinPlanner(searcher, root, demand).plan();
}

}  // namespace sextant
