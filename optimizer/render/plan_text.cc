#include "optimizer/render/plan_text.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <vector>

#include "optimizer/ir/physical_tools.h"
#include "optimizer/render/physical_text.h"

namespace sextant {
namespace {

constexpr size_t kPageWidth = 100;
constexpr size_t kFiguresColumn = 62;
constexpr size_t kNarrowestText = 40;
// Deeper nodes are indented no further, or a long chain of joins would take quadratic space.
constexpr size_t kMaxIndentBytes = 400;

// Three digits and a suffix: 57, 1.18k, 150M.
std::string short_number(double value) {
  constexpr std::array kSuffixes{"", "k", "M", "G", "T", "P"};
  constexpr double kRoundsToThousand = 999.5;
  if (value < kRoundsToThousand)
    return absl::StrCat(value > 0 ? std::max(std::lround(value), 1L) : 0);
  for (const char* suffix : kSuffixes) {
    if (value < kRoundsToThousand) return absl::StrFormat("%.3g%s", value, suffix);
    value /= 1000;
  }
  return absl::StrFormat("%.3gE", value);
}

size_t display_width(std::string_view text) {
  return std::ranges::count_if(
      text, [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; });
}

ColumnSet shown_columns(const PhysicalPlan& plan) {
  ColumnSet shown;
  for (const Fragment& fragment : plan.fragments) {
    for_each_node(fragment, [&](const PlanNode* node) {
      ColumnSet introduced = columns_introduced(node->op);
      if (const auto* lookup = node->as<LookupJoin>()) introduced -= lookup->source.all_columns();
      if (node->as<TableScan>() == nullptr && node->as<IndexScan>() == nullptr) shown |= introduced;
      shown |= node->columns | columns_named(node->op);
    });
  }
  return shown;
}

class PlanWriter {
 public:
  PlanWriter(const PlanContext& context, const PhysicalPlan& plan, const TextOptions& options)
      : weights_(context.profile.weights),
        plan_(plan),
        options_(options),
        text_(context.builder.exprs(), shown_columns(plan)),
        senders_(plan.exchange_count) {
    for (const Fragment& fragment : plan.fragments) {
      if (fragment.consumer != nullptr)
        senders_[fragment.consumer->as<Motion>()->exchange] = fragment.id;
    }
  }

  std::string write() {
    for (const Fragment& fragment : plan_.fragments | std::views::reverse) {
      absl::StrAppend(&out_, out_.empty() ? "" : "\n", "Fragment ", fragment.id, ": ",
                      locus_text(text_, fragment.root->locus), ", ", fragment.instances,
                      fragment.instances == 1 ? " instance\n" : " instances\n");
      write_node(fragment.root, "", "", "");
    }
    return std::move(out_);
  }

 private:
  // `branch` leads the node's own line, and `indent` those beneath it.
  void write_node(const PlanNode* node, const std::string& branch, const std::string& indent,
                  std::string_view role) {
    auto [heading, details] = describe(text_, *node);
    const auto* motion = node->as<Motion>();
    if (motion != nullptr) absl::StrAppend(&heading, " from fragment ", senders_[motion->exchange]);
    write_heading(absl::StrCat(branch, role, heading), node);

    const PlanInputs inputs = motion != nullptr ? PlanInputs{} : node->inputs;
    const std::string margin = indent + (inputs.empty() ? "  " : "│ ");
    for (const std::string& detail : details) write_wrapped(margin, detail);

    const auto* join = node->as<PhysicalJoin>();
    const bool indents = indent.size() < kMaxIndentBytes;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const bool last = i + 1 == inputs.size();
      const bool built = join != nullptr && join->method == JoinMethod::Hash &&
                         i == std::to_underlying(join->build);
      write_node(inputs[i], indent + (last ? "└ " : "├ "),
                 indents ? indent + (last ? "  " : "│ ") : indent, built ? "build: " : "");
    }
  }

  void write_heading(const std::string& line, const PlanNode* node) {
    out_ += line;
    if (options_.costs) {
      out_.append(kFiguresColumn - std::min(display_width(line), kFiguresColumn - 2), ' ');
      absl::StrAppend(&out_, "rows=", short_number(node->rows), " width=", std::lround(node->width),
                      " cost=", short_number(node->cost.total(weights_)));
    }
    if (!options_.actuals.empty()) {
      const NodeActuals& actual = options_.actuals[node->id];
      absl::StrAppendFormat(&out_, "  actual rows=%d time=%.2fms", actual.rows,
                            static_cast<double>(actual.nanos) / 1e6);
    }
    out_ += '\n';
  }

  void write_wrapped(const std::string& margin, std::string_view detail) {
    const size_t room =
        std::max(kPageWidth - std::min(display_width(margin), kPageWidth), kNarrowestText);
    std::string line;
    for (const std::string_view word : absl::StrSplit(detail, ' ')) {
      if (!line.empty() && line.size() + 1 + word.size() > room) {
        absl::StrAppend(&out_, margin, line, "\n");
        line = " ";
      }
      absl::StrAppend(&line, line.empty() ? "" : " ", word);
    }
    absl::StrAppend(&out_, margin, line, "\n");
  }

  const CostWeights& weights_;
  const PhysicalPlan& plan_;
  const TextOptions& options_;
  ExprText text_;
  std::vector<uint32_t> senders_;  // the fragment that feeds each exchange
  std::string out_;
};

}  // namespace

std::string render_text(const PlanContext& context, const PhysicalPlan& plan,
                        const TextOptions& options) {
  return PlanWriter(context, plan, options).write();
}

}  // namespace sextant
