#include "exec/pool/executor.h"

#include <algorithm>
#include <atomic>
#include <format>

#include "exec/pool/blocking_sink.h"
#include "exec/pool/process_heap.h"
#include "exec/pool/roster.h"
#include "exec/pool/running_query.h"

namespace sextant::exec {
namespace {

// Checks every table that the query names, even one that the optimizer has removed from the plan.
void require_owned_tables(const PlanContext& context) {
  for (const auto& table : context.builder.tables()) {
    if (table->kind == TableKind::Owned) continue;
    throw Error(ErrorCode::FailedPrecondition,
                std::format(R"(table "{}" is foreign: a query over it can be planned but not run )"
                            "here; ask for its plan, or load its rows into an owned table",
                            table->name.name));
  }
}

// Each thread of a query holds one data file's columns and one spilled partition in memory, so a
// small memory limit allows few threads.
uint32_t threads_per_query(const ExecutorOptions& options) {
  constexpr size_t kBytesPerThread = size_t{16} << 20U;
  return std::clamp<size_t>(options.memory_limit / kBytesPerThread, 1,
                            std::max(options.threads, 1U));
}

}  // namespace

class Executor::Pool {
 public:
  Pool(const ExecutorOptions& options, const ColumnSource& source)
      : options_(options),
        memory_("server's", options.memory_limit, nullptr,
                {.reclaim = [this](size_t bytes) { return reclaim(bytes); },
                 .overdraft = [this] { return roster_.overdraft(RunningQuery::current()); },
                 .granted = [this](size_t bytes) { trim_before_use_of(bytes); }}),
        cache_(source, memory_),
        spill_space_{options.spill_folder, options.spill_limit},
        roster_(options_, spill_space_),
        resources_{threads_, threads_per_query(options), memory_, cache_, spill_space_, roster_},
        threads_(std::max(options.threads, 1U)) {}

  ~Pool() { roster_.cancel_all(); }

  std::shared_ptr<Query> start(QueryRequest request, std::shared_ptr<ResultSink> sink) {
    require_owned_tables(*request.context);
    auto query = std::make_shared<RunningQuery>(resources_, std::move(request), std::move(sink));
    roster_.add(query);
    return query;
  }

  ExecutorLoad load() {
    const size_t cached = cache_.budget().used();
    ExecutorLoad load{.query_bytes = std::max(memory_.used(), cached) - cached,
                      .cache_bytes = cached,
                      .spilled_bytes = spill_space_.used};
    roster_.count(load);
    return load;
  }

  TableCache& cache() { return cache_; }
  MemoryBudget& memory() { return memory_; }

 private:
  bool reclaim(size_t bytes) {
    return cache_.evict(bytes) || roster_.displace_one(RunningQuery::current());
  }

  // Finding the process's resident memory takes a file read, so it is done only now and then.
  void trim_before_use_of(size_t bytes) {
    constexpr size_t kLeastBetweenLooks = size_t{8} << 20U;
    const size_t limit = options_.memory_limit;
    const size_t charged = charged_since_look_ += bytes;
    if (charged < std::max(limit / 32, kLeastBetweenLooks)) return;
    charged_since_look_ = 0;
    trim_heap_for(bytes, limit);
  }

  ExecutorOptions options_;
  std::atomic<size_t> charged_since_look_ = 0;
  MemoryBudget memory_;
  TableCache cache_;
  SpillSpace spill_space_;
  Roster roster_;
  PoolResources resources_;
  ThreadPool threads_;  // last, so that its jobs have ended before the rest is destroyed
};

Executor::Executor(const ExecutorOptions& options, const ColumnSource& source)
    : pool_(std::make_unique<Pool>(options, source)) {}

Executor::~Executor() = default;

std::shared_ptr<Query> Executor::start(QueryRequest request, std::shared_ptr<ResultSink> sink) {
  return pool_->start(std::move(request), std::move(sink));
}

QueryOutcome Executor::run(QueryRequest request, const std::function<void(const Batch&)>& consume,
                           const std::function<void()>& check_cancelled) {
  const auto sink = std::make_shared<BlockingSink>();
  const std::shared_ptr<Query> query = start(std::move(request), sink);
  return sink->drain(*query, consume, check_cancelled);
}

ExecutorLoad Executor::load() const { return pool_->load(); }

TableCache& Executor::cache() { return pool_->cache(); }

MemoryBudget& Executor::memory() { return pool_->memory(); }

}  // namespace sextant::exec
