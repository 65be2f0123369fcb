#include "optimizer/ir/operator_tools.h"
#include "optimizer/search/grouping.h"
#include "optimizer/search/searcher.h"

namespace sextant {

Alternatives plan_window(Searcher& searcher, const LogicalNode* node, const Demand& demand) {
  constexpr double kWorkPerCall = 5;
  NodeFactory& nodes = searcher.nodes;
  const auto& window = *node->as<Window>();
  const Alternatives inputs = searcher.plan(
      node->input(),
      {(demand.columns & node->input()->columns) | columns_read(node->op), window.partition});

  Alternatives result{searcher.estimator.window(window, inputs.estimate)};
  for (const PlanNode* input : inputs.plans) {
    if (!keeps_together(input->locus, window.partition)) {
      input = bring_together(searcher, input, window.partition, inputs.estimate, demand);
    }
    const Flow rows = nodes.flow(input);
    const double work = kWorkPerCall * static_cast<double>(window.calls.size());
    PlanNode plan = NodeFactory::like(input, window,
                                      nodes.costs().sort(rows) + nodes.costs().compute(rows, work));
    plan.columns = demand.columns;
    plan.width = result.estimate.width(demand.columns);
    plan.order = {};
    // If every segment ran the window on its own copy of the input, they could order ties
    // differently.
    plan.locus.kind = run_once(plan.locus.kind);
    nodes.offer(result, nodes.make(std::move(plan), {input}), demand);
  }
  return result;
}

}  // namespace sextant
