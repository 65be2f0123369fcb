#include "optimizer/search/search.h"

#include "optimizer/ir/ctes.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/search/searcher.h"

namespace sextant {
namespace {

// The columns of each CTE that its readers take.
std::vector<ColumnSet> columns_read_of_ctes(const LogicalQuery& query,
                                            std::span<const uint32_t> live) {
  std::vector<ColumnSet> read(query.ctes.size());
  const auto collect = [&](const LogicalNode* node) {
    if (const auto* scan = node->as<CteScan>()) read[scan->cte] |= ColumnSet(scan->sources);
  };
  if (!live.empty()) for_each_node(query.root, collect);
  for (const uint32_t cte : live) for_each_node(query.ctes[cte].root, collect);
  return read;
}

// A spool is either partitioned or on the coordinator, so that its readers can run where its rows
// are.
PlannedCte plan_spool(Searcher& searcher, uint32_t number, const Cte& cte,
                      const ColumnSet& columns) {
  NodeFactory& nodes = searcher.nodes;
  Alternatives body = searcher.plan(cte.root, {.columns = columns});
  const PlanNode* input = nodes.cheapest(body);
  if (!is_partitioned(input->locus.kind)) input = nodes.gather(input);
  PlanNode spool =
      NodeFactory::like(input, Spool{number, cte.name}, nodes.costs().spool(nodes.flow(input)));
  spool.locus.kind = run_once(spool.locus.kind);
  spool.order = {};
  return {std::move(body.estimate), nodes.make(std::move(spool), {input})};
}

}  // namespace

PlanTree search(PlanContext& context, const LogicalQuery& query) {
  Searcher searcher(context, query.ctes.size());
  PlanTree tree;
  const std::vector<uint32_t> live = live_ctes(query);
  const std::vector<ColumnSet> read = columns_read_of_ctes(query, live);
  for (const uint32_t cte : live) {
    searcher.ctes[cte] = plan_spool(searcher, cte, query.ctes[cte], read[cte]);
    tree.spools.push_back(searcher.ctes[cte].spool);
    tree.cost = tree.cost + tree.spools.back()->cost;
  }
  tree.root = plan_result(searcher, query);
  tree.cost = tree.cost + tree.root->cost;
  tree.hints = searcher.hints;
  tree.effort = searcher.effort;
  tree.log_selectivity = searcher.log_selectivity;
  return tree;
}

}  // namespace sextant
