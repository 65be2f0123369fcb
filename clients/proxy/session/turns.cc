#include "clients/proxy/session/turns.h"

#include <algorithm>
#include <cmath>

namespace sextant::proxy {

using Report = v1::ReportRunRequest;

Turns::Turns(v1::PlanResponse plan, double time_out, Clock::time_point start)
    : plan_(std::move(plan)), time_out_(time_out), start_(start) {
  if (plan_.advice().steps().empty() && !plan_.sql().keep_original())
    plan_.mutable_advice()->add_steps()->set_form(v1::RunAdvice::FORM_PLANNED);
}

std::optional<Turn> Turns::next() {
  while (next_step_ < plan_.advice().steps_size()) {
    const v1::RunAdvice::Step& step = plan_.advice().steps(next_step_++);
    if (given_up_.contains(step.form()) || seconds_left_for_others() <= 0) continue;
    const Turn turn = capped(step);
    if (turn.is_original() && turn.cap_millis == 0) break;
    return turn;
  }
  return {};
}

void Turns::skip_to_last_step() { next_step_ = std::max(plan_.advice().steps_size() - 1, 0); }

void Turns::repeat_without_cap(const Turn& turn) {
  plan_.mutable_advice()->clear_steps();
  plan_.mutable_advice()->add_steps()->set_form(turn.form);
  next_step_ = 0;
  given_up_.clear();
}

// A cap is at most half of the session's own time-out, so that the two can be told apart.
Turn Turns::capped(const v1::RunAdvice::Step& step) const {
  constexpr double kGrowth = 8;  // the factor between a form's successive caps
  Turn turn{step.form()};
  if (step.cap_seconds() == 0) return turn;
  double seconds = std::min(step.cap_seconds(), seconds_left_for_others());
  if (time_out_ > 0) {
    const double room = time_out_ / 2;
    if (room < step.least_cap_seconds()) return turn;
    // If the original's next cap would not fit, this is its last turn, and gets all the room.
    const bool stretches = turn.is_original() && step.least_cap_seconds() > 0;
    turn.is_fitted = room < seconds * (stretches ? kGrowth : 1);
    if (turn.is_fitted) seconds = room;
  }
  turn.cap_millis = static_cast<int>(std::ceil(std::min<double>(seconds * 1000, INT32_MAX)));
  return turn;
}

// Once the session's time-out has ended the original's turns, the other forms together get no more
// time than the original has had.
double Turns::seconds_left_for_others() const {
  if (!given_up_.contains(v1::RunAdvice::FORM_ORIGINAL)) return HUGE_VAL;
  double left = 0;
  for (const Report::Attempt& attempt : report_.attempts())
    left += attempt.form() == v1::RunAdvice::FORM_ORIGINAL ? attempt.seconds() : -attempt.seconds();
  return left;
}

void Turns::note(const Turn& turn, Report::Outcome outcome, double seconds) {
  if (turn.is_fitted || outcome == Report::OUTCOME_FAILED) given_up_.insert(turn.form);
  Report::Attempt& attempt = *report_.add_attempts();
  attempt.set_form(turn.form);
  attempt.set_outcome(outcome);
  attempt.set_seconds(seconds);
}

const v1::SqlBundle& Turns::bundle(const Turn& turn) const {
  if (turn.is_original()) return v1::SqlBundle::default_instance();
  return turn.form == v1::RunAdvice::FORM_PLANNED ? plan_.sql() : plan_.advice().other();
}

// A query that fails as written says nothing against any other form of it.
std::optional<Report> Turns::report() const {
  if (plan_.advice().ticket().empty() || report_.attempts().empty() ||
      report_.attempts().rbegin()->outcome() == Report::OUTCOME_FAILED)
    return {};
  Report report = report_;
  report.set_ticket(plan_.advice().ticket());
  double overhead = seconds_since(start_);
  for (const Report::Attempt& attempt : report.attempts()) overhead -= attempt.seconds();
  report.set_overhead_seconds(std::max(overhead, 0.0));
  return report;
}

}  // namespace sextant::proxy
