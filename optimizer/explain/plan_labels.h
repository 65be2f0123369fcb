#pragma once

#include <string>
#include <vector>

#include "optimizer/explain/operator_text.h"
#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Formats a number with at most three digits and a suffix: 57, 1.18k, 150M.
std::string short_number(double value);

// The labels and figures that the text, Graphviz and HTML renderings of a plan share.
class PlanLabels {
 public:
  PlanLabels(const PlanContext& context, const PhysicalPlan& plan);

  const ExprText& text() const { return text_; }
  // Returns a text such as "Fragment 2: Hashed(country), 8 instances".
  std::string title(const Fragment& fragment) const;
  OperatorText describe(const PlanNode& node) const;
  const Fragment& sender(const Motion& motion) const { return *senders_[motion.exchange]; }
  // Whether the node is a hash join and `input` is its build side.
  static bool is_built(const PlanNode& node, size_t input);

  double cost(const PlanNode& node) const { return node.cost.total(weights_); }
  // The node's own cost, without its inputs, as a fraction of the whole plan's cost.
  double cost_share(const PlanNode& node) const;
  // The width of the edge that carries the node's rows. It ranges from 1 for a single row to 12 for
  // the largest row count in the plan.
  double thickness(const PlanNode& node) const;

 private:
  const CostWeights& weights_;
  ExprText text_;
  std::vector<const Fragment*> senders_;  // by exchange
  double total_cost_;
  double most_rows_ = 1;
};

}  // namespace sextant
