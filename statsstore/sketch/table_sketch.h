#pragma once

#include <memory>

#include "optimizer/catalog/statistics.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// Summarises rows in one pass, in memory that does not grow with their number. One object serves
// one thread: give each thread its own, and merge() their summaries (merge.h).
class TableSketch {
 public:
  // Collects what the table's statistics policy asks for. The table must outlive this object.
  explicit TableSketch(const Table& table);
  TableSketch(TableSketch&&) noexcept;
  TableSketch& operator=(TableSketch&&) noexcept;
  ~TableSketch();

  // The batch must have the table's columns, in their order and of their types, in any encoding.
  // Opaque columns are ignored.
  void add(const Batch& batch);

  // Returns the statistics of the rows added so far. The caller fills in `observed_at`, `bytes` and
  // `source`.
  TableStatistics summary() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant
