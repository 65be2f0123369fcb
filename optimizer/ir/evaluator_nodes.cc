#include "optimizer/ir/evaluator_nodes.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "optimizer/types/string_bytes.h"

namespace sextant {
namespace {

class ColumnNode final : public EvalNode {
 public:
  ColumnNode(RowScope& scope, DataType type, size_t position)
      : EvalNode(scope, type), position_(position) {}

 private:
  Vector compute() override {
    return scope().batch().columns[position_].select(scope().rows_of_batch(), indices_);
  }

  size_t position_;
  std::vector<uint32_t> indices_;
};

class LiteralNode final : public EvalNode {
 public:
  LiteralNode(RowScope& scope, const Value& value)
      : EvalNode(scope, value.type()), held_(value.type()) {
    held_.append(value);
  }

 private:
  Vector compute() override { return Vector::constant(held_.vector(), 0, scope().size()); }
  bool is_literal() const override { return true; }
  size_t memory_bytes() const override { return held_.memory_bytes(); }

  VectorBuffer held_;
};

class InheritedNode final : public EvalNode {
 public:
  InheritedNode(RowScope& scope, DataType type, EvalNode& source)
      : EvalNode(scope, type), source_(source) {}

 private:
  Vector compute() override { return source_.value().select(scope().rows(), indices_); }

  EvalNode& source_;
  std::vector<uint32_t> indices_;
};

// Applies a kernel to its arguments. If they are all constant, the kernel runs on one row. If the
// only varying argument is a dictionary with fewer entries than rows, it runs on the entries,
// unless it can fail: an entry that no row uses must not raise an error.
class KernelNode final : public EvalNode {
 public:
  KernelNode(RowScope& scope, DataType type, std::unique_ptr<ScalarKernel> kernel,
             std::vector<EvalNode*> args, KernelTraits traits)
      : EvalNode(scope, type),
        kernel_(std::move(kernel)),
        args_(std::move(args)),
        traits_(traits),
        inputs_(args_.size()),
        result_(type) {}

 private:
  Vector compute() override {
    const size_t size = scope().size();
    size_t varying_count = 0;
    EvalNode* varying = nullptr;
    for (EvalNode* arg : args_) {
      if (arg->value().is_constant()) continue;
      ++varying_count;
      varying = arg;
    }
    if (traits_.is_volatile) return run(size);
    if (varying == nullptr) return Vector::constant(run(1), 0, size);
    const Vector& source = varying->value();
    if (varying_count == 1 && !traits_.can_fail && source.is_dictionary() &&
        source.entry_count() < size) {
      return Vector::dictionary(run(source.entry_count(), varying), source.indices(), size);
    }
    return run(size);
  }

  Vector run(size_t size, const EvalNode* by_entry = nullptr) {
    std::ranges::transform(args_, inputs_.begin(), [&](EvalNode* arg) {
      return arg == by_entry ? arg->value().entries() : arg->flat(size);
    });
    slices_.clear();
    result_.clear();
    account();
    if (const size_t bytes = string_bytes(inputs_); bytes <= kSliceBytes || size == 1) {
      run_kernel(*kernel_, traits_.strict, inputs_, size, bytes, result_);
    } else {
      run_in_slices(size);
    }
    return result_.vector();
  }

  // Most kernels cannot be interrupted, so they are given long strings a few rows at a time.
  void run_in_slices(size_t size) {
    const HeapGuard guard;
    result_.reset(size);
    std::vector<Vector> args(inputs_.size());
    std::vector<uint32_t> rows;
    for (size_t first = 0; first < size; first += rows.size()) {
      rows.resize(rows_within(inputs_, first, size - first, kSliceBytes));
      std::ranges::iota(rows, first);
      for (size_t i = 0; i < args.size(); ++i) args[i] = inputs_[i].slice(first, rows.size());
      VectorBuffer& slice = slices_.emplace_back(result_.type());
      run_kernel(*kernel_, traits_.strict, args, rows.size(), string_bytes(args), slice);
      result_.scatter(slice.vector(), Selection(rows));
    }
  }

  size_t memory_bytes() const override {
    size_t bytes = result_.memory_bytes();
    for (const VectorBuffer& slice : slices_) bytes += slice.memory_bytes();
    return bytes;
  }

  static constexpr size_t kSliceBytes = size_t{4} << 20U;

  std::unique_ptr<ScalarKernel> kernel_;
  std::vector<EvalNode*> args_;
  KernelTraits traits_;
  std::vector<Vector> inputs_;
  VectorBuffer result_;
  std::vector<VectorBuffer> slices_;  // the result's strings point into these
};

}  // namespace

void RowScope::enter(const Batch& batch, Selection rows) {
  batch_ = &batch;
  rows_ = rows;
  ++epoch_;
}

void RowScope::enter(Selection rows_of_parent) {
  const bool whole = rows_of_parent.size() == parent_->size();
  enter(parent_->batch(), whole ? Selection::all(parent_->size()) : rows_of_parent);
}

Selection RowScope::rows_of_batch() {
  if (parent_ == nullptr) return rows_;
  const Selection outer = parent_->rows_of_batch();
  if (outer.is_all()) return rows_;
  if (rows_.is_all()) return {outer.data(), size()};
  if (std::exchange(composed_epoch_, epoch_) != epoch_) {
    if (composed_.size() < size()) composed_.resize(size());
    for (size_t i = 0; i < size(); ++i) composed_[i] = outer.data()[rows_.data()[i]];
  }
  return {composed_.data(), size()};
}

Vector EvalNode::flat(size_t size) {
  if (value().is_flat()) return value_;
  if (flat_.size() < size) {
    flat_.take(value_, Selection::all(size));
    account();
  }
  return flat_.vector().slice(0, size);
}

const Vector& evaluate_on(EvalNode& node, const RowScope& scope, Selection rows) {
  if (&node.scope() != &scope) node.scope().enter(rows);
  return node.value();
}

void run_kernel(ScalarKernel& kernel, bool strict, std::span<const Vector> args, size_t size,
                size_t text_bytes, VectorBuffer& result) {
  count_work(text_bytes);
  const HeapGuard guard;
  result.reset(size);
  for (const Vector& arg : args) {
    if (!strict || !arg.may_have_nulls()) continue;
    uint8_t* __restrict valid = result.validity();
    const uint8_t* __restrict arg_valid = arg.validity();
    for (size_t i = 0; i < size; ++i) valid[i] &= arg_valid[i];
  }
  kernel.run(args, result);
}

EvalNodePointer column_node(RowScope& scope, DataType type, size_t position) {
  return std::make_unique<ColumnNode>(scope, type, position);
}

EvalNodePointer literal_node(RowScope& scope, const Value& value) {
  return std::make_unique<LiteralNode>(scope, value);
}

EvalNodePointer inherited_node(RowScope& scope, DataType type, EvalNode& source) {
  return std::make_unique<InheritedNode>(scope, type, source);
}

EvalNodePointer kernel_node(RowScope& scope, DataType type, std::unique_ptr<ScalarKernel> kernel,
                            std::vector<EvalNode*> args, KernelTraits traits) {
  return std::make_unique<KernelNode>(scope, type, std::move(kernel), std::move(args), traits);
}

}  // namespace sextant
