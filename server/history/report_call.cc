#include <absl/strings/str_cat.h>

#include <array>

#include "server/history/history_calls.h"
#include "server/request.h"
#include "statsstore/history/policy.h"

namespace sextant::server {
namespace {

void check_report(bool holds, std::string_view fault) {
  if (!holds) throw Error(ErrorCode::InvalidArgument, absl::StrCat("the report has ", fault));
}

double checked_seconds(double seconds) {
  constexpr double kLongest = 30 * 24 * 60 * 60;
  check_report(seconds >= 0 && seconds <= kLongest, "a time that is not from 0 to 30 days");
  return seconds;
}

std::vector<history::Attempt> read_attempts(const v1::ReportRunRequest& request, int forms) {
  constexpr int kMostAttempts = 1000;
  check_report(!request.attempts().empty(), "no attempt");
  check_report(request.attempts_size() <= kMostAttempts, "over 1,000 attempts");
  std::vector<history::Attempt> attempts;
  for (const v1::ReportRunRequest::Attempt& attempt : request.attempts()) {
    check_report(attempt.form() >= 1 && attempt.form() <= forms, "a form that was not advised");
    check_report(attempt.outcome() >= 1 && attempt.outcome() <= v1::ReportRunRequest::Outcome_MAX,
                 "an attempt without an outcome");
    attempts.push_back({static_cast<size_t>(attempt.form() - 1),
                        static_cast<history::Outcome>(attempt.outcome() - 1),
                        checked_seconds(attempt.seconds())});
  }
  return attempts;
}

void count_lesson(Metrics& metrics, const history::Ticket& ticket, const history::Attempt& first,
                  const history::Lesson& lesson) {
  metrics.count_time_saved(lesson.saved_seconds);
  if (ticket.purpose() == history::Ticket::PURPOSE_TRIAL)
    metrics.count_trial(Metrics::kTrialOutcomes.at(std::to_underlying(first.outcome)));
  if (lesson.adopted) metrics.count_adoption();
  if (lesson.reverted) metrics.count_reversal();
}

}  // namespace

void answer(HistoryArea& area, const Call& /*call*/, const v1::ReportRunRequest& request,
            v1::ReportRunResponse& response) {
  using history::Ticket;
  Ticket ticket;
  area.tickets.read(request.ticket(), ticket);
  const std::vector<history::Attempt> attempts = read_attempts(request, ticket.forms_size());
  const double overhead = checked_seconds(request.overhead_seconds());
  if (!area.tickets.use(ticket)) return;

  area.shapes.change(ticket.shape(), [&](history::Shape& shape) {
    shape.MergeFrom(ticket.header());
    shape.set_last_used(current_micros());
    count_lesson(area.metrics, ticket, attempts.front(),
                 history::learn(shape, ticket, attempts, overhead));
    if (ticket.purpose() != Ticket::PURPOSE_CAPPED && ticket.purpose() != Ticket::PURPOSE_TRIAL)
      return;
    response.set_unasked_runs(history::unasked_runs(shape));
    response.set_unasked_seconds(history::unasked_seconds(shape));
  });
  response.set_learned(true);
  if (response.unasked_runs() == 0) return;
  ticket.set_purpose(Ticket::PURPOSE_UNASKED);
  ticket.mutable_forms()->DeleteSubrange(1, ticket.forms_size() - 1);
  ticket.clear_recipes_used();
  response.set_ticket(area.tickets.issue(ticket));
}

}  // namespace sextant::server
