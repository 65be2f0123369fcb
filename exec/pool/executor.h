#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "exec/cache/column_source.h"
#include "exec/pipeline/result_sink.h"
#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant::exec {

class MemoryBudget;
class TableCache;

struct ExecutorOptions {
  uint32_t threads = 1;
  uint32_t max_running = 8;  // queries that run at once; the others are queued
  uint32_t max_queued = 64;
  size_t memory_limit = size_t{4} << 30;  // bytes, for all queries and the cache together
  std::filesystem::path spill_folder = std::filesystem::temp_directory_path();
  uint64_t spill_limit = uint64_t{64} << 20U;  // bytes
};

struct QueryRequest {
  std::shared_ptr<const PlanContext> context;  // supplies settings such as `now` and `batch_rows`
  std::shared_ptr<const PhysicalPlan> plan;
  // The deadline also applies while the query is queued.
  std::optional<std::chrono::steady_clock::time_point> deadline;
  std::optional<size_t> memory_limit;  // bytes, for this query
  bool collect_actuals = false;
};

// A handle to a started query. Any thread may call its methods at any time, even after the query
// has ended.
class Query {
 public:
  virtual ~Query() = default;

  virtual void resume() = 0;
  virtual void cancel() = 0;
};

struct ExecutorLoad {
  size_t running = 0;
  size_t queued = 0;
  size_t query_bytes = 0;
  size_t cache_bytes = 0;
  uint64_t spilled_bytes = 0;
};

// Runs plans on threads of its own, at a lower priority than the rest of the process.
class Executor {
 public:
  // `source` must outlive the executor.
  Executor(const ExecutorOptions& options, const ColumnSource& source);
  // Cancels every query, and waits until their sinks have been told.
  ~Executor();

  // Returns at once. Throws FailedPrecondition if the plan reads a foreign table, and
  // ResourceExhausted if the queue is full; any later failure goes to the sink.
  std::shared_ptr<Query> start(QueryRequest request, std::shared_ptr<ResultSink> sink);

  // Runs a query to its end, and throws its error if it fails. `consume` is called on the caller's
  // thread rather than one of the pool's, so it may block. `check_cancelled` is called several
  // times a second. Either may throw to stop the query.
  QueryOutcome run(
      QueryRequest request, const std::function<void(const Batch&)>& consume,
      const std::function<void()>& check_cancelled = [] {});

  ExecutorLoad load() const;
  TableCache& cache();
  // The memory limit that queries and the cache share.
  MemoryBudget& memory();

 private:
  class Pool;

  std::unique_ptr<Pool> pool_;
};

}  // namespace sextant::exec
