#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <latch>

#include <thread>

#include "tests/unit/exec/harness.h"

namespace sextant::exec {
namespace {

using namespace std::chrono_literals;

constexpr int64_t kEndless = int64_t{1} << 60U;

// Takes the numbers 1, 2, 3 and so on, and pauses its query after each batch.
class PausingSink final : public ResultSink {
 public:
  bool consume(const Batch& batch) override {
    for (size_t row = 0; row < batch.size; ++row) {
      in_order = in_order && batch.columns[0].at<int64_t>(row) == ++rows;
    }
    ++batches;
    if (!started.try_wait()) started.count_down();
    if (on_batch) on_batch();
    return false;
  }
  void finish(QueryOutcome ended) override {
    outcome_ = std::move(ended);
    finished.count_down();
  }
  const QueryOutcome& outcome() {
    finished.wait();
    return outcome_;
  }
  std::optional<ErrorCode> failure() { return outcome().error.transform(&Error::code); }

  int64_t rows = 0;
  bool in_order = true;
  std::atomic<size_t> batches = 0;
  std::function<void()> on_batch;
  std::latch started{1};
  std::latch finished{1};

 private:
  QueryOutcome outcome_;
};

QueryRequest numbers_up_to(int64_t last, uint32_t batch_rows = 16) {
  PlanMaker plan(batch_rows);
  return plan.request(plan.series(last));
}

// Never gives a row, and never ends: one morsel of it is a nested loop of 10^11 pairs.
QueryRequest endless_join() {
  PlanMaker plan;
  const PlanNode* left = plan.series(kEndless);
  const PlanNode* right = plan.series(100'000);
  const PhysicalJoin join{.method = JoinMethod::NestedLoop,
                          .residual = plan.list({plan.exprs().boolean(false)})};
  return plan.request(plan.node(join, {left, right}, left->columns));
}

ErrorCode failure_of(Executor& executor, QueryRequest request) {
  try {
    run_rows(executor, std::move(request));
  } catch (const Error& error) {
    return error.code();
  }
  ADD_FAILURE() << "the query succeeded";
  return ErrorCode::Internal;
}

class PoolTest : public testing::TestWithParam<uint32_t> {
 protected:
  MemoryFiles files_;
  std::shared_ptr<PausingSink> sink_ = std::make_shared<PausingSink>();
  Executor executor_{{.threads = GetParam(), .max_running = 2, .max_queued = 1}, files_};
};

INSTANTIATE_TEST_SUITE_P(Threads, PoolTest, testing::Values(1, 4));

TEST_P(PoolTest, APausedQueryHoldsNoThreadAndLittleMemory) {
  const auto query = executor_.start(numbers_up_to(kEndless), sink_);
  sink_->started.wait();
  EXPECT_EQ(run_rows(executor_, numbers_up_to(100'000)).size(), 100'000U);
  EXPECT_EQ(sink_->batches, 1U);
  query->cancel();
  EXPECT_EQ(sink_->failure(), ErrorCode::Cancelled);
  EXPECT_LT(sink_->outcome().peak_memory, 50'000U);
  EXPECT_EQ(executor_.load().query_bytes, 0U);
  EXPECT_EQ(executor_.load().running, 0U);
}

TEST_P(PoolTest, ResumingGivesEveryRowInOrder) {
  const auto query = executor_.start(numbers_up_to(20'000), sink_);
  while (!sink_->finished.try_wait()) {
    query->resume();
    std::this_thread::yield();
  }
  EXPECT_EQ(sink_->failure(), std::nullopt);
  EXPECT_EQ(sink_->rows, 20'000);
  EXPECT_TRUE(sink_->in_order);
}

TEST_P(PoolTest, AResumeFromWithinTheSinkIsNotLost) {
  std::shared_ptr<Query> query;
  std::latch assigned{1};
  sink_->on_batch = [&] {
    assigned.wait();
    query->resume();
  };
  query = executor_.start(numbers_up_to(5'000), sink_);
  assigned.count_down();
  EXPECT_EQ(sink_->outcome().rows, 5'000U);
  EXPECT_TRUE(sink_->in_order);
}

TEST_P(PoolTest, ABusyQueryLetsOthersRunAndStopsWhenCancelled) {
  const auto query = executor_.start(endless_join(), sink_);
  for (int i = 0; i < 10; ++i) EXPECT_EQ(run_rows(executor_, numbers_up_to(3)).size(), 3U);
  query->cancel();
  EXPECT_EQ(sink_->failure(), ErrorCode::Cancelled);
}

TEST_P(PoolTest, ADeadlineEndsABusyQueryAndAPausedOne) {
  for (QueryRequest request : {endless_join(), numbers_up_to(kEndless)}) {
    const auto sink = std::make_shared<PausingSink>();
    request.deadline = std::chrono::steady_clock::now() + 20ms;
    executor_.start(request, sink);
    EXPECT_EQ(sink->failure(), ErrorCode::DeadlineExceeded);
  }
}

TEST_P(PoolTest, QueriesWaitInABoundedQueue) {
  const auto first = executor_.start(endless_join(), std::make_shared<PausingSink>());
  executor_.start(endless_join(), std::make_shared<PausingSink>());

  QueryRequest impatient = numbers_up_to(1);
  impatient.deadline = std::chrono::steady_clock::now() + 5ms;
  EXPECT_EQ(failure_of(executor_, impatient), ErrorCode::DeadlineExceeded);

  executor_.start(numbers_up_to(1), sink_);
  EXPECT_EQ(executor_.load().queued, 1U);
  EXPECT_EQ(failure_of(executor_, numbers_up_to(1)), ErrorCode::ResourceExhausted);
  EXPECT_EQ(sink_->batches, 0U);
  first->cancel();
  sink_->started.wait();
}

TEST_P(PoolTest, DestroyingTheExecutorCancelsItsQueries) {
  const auto queued = std::make_shared<PausingSink>();
  std::shared_ptr<Query> query;
  {
    Executor executor({.threads = GetParam(), .max_running = 1}, files_);
    query = executor.start(endless_join(), sink_);
    executor.start(numbers_up_to(1), queued);
  }
  EXPECT_EQ(sink_->failure(), ErrorCode::Cancelled);
  EXPECT_EQ(queued->failure(), ErrorCode::Cancelled);
  query->resume();
  query->cancel();
}

TEST_P(PoolTest, AQueryPastBothMemoryAndDiskFailsAloneAndGivesAllBack) {
  PlanMaker plan;
  const PlanNode* rows = plan.series(kEndless);
  const ColumnId column = rows->columns.front();
  const PhysicalJoin join{
      .keys = plan.list({JoinKey{plan.exprs().column(column), plan.exprs().column(column)}})};
  for (const PlanNode* root : {plan.node(Sort{plan.list({SortKey{column}})}, {rows}, {column}),
                               plan.node(PhysicalAggregate{.aggregate{{column}}}, {rows}, {column}),
                               plan.node(join, {rows, rows}, {})}) {
    QueryRequest request = plan.request(root);
    request.memory_limit = 1U << 20U;
    EXPECT_EQ(failure_of(executor_, request), ErrorCode::ResourceExhausted);
    EXPECT_EQ(executor_.load().query_bytes, 0U);
    EXPECT_EQ(executor_.load().spilled_bytes, 0U);
  }
  EXPECT_EQ(run_rows(executor_, numbers_up_to(3)), (Rows{{1}, {2}, {3}}));
}

TEST_P(PoolTest, StreamingOperatorsNeedNoMemoryForTheirRows) {
  PlanMaker plan(64);
  const PlanNode* rows = plan.series(300'000);
  const ColumnId column = rows->columns.front();
  const PlanNode* groups = plan.node(
      PhysicalAggregate{.method = AggregateMethod::Stream, .aggregate{{column}}}, {rows}, {column});
  const Limit last{plan.number(1), nullptr, plan.list({SortKey{column, Direction::Descending}})};
  QueryRequest request = plan.request(plan.node(TopK{last}, {groups}, {column}));
  request.memory_limit = 100'000;
  EXPECT_EQ(run_rows(executor_, request), (Rows{{300'000}}));
}

TEST_P(PoolTest, ALimitStopsItsInput) {
  PlanMaker plan(4);
  const PlanNode* rows = plan.series(kEndless);
  EXPECT_EQ(run_rows(executor_, plan.request(plan.node(Limit{plan.number(2), plan.number(1000)},
                                                       {rows}, rows->columns))),
            (Rows{{1001}, {1002}}));
  EXPECT_EQ(
      run_rows(executor_, plan.request(plan.node(Limit{plan.number(2)}, {rows}, rows->columns))),
      (Rows{{1}, {2}}));
}

TEST_P(PoolTest, AThrowingConsumerStopsTheQuery) {
  const auto refuse = [](const Batch&) { throw Error(ErrorCode::Aborted, "enough"); };
  EXPECT_THAT([&] { executor_.run(numbers_up_to(kEndless), refuse); },
              testing::ThrowsMessage<Error>("enough"));
  EXPECT_EQ(executor_.load().running, 0U);
}

TEST_P(PoolTest, AForeignTableIsRefusedByName) {
  const auto table = files_.make_table({}, 1, 1);
  table->kind = TableKind::Foreign;
  PlanMaker plan;
  const QueryRequest request = plan.request(plan.motion({}, plan.scan(plan.mention(table)), 2));
  EXPECT_THAT([&] { executor_.start(request, sink_); },
              testing::ThrowsMessage<Error>(testing::HasSubstr(R"("numbers" is foreign)")));
}

}  // namespace
}  // namespace sextant::exec
