#include "exec/pool/running_query.h"

#include <algorithm>
#include <new>
#include <utility>

#include "exec/operators/schedule.h"
#include "exec/pool/roster.h"

namespace sextant::exec {
namespace {

// How long a task keeps its thread before other queries' tasks get a turn.
constexpr std::chrono::milliseconds kTimeSlice(5);
// A task cannot yield in the middle of an expression. If one holds its thread this long, the pool
// starts an extra thread so that other queries keep running.
constexpr std::chrono::milliseconds kLongestTurn(500);

// One stretch of a thread's work for a query.
struct Turn {
  explicit Turn(const RunningQuery& for_query) : query(for_query) { current = this; }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { current = nullptr; }

  static inline constinit thread_local Turn* current = nullptr;

  const RunningQuery& query;
  Clock::time_point start = Clock::now();
  std::shared_ptr<void> stand_in;
};

Error cancelled_error() { return {ErrorCode::Cancelled, "the query was cancelled"}; }
Error deadline_error() {
  return {ErrorCode::DeadlineExceeded, "the query did not finish by its deadline"};
}

}  // namespace

RunningQuery::Execution::Execution(RunningQuery& query)
    : spill_file(query.pool_.spill_space),
      context(*query.request_.context, *query.request_.plan,
              {query.pool_.threads_per_query, query.batch_rows_, query.memory_, query.pool_.cache,
               query.signals_, spill_file},
              query.request_.collect_actuals),
      result(context, *query.sink_) {}

RunningQuery::RunningQuery(const PoolResources& pool, QueryRequest request,
                           std::shared_ptr<ResultSink> sink)
    : pool_(pool),
      request_(std::move(request)),
      sink_(std::move(sink)),
      // The query's own limit is at most the server's. So a request that could never fit fails
      // here, before it reaches the server's budget and displaces other queries.
      memory_(request_.memory_limit ? "query's" : "server's",
              std::min(request_.memory_limit.value_or(SIZE_MAX), pool.memory.limit()),
              &pool.memory),
      meter_(memory_, [this] { check_within_batch(); }),
      batch_rows_(request_.context->settings.batch_rows) {
  signals_.wake = [this] { wake(); };
  signals_.check = [this] { check(); };
  signals_.may_be_displaced = [this] { return is_large() && pool_.roster.has_several(); };
  signals_.begin_delivery = [this] { return begin_delivery(); };
}

const RunningQuery* RunningQuery::current() {
  return Turn::current != nullptr ? &Turn::current->query : nullptr;
}

void RunningQuery::watch_deadline() {
  if (!request_.deadline) return;
  const std::scoped_lock lock(mutex_);
  deadline_timer_ = pool_.threads.post_at(*request_.deadline, [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->fail(deadline_error());
  });
}

void RunningQuery::begin() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(begun_, true)) return;
  pool_.threads.post([self = shared_from_this()] {
    self->guard([&] { self->set_up(); });
    self->advance();
  });
}

bool RunningQuery::displace() {
  if (!ask_for_restart(Restart::Displaced)) return false;
  std::vector<std::unique_ptr<Task>> idle;
  {
    const std::scoped_lock lock(mutex_);
    // The query's own threads have already dropped its work.
    if (restart_ == Restart::None) return true;
    idle = std::exchange(parked_, {});
    std::ranges::move(std::exchange(ready_, {}), std::back_inserter(idle));
  }
  const size_t count = idle.size();
  idle.clear();
  if (count > 0 && live_tasks_.fetch_sub(count) == count) {
    pool_.threads.post([self = shared_from_this(), outcome = tear_down()] mutable {
      self->conclude(std::move(outcome));
    });
  }
  return true;
}

void RunningQuery::resume() {
  signals_.paused = false;
  wake();
}

void RunningQuery::cancel() { fail(cancelled_error()); }

Standing RunningQuery::standing() const {
  if (signals_.stopped) return Standing::Leaving;
  if (delivers_) return Standing::Delivering;
  return times_displaced_ == 0 ? Standing::FirstTry : Standing::LaterTry;
}

bool RunningQuery::is_large() const {
  return std::max<size_t>(memory_.peak(), signals_.largest_operator) >
         large_part_of(pool_.memory.limit());
}

void RunningQuery::fail(const Error& error) {
  {
    const std::scoped_lock lock(mutex_);
    if (!error_) error_ = error;
    signals_.stopped = true;
  }
  wake();
  // A query that is still queued has to be started, so that it can end and tell its sink.
  begin();
}

// Handles an error that the query's own work threw. If memory or disk ran out, the query may
// restart instead of failing: with smaller batches if a batch was large, or else once other queries
// have made room.
void RunningQuery::fail_or_restart(const Error& error) {
  if (error.code() == ErrorCode::ResourceExhausted && execution_) {
    if (batch_rows_ > 1 && meter_.take_most_wanted() > large_part_of(memory_.limit())) {
      ask_for_restart(Restart::WithSmallerBatches);
    } else if (pool_.roster.deserves_another_try(*this, execution_->spill_file.size())) {
      ask_for_restart(Restart::Displaced);
    }
  }
  std::unique_lock lock(mutex_);
  // During a restart the error is dropped. It is usually just the cancellation that stops the
  // tasks, and a real error will occur again on the next try.
  const bool restarts = restart_ != Restart::None;
  lock.unlock();
  restarts ? wake() : fail(error);
}

