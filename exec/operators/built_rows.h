#pragma once

#include <memory>
#include <optional>

#include "exec/operators/join_probe.h"

namespace sextant::exec {

// The build side of a hash, merge or nested-loop join, held in memory with the means to search it.
// In `orders JOIN customers ON o_custkey = c_custkey`, with customers as the build side, it finds
// the customers for each batch of o_custkey values. A hash join looks them up in a hash table, a
// merge join searches the sorted keys, and a nested-loop join offers every row.
class BuiltRows {
 public:
  // `keys` are the positions of the join keys among the rows' columns. `no_rows` is an empty buffer
  // with those columns.
  BuiltRows(const PhysicalJoin& join, RowBuffer no_rows, Positions keys, MemoryBudget& budget);

  // Building is set_rows() followed by index(). Other threads may read keys() once the rows are
  // set.
  void set_rows(RowBuffer rows);
  // With `piece_rows`, it may leave pieces of key_map() for the caller to add in parallel.
  void index(std::optional<size_t> piece_rows = {});
  KeyMap* key_map() { return map_ ? &*map_ : nullptr; }
  // Declares these rows to be one partition of a spilled build side. NOT IN depends on whether the
  // whole side is empty or has a NULL key, so those answers then cover all partitions.
  void stand_for_whole(bool has_null_key) { whole_has_null_key_ = has_null_key; }

  const RowBuffer& rows() const { return rows_; }
  const Batch& keys() const { return keys_; }
  // Null unless the join emits build rows after probing has ended.
  BuiltMarks* marks() { return marks_ ? &*marks_ : nullptr; }

  std::unique_ptr<InnerRows> make_inner() const;

 private:
  class Access;

  void find_sorted(const Vector& probes, Matches& matches) const;
  void check_sorted() const;

  const PhysicalJoin& join_;
  RowBuffer rows_;
  Positions key_positions_;
  Batch keys_;
  Reservation reservation_;
  std::optional<BuiltMarks> marks_;
  std::optional<KeyMap> map_;  // set only for a hash join
  // The first of the rows whose first key is not NULL, and their number. In a merge join those rows
  // are consecutive.
  uint32_t first_valid_ = 0;
  uint32_t valid_count_ = 0;
  std::optional<bool> whole_has_null_key_;
};

// Describes how to probe `built`. `keys` are the positions of the join keys in the probe side.
ProbeSpec probe_spec(const PhysicalJoin& join, JoinLayouts sides, Positions keys,
                     const std::shared_ptr<BuiltRows>& built);

}  // namespace sextant::exec
