#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sextant::server {

// One reading of a gauge. In a list, the readings of one gauge must be adjacent.
struct GaugeReading {
  std::string_view name;
  std::string_view help;
  double value = 0;
  std::string_view label;  // empty if the gauge has no label
  std::string_view label_value;
};

// The server's Prometheus metrics. No label holds text from a request.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  // Creates, at 0, the method's series that alerts watch. Prometheus sees no increase when a series
  // first appears, so an alert would otherwise miss the first error.
  void add_method(std::string_view method);
  void count_request(std::string_view method, std::string_view code, double seconds);
  void time_planning(std::string_view stage, double seconds);
  void count_refresh(std::string_view outcome);
  void observe_q_error(double factor);

  enum class CacheUse : uint8_t { None, Outline, Answer };
  void count_plan(CacheUse use);

  // The metrics of the plan history.
  static constexpr std::array<std::string_view, 3> kTrialOutcomes{"finished", "stopped", "failed"};
  void count_trial(std::string_view outcome);
  void count_time_saved(double seconds);  // negative for a loss
  void count_adoption();
  void count_reversal();

  // Answers GET /metrics until stop_serving(), calling `read_gauges` for each request. Returns the
  // port. Throws Unavailable if it cannot listen on the address.
  int serve(const std::string& address, std::function<std::vector<GaugeReading>()> read_gauges);
  void stop_serving();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant::server
