#include "optimizer/explain/reasons_text.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <ranges>

#include <absl/strings/str_split.h>
#include "optimizer/explain/logical_text.h"
#include "optimizer/explain/plan_labels.h"
#include "optimizer/ir/physical_tools.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/types/display_width.h"

namespace sextant {
namespace {

// Truncates long lines, but only operators' detail lines, which may list all of a table's columns.
std::string cut_to_width(const std::string& text, int64_t width) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  for (std::string& line : lines) {
    if (display_width(line) <= width || !line.contains("  | ")) continue;
    line.resize(prefix_of_width(line, width - 1).size());
    line += "…";
  }
  return absl::StrJoin(lines, "\n");
}

}  // namespace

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
  const PlanningMeter meter(context);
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
  const PlanLabels labels(context, plan);
  std::string joins;
  for (const Fragment& fragment : plan.fragments | std::views::reverse) {
    for_each_node(fragment, [&](const PlanNode* node) {
      for (const ChosenVariant& variant : node->variants) {
        add_step(variant.rule, ", chosen by cost",
                 render_change(context.builder, variant.before, variant.after));
      }
      if (node->options.empty()) return;
      const auto [heading, details] = labels.describe(*node);
      absl::StrAppend(&joins, "\n", heading, " in fragment ", fragment.id,
                      details.empty() ? "" : ", ", details.empty() ? "" : details[0], "\n",
                      options_text(*node));
    });
  }
  return cut_to_width(out + joins, context.settings.text_width);
}

}  // namespace sextant
