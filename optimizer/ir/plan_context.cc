#include "optimizer/ir/plan_context.h"

#include <algorithm>

#include "optimizer/types/printable.h"

namespace sextant {

PlanContext::PlanContext(PlanningInputs given)
    : shared_(std::make_shared<Shared>(std::move(given))) {
  builder.set_limits(inputs.limits);
}

PlanContext::PlanContext(const PlanContext& first, Settings other_settings, Steering other_steering)
    : shared_(first.shared_),
      settings(std::move(other_settings)),
      steering(other_steering),
      reason_to_keep(first.reason_to_keep) {}

const Table& PlanContext::described(const Table& table) const {
  const auto sampled = std::ranges::find(sampled_tables, table.id, &Table::id);
  return sampled != sampled_tables.end() ? **sampled : table;
}

bool PlanContext::rule_enabled(std::string_view rule) const {
  const auto names_it = [&](const std::string& name) { return name == rule || name == "all"; };
  return std::ranges::none_of(settings.disabled_rules, names_it) &&
         std::ranges::none_of(profile.disabled_rules, names_it);
}

void PlanContext::note_fired(std::string_view rule) {
  if (!std::ranges::contains(fired_rules, rule)) fired_rules.push_back(rule);
}

void PlanContext::warn(std::string message) {
  // Without a limit, a query over thousands of tables could give too many warnings to read.
  constexpr size_t kMaxWarnings = 50;
  message = printable(message);
  if (warnings.size() < kMaxWarnings && !std::ranges::contains(warnings, message)) {
    warnings.push_back(std::move(message));
  }
}

}  // namespace sextant
