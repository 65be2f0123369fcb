#include "optimizer/explain/html/plan_html.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <cmath>
#include <ranges>

#include <absl/container/flat_hash_map.h>
#include <algorithm>
#include "optimizer/explain/html/escape.h"
#include "optimizer/explain/html/node_panel.h"
#include "optimizer/explain/html/page_frame.h"
#include "optimizer/ir/planning_meter.h"

namespace sextant {
namespace {

// Rows flow up the page. A node's largest subtree lies straight beneath it and its other inputs to
// the side, so a long chain of joins grows in height alone.
class PageWriter {
 public:
  PageWriter(const PlanContext& context, const PhysicalPlan& plan, bool with_histograms)
      : context_(context), plan_(plan), labels_(context, plan), with_histograms_(with_histograms) {}

  std::string write() {
    absl::StrAppendFormat(&tree_, "<h1>A plan for %s on %d segment%s, at a cost of %s</h1>\n",
                          html_text(context_.profile.name), plan_.segments,
                          plan_.segments == 1 ? "" : "s",
                          short_number(plan_.cost.total(context_.profile.weights)));
    for (const std::string& warning : context_.warnings) {
      absl::StrAppend(&tree_, R"(<p class="warning">)", html_text(warning), "</p>\n");
    }
    for (const Fragment& fragment : plan_.fragments | std::views::reverse) {
      if (fragment.consumer == nullptr) write_fragment(fragment);
    }
    return absl::StrCat(
        kPageStart, "<main>", tree_,
        "</main><aside><section><p>Rows flow up, along edges as thick as their number. "
        "The redder a node, the more it costs. Click one to see where its estimate "
        "came from.</p></section>\n",
        panels_, "</aside>", kPageEnd);
  }

 private:
  void write_fragment(const Fragment& fragment) {
    const bool is_sent = fragment.consumer != nullptr;
    absl::StrAppendFormat(
        &tree_, R"(<div class="fragment%s"><div class="title%s" style="--thick:%.1fpx">%s</div>)",
        is_sent ? " enclosed" : "", is_sent ? " edge" : "", labels_.thickness(*fragment.root),
        html_text(labels_.title(fragment)));
    write_subtree(*fragment.root);
    tree_ += "</div>\n";
  }

  void open_edge(const PlanNode& from) {
    absl::StrAppendFormat(&tree_, R"(<div class="edge" style="--thick:%.1fpx">)",
                          labels_.thickness(from));
  }

  void write_edge(const PlanNode& from, std::string_view role) {
    open_edge(from);
    const std::string rows = short_number(from.rows);
    absl::StrAppend(&tree_, role, rows, rows == "1" ? " row" : " rows", "</div>");
  }

  size_t size_of(const PlanNode& node) {
    if (const auto known = sizes_.find(&node); known != sizes_.end()) return known->second;
    size_t size = 1;
    for (const PlanNode* input : node.inputs) size += size_of(*input);
    return sizes_[&node] = size;
  }

  void write_subtree(const PlanNode& node) {
    context_.check_cancelled();
    write_box(node);
    if (node.inputs.empty()) return;
    const auto role = [&](size_t input) {
      return PlanLabels::is_built(node, input) ? "build: " : "";
    };
    const size_t beneath =
        std::ranges::max_element(node.inputs, {},
                                 [&](const PlanNode* input) { return size_of(*input); }) -
        node.inputs.begin();
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (i == beneath) continue;
      open_edge(*node.inputs[beneath]);
      tree_ += R"(<div class="side">)";
      write_edge(*node.inputs[i], role(i));
      write_subtree(*node.inputs[i]);
      tree_ += "</div></div>";
    }
    write_edge(*node.inputs[beneath], role(beneath));
    if (const auto* motion = node.as<Motion>()) {
      write_fragment(labels_.sender(*motion));
    } else {
      write_subtree(*node.inputs[beneath]);
    }
  }

  void write_box(const PlanNode& node) {
    constexpr size_t kDetailsShown = 2;
    const auto [heading, details] = labels_.describe(node);
    const double share = labels_.cost_share(node);
    absl::StrAppendFormat(&tree_,
                          R"(<button class="node%s" aria-controls="n%d" style="--heat:%.2f">)",
                          node.as<Motion>() != nullptr ? " motion" : "", node.id, std::sqrt(share));
    if (share >= 0.01)
      absl::StrAppendFormat(&tree_, R"(<span class="share">%.0f%%</span>)", share * 100);
    absl::StrAppend(&tree_, "<b>", html_text(heading), "</b>");
    for (const std::string& detail : details | std::views::take(kDetailsShown)) {
      absl::StrAppend(&tree_, "<small>", html_text(detail), "</small>");
    }
    tree_ += "</button>\n";
    panels_ += node_panel(context_, labels_, node, with_histograms_);
  }

  const PlanContext& context_;
  const PhysicalPlan& plan_;
  PlanLabels labels_;
  bool with_histograms_;
  absl::flat_hash_map<const PlanNode*, size_t> sizes_;
  std::string tree_;
  std::string panels_;
};

}  // namespace

std::string render_html(const PlanContext& context, const PhysicalPlan& plan,
                        bool with_histograms) {
  const PlanningMeter meter(context);
  return PageWriter(context, plan, with_histograms).write();
}

}  // namespace sextant
