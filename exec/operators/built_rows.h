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
  void index();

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
};

}  // namespace sextant::exec
