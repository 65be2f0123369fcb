#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "exec/data/key_table.h"
#include "exec/operators/aggregate_calls.h"

namespace sextant::exec {

// The states of an aggregation's calls, for groups numbered from 0.
class GroupStates {
 public:
  GroupStates(const CallSet& calls, MemoryBudget& budget);

  size_t size() const { return size_; }
  // Adds groups that have no rows.
  void resize(size_t groups);
  void clear();

  // Adds each row of the batch that was evaluated to its group; with null, all to group 0.
  void update(const CallInputs& inputs, const uint32_t* groups);

  // Adds the rows of group `sources[i]` of `other` to group `targets[i]`, in order of i. The rows
  // of deferred calls are left to merge_deferred, so `other` may be this very object.
  void merge(const GroupStates& other, Selection sources, Selection targets);
  // `targets` has a group, or kNoRow, for each of the other's.
  void merge_deferred(const GroupStates& other, std::span<const uint32_t> targets);
  // Whether a group may take more memory with each of its rows.
  bool grows_with_rows() const { return !deferred_.empty() || heap_.memory_bytes() > 0; }
  bool has_deferred() const { return !deferred_.empty(); }

  // Gives the deferred calls their rows. Nothing is added or merged from here afterwards.
  void settle();
  // Appends to `out` a view of each call's results for consecutive groups, held in `results`.
  void finish(size_t first, size_t count, std::vector<VectorBuffer>& results,
              std::vector<Vector>& out) const;

 private:
  // Rows of a group number and the call's inputs.
  struct Deferred {
    size_t call;
    std::optional<KeyTable> distinct;
    RowBuffer others;

    const Batch& rows() const { return distinct ? distinct->keys() : others.rows(); }
  };

  AggregateStates states_of(const CallSet::Call& call) const;
  void defer(Deferred& deferred, const uint32_t* groups, Columns inputs, size_t size);
  void settle(const Deferred& deferred);
  void grow(absl::FunctionRef<void()> run_kernel);

  const CallSet* calls_;
  size_t size_ = 0;
  mutable std::vector<uint64_t> states_;  // kernels take their sources as they take their targets
  StringHeap heap_;
  std::vector<Deferred> deferred_;
  Reservation reservation_;
  std::vector<uint32_t> groups_;
  std::vector<uint32_t> ids_;
  Batch batch_;
};

}  // namespace sextant::exec
