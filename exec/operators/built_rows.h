#pragma once

#include <memory>
#include <optional>

#include "exec/operators/join_probe.h"

namespace sextant::exec {

// The side of a hash, merge or nested-loop join that is held in memory.
class BuiltRows {
 public:
  // `keys` are the places of the join's keys in the rows.
  BuiltRows(const PhysicalJoin& join, RowBuffer no_rows, Positions keys, MemoryBudget& budget);

  // The two halves of building. Between them, keys() may be read from other threads.
  void set_rows(RowBuffer rows);
  // With `piece_rows`, it may leave pieces of key_map() to be added.
  void index(std::optional<size_t> piece_rows = {});
  KeyMap* key_map() { return map_ ? &*map_ : nullptr; }
  // For one part of a built side: what NOT IN asks is then answered for all the parts.
  void stand_for_whole(bool has_null_key) { whole_has_null_key_ = has_null_key; }

  const RowBuffer& rows() const { return rows_; }
  const Batch& keys() const { return keys_; }
  // Null unless the join emits built rows after its probes.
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
  std::optional<KeyMap> map_;  // of a hash join
  // The rows whose first key is not NULL; in a merge join they are consecutive.
  uint32_t first_valid_ = 0;
  uint32_t valid_count_ = 0;
  std::optional<bool> whole_has_null_key_;
};

// For probes of those rows. `keys` are places in the probe side.
ProbeSpec probe_spec(const PhysicalJoin& join, JoinLayouts sides, Positions keys,
                     const std::shared_ptr<BuiltRows>& built);

}  // namespace sextant::exec
