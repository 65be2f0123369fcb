#include "optimizer/explain/plan_labels.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "optimizer/explain/physical_text.h"
#include "optimizer/ir/dispatch.h"
#include "optimizer/ir/physical_tools.h"

namespace sextant {
namespace {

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

}  // namespace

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

PlanLabels::PlanLabels(const PlanContext& context, const PhysicalPlan& plan)
    : weights_(context.profile.weights),
      text_(context.builder.exprs(), shown_columns(plan)),
      senders_(plan.exchange_count),
      total_cost_(plan.cost.total(weights_)) {
  for (const Fragment& fragment : plan.fragments) {
    if (fragment.consumer != nullptr)
      senders_[fragment.consumer->as<Motion>()->exchange] = &fragment;
    for_each_node(fragment,
                  [&](const PlanNode* node) { most_rows_ = std::max(most_rows_, node->rows); });
  }
}

std::string PlanLabels::title(const Fragment& fragment) const {
  return absl::StrCat("Fragment ", fragment.id, ": ", locus_text(text_, fragment.root->locus), ", ",
                      fragment.instances, fragment.instances == 1 ? " instance" : " instances",
                      dispatch_keys(fragment).empty() ? "" : ", of which one has rows");
}

OperatorText PlanLabels::describe(const PlanNode& node) const {
  OperatorText result = sextant::describe(text_, node);
  if (const auto* motion = node.as<Motion>()) {
    absl::StrAppend(&result.heading, " from fragment ", sender(*motion).id);
  }
  return result;
}

bool PlanLabels::is_built(const PlanNode& node, size_t input) {
  const auto* join = node.as<PhysicalJoin>();
  return join != nullptr && join->method == JoinMethod::Hash &&
         input == std::to_underlying(join->build);
}

double PlanLabels::cost_share(const PlanNode& node) const {
  double own = cost(node);
  for (const PlanNode* input : node.inputs) own -= cost(*input);
  return total_cost_ > 0 ? std::clamp(own / total_cost_, 0.0, 1.0) : 0;
}

// The width grows with the cube root of the rows, so that a thousandth of the maximum still shows.
double PlanLabels::thickness(const PlanNode& node) const {
  constexpr double kThickest = 12;
  return std::lerp(1, kThickest, std::cbrt(std::max(node.rows - 1, 0.0) / most_rows_));
}

}  // namespace sextant
