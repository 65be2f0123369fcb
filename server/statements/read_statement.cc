#include "server/statements/read_statement.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <array>

#include "exec/storage/formats/ipc.h"
#include "optimizer/explain/plan_text.h"
#include "optimizer/explain/trace_text.h"
#include "optimizer/types/printable.h"
#include "server/statements/summary.h"
#include "server/statistics/learning_sink.h"

namespace sextant::server {
namespace {

// gRPC clients accept messages of at most 4 MB by default.
constexpr size_t kResponseBytes = size_t{2} << 20U;

// Returns whether the client is keeping up.
bool send_rows(ResponseStream& stream, std::span<const Column> columns, const Batch& batch) {
  v1::ExecuteResponse response;
  response.set_arrow(encode_ipc(columns, batch));
  const size_t parts = std::min(batch.size, (response.arrow().size() / kResponseBytes) + 1);
  if (parts <= 1) return stream.send(std::move(response));
  response.clear_arrow();
  bool keeping_up = true;
  for (size_t part = 0; part < parts; ++part) {
    const size_t first = batch.size * part / parts;
    Batch slice{.size = (batch.size * (part + 1) / parts) - first};
    for (const Vector& column : batch.columns) {
      slice.columns.push_back(column.slice(first, slice.size));
    }
    keeping_up = send_rows(stream, columns, slice);
  }
  return keeping_up;
}

void send_explanation(ResponseStream& stream, const PlanContext& context, std::string_view text) {
  VectorBuffer lines(kString);
  for (const std::string_view line : absl::StrSplit(absl::StripSuffix(text, "\n"), '\n')) {
    lines.append(Value::string(printable(line)));
  }
  send_rows(stream, std::array{Column{"plan", kString}}, {{lines.vector()}, lines.size()});
  stream.succeed(summarize(context, "EXPLAIN", context.catalog.version()));
}

// Sends a query's rows as they come.
class RowSender final : public exec::ResultSink {
 public:
  RowSender(const exec::QueryRequest& query, std::shared_ptr<ResponseStream> stream)
      : context_(query.context), stream_(std::move(stream)) {
    for (const ResultColumn& column : query.plan->result) {
      columns_.push_back({column.name, context_->builder.exprs().info(column.column).type});
    }
  }

  bool consume(const Batch& batch) override { return send_rows(*stream_, columns_, batch); }

  void finish(exec::QueryOutcome outcome) override {
    const std::exception_ptr failure = attempt([&] {
      if (outcome.error) throw Error(*outcome.error);
      if (outcome.rows == 0) send_schema();
      stream_->succeed(summarize(*context_, "SELECT", context_->catalog.version(), outcome.rows));
    });
    if (failure) stream_->finish(failure);
  }

 private:
  void send_schema() {
    Batch empty;
    for (const Column& column : columns_) {
      empty.columns.push_back(Vector::flat(column.type, nullptr, nullptr, 0));
    }
    send_rows(*stream_, columns_, empty);
  }

  std::shared_ptr<const PlanContext> context_;
  std::shared_ptr<ResponseStream> stream_;
  std::vector<Column> columns_;
};

// Serves EXPLAIN ANALYZE: discards the query's rows, and sends its plan with each node's actuals.
class ActualsSender final : public exec::ResultSink {
 public:
  ActualsSender(WorkPool& planner, exec::QueryRequest query, double planning_micros,
                std::shared_ptr<ResponseStream> stream)
      : planner_(planner),
        query_(std::move(query)),
        planning_micros_(planning_micros),
        stream_(std::move(stream)) {}

  bool consume(const Batch& /*batch*/) override { return true; }

  void finish(exec::QueryOutcome outcome) override {
    const std::chrono::duration<double, std::milli> elapsed = Call::Clock::now() - start_;
    std::string totals = absl::StrFormat("Planning: %.3f ms, execution: %.3f ms, memory: %.1f MB",
                                         planning_micros_ / 1e3, elapsed.count(),
                                         static_cast<double>(outcome.peak_memory) / 1e6);
    if (outcome.spilled > 0)
      absl::StrAppendFormat(&totals, ", spilled: %.1f MB",
                            static_cast<double>(outcome.spilled) / 1e6);
    // Rendering recurses as deeply as planning, so it needs the planner pool's large stacks.
    planner_.post_admitted([query = query_, stream = stream_, outcome = std::move(outcome),
                            totals = std::move(totals)] {
      const std::exception_ptr failure = attempt([&] {
        if (outcome.error) throw Error(*outcome.error);
        const std::string text =
            render_text(*query.context, *query.plan, {.actuals = outcome.actuals});
        send_explanation(*stream, *query.context, text + totals);
      });
      if (failure) stream->finish(failure);
    });
  }

 private:
  WorkPool& planner_;
  exec::QueryRequest query_;
  double planning_micros_;
  std::shared_ptr<ResponseStream> stream_;
  Call::Clock::time_point start_ = Call::Clock::now();
};

}  // namespace

void start_read(StatementsArea& area, const std::shared_ptr<PlanContext>& context,
                sql::Statement statement, StageClock& clock,
                const std::shared_ptr<ResponseStream>& stream) {
  auto* explain = std::get_if<sql::Explain>(&statement);
  if (explain != nullptr && explain->mode == sql::ExplainMode::CostTrace) {
    context->traces = true;
  }
  LogicalQuery& logical = explain != nullptr ? explain->query : std::get<LogicalQuery>(statement);
  const auto plan = std::make_shared<const PhysicalPlan>(
      area.planner.plan(stream->call().caller, *context, std::move(logical), clock));
  const double planning_micros = clock.report(area.metrics);
  if (explain != nullptr && explain->mode != sql::ExplainMode::Analyze) {
    send_explanation(
        *stream, *context,
        render_text(*context, *plan) + (context->traces ? "\n" + render_trace(*context) : ""));
    return;
  }

  const bool learns = context->settings.feedback == FeedbackMode::Learn;
  exec::QueryRequest query{.context = context,
                           .plan = plan,
                           .deadline = stream->call().deadline(),
                           .collect_actuals = explain != nullptr || learns};
  std::shared_ptr<exec::ResultSink> sink;
  if (explain != nullptr) {
    sink = std::make_shared<ActualsSender>(area.planner_pool, query, planning_micros, stream);
  } else {
    sink = std::make_shared<RowSender>(query, stream);
  }
  if (learns) sink = with_learning(area.statistics.feedback, area.metrics, query, std::move(sink));
  stream->attach(area.executor.start(std::move(query), std::move(sink)));
}

}  // namespace sextant::server
