#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "exec/operators/builder.h"
#include "optimizer/functions/kernel.h"
#include "optimizer/ir/evaluator.h"

namespace sextant::exec {

ColumnSet columns_read(std::span<const AggregateCall> calls);

// The aggregate calls of one aggregation, each with its kernel and the offset of its state. The
// states of one group lie side by side: for `SELECT sum(x), count(*) ... GROUP BY k`, each group
// has the state of the sum and then that of the count. Threads may share a CallSet.
class CallSet {
 public:
  struct Call {
    AggregateCall plan;  // the plan's call, less any DISTINCT or ORDER BY that has no effect
    std::unique_ptr<AggregateKernel> kernel;
    DataType result;
    size_t offset = 0;  // where this call's state begins within a group's states, in bytes
    Types input_types;  // the arguments' types, then those of the ORDER BY columns

    // A deferred call, such as count(DISTINCT x), buffers its input until all rows have arrived,
    // because they must first be deduplicated or sorted.
    bool is_deferred() const { return plan.distinct || !plan.order.empty(); }
  };

  CallSet(const QueryContext& context, std::span<const AggregateCall> calls);

  const std::vector<Call>& calls() const { return calls_; }
  size_t state_size() const { return state_size_; }

 private:
  std::vector<Call> calls_;
  size_t state_size_ = 0;
};

// Evaluates the arguments of each aggregate call over a batch, for one thread. For `sum(a * b)
// FILTER (WHERE c > 0)`, it selects the rows with c > 0 and computes a * b for those.
class CallInputs {
 public:
  struct Input {
    Selection rows;               // the rows that pass the call's FILTER
    std::vector<Vector> columns;  // the call's inputs for those rows; see Call::input_types
  };

  CallInputs(const CallSet& calls, const Layout& layout, int64_t now);

  void evaluate(const Batch& batch);
  const Input& of(size_t call) const { return calls_[call].input; }

 private:
  struct PerCall {
    size_t argument_count;
    Selector order;
    std::optional<Predicate> filter;
    std::optional<Evaluator> filtered_arguments;
    Input input;
  };

  // All calls without a filter use this evaluator, so common subexpressions are computed once.
  Evaluator arguments_;
  std::vector<PerCall> calls_;
};

}  // namespace sextant::exec
