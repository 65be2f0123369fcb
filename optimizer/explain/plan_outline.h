#pragma once

#include <string>
#include <vector>

#include "optimizer/explain/operator_text.h"
#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Three digits and a suffix: 57, 1.18k, 150M.
std::string short_number(double value);

// What every picture of a plan says, whatever its format.
class PlanOutline {
 public:
  PlanOutline(const PlanContext& context, const PhysicalPlan& plan);

  const ExprText& text() const { return text_; }
  // As "Fragment 2: Hashed(country), 8 instances".
  std::string title(const Fragment& fragment) const;
  OperatorText describe(const PlanNode& node) const;
  const Fragment& sender(const Motion& motion) const { return *senders_[motion.exchange]; }
  // Whether a hash join holds that input in memory.
  static bool is_built(const PlanNode& node, size_t input);

  double cost(const PlanNode& node) const { return node.cost.total(weights_); }
  // Of the whole plan's cost, without the node's inputs.
  double cost_share(const PlanNode& node) const;
  // Of the edge that carries the node's rows: from 1 for one row to 12 for the plan's most.
  double thickness(const PlanNode& node) const;

 private:
  const CostWeights& weights_;
  ExprText text_;
  std::vector<const Fragment*> senders_;  // by exchange
  double total_cost_;
  double most_rows_ = 1;
};

}  // namespace sextant
