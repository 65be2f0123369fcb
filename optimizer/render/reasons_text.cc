#include "optimizer/render/reasons_text.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <ranges>

#include "optimizer/ir/physical_tools.h"
#include "optimizer/render/logical_text.h"
#include "optimizer/render/plan_outline.h"

namespace sextant {

std::string options_text(const PlanNode& join) {
  std::string out;
  for (const JoinOption& option : join.options) {
    absl::StrAppendFormat(&out, "  %-9s cost=%-6s %s%s\n", out.empty() ? "chosen" : "runner-up",
                          short_number(option.cost), absl::Utf8SafeCEscape(option.description),
                          option.cost < join.options[0].cost ? "; dearer for what follows" : "");
  }
  return join.options.size() == 1 ? out + "  No other way was worth costing.\n" : out;
}

std::string render_reasons(const PlanContext& context, const PhysicalPlan& plan) {
  std::string out = absl::StrCat(
      "Rules that fired: ",
      context.fired_rules.empty() ? "none" : absl::StrJoin(context.fired_rules, ", "), "\n");
  const auto add_step = [&](std::string_view rule, std::string_view how,
                            const std::string& change) {
    if (!change.empty()) absl::StrAppend(&out, "\nRule ", rule, how, "\n", change);
    context.check_cancelled();
  };
  for (const auto& [rule, before, after] : context.notes->steps) {
    add_step(rule, "", render_change(context.builder, before, after));
  }
  const PlanOutline outline(context, plan);
  std::string joins;
  for (const Fragment& fragment : plan.fragments | std::views::reverse) {
    for_each_node(fragment, [&](const PlanNode* node) {
      for (const auto& [rule, before, after] : node->variants) {
        add_step(rule, ", chosen by cost", render_change(context.builder, before, after));
      }
      if (node->options.empty()) return;
      const auto [heading, details] = outline.describe(*node);
      absl::StrAppend(&joins, "\n", heading, " in fragment ", fragment.id,
                      details.empty() ? "" : ", ", details.empty() ? "" : details[0], "\n",
                      options_text(*node));
    });
  }
  return out + joins;
}

}  // namespace sextant
