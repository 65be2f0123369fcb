#include "tests/unit/history/simulation.h"

#include <cmath>
#include <string>

namespace sextant::history {

double Simulation::noisy(double seconds) {
  return seconds * std::exp(noise_ * std::normal_distribution()(random_));
}

Simulation::Run Simulation::run(const std::vector<double>& times, double expected) {
  Ticket ticket;
  (*ticket.mutable_situation() = tables).set_log_seconds(static_cast<float>(std::log2(expected)));
  const auto next = [&](LiteralClass& literals) -> std::optional<StoredCandidate> {
    const uint32_t position = literals.recipes_used() + 1;
    literals.set_recipes_used(position + 1 < times.size() ? position : kAllRecipes);
    if (position >= times.size()) return {};
    StoredCandidate candidate;
    candidate.set_outline(std::string(position, 'x'));
    return candidate;
  };
  Shape copy = shape;
  std::vector<Step> steps = advise(copy, caps, next, ticket);
  if (steps.empty()) steps.emplace_back();

  const auto position_of = [&](const Step& step) {
    return ticket.forms(static_cast<int>(step.form)).outline().size();
  };
  Run run{.seconds = kCallSeconds, .as_written = times[0], .first = position_of(steps[0])};
  std::vector<Attempt> attempts;
  for (const Step& step : steps) {
    run.finisher = position_of(step);
    Attempt attempt{step.form, Outcome::Finished, noisy(times[run.finisher])};
    if (attempt.seconds < 0) attempt = {step.form, Outcome::Failed, 0};
    if (step.cap_seconds > 0 && attempt.seconds > step.cap_seconds)
      attempt = {step.form, Outcome::Stopped, step.cap_seconds};
    run.seconds += attempts.emplace_back(attempt).seconds;
    if (attempt.outcome == Outcome::Finished) break;
  }
  run.lesson = learn(shape, ticket, attempts, kCallSeconds);
  return run;
}

double Simulation::ratio(int runs, const std::vector<double>& times, double expected) {
  double seconds = 0;
  for (int i = 0; i < runs; ++i) seconds += run(times, expected).seconds;
  return seconds / (runs * times[0]);
}

}  // namespace sextant::history
