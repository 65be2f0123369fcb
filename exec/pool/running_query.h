#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "exec/data/budget_meter.h"
#include "exec/pipeline/result_stream.h"
#include "exec/pipeline/step.h"
#include "exec/pool/executor.h"
#include "exec/pool/thread_pool.h"

namespace sextant::exec {

class Roster;

// The executor's resources that a query borrows. The query touches none of them once it has ended.
struct PoolResources {
  ThreadPool& threads;
  uint32_t threads_per_query;
  MemoryBudget& memory;
  TableCache& cache;
  SpillSpace& spill_space;
  Roster& roster;
};

// A query's priority when memory runs out, lowest first.
enum class Standing : uint8_t {
  Leaving,  // it has failed or been displaced, and is giving its memory back
  FirstTry,
  LaterTry,
  Delivering,  // it has sent rows, and so cannot start again
};

// A query that uses more than this much of a limit counts as large: it may crowd out others.
constexpr uint64_t large_part_of(uint64_t limit) { return limit / 8; }

// Takes one query from the queue, through its steps, to its sink's finish(). Until it has sent a
// row, it may drop its work and go back to the queue.
class RunningQuery final : public Query, public std::enable_shared_from_this<RunningQuery> {
 public:
  RunningQuery(const PoolResources& pool, QueryRequest request, std::shared_ptr<ResultSink> sink);

  // The query that this thread is working for, or null.
  static const RunningQuery* current();

  // Called once, before begin().
  void watch_deadline();
  // Starts the query. Called when its turn in the queue has come.
  void begin();
  // Drops the query's work and sends it back to the queue. Returns false if it cannot be restarted.
  // Its memory is free on return, unless another thread is running one of its tasks.
  bool displace();

  void resume() override;
  void cancel() override;

  Standing standing() const;
  uint32_t times_displaced() const { return times_displaced_; }
  size_t memory_used() const { return memory_.used(); }
  bool is_large() const;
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
  enum class Restart : uint8_t { None, Displaced, WithSmallerBatches };

  void fail(const Error& error);
  void fail_or_restart(const Error& error);
  bool ask_for_restart(Restart restart);
  bool begin_delivery();
  void guard(absl::FunctionRef<void()> work);
  void check() const;
  void check_within_batch() const;
  void set_up();
  void advance();
  void post(std::unique_ptr<Task> task);
  void run_ready_task();
  void wake();
  QueryOutcome tear_down();
  void conclude(QueryOutcome outcome);

  const PoolResources& pool_;
  QueryRequest request_;
  std::shared_ptr<ResultSink> sink_;
  MemoryBudget memory_;
  BudgetMeter meter_;
  QuerySignals signals_;
  size_t batch_rows_;
  std::optional<Execution> execution_;
  std::atomic<size_t> live_tasks_ = 0;

  std::mutex mutex_;
  bool begun_ = false;
  bool ended_ = false;
  Restart restart_ = Restart::None;
  std::optional<Error> error_;
  std::shared_ptr<void> deadline_timer_;
  // Tasks that are ready to run. For each, a job has been posted to the thread pool, which takes
  // the oldest task from here.
  std::deque<std::unique_ptr<Task>> ready_;
  std::vector<std::unique_ptr<Task>> parked_;
  std::atomic<bool> delivers_ = false;
  std::atomic<uint32_t> times_displaced_ = 0;
  std::atomic<bool> waits_for_reader_ = false;
  // Counts the calls of wake(). A task does not park if this changed while it ran, since it would
  // have missed that wake-up.
  std::atomic<uint64_t> wakes_ = 0;
};

}  // namespace sextant::exec