bool RunningQuery::ask_for_restart(Restart restart) {
  const std::scoped_lock lock(mutex_);
  if (!begun_ || ended_ || delivers_ || signals_.stopped) return false;
  restart_ = restart;
  signals_.stopped = true;
  return true;
}

bool RunningQuery::begin_delivery() {
  const std::scoped_lock lock(mutex_);
  delivers_ = !signals_.stopped;
  return delivers_;
}

// Skips the work if the query has stopped, and stops the query if the work throws.
void RunningQuery::guard(absl::FunctionRef<void()> work) {
  try {
    const Turn turn(*this);
    const MeterScope metered(meter_);
    check();
    work();
  } catch (const Error& error) {
    fail_or_restart(error);
  } catch (const std::bad_alloc&) {
    fail({ErrorCode::ResourceExhausted, "out of memory: the machine has no more"});
  } catch (const std::exception& error) {
    fail({ErrorCode::Internal, error.what()});
  }
}

void RunningQuery::check() const {
  if (signals_.stopped) throw cancelled_error();
  if (request_.deadline && Clock::now() >= *request_.deadline) throw deadline_error();
}

void RunningQuery::check_within_batch() const {
  check();
  Turn& turn = *Turn::current;
  if (!turn.stand_in && Clock::now() - turn.start > kLongestTurn) {
    turn.stand_in = pool_.threads.add_stand_in();
  }
}

void RunningQuery::set_up() {
  Execution& execution = execution_.emplace(*this);
  execution.steps = schedule(execution.context, execution.result);
  std::ranges::reverse(execution.steps);
}

// Starts the next step that has work. It is called only when none of the query's tasks is alive, so
// only one thread is ever here.
void RunningQuery::advance() {
  std::vector<std::unique_ptr<Task>> tasks;
  while (tasks.empty()) {
    if (!execution_ || signals_.stopped || execution_->steps.empty()) {
      conclude(tear_down());
      return;
    }
    auto& [spill_file, context, result, steps, current] = *execution_;
    // This destroys the previous step, and so frees what no later step needs, such as a join's hash
    // table.
    current = std::move(steps.back());
    steps.pop_back();
    Step& step = *current;
    guard([&] {
      std::vector<std::unique_ptr<Step>> successors = step.successors();
      std::ranges::move(successors | std::views::reverse, std::back_inserter(steps));
      const size_t count = std::min<size_t>(step.start(), pool_.threads_per_query);
      while (tasks.size() < count) tasks.push_back(step.make_task());
    });
  }
  live_tasks_ = tasks.size();
  const std::scoped_lock lock(mutex_);
  for (std::unique_ptr<Task>& task : tasks) post(std::move(task));
}

// Queues the task in `ready_`, rather than in the pool's job, so that displace() can destroy it
// without waiting for a thread. The caller holds the mutex.
void RunningQuery::post(std::unique_ptr<Task> task) {
  ready_.push_back(std::move(task));
  pool_.threads.post([self = shared_from_this()] { self->run_ready_task(); });
}

void RunningQuery::run_ready_task() {
  std::unique_lock lock(mutex_);
  if (ready_.empty()) return;
  std::unique_ptr<Task> task = std::move(ready_.front());
  ready_.pop_front();
  lock.unlock();

  const uint64_t wakes_before = wakes_;
  Progress progress = Progress::Done;
  guard([&] { progress = task->run(Clock::now() + kTimeSlice); });
  lock.lock();
  if (progress == Progress::Done || signals_.stopped) {
    lock.unlock();
    task.reset();
    if (--live_tasks_ == 0) advance();
    return;
  }
  if (progress != Progress::Parked || wakes_ != wakes_before) return post(std::move(task));
  parked_.push_back(std::move(task));
  if (!signals_.paused) return;
  waits_for_reader_ = true;
  lock.unlock();
  pool_.roster.admit();
}

void RunningQuery::wake() {
  const std::scoped_lock lock(mutex_);
  ++wakes_;
  waits_for_reader_ = false;
  for (std::unique_ptr<Task>& task : parked_) post(std::move(task));
  parked_.clear();
}

QueryOutcome RunningQuery::tear_down() {
  QueryOutcome outcome{.peak_memory = memory_.peak()};
  if (execution_) {
    outcome.rows = execution_->result.rows_delivered();
    outcome.actuals = execution_->context.take_actuals();
    outcome.spilled = execution_->spill_file.bytes_written();
    execution_.reset();
  }
  return outcome;
}

void RunningQuery::conclude(QueryOutcome outcome) {
  std::unique_lock lock(mutex_);
  if (restart_ != Restart::None && !error_) {
    constexpr size_t kBatchReduction = 16;
    if (std::exchange(restart_, Restart::None) == Restart::Displaced) {
      ++times_displaced_;
    } else {
      batch_rows_ = std::max<size_t>(batch_rows_ / kBatchReduction, 1);
    }
    meter_.take_most_wanted();
    signals_.stopped = begun_ = false;
    lock.unlock();
    pool_.roster.requeue(*this);
    return;
  }
  ended_ = true;
  outcome.error = error_;
  deadline_timer_.reset();
  lock.unlock();
  request_.plan.reset();
  request_.context.reset();
  pool_.roster.remove(*this);
  std::exchange(sink_, nullptr)->finish(std::move(outcome));
}

}  // namespace sextant::exec
