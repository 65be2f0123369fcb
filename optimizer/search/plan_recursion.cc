// A recursion iterates within one fragment, so there can be no motion above a scan of its work
// table. Instead, any input that the step joins to the work table is moved to where that table is.
// The recursion runs on the coordinator or, if each row's descendants depend on that row alone, on
// every segment over the seed rows that are there.

#include <algorithm>
#include <utility>

#include "optimizer/search/searcher.h"

namespace sextant {
namespace {

// No statistic predicts how many rounds a recursion takes.
constexpr double kAssumedRounds = 10;

bool takes_rows_one_by_one(const LogicalNode* node) {
  if (node->outer_columns.empty() || node->as<WorkScan>() != nullptr) return true;
  if (const auto* join = node->as<Join>()) {
    const bool reads_on_right = !node->right()->outer_columns.empty();
    if (join->kind == JoinKind::Full ||
        (reads_on_right &&
         (join->kind != JoinKind::Inner || !node->left()->outer_columns.empty()))) {
      return false;
    }
  } else if (node->as<Filter>() == nullptr && node->as<Project>() == nullptr &&
             node->as<Series>() == nullptr && node->as<TableFunction>() == nullptr) {
    return false;
  }
  return std::ranges::all_of(node->inputs, takes_rows_one_by_one);
}

Alternatives plan_step(Searcher& searcher, const LogicalNode* node, const Estimate& seed,
                       LocusKind place) {
  const auto& recursion = *node->as<Recursion>();
  const Methods methods = searcher.methods;
  // Runtime filters and top-k bounds are built once for a query, but a step runs many times.
  searcher.methods.runtime_filters = searcher.methods.top_k_bounds = false;
  searcher.work_tables.push_back({&recursion, &seed, place});
  Alternatives step =
      searcher.plan(node->right(), {.columns = ColumnSet(recursion.rows.sources[1])});
  searcher.work_tables.pop_back();
  searcher.methods = methods;
  return step;
}

}  // namespace

Alternatives plan_recursion(Searcher& searcher, const LogicalNode* node, const Demand& demand) {
  NodeFactory& nodes = searcher.nodes;
  const auto& recursion = *node->as<Recursion>();
  const Alternatives seeds =
      searcher.plan(node->left(), {.columns = ColumnSet(recursion.rows.sources[0])});
  const PlanNode* seed = nodes.cheapest(seeds);

  Alternatives result;
  const auto offer = [&](LocusKind place) {
    Alternatives steps = plan_step(searcher, node, seeds.estimate, place);
    const PlanNode* step = nodes.cheapest(steps);
    steps.estimate.rows = std::min(steps.estimate.rows * kAssumedRounds, kMostRows);
    result.estimate = searcher.estimator.recursion(recursion, seeds.estimate, steps.estimate);
    const Flow rows{result.estimate.rows, result.estimate.width(node->columns),
                    nodes.parallelism(place)};
    Cost cost =
        recursion.distinct
            ? nodes.costs().hash_aggregate(
                  rows, rows,
                  CostModel::key_work(searcher.builder.exprs(), node->columns, rows.width), 0)
            : nodes.costs().spool(rows);
    cost.cpu += (kAssumedRounds - 1) * step->cost.cpu;
    const bool gathers = place == LocusKind::Entry;
    nodes.offer(
        result,
        nodes.make({recursion,
                    {},
                    demand.columns,
                    {place},
                    {},
                    rows.rows,
                    result.estimate.width(demand.columns),
                    cost},
                   {gathers ? nodes.gather(seed) : seed, gathers ? nodes.gather(step) : step}),
        demand);
  };
  offer(LocusKind::Entry);
  if (is_partitioned(seed->locus.kind) && searcher.work_tables.empty() && !recursion.distinct &&
      !node->right()->outer_columns.empty() && takes_rows_one_by_one(node->right())) {
    offer(LocusKind::Strewn);
  }
  return result;
}

Alternatives plan_work_scan(Searcher& searcher, const WorkScan& scan, const Demand& demand) {
  const WorkTable& table =
      *std::ranges::find(searcher.work_tables | std::views::reverse, scan.table,
                         [](const WorkTable& open) { return open.recursion->table; });
  return plan_source(searcher, scan,
                     searcher.estimator.work_scan(scan, *table.recursion, *table.seed),
                     {table.place}, demand);
}

}  // namespace sextant
