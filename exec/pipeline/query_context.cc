#include "exec/pipeline/query_context.h"

#include <algorithm>

#include "optimizer/ir/evaluator.h"

namespace sextant::exec {

QueryContext::QueryContext(const PlanContext& planning, const PhysicalPlan& plan,
                           Resources resources, bool collects_actuals)
    : planning_(planning),
      plan_(plan),
      resources_(resources),
      runtime_filters_(plan.runtime_filter_count),
      bounds_(plan.bound_count),
      actuals_(collects_actuals ? plan.node_count + 1 : 0) {}

Value QueryContext::evaluate(const Expr* expr) const {
  if (expr->is_literal()) return *expr->value;
  Evaluator evaluator({&expr, 1}, {}, now());
  return evaluator.evaluate(Batch{.size = 1}).front().value(0);
}

size_t QueryContext::morsel_rows(uint64_t rows) const {
  constexpr uint64_t kMorselsPerThread = 8;
  constexpr uint64_t kMaxBatches = 32;
  const uint64_t batches = rows / (threads() * kMorselsPerThread * batch_rows());
  return std::clamp<uint64_t>(batches, 1, kMaxBatches) * batch_rows();
}

void QueryContext::add_actuals(uint32_t node, NodeActuals actuals) {
  if (!collects_actuals()) return;
  std::atomic_ref(actuals_[node].rows) += actuals.rows;
  std::atomic_ref(actuals_[node].nanos) += actuals.nanos;
}

}  // namespace sextant::exec
