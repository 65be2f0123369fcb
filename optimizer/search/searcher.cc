#include "optimizer/search/searcher.h"

#include <algorithm>

#include "optimizer/catalog/sketch_hash.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/search/joins/graph_extraction.h"
#include "optimizer/search/search.h"
#include "optimizer/types/overloaded.h"

namespace sextant {
namespace {

Methods available_methods(const PlanContext& context) {
  const EngineProfile& profile = context.profile;
  return {
      .hash_join = profile.hash_join,
      .merge_join = profile.merge_join && context.rule_enabled(kMergeJoin),
      .lookup_join = profile.lookup_join && context.rule_enabled(kLookupJoin),
      .index_scan = profile.index_scan && context.rule_enabled(kIndexScan),
      .hash_aggregate = profile.hash_aggregate || !profile.stream_aggregate,
      .stream_aggregate = profile.stream_aggregate &&
                          (context.rule_enabled(kStreamAggregate) || !profile.hash_aggregate),
      .two_phase_aggregate = context.rule_enabled(kTwoPhaseAggregate),
      .runtime_filters = profile.runtime_filters && context.rule_enabled(kRuntimeFilters),
      .top_k_bounds = profile.top_k_bounds && !context.settings.isolates_fragments &&
                      context.rule_enabled(kTopKPushdown),
  };
}

Locus constant_locus(const Searcher& searcher, const LogicalNode* node) {
  return searcher.nodes.locus(node->has_volatile ? LocusKind::Entry : LocusKind::General);
}

Alternatives plan_cte_scan(Searcher& searcher, const CteScan& scan, const Demand& demand) {
  const PlannedCte& cte = searcher.ctes[scan.cte];
  std::vector<ColumnSet> keys;
  for (const ColumnSet& key : cte.spool->locus.keys) {
    ColumnSet& renamed = keys.emplace_back();
    for (size_t i = 0; i < scan.sources.size(); ++i) {
      if (key.contains(scan.sources[i])) renamed.insert(scan.columns[i]);
    }
  }
  return plan_source(searcher, scan, searcher.estimator.cte_scan(scan, cte.estimate),
                     {cte.spool->locus.kind, searcher.builder.arena().copy(keys)}, demand);
}

// Plans an operator that looks at one row at a time, and so keeps its input's locus and order.
Alternatives plan_each_row(Searcher& searcher, const Alternatives& inputs, const PhysicalOp& op,
                           ExprList exprs, Estimate estimate, const Demand& demand) {
  NodeFactory& nodes = searcher.nodes;
  Alternatives result{std::move(estimate)};
  const double kept = inputs.estimate.rows > 0 ? result.estimate.rows / inputs.estimate.rows : 0;
  const double width = result.estimate.width(demand.columns);
  const double work = CostModel::work(exprs);
  for (const PlanNode* input : inputs.plans) {
    PlanNode node = NodeFactory::like(input, op, nodes.costs().compute(nodes.flow(input), work));
    node.columns = demand.columns;
    node.rows *= kept;
    node.width = width;
    if (any_volatile(exprs)) node.locus.kind = run_once(node.locus.kind);
    nodes.offer(result, nodes.make(std::move(node), {input}), demand);
  }
  return result;
}

Alternatives plan_table_function(Searcher& searcher, const LogicalNode* node,
                                 const Demand& demand) {
  const auto& function = *node->as<TableFunction>();
  if (node->inputs.empty()) {
    return plan_source(searcher, function, searcher.estimator.table_function(function, nullptr),
                       constant_locus(searcher, node), demand);
  }
  const Alternatives inputs = searcher.plan(
      node->input(), {(demand.columns & node->input()->columns) | columns_of(function.calls),
                      demand.hashed_on, demand.ordered_by});
  return plan_each_row(searcher, inputs, function, function.calls,
                       searcher.estimator.table_function(function, &inputs.estimate), demand);
}

Alternatives plan_series(Searcher& searcher, const LogicalNode* node, const Demand& demand) {
  const auto& series = *node->as<Series>();
  if (node->inputs.empty()) {
    return plan_source(searcher, series, searcher.estimator.series(series),
                       constant_locus(searcher, node), demand);
  }
  const std::array exprs{series.start, series.stop, series.step};
  const Alternatives inputs =
      searcher.plan(node->input(), {(demand.columns & node->input()->columns) | columns_of(exprs),
                                    demand.hashed_on, demand.ordered_by});
  return plan_each_row(searcher, inputs, series, exprs,
                       searcher.estimator.series(series, inputs.estimate), demand);
}

Alternatives plan_filter(Searcher& searcher, const LogicalNode* node, const Demand& demand) {
  const auto& filter = *node->as<Filter>();
  if (node->input()->as<Scan>() != nullptr) return plan_table_access(searcher, node, demand);
  if (starts_join_graph(node)) return plan_joins(searcher, node, demand);
  const Alternatives inputs = searcher.plan(
      node->input(),
      {demand.columns | columns_of(filter.conjuncts), demand.hashed_on, demand.ordered_by});
  return plan_each_row(searcher, inputs, filter, filter.conjuncts,
                       searcher.estimator.filter(inputs.estimate, filter.conjuncts), demand);
}

Alternatives plan_project(Searcher& searcher, const LogicalNode* node, const Demand& demand) {
  const auto& logical = *node->as<Project>();
  std::vector<Assignment> computed;
  ExprVector exprs;
  for (const Assignment& assignment : logical.computed) {
    if (!demand.columns.contains(assignment.column)) continue;
    computed.push_back(assignment);
    exprs.push_back(assignment.expr);
  }
  const Project project{logical.kept & demand.columns, searcher.builder.arena().copy(computed)};
  Demand below = demand;
  below.columns = project.kept | columns_of(exprs);
  Alternatives inputs = searcher.plan(node->input(), below);
  if (computed.empty()) return inputs;
  return plan_each_row(searcher, inputs, project, exprs,
                       searcher.estimator.project(project, inputs.estimate), demand);
}

// Whether a node's cached plans can be reused for this demand. They were pruned for an earlier
// demand, and so may lack the order or the hash keys that would help this one.
bool serves(const PlannedNode& known, const LogicalNode* node, const Demand& demand) {
  const auto has_columns = [&](const PlanNode* plan) {
    return plan->columns.contains(demand.columns);
  };
  if (!std::ranges::all_of(known.alternatives.plans, has_columns)) return false;
  const auto* scan = (node->as<Filter>() != nullptr ? node->input() : node)->as<Scan>();
  if (scan != nullptr && scan->source.table->row_order.empty()) return true;
  return known.demand.hashed_on.contains(demand.hashed_on & node->columns) &&
         known.demand.ordered_by.contains(demand.ordered_by & node->columns);
}

}  // namespace

Alternatives plan_source(Searcher& searcher, PhysicalOp op, Estimate estimate, Locus locus,
                         const Demand& demand) {
  NodeFactory& nodes = searcher.nodes;
  const Flow output{estimate.rows, estimate.width(demand.columns), nodes.parallelism(locus.kind)};
  const PlanNode* plan = nodes.make({std::move(op),
                                     {},
                                     demand.columns,
                                     locus,
                                     {},
                                     output.rows,
                                     output.width,
                                     nodes.costs().compute(output, 1)});
  return {std::move(estimate), {plan}};
}

Searcher::Searcher(PlanContext& context, size_t cte_count)
    : context(context),
      builder(context.builder),
      estimator(context),
      nodes(context),
      methods(available_methods(context)),
      ctes(cte_count),
      pairs_left(context.settings.join_budget) {}

Alternatives Searcher::plan(const LogicalNode* node, const Demand& demand) {
  // Plans that depend on a top-k bound or on a work table are valid only for the consumer that
  // asked for them, and so are not cached.
  const bool is_reusable = !demand.bound && node->outer_columns.empty();
  // Within a variant the cache is skipped if there are hints, since the nodes below have to record
  // their hints in the ledger again.
  const bool needs_hints = variant_depth > 0 && !context.hints.empty();
  if (const auto known = planned.find(node);
      is_reusable && !needs_hints && known != planned.end()) {
    if (serves(known->second, node, demand)) return known->second.alternatives;
  }
  const HintLedger hints_before = hints;
  Alternatives result = plan_as_it_stands(node, demand);
  plan_variants(*this, node, demand, hints_before, result);
  if (is_reusable) planned[node] = {demand, result};
  return result;
}

Place Searcher::place_of(const LogicalNode* node) {
  if (!context.statement.is_for_sql) return 0;
  if (const auto known = places.find(node); known != places.end()) return known->second;
  uint64_t hash = node->op.index();
  if (const auto* scan = node->as<Scan>())
    hash = sketch_hash(sketch_hash(scan->source.table->name.name), sketch_hash(scan->source.alias));
  for (const LogicalNode* input : node->inputs) hash = sketch_hash(hash, place_of(input));
  return places[node] = static_cast<Place>(hash);
}

Alternatives Searcher::plan_as_it_stands(const LogicalNode* node, const Demand& demand) {
  Alternatives result =
      std::visit(Overloaded{
                     [&](const Scan&) { return plan_table_access(*this, node, demand); },
                     [&](const Values& op) {
                       return plan_source(*this, op, estimator.values(op),
                                          constant_locus(*this, node), demand);
                     },
                     [&](const Series&) { return plan_series(*this, node, demand); },
                     [&](const TableFunction&) { return plan_table_function(*this, node, demand); },
                     [&](const Recursion&) { return plan_recursion(*this, node, demand); },
                     [&](const WorkScan& op) { return plan_work_scan(*this, op, demand); },
                     [&](const CteScan& op) { return plan_cte_scan(*this, op, demand); },
                     [&](const Filter&) { return plan_filter(*this, node, demand); },
                     [&](const Project&) { return plan_project(*this, node, demand); },
                     [&](const Join&) { return plan_joins(*this, node, demand); },
                     [&](const Aggregate&) { return plan_aggregate(*this, node, demand); },
                     [&](const Window&) { return plan_window(*this, node, demand); },
                     [&](const UnionAll&) { return plan_union(*this, node, demand); },
                     [&](const Limit&) { return plan_limit(*this, node, demand); },
                 },
                 node->op);
  for (const PlanNode*& plan : result.plans) {
    if (plan->fingerprint == result.estimate.fingerprint) continue;
    PlanNode* named = builder.arena().make<PlanNode>(*plan);
    named->fingerprint = result.estimate.fingerprint;
    plan = named;
  }
  return result;
}

}  // namespace sextant
