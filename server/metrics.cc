#include "server/metrics.h"

#include <absl/strings/str_cat.h>
#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <cmath>
#include <optional>

#include "optimizer/types/error.h"

namespace sextant::server {
namespace {

// From 10 microseconds to 100 seconds.
const prometheus::Histogram::BucketBoundaries& second_buckets() {
  static const prometheus::Histogram::BucketBoundaries kBuckets{
      1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100};
  return kBuckets;
}

class Gauges : public prometheus::Collectable {
 public:
  explicit Gauges(std::function<std::vector<GaugeReading>()> read) : read_(std::move(read)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> families;
    for (const GaugeReading& reading : read_()) {
      if (families.empty() || families.back().name != reading.name) {
        families.push_back(
            {std::string(reading.name), std::string(reading.help), prometheus::MetricType::Gauge});
      }
      prometheus::ClientMetric& metric = families.back().metric.emplace_back();
      metric.gauge.value = reading.value;
      if (!reading.label.empty()) {
        metric.label.push_back({std::string(reading.label), std::string(reading.label_value)});
      }
    }
    return families;
  }

 private:
  std::function<std::vector<GaugeReading>()> read_;
};

}  // namespace

struct Metrics::State {
  prometheus::Family<prometheus::Counter>& counters(const char* name, const char* help) const {
    return prometheus::BuildCounter().Name(name).Help(help).Register(*registry);
  }

  std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  prometheus::Family<prometheus::Counter>& requests =
      counters("sextant_requests_total", "Requests answered, by method and gRPC status code.");
  prometheus::Family<prometheus::Histogram>& request_seconds =
      prometheus::BuildHistogram()
          .Name("sextant_request_seconds")
          .Help("Time from a request's arrival to its answer, by method.")
          .Register(*registry);
  prometheus::Family<prometheus::Histogram>& planning_seconds =
      prometheus::BuildHistogram()
          .Name("sextant_planning_seconds")
          .Help("Time spent in each stage of planning.")
          .Register(*registry);
  prometheus::Family<prometheus::Counter>& refreshes = counters(
      "sextant_statistics_refreshes_total",
      "Refreshes of a table's statistics by the server's timer or by an import, by outcome.");
  prometheus::Histogram& q_errors =
      prometheus::BuildHistogram()
          .Name("sextant_estimate_q_error")
          .Help("The factor between a plan node's estimated and reported rows.")
          .Register(*registry)
          .Add({}, prometheus::Histogram::BucketBoundaries{1.1, 1.5, 2, 4, 10, 100, 1000});
  prometheus::Family<prometheus::Counter>& trials = counters(
      "sextant_history_trials_total",
      "Runs that first tried a candidate other than the baseline, by how the trial ended.");
  prometheus::Counter& saved =
      counters("sextant_history_saved_seconds_total",
               "Time saved by runs that were faster than their query as written.")
          .Add({});
  prometheus::Counter& lost = counters("sextant_history_lost_seconds_total",
                                       "Time lost by runs that were slower than their query as "
                                       "written, counting trials and calls to Sextant.")
                                  .Add({});
  prometheus::Counter& adoptions = counters("sextant_history_adoptions_total",
                                            "Times that one of Sextant's forms became a query's "
                                            "baseline, the form that normally runs.")
                                       .Add({});
  prometheus::Counter& reversals = counters("sextant_history_reversals_total",
                                            "Times that one of Sextant's forms ceased to be a "
                                            "baseline because it was too slow or failed.")
                                       .Add({});
  prometheus::Family<prometheus::Counter>& plans =
      counters("sextant_plans_total", "Plans returned, by what was reused from the plan cache.");
  std::array<prometheus::Counter*, 3> plans_by_use{&plans.Add({{"reuse", "none"}}),
                                                   &plans.Add({{"reuse", "outline"}}),
                                                   &plans.Add({{"reuse", "answer"}})};
  std::shared_ptr<Gauges> gauges;
  std::optional<prometheus::Exposer> exposer;
};

Metrics::Metrics() : state_(std::make_unique<State>()) {
  for (const char* outcome : {"done", "failed"}) state_->refreshes.Add({{"outcome", outcome}});
  for (const std::string_view outcome : kTrialOutcomes)
    state_->trials.Add({{"outcome", std::string(outcome)}});
}

Metrics::~Metrics() = default;

void Metrics::add_method(std::string_view method) {
  for (const char* code : {"OK", "INTERNAL", "DATA_LOSS", "UNAVAILABLE", "RESOURCE_EXHAUSTED"}) {
    state_->requests.Add({{"method", std::string(method)}, {"code", code}});
  }
  state_->request_seconds.Add({{"method", std::string(method)}}, second_buckets());
}

void Metrics::count_request(std::string_view method, std::string_view code, double seconds) {
  state_->requests.Add({{"method", std::string(method)}, {"code", std::string(code)}}).Increment();
  state_->request_seconds.Add({{"method", std::string(method)}}, second_buckets()).Observe(seconds);
}

void Metrics::time_planning(std::string_view stage, double seconds) {
  state_->planning_seconds.Add({{"stage", std::string(stage)}}, second_buckets()).Observe(seconds);
}

void Metrics::count_plan(CacheUse use) {
  state_->plans_by_use[static_cast<size_t>(use)]->Increment();
}

void Metrics::count_refresh(std::string_view outcome) {
  state_->refreshes.Add({{"outcome", std::string(outcome)}}).Increment();
}

void Metrics::observe_q_error(double factor) { state_->q_errors.Observe(factor); }

void Metrics::count_trial(std::string_view outcome) {
  state_->trials.Add({{"outcome", std::string(outcome)}}).Increment();
}

void Metrics::count_time_saved(double seconds) {
  (seconds > 0 ? state_->saved : state_->lost).Increment(std::abs(seconds));
}

void Metrics::count_adoption() { state_->adoptions.Increment(); }

void Metrics::count_reversal() { state_->reversals.Increment(); }

int Metrics::serve(const std::string& address,
                   std::function<std::vector<GaugeReading>()> read_gauges) {
  try {
    state_->exposer.emplace(address);
  } catch (const std::exception&) {
    throw Error(ErrorCode::Unavailable,
                absl::StrCat("cannot serve metrics on ", address,
                             ": the port is in use, or the address is not this machine's"));
  }
  state_->gauges = std::make_shared<Gauges>(std::move(read_gauges));
  state_->exposer->RegisterCollectable(state_->registry);
  state_->exposer->RegisterCollectable(state_->gauges);
  return state_->exposer->GetListeningPorts().at(0);
}

void Metrics::stop_serving() { state_->exposer.reset(); }

}  // namespace sextant::server
