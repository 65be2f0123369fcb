#include "optimizer/explain/plan_dot.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include "optimizer/explain/plan_labels.h"
#include "optimizer/ir/physical_tools.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/types/utf8.h"

namespace sextant {
namespace {

// One line of a label, set flush left. Graphviz reads HTML's entities even in a plain string.
std::string dot_line(std::string_view text) {
  constexpr int64_t kLongestLine = 60;
  const std::string_view shown = text.substr(0, utf8_offset(text, kLongestLine));
  return absl::StrCat(absl::StrReplaceAll(shown, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}}),
                      shown.size() < text.size() ? "…" : "", "\\l");
}

void write_dot_node(const PlanLabels& labels, const PlanNode& node, std::string& out) {
  const auto [heading, details] = labels.describe(node);
  std::string label = dot_line(heading);
  for (const std::string& detail : details) label += dot_line(detail);
  const double share = labels.cost_share(node);
  absl::StrAppendFormat(
      &out, "    n%d [label=\"%s%s\" fillcolor=\"0.05 %.2f 1\"%s];\n", node.id, label,
      share >= 0.01 ? absl::StrFormat("%.0f%% of the cost\\l", share * 100) : "",
      0.7 * std::sqrt(share), node.as<Motion>() != nullptr ? " color=\"#1d6fb8\" penwidth=2" : "");
}

}  // namespace

std::string render_dot(const PlanContext& context, const PhysicalPlan& plan) {
  const PlanningMeter meter(context);
  const PlanLabels labels(context, plan);
  std::string out = R"(digraph plan {
  graph [rankdir=BT fontname="sans-serif" fontsize=11 labeljust=l labelloc=b style=rounded color="#8a97a6"];
  node [shape=box style="rounded,filled" fontname="sans-serif" fontsize=10];
  edge [fontname="sans-serif" fontsize=10 color="#8a97a6" arrowhead=none];
)";
  std::string edges;
  const auto add_edge = [&](const PlanNode& from, const PlanNode& to, std::string_view role) {
    absl::StrAppendFormat(&edges, "  n%d -> n%d [label=\"  %s%s\" penwidth=%.1f];\n", from.id,
                          to.id, role, short_number(from.rows), labels.thickness(from));
  };
  absl::flat_hash_map<uint32_t, const PlanNode*> spools;
  for (const Fragment& fragment : plan.fragments) {
    if (const auto* spool = fragment.root->as<Spool>()) spools[spool->cte] = fragment.root;
    absl::StrAppend(&out, "  subgraph cluster_", fragment.id, " {\n    label=\"",
                    dot_line(labels.title(fragment)), "\";\n");
    for_each_node(fragment, [&](const PlanNode* node) {
      write_dot_node(labels, *node, out);
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        add_edge(*node->inputs[i], *node, PlanLabels::is_built(*node, i) ? "build: " : "");
      }
      if (const auto* reader = node->as<CteScan>()) add_edge(*spools.at(reader->cte), *node, "");
    });
    out += "  }\n";
  }
  return absl::StrCat(out, edges, "}\n");
}

}  // namespace sextant
