#include "optimizer/explain/plan_text.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "optimizer/explain/plan_labels.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/types/display_width.h"

namespace sextant {
namespace {

constexpr int64_t kFiguresColumn = 62;
constexpr int64_t kEstimatesWidth = 34;
constexpr int64_t kActualsWidth = 45;
constexpr int64_t kNarrowestText = 20;
// Deeper nodes are indented no further, or a long chain of joins would take quadratic space.
constexpr size_t kMaxIndentBytes = 400;
constexpr double kBadMiss = 10;

class PlanWriter {
 public:
  PlanWriter(const PlanContext& context, const PhysicalPlan& plan, const TextOptions& options)
      : exprs_(context.builder.exprs()),
        plan_(plan),
        options_(options),
        labels_(context, plan),
        width_(context.settings.text_width) {}

  std::string write() {
    for (const Fragment& fragment : plan_.fragments | std::views::reverse) {
      if (!out_.empty()) out_ += '\n';
      write_wrapped("", "", labels_.title(fragment));
      instances_ = fragment.instances;
      write_node(*fragment.root, "", "", "");
    }
    return std::move(out_);
  }

 private:
  // `branch` is the prefix of the node's own line, and `indent` that of the lines beneath it.
  void write_node(const PlanNode& node, const std::string& branch, const std::string& indent,
                  std::string_view role) {
    const auto [heading, details] = labels_.describe(node);
    const PlanInputs inputs = node.as<Motion>() != nullptr ? PlanInputs{} : node.inputs;
    const std::string margin = indent + (inputs.empty() ? "  " : "│ ");
    write_wrapped(branch, margin, absl::StrCat(role, heading), figures(node));
    if (const std::string remark = remark_on_estimate(node); !remark.empty()) {
      write_wrapped(margin, margin, remark);
    }
    for (const std::string& detail : details) write_wrapped(margin, margin, detail);

    const bool indents = indent.size() < kMaxIndentBytes;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const bool last = i + 1 == inputs.size();
      write_node(*inputs[i], indent + (last ? "└ " : "├ "),
                 indents ? indent + (last ? "  " : "│ ") : indent,
                 PlanLabels::is_built(node, i) ? "build: " : "");
    }
  }

  double copies_of(const PlanNode& node) const {
    return is_partitioned(node.locus.kind) ? 1 : instances_;
  }

  std::string figures(const PlanNode& node) const {
    if (!options_.actuals.empty()) {
      const NodeActuals& actual = options_.actuals[node.id];
      return absl::StrFormat("rows=%s actual rows=%d time=%.2fms",
                             short_number(node.rows * copies_of(node)), actual.rows,
                             static_cast<double>(actual.nanos) / 1e6);
    }
    if (!options_.costs) return "";
    return absl::StrCat("rows=", short_number(node.rows), " width=", std::lround(node.width),
                        " cost=", short_number(labels_.cost(node)));
  }

  std::string remark_on_estimate(const PlanNode& node) const {
    if (options_.actuals.empty()) return "";
    const double actual = static_cast<double>(options_.actuals[node.id].rows) / copies_of(node);
    const double miss = std::max(actual, node.rows) / std::max(std::min(actual, node.rows), 1.0);
    if (miss < kBadMiss) return "";
    return absl::StrCat("! ", short_number(miss), " times ", actual > node.rows ? "more" : "fewer",
                        " rows than estimated");
  }

  // `lead` comes before the first line, and `margin` before the others.
  void write_wrapped(const std::string& lead, const std::string& margin, std::string_view text,
                     std::string_view figures = {}) {
    const int64_t end = std::max(width_, display_width(margin) + kNarrowestText);
    std::string line = lead;
    int64_t used = display_width(line);
    const auto next_line = [&] {
      add_line(line);
      line = margin + " ";
      used = display_width(line);
    };
    for (bool first = true; const std::string_view word : absl::StrSplit(text, ' ')) {
      if (!first && used + 1 + display_width(word) > end) next_line();
      const std::string_view space = std::exchange(first, false) ? "" : " ";
      absl::StrAppend(&line, space, word);
      used += std::ssize(space) + display_width(word);
    }
    if (!figures.empty()) {
      if (used + 2 + std::ssize(figures) > end) next_line();
      const int64_t column = std::min(
          kFiguresColumn, width_ - (options_.actuals.empty() ? kEstimatesWidth : kActualsWidth));
      line.append(std::max<int64_t>(column - used, 2), ' ').append(figures);
    }
    add_line(line);
  }

  void add_line(std::string_view line) {
    exprs_.charge_mention(line.size());
    absl::StrAppend(&out_, line, "\n");
  }

  const ExprFactory& exprs_;
  const PhysicalPlan& plan_;
  const TextOptions& options_;
  PlanLabels labels_;
  int64_t width_;
  uint32_t instances_ = 1;  // the instances of the fragment being written
  std::string out_;
};

}  // namespace

std::string render_text(const PlanContext& context, const PhysicalPlan& plan,
                        const TextOptions& options) {
  const PlanningMeter meter(context);
  return PlanWriter(context, plan, options).write();
}

}  // namespace sextant
