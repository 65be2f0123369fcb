#include "server/statistics/learning_sink.h"

#include <utility>

#include "optimizer/wire/plan_message.h"

namespace sextant::server {
namespace {

class LearningSink final : public exec::ResultSink {
 public:
  LearningSink(Feedback& feedback, Metrics& metrics, const exec::QueryRequest& query,
               std::shared_ptr<exec::ResultSink> sink)
      : feedback_(feedback), metrics_(metrics), sink_(std::move(sink)) {
    write_plan(*query.context, *query.plan, plan_);
  }

  bool consume(const Batch& batch) override { return sink_->consume(batch); }

  void finish(exec::QueryOutcome outcome) override {
    if (!outcome.error) {
      absl::flat_hash_map<uint32_t, double> rows;
      for (uint32_t id = 1; id < outcome.actuals.size(); ++id) {
        rows[id] = static_cast<double>(outcome.actuals[id].rows);
      }
      feedback_.learn(plan_, rows, metrics_);
    }
    sink_->finish(std::move(outcome));
  }

 private:
  Feedback& feedback_;
  Metrics& metrics_;
  std::shared_ptr<exec::ResultSink> sink_;
  v1::PlanResponse plan_;
};

}  // namespace

std::shared_ptr<exec::ResultSink> with_learning(Feedback& feedback, Metrics& metrics,
                                                const exec::QueryRequest& query,
                                                std::shared_ptr<exec::ResultSink> sink) {
  return std::make_shared<LearningSink>(feedback, metrics, query, std::move(sink));
}

}  // namespace sextant::server
