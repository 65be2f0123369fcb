#include "exec/pool/executor.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <format>
#include <fstream>
#include <mutex>
#include <vector>

#include "exec/pool/blocking_sink.h"
#include "exec/pool/running_query.h"

namespace sextant::exec {
namespace {

// Those that the query names, even if its plan has no need of them.
void require_owned_tables(const PlanContext& context) {
  for (const auto& table : context.builder.tables()) {
    if (table->kind == TableKind::Owned) continue;
    throw Error(ErrorCode::FailedPrecondition,
                std::format(R"(table "{}" is foreign: a query over it can be planned but not run )"
                            "here; ask for its plan, or load its rows into an owned table",
                            table->name.name));
  }
}

size_t resident_bytes() {
  size_t mapped_pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize();
}

}  // namespace

class Executor::Pool {
 public:
  Pool(const ExecutorOptions& options, const ColumnSource& source)
      : options_(options),
        memory_("server's", options.memory_limit, nullptr,
                [this](size_t bytes) { return reclaim(bytes); }),
        cache_(source, memory_),
        spill_space_{options.spill_folder, options.spill_limit},
        resources_{threads_,
                   std::max(options.threads, 1U),
                   memory_,
                   cache_,
                   spill_space_,
                   [this](const Query& query) { remove(query); },
                   [this] {
                     const std::scoped_lock lock(mutex_);
                     admit();
                   }},
        threads_(resources_.thread_count) {}

  ~Pool() {
    const std::scoped_lock lock(mutex_);
    for (const auto& query : queued_) query->cancel();
    for (const auto& query : running_) query->cancel();
  }

  std::shared_ptr<Query> start(QueryRequest request, std::shared_ptr<ResultSink> sink) {
    require_owned_tables(*request.context);
    const std::scoped_lock lock(mutex_);
    if (!has_room() && queued_.size() >= options_.max_queued) {
      throw Error(ErrorCode::ResourceExhausted,
                  std::format("the executor is busy, with {} queries running and {} waiting; try "
                              "again shortly",
                              running_.size(), queued_.size()));
    }
    auto query = std::make_shared<RunningQuery>(resources_, std::move(request), std::move(sink));
    query->watch_deadline();
    queued_.push_back(query);
    admit();
    return query;
  }

  ExecutorLoad load() {
    const std::scoped_lock lock(mutex_);
    const size_t cached = cache_.budget().used();
    return {running_.size(), queued_.size(), std::max(memory_.used(), cached) - cached, cached,
            spill_space_.used};
  }

  TableCache& cache() { return cache_; }

 private:
  // The allocator keeps what is freed, and cannot use it for large blocks or for other threads.
  // Pages that it gives back are dear to get again, so it is trimmed only well past the limit.
  bool reclaim(size_t bytes) {
    const size_t limit = options_.memory_limit;
    const size_t cached = cache_.budget().used();
    const bool dropped = cache_.evict(bytes);
    untrimmed_ += cached - std::min(cached, cache_.budget().used());
    if (untrimmed_ >= limit / 32 && resident_bytes() + bytes >= limit + (limit / 10)) {
      untrimmed_ = 0;
      malloc_trim(0);
    }
    return dropped;
  }

  // Clients that stop reading must not keep out the others.
  bool has_room() const {
    return std::ranges::count(running_, false, &RunningQuery::waits_for_reader) <
           options_.max_running;
  }

  void admit() {
    while (!queued_.empty() && has_room()) {
      running_.push_back(std::move(queued_.front()));
      queued_.pop_front();
      running_.back()->begin();
    }
  }

  void remove(const Query& query) {
    const auto is_it = [&](const auto& other) { return other.get() == &query; };
    const std::scoped_lock lock(mutex_);
    std::erase_if(running_, is_it);
    std::erase_if(queued_, is_it);
    admit();
  }

  ExecutorOptions options_;
  std::atomic<size_t> untrimmed_ = 0;
  MemoryBudget memory_;
  TableCache cache_;
  SpillSpace spill_space_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<RunningQuery>> running_;
  std::deque<std::shared_ptr<RunningQuery>> queued_;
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

}  // namespace sextant::exec
