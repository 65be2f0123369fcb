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

// The calls of one aggregation, ready to run. A group's states lie side by side. Threads may share
// it.
class CallSet {
 public:
  struct Call {
    AggregateCall plan;  // without a DISTINCT or an order that would change nothing
    std::unique_ptr<AggregateKernel> kernel;
    DataType result;
    size_t offset = 0;  // of its state
    Types input_types;  // of the arguments, then of the order's columns

    // Its rows are held until all have come, to be sorted or rid of repeats.
    bool is_deferred() const { return plan.distinct || !plan.order.empty(); }
  };

  CallSet(const QueryContext& context, std::span<const AggregateCall> calls);

  const std::vector<Call>& calls() const { return calls_; }
  size_t state_size() const { return state_size_; }

 private:
  std::vector<Call> calls_;
  size_t state_size_ = 0;
};

// Computes what each call takes from a batch, for one thread.
class CallInputs {
 public:
  struct Input {
    Selection rows;               // that pass the call's filter
    std::vector<Vector> columns;  // for those rows, of the call's input types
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

  // The calls without a filter share one, and with it their common subexpressions.
  Evaluator arguments_;
  std::vector<PerCall> calls_;
};

}  // namespace sextant::exec
