#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "exec/data/huge_pages.h"
#include "exec/data/key_table.h"
#include "exec/operators/aggregate_calls.h"

namespace sextant::exec {

// The running states of an aggregation's calls, for groups numbered from 0. For `avg(x) GROUP BY
// k`, each group has a sum and a count: update() adds rows to them, merge() combines the states of
// two threads, and finish() divides. The keys are kept elsewhere, as in GroupTable.
class GroupStates {
 public:
  GroupStates(const CallSet& calls, MemoryBudget& budget);

  size_t size() const { return size_; }
  // Adds groups that have no rows.
  void resize(size_t groups);
  void clear();

  // Adds row i of the evaluated batch to group `groups[i]`, or to group 0 if `groups` is null.
  void update(const CallInputs& inputs, const uint32_t* groups);

  // Adds the rows of group `sources[i]` of `other` to group `targets[i]`, in order of i. The rows
  // of deferred calls are left to merge_deferred, so `other` may be this very object.
  void merge(const GroupStates& other, Selection sources, Selection targets);
  // Merges the buffered rows of deferred calls. `targets` maps each group of `other` to a group
  // here, or to kNoRow to skip it.
  void merge_deferred(const GroupStates& other, std::span<const uint32_t> targets);
  // Whether a group may take more memory with each of its rows.
  bool grows_with_rows() const { return !deferred_.empty() || heap_.memory_bytes() > 0; }
  bool has_deferred() const { return !deferred_.empty(); }

  // Runs the deferred calls over their buffered rows. After this, no rows may be added and these
  // states may not be merged into others.
  void settle();
  // Computes each call's results for the `count` groups from `first` on. It stores them in
  // `results`, and appends views of them to `out`.
  void finish(size_t first, size_t count, std::vector<VectorBuffer>& results,
              std::vector<Vector>& out) const;

 private:
  // The buffered input of a deferred call. Each row has a group number and then the call's inputs.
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
  // This is mutable because a kernel takes the states that it only reads through the same non-const
  // type as those that it updates.
  mutable std::pmr::vector<uint64_t> states_{huge_pages()};
  StringHeap heap_;
  std::vector<Deferred> deferred_;
  Reservation reservation_;
  std::vector<uint32_t> groups_;
  std::vector<uint32_t> ids_;
  Batch batch_;
};

}  // namespace sextant::exec
