#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "optimizer/functions/kernel.h"
#include "optimizer/types/work_meter.h"

// The parts of a compiled expression.

namespace sextant {

// The rows on which a part of an expression is being evaluated. The root scope selects rows of a
// batch, and any other scope selects rows of its parent. Each node belongs to one scope, and gives
// a value for each of that scope's rows.
//
// In CASE WHEN x <> 0 THEN 1 / x END, the condition is in the root scope. The division is in a
// child scope, which holds only the rows where x <> 0.
class RowScope {
 public:
  explicit RowScope(RowScope* parent) : parent_(parent) {}

  void enter(const Batch& batch, Selection rows);
  void enter(Selection rows_of_parent);

  RowScope* parent() const { return parent_; }
  size_t size() const { return rows_.size(); }
  Selection rows() const { return rows_; }
  // A counter that grows whenever the scope gets new rows, so that nodes know when to recompute.
  uint64_t epoch() const { return epoch_; }
  const Batch& batch() const { return *batch_; }
  Selection rows_of_batch();

 private:
  RowScope* parent_;
  const Batch* batch_ = nullptr;
  Selection rows_;
  uint64_t epoch_ = 0;
  uint64_t composed_epoch_ = 0;
  std::vector<uint32_t> composed_;
};

class EvalNode {
 public:
  EvalNode(RowScope& scope, DataType type) : scope_(scope), flat_(type) {}
  virtual ~EvalNode() = default;

  RowScope& scope() const { return scope_; }

  const Vector& value() {
    if (epoch_ != scope_.epoch()) {
      value_ = compute();
      epoch_ = scope_.epoch();
      if (!is_literal()) flat_.clear();
      count_work(scope_.size());
      account();
    }
    return value_;
  }
  // The node's value as a flat vector of `size` rows. Only for a constant may `size` differ from
  // that of the scope.
  Vector flat(size_t size);

 protected:
  // Charges the node's buffers to the meter, as they are now.
  void account() { charge_.resize(flat_.memory_bytes() + memory_bytes()); }

 private:
  virtual Vector compute() = 0;
  virtual bool is_literal() const { return false; }
  virtual size_t memory_bytes() const { return 0; }

  RowScope& scope_;
  uint64_t epoch_ = 0;
  Vector value_;
  VectorBuffer flat_;
  MemoryCharge charge_;
};

using EvalNodePointer = std::unique_ptr<EvalNode>;

// Evaluates a node on some rows of `scope`. That is either the parent of the node's scope, or the
// node's own scope, in which case `rows` must be all of its rows.
const Vector& evaluate_on(EvalNode& node, const RowScope& scope, Selection rows);

// Narrows rows of a scope to those on which some conditions are true.
class RowFilter {
 public:
  explicit RowFilter(RowScope& scope) : scope_(&scope) {}

  bool empty() const { return steps_.empty(); }
  void add_condition(EvalNode& condition);
  // `column` must be in the filter's scope and be stored as 32-bit or 64-bit integers. Both bounds
  // are inclusive.
  void add_range(EvalNode& column, Int128 low, Int128 high);

  // Gives `rows` itself if all pass.
  Selection select(Selection rows);

 private:
  struct Step {
    EvalNode* node;
    bool is_range;
    Int128 low;
    Int128 high;
  };

  RowScope* scope_;
  std::vector<Step> steps_;
  std::vector<uint32_t> passed_;
};

struct KernelTraits {
  bool strict = true;
  bool can_fail = false;
  bool is_volatile = false;
};

struct CaseBranch {
  RowFilter condition;  // empty for the default
  EvalNode* result;
};

EvalNodePointer column_node(RowScope& scope, DataType type, size_t position);
EvalNodePointer literal_node(RowScope& scope, const Value& value);
// A node that reuses the values of `source`, which is in the parent scope, for its own rows.
EvalNodePointer inherited_node(RowScope& scope, DataType type, EvalNode& source);
EvalNodePointer kernel_node(RowScope& scope, DataType type, std::unique_ptr<ScalarKernel> kernel,
                            std::vector<EvalNode*> args, KernelTraits traits);

// In the next three, a term in a child scope is evaluated only on the rows that reach it.
// `decisive` is the value that settles the result: false for AND, true for OR.
EvalNodePointer connective_node(RowScope& scope, bool decisive, std::vector<EvalNode*> terms);
EvalNodePointer coalesce_node(RowScope& scope, DataType type, std::vector<EvalNode*> terms);
EvalNodePointer case_node(RowScope& scope, DataType type, std::vector<CaseBranch> branches);

// Runs a kernel on flat arguments of `size` rows, whose strings total `text_bytes` bytes.
void run_kernel(ScalarKernel& kernel, bool strict, std::span<const Vector> args, size_t size,
                size_t text_bytes, VectorBuffer& result);

// Returns those of `rows` for which `keep(position in rows, row)` is true, using `out` as storage.
// `rows` may itself point into `out`.
template <typename Keep>
Selection keep_rows(Selection rows, std::vector<uint32_t>& out, Keep keep) {
  if (out.size() < rows.size()) out.resize(rows.size());
  uint32_t* kept = out.data();
  size_t count = 0;
  const auto scan = [&](auto row_at) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint32_t row = row_at(i);
      const bool passes = keep(i, row);
      kept[count] = row;
      count += static_cast<size_t>(passes);
    }
  };
  if (rows.is_all()) {
    scan([](size_t i) { return static_cast<uint32_t>(i); });
  } else {
    scan([list = rows.data()](size_t i) { return list[i]; });
  }
  return count == rows.size() ? rows : Selection(kept, count);
}

}  // namespace sextant
