#include "exec/pool/running_query.h"

#include <algorithm>
#include <limits>
#include <new>
#include <utility>

#include "exec/operators/schedule.h"

namespace sextant::exec {
namespace {

// How long a task keeps its thread before other queries' tasks get a turn.
constexpr std::chrono::milliseconds kTimeSlice(5);

Error cancelled_error() { return {ErrorCode::Cancelled, "the query was cancelled"}; }
Error deadline_error() {
  return {ErrorCode::DeadlineExceeded, "the query did not finish by its deadline"};
}

}  // namespace

RunningQuery::Execution::Execution(RunningQuery& query)
    : spill_file(query.pool_.spill_space),
      context(
          *query.request_.context, *query.request_.plan,
          {query.pool_.thread_count, query.memory_, query.pool_.cache, query.signals_, spill_file},
          query.request_.collect_actuals),
      result(context, *query.sink_) {}

RunningQuery::RunningQuery(const PoolResources& pool, QueryRequest request,
                           std::shared_ptr<ResultSink> sink)
    : pool_(pool),
      request_(std::move(request)),
      sink_(std::move(sink)),
      memory_("query's", request_.memory_limit.value_or(std::numeric_limits<size_t>::max()),
              &pool.memory) {
  signals_.wake = [this] { wake(); };
  signals_.check = [this] { check(); };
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

void RunningQuery::resume() {
  signals_.paused = false;
  wake();
}

void RunningQuery::cancel() { fail(cancelled_error()); }

void RunningQuery::fail(const Error& error) {
  {
    const std::scoped_lock lock(mutex_);
    if (!error_) error_ = error;
  }
  signals_.stopped = true;
  wake();
  begin();  // one that is still queued has only to end
}

// Skips the work if the query has failed, and fails the query if the work throws.
void RunningQuery::guard(absl::FunctionRef<void()> work) {
  try {
    check();
    work();
  } catch (const Error& error) {
    fail(error);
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

void RunningQuery::set_up() {
  Execution& execution = execution_.emplace(*this);
  execution.steps = schedule(execution.context, execution.result);
  std::ranges::reverse(execution.steps);
}

// Starts the next step that has work. Only one thread is ever here, and no task is alive.
void RunningQuery::advance() {
  std::vector<std::unique_ptr<Task>> tasks;
  while (tasks.empty()) {
    if (!execution_ || signals_.stopped || execution_->steps.empty()) {
      finish();
      return;
    }
    auto& [spill_file, context, result, steps, current] = *execution_;
    // What only the step before still held, such as a join's table, is freed with it.
    current = std::move(steps.back());
    steps.pop_back();
    Step& step = *current;
    guard([&] {
      std::vector<std::unique_ptr<Step>> successors = step.successors();
      std::ranges::move(successors | std::views::reverse, std::back_inserter(steps));
      const size_t count = std::min<size_t>(step.start(), pool_.thread_count);
      while (tasks.size() < count) tasks.push_back(step.make_task());
    });
  }
  live_tasks_ = tasks.size();
  for (std::unique_ptr<Task>& task : tasks) post(std::move(task));
}

void RunningQuery::post(std::unique_ptr<Task> task) {
  pool_.threads.post(
      [self = shared_from_this(), task = std::move(task)] mutable { self->run(std::move(task)); });
}

void RunningQuery::run(std::unique_ptr<Task> task) {
  const uint64_t wakes_before = wakes_;
  Progress progress = Progress::Done;
  guard([&] { progress = task->run(Clock::now() + kTimeSlice); });
  if (progress == Progress::Done) {
    task.reset();
    if (--live_tasks_ == 0) advance();
    return;
  }
  std::unique_lock lock(mutex_);
  if (progress != Progress::Parked || wakes_ != wakes_before) return post(std::move(task));
  parked_.push_back(std::move(task));
  if (!signals_.paused) return;
  waits_for_reader_ = true;
  lock.unlock();
  pool_.lend_place();
}

void RunningQuery::wake() {
  const std::scoped_lock lock(mutex_);
  ++wakes_;
  waits_for_reader_ = false;
  for (std::unique_ptr<Task>& task : parked_) post(std::move(task));
  parked_.clear();
}

void RunningQuery::finish() {
  QueryOutcome outcome;
  if (execution_) {
    outcome.rows = execution_->result.rows_delivered();
    outcome.actuals = execution_->context.take_actuals();
    outcome.spilled = execution_->spill_file.bytes_written();
    execution_.reset();
  }
  outcome.peak_memory = memory_.peak();
  {
    const std::scoped_lock lock(mutex_);
    outcome.error = error_;
    deadline_timer_.reset();
  }
  request_.plan.reset();
  request_.context.reset();
  pool_.give_up_place(*this);
  std::exchange(sink_, nullptr)->finish(std::move(outcome));
}

}  // namespace sextant::exec
