#include "exec/pipeline/query_context.h"

#include <algorithm>

#include "optimizer/ir/evaluator.h"

namespace sextant::exec {

namespace {

constexpr size_t kLeastPartBytes = size_t{256} << 10U;

}  // namespace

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

size_t QueryContext::spare_memory() const {
  constexpr size_t kSlackPerThread = size_t{8} << 20U;
  const auto minus = [](size_t a, size_t b) { return a - std::min(a, b); };
  // A quarter to a half of each limit is kept back, for the cached columns that are being scanned
  // and for memory that is charged only after it has been allocated.
  const auto usable = [&](size_t limit) {
    return limit - std::clamp(threads() * kSlackPerThread, limit / 4, limit / 2);
  };
  const MemoryBudget& server = *memory().parent();
  const size_t own = memory().used();
  const size_t all = minus(server.used(), cache().budget().used());
  const size_t left = minus(usable(server.limit()), all);
  // Other queries see the same free memory, and may double their use. So as much as they now hold
  // is left to them, up to half of what is free.
  const size_t for_others = std::min(minus(all, own), left / 2);
  return std::min(minus(usable(memory().limit()), own), left - for_others);
}

// Most of `bytes` is already allocated, so spare_memory() has already subtracted it. An operator
// therefore spills at about half of what was free: given 1 GB, it spills once it holds 500 MB.
bool QueryContext::must_spill(size_t bytes, uint32_t instances) const {
  raise_to(signals().largest_operator, bytes * instances);
  return bytes > planning_.settings.operator_memory ||
         bytes * instances > std::max(spare_memory(), kLeastPartBytes);
}

size_t QueryContext::part_bytes() const {
  return std::min<size_t>(planning_.settings.operator_memory,
                          std::max(spare_memory() / (size_t{4} * threads()), kLeastPartBytes));
}

void QueryContext::add_actuals(uint32_t node, NodeActuals actuals) {
  if (!collects_actuals()) return;
  std::atomic_ref(actuals_[node].rows) += actuals.rows;
  std::atomic_ref(actuals_[node].nanos) += actuals.nanos;
}

}  // namespace sextant::exec
