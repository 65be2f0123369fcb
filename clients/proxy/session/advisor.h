#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

#include "sextant/v1/history.pb.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::proxy {

using Clock = std::chrono::steady_clock;

// The rough cost of a call to Sextant plus the guard. A form has to save more than this.
inline constexpr double kCallSeconds = 0.001;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

inline void add_run_as_written(v1::ReportRunRequest& report, double seconds) {
  v1::ReportRunRequest::Attempt& attempt = *report.add_attempts();
  attempt.set_form(v1::RunAdvice::FORM_ORIGINAL);
  attempt.set_outcome(v1::ReportRunRequest::OUTCOME_FINISHED);
  attempt.set_seconds(seconds);
}

// The sessions' interface to Sextant. No call blocks, and each callback runs later, on the same
// thread.
class Advisor {
 public:
  struct Answer {
    enum class Kind : uint8_t { Planned, Refused, Unanswered };

    Kind kind = Kind::Planned;
    v1::PlanResponse plan;
  };

  virtual ~Advisor() = default;

  // Becomes false when a call gets no answer, and true again when a background check gets one.
  virtual bool is_available() = 0;
  // `query_seconds` is the time of the shape's last run. A slow query may wait a little longer for
  // its plan.
  virtual void plan(v1::PlanRequest request, double query_seconds,
                    std::function<void(Answer)> done) = 0;
  virtual void report(v1::ReportRunRequest request,
                      std::function<void(const v1::ReportRunResponse&)> done) = 0;
  // Records a run for which no plan was asked. `request` may be called at once, or not at all.
  virtual void observe(uint64_t shape, double seconds,
                       const std::function<v1::PlanRequest()>& request) = 0;

  // Asks for Sextant's catalog to be compared with PostgreSQL's soon.
  virtual void doubt_catalog() = 0;
  // Rises with each import that changes anything.
  virtual uint64_t catalog_generation() const = 0;
};

}  // namespace sextant::proxy
