#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "exec/pipeline/result_stream.h"
#include "exec/pipeline/step.h"
#include "exec/pool/executor.h"
#include "exec/pool/thread_pool.h"

namespace sextant::exec {

// What the executor lends a query. The query touches none of it once it has ended.
struct PoolResources {
  ThreadPool& threads;
  uint32_t thread_count;
  MemoryBudget& memory;
  TableCache& cache;
  SpillSpace& spill_space;
  std::function<void(const Query&)> give_up_place;
  std::function<void()> lend_place;  // called when it has begun to wait for its reader
};

// Takes one query from the queue, through its steps, to its sink's finish().
class RunningQuery final : public Query, public std::enable_shared_from_this<RunningQuery> {
 public:
  RunningQuery(const PoolResources& pool, QueryRequest request, std::shared_ptr<ResultSink> sink);

  // Called once, before begin().
  void watch_deadline();
  // When the query's turn has come.
  void begin();

  void resume() override;
  void cancel() override;

  bool waits_for_reader() const { return waits_for_reader_; }

 private:
  struct Execution {
    explicit Execution(RunningQuery& query);

    SpillFile spill_file;
    QueryContext context;
    ResultStream result;
    std::vector<std::unique_ptr<Step>> steps;  // those still to run, the next one last
    std::unique_ptr<Step> current;
  };

  void fail(const Error& error);
  void guard(absl::FunctionRef<void()> work);
  void check() const;
  void set_up();
  void advance();
  void post(std::unique_ptr<Task> task);
  void run(std::unique_ptr<Task> task);
  void wake();
  void finish();

  const PoolResources& pool_;
  QueryRequest request_;
  std::shared_ptr<ResultSink> sink_;
  MemoryBudget memory_;
  QuerySignals signals_;
  std::optional<Execution> execution_;
  std::atomic<size_t> live_tasks_ = 0;

  std::mutex mutex_;
  bool begun_ = false;
  std::optional<Error> error_;
  std::shared_ptr<void> deadline_timer_;
  std::vector<std::unique_ptr<Task>> parked_;
  std::atomic<bool> waits_for_reader_ = false;
  std::atomic<uint64_t> wakes_ = 0;  // tells a task that is about to park that it must not
};

}  // namespace sextant::exec
