#include "optimizer/ir/plan_context.h"

#include <algorithm>

namespace sextant {

bool PlanContext::rule_enabled(std::string_view rule) const {
  return std::ranges::none_of(settings.disabled_rules, [&](const std::string& disabled) {
    return disabled == rule || disabled == "all";
  });
}

void PlanContext::note_fired(std::string_view rule) {
  if (!std::ranges::contains(fired_rules, rule)) fired_rules.push_back(rule);
}

void PlanContext::warn(std::string message) {
  // Keeps a query over thousands of tables from drowning its reader.
  constexpr size_t kMaxWarnings = 50;
  if (warnings.size() < kMaxWarnings && !std::ranges::contains(warnings, message)) {
    warnings.push_back(std::move(message));
  }
}

}  // namespace sextant
