#pragma once

#include <optional>
#include <set>

#include "clients/proxy/session/advisor.h"

namespace sextant::proxy {

// One attempt to run a query, either in a form of Sextant's or as written under a cap.
struct Turn {
  v1::RunAdvice::Form form = v1::RunAdvice::FORM_ORIGINAL;
  int cap_millis = 0;  // 0 means no cap
  // The cap is the longest that the session's own time-out allows, so this is the form's last turn.
  bool is_fitted = false;

  bool is_original() const { return form == v1::RunAdvice::FORM_ORIGINAL; }
};

// Converts the steps of a plan's advice into turns, and records their times for the report to the
// plan history.
class Turns {
 public:
  // `time_out` is the session's statement_timeout in seconds, or 0.
  Turns(v1::PlanResponse plan, double time_out, Clock::time_point start);

  // The next turn, or nothing if the original should now run uncapped, as the client sent it.
  std::optional<Turn> next();
  void skip_to_last_step();
  void repeat_without_cap(const Turn& turn);
  void note(const Turn& turn, v1::ReportRunRequest::Outcome outcome, double seconds);

  const v1::SqlBundle& bundle(const Turn& turn) const;
  bool has_side_effects() const { return plan_.sql().has_side_effects(); }
  // The report for the plan history, or nothing if there is nothing to learn from this run.
  std::optional<v1::ReportRunRequest> report() const;

 private:
  Turn capped(const v1::RunAdvice::Step& step) const;
  double seconds_left_for_others() const;

  v1::PlanResponse plan_;
  double time_out_;
  Clock::time_point start_;
  int next_step_ = 0;
  std::set<v1::RunAdvice::Form> given_up_;
  v1::ReportRunRequest report_;
};

}  // namespace sextant::proxy
