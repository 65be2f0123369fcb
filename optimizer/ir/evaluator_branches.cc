#include <algorithm>
#include <utility>

#include "optimizer/ir/evaluator_nodes.h"

// The nodes for AND, OR, COALESCE and CASE, and RowFilter. Each may evaluate a term on just the
// rows that the earlier terms have left undecided.

namespace sextant {
namespace {

Selection keep_true(const Vector condition, Selection rows, std::vector<uint32_t>& out) {
  const auto* truth = condition.values<uint8_t>();
  if (condition.may_have_nulls() || condition.is_constant()) {
    return keep_rows(rows, out, [&](size_t i, uint32_t) {
      return !condition.is_null(i) && condition.at<uint8_t>(i) != 0;
    });
  }
  if (const uint32_t* indices = condition.indices()) {
    return keep_rows(rows, out, [=](size_t i, uint32_t) { return truth[indices[i]] != 0; });
  }
  return keep_rows(rows, out, [=](size_t i, uint32_t) { return truth[i] != 0; });
}

// One unsigned comparison tests both bounds.
template <typename T>
Selection keep_in_range(const Vector column, Int128 low, Int128 high, Selection rows,
                        std::vector<uint32_t>& out) {
  if (low > high) return {};
  const auto start = static_cast<uint64_t>(low);
  const auto width = static_cast<uint64_t>(high - low);
  const auto within = [=](int64_t value) { return static_cast<uint64_t>(value) - start <= width; };
  const T* values = column.values<T>();
  if (column.may_have_nulls() || column.is_constant()) {
    return keep_rows(rows, out, [&](size_t, uint32_t row) {
      return !column.is_null(row) && within(column.at<T>(row));
    });
  }
  if (const uint32_t* indices = column.indices()) {
    return keep_rows(rows, out, [=](size_t, uint32_t row) { return within(values[indices[row]]); });
  }
  return keep_rows(rows, out, [=](size_t, uint32_t row) { return within(values[row]); });
}

class ConnectiveNode final : public EvalNode {
 public:
  ConnectiveNode(RowScope& scope, bool decisive, std::vector<EvalNode*> terms)
      : EvalNode(scope, kBool), neutral_(decisive ? 0 : 1), terms_(std::move(terms)) {}

 private:
  // While the terms are evaluated, the result buffer is scratch space: a row's value says whether a
  // term has decided the row, and its validity says that no term was NULL.
  Vector compute() override {
    const size_t size = scope().size();
    result_.reset(size);
    uint8_t* __restrict settled = result_.values<uint8_t>();
    std::fill_n(settled, size, 0);
    for (EvalNode* term : terms_) {
      Selection rows = Selection::all(size);
      if (&term->scope() != &scope()) {
        rows = keep_rows(rows, open_rows_, [&](size_t i, uint32_t) { return settled[i] == 0; });
        if (rows.empty()) break;
        term->scope().enter(rows);
      }
      absorb(term->flat(rows.size()), rows, settled, neutral_);
    }
    if (result_.vector().may_have_nulls()) {
      uint8_t* __restrict valid = result_.validity();
      for (size_t i = 0; i < size; ++i) valid[i] |= settled[i];
    }
    const uint8_t neutral = neutral_;
    for (size_t i = 0; i < size; ++i) settled[i] ^= neutral;
    return result_.vector();
  }

  void absorb(const Vector term, Selection rows, uint8_t* __restrict settled, uint8_t neutral) {
    const uint8_t* __restrict values = term.values<uint8_t>();
    if (rows.is_all() && !term.may_have_nulls()) {
      for (size_t i = 0; i < rows.size(); ++i) settled[i] |= values[i] ^ neutral;
      return;
    }
    uint8_t* valid = term.may_have_nulls() ? result_.validity() : nullptr;
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint8_t known = valid != nullptr ? term.validity()[i] : 1;
      settled[rows[i]] |= (values[i] ^ neutral) & known;
      if (valid != nullptr) valid[rows[i]] &= known;
    }
  }

  size_t memory_bytes() const override { return result_.memory_bytes(); }

  uint8_t neutral_;
  std::vector<EvalNode*> terms_;
  std::vector<uint32_t> open_rows_;
  VectorBuffer result_{kBool};
};

class CoalesceNode final : public EvalNode {
 public:
  CoalesceNode(RowScope& scope, DataType type, std::vector<EvalNode*> terms)
      : EvalNode(scope, type), terms_(std::move(terms)), result_(type) {}

 private:
  Vector compute() override {
    Selection open = Selection::all(scope().size());
    result_.reset(open.size());
    for (EvalNode* term : terms_) {
      const Vector& values = evaluate_on(*term, scope(), open);
      if (open.is_all() && !values.may_have_nulls()) return values;
      result_.scatter(values, open);
      open = keep_rows(open, open_rows_, [&](size_t i, uint32_t) { return values.is_null(i); });
      if (open.empty())
        return Vector::flat(result_.type(), result_.values<std::byte>(), nullptr, result_.size());
    }
    return result_.vector();
  }

  size_t memory_bytes() const override { return result_.memory_bytes(); }

  std::vector<EvalNode*> terms_;
  std::vector<uint32_t> open_rows_;
  VectorBuffer result_;
};

class CaseNode final : public EvalNode {
 public:
  CaseNode(RowScope& scope, DataType type, std::vector<CaseBranch> branches)
      : EvalNode(scope, type), branches_(std::move(branches)), result_(type) {}

 private:
  Vector compute() override {
    const size_t size = scope().size();
    Selection open = Selection::all(size);
    result_.reset(size);
    taken_.assign(size, 0);
    for (CaseBranch& branch : branches_) {
      count_work(open.size());
      const Selection rows = branch.condition.select(open);
      if (rows.empty()) continue;
      const Vector& values = evaluate_on(*branch.result, scope(), rows);
      if (rows.size() == size) return values;
      result_.scatter(values, rows);
      if (rows.size() == open.size()) break;
      uint8_t* taken = taken_.data();
      for (size_t i = 0; i < rows.size(); ++i) taken[rows[i]] = 1;
      open = keep_rows(open, open_rows_, [taken](size_t, uint32_t row) { return taken[row] == 0; });
    }
    return result_.vector();
  }

  size_t memory_bytes() const override { return result_.memory_bytes(); }

  std::vector<CaseBranch> branches_;
  std::vector<uint8_t> taken_;
  std::vector<uint32_t> open_rows_;
  VectorBuffer result_;
};

}  // namespace

void RowFilter::add_condition(EvalNode& condition) {
  steps_.push_back({.node = &condition, .is_range = false});
}

void RowFilter::add_range(EvalNode& column, Int128 low, Int128 high) {
  auto step = std::ranges::find_if(
      steps_, [&](const Step& earlier) { return earlier.is_range && earlier.node == &column; });
  if (step == steps_.end()) step = steps_.insert(step, {&column, true, INT64_MIN, INT64_MAX});
  step->low = std::max(step->low, low);
  step->high = std::min(step->high, high);
}

Selection RowFilter::select(Selection rows) {
  for (const Step& step : steps_) {
    if (rows.empty()) break;
    if (!step.is_range) {
      rows = keep_true(evaluate_on(*step.node, *scope_, rows), rows, passed_);
    } else if (const Vector& column = step.node->value();
               column.type().representation() == Representation::Int32) {
      rows = keep_in_range<int32_t>(column, step.low, step.high, rows, passed_);
    } else {
      rows = keep_in_range<int64_t>(column, step.low, step.high, rows, passed_);
    }
  }
  return rows;
}

EvalNodePointer connective_node(RowScope& scope, bool decisive, std::vector<EvalNode*> terms) {
  return std::make_unique<ConnectiveNode>(scope, decisive, std::move(terms));
}

EvalNodePointer coalesce_node(RowScope& scope, DataType type, std::vector<EvalNode*> terms) {
  return std::make_unique<CoalesceNode>(scope, type, std::move(terms));
}

EvalNodePointer case_node(RowScope& scope, DataType type, std::vector<CaseBranch> branches) {
  return std::make_unique<CaseNode>(scope, type, std::move(branches));
}

}  // namespace sextant
