#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "exec/cache/table_cache.h"
#include "exec/data/runtime_filter.h"
#include "exec/data/spill_file.h"
#include "exec/data/top_k_bound.h"
#include "optimizer/explain/plan_text.h"
#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant::exec {

// How a running query and the pool signal to each other.
struct QuerySignals {
  std::atomic<bool> stopped = false;  // the query has failed, been cancelled or must restart
  std::atomic<bool> paused = false;   // the result sink is not ready for more rows
  std::function<void()> wake;         // runs the query's parked tasks again
  std::function<void()> check;        // throws if the query is stopped or past its deadline
  // The most bytes that any one operator has asked to hold, whether or not it then spilled.
  std::atomic<size_t> largest_operator = 0;
  // Whether the query is large and is not the only one, so that it may be restarted to free memory
  // for the others. Such a query withholds its rows, because it cannot restart once it has sent
  // one.
  std::function<bool()> may_be_displaced;
  // Called before the first row is sent, after which the query can no longer be restarted. Returns
  // false if it has already been stopped.
  std::function<bool()> begin_delivery;
};

// Each instance of a join adds its build keys here, and the last one builds the filter from them
// all.
struct RuntimeFilterSlot {
  std::vector<Vector> keys;
  std::optional<RuntimeFilter> filter;
};

// The state and resources that the operators of one running query share.
class QueryContext {
 public:
  struct Resources {
    uint32_t threads;
    size_t batch_rows;
    MemoryBudget& memory;
    TableCache& cache;
    QuerySignals& signals;
    SpillFile& spill_file;
  };

  QueryContext(const PlanContext& planning, const PhysicalPlan& plan, Resources resources,
               bool collects_actuals);

  const PhysicalPlan& plan() const { return plan_; }
  DataType type_of(ColumnId column) const { return planning_.builder.exprs().info(column).type; }
  int64_t now() const { return planning_.settings.now; }
  // The value of an expression without columns.
  Value evaluate(const Expr* expr) const;

  size_t batch_rows() const { return resources_.batch_rows; }
  // Returns the morsel size for a source of `rows` rows. It is a whole number of batches, chosen so
  // that each thread gets several morsels if there are enough rows.
  size_t morsel_rows(uint64_t rows) const;
  // The number of rows that justifies a parallel task in work between pipelines, such as building a
  // hash table.
  size_t piece_rows() const { return 8 * batch_rows(); }
  uint32_t threads() const { return resources_.threads; }
  MemoryBudget& memory() const { return resources_.memory; }
  TableCache& cache() const { return resources_.cache; }
  QuerySignals& signals() const { return resources_.signals; }
  SpillFile& spill_file() const { return resources_.spill_file; }

  // Whether an operator must spill, given that each of its `instances` needs `bytes` of memory.
  bool must_spill(size_t bytes, uint32_t instances) const;
  // The bytes that one thread of a spilled operator may hold at once, as one partition or sorted
  // run.
  size_t part_bytes() const;

  // Throws if the query has been stopped or is past its deadline. Long loops should call it.
  void check_stopped() const { signals().check(); }

  RuntimeFilterSlot& runtime_filter(uint32_t id) { return runtime_filters_[id]; }
  TopKBound& bound(uint32_t id) { return bounds_[id]; }

  bool collects_actuals() const { return !actuals_.empty(); }
  void add_actuals(uint32_t node, NodeActuals actuals);
  std::vector<NodeActuals> take_actuals() { return std::move(actuals_); }

 private:
  size_t spare_memory() const;

  const PlanContext& planning_;
  const PhysicalPlan& plan_;
  Resources resources_;
  std::vector<RuntimeFilterSlot> runtime_filters_;
  std::vector<TopKBound> bounds_;
  std::vector<NodeActuals> actuals_;
};

}  // namespace sextant::exec
