#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "exec/operators/pair_finder.h"

namespace sextant::exec {

// Records which build rows have found a match, for a join that emits build rows after probing. A
// FULL JOIN, for example, ends by emitting those that are still unmarked.
class BuiltMarks {
 public:
  void reset(size_t rows) { marks_ = std::vector<std::atomic<uint8_t>>(rows); }
  bool is_set(uint32_t row) const { return marks_[row].load(std::memory_order_relaxed) != 0; }
  void set(uint32_t row) {
    if (!is_set(row)) marks_[row].store(1, std::memory_order_relaxed);
  }

  // For NOT IN: whether the probe side has any row, and whether it has a NULL key.
  std::atomic<bool> saw_probe = false;
  std::atomic<bool> saw_null_probe = false;

 private:
  std::vector<std::atomic<uint8_t>> marks_;
};

// Describes what a join does with each row of its probe side, which is the input that streams. For
// `a LEFT JOIN b ON a.k = b.k AND a.x < b.y` with b as the build side, `keys` locates a.k,
// `make_inner` searches b, and `residual` holds a.x < b.y.
struct ProbeSpec {
  JoinKind kind = JoinKind::Inner;
  bool probes_are_left = true;
  JoinLayouts sides;
  Positions keys;  // the positions of the join keys in the probe side
  std::vector<const Expr*> residual;
  const Expr* test = nullptr;
  bool null_aware = false;
  ColumnId mark = kNoColumn;
  std::function<std::unique_ptr<InnerRows>()> make_inner;
  // Set if build rows are emitted after probing has ended. `make_inner` keeps the marks alive.
  BuiltMarks* marks = nullptr;
};

// The layout of the probe's output, for a node that emits `columns`.
Layout joined_layout(const ProbeSpec& spec, const ColumnSet& columns);
// `spec` must outlive the operator.
std::unique_ptr<Operator> make_probe(const QueryContext& context, const ProbeSpec& spec,
                                     const ColumnSet& columns);

}  // namespace sextant::exec
