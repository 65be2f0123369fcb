#pragma once

#include <initializer_list>

#include "optimizer/ir/plan_context.h"
#include "optimizer/search/alternatives.h"
#include "optimizer/search/cost_model.h"
#include "optimizer/search/joins/join_motions.h"

namespace sextant {

// Makes costed physical nodes, and keeps the best of them.
class NodeFactory {
 public:
  explicit NodeFactory(PlanContext& context)
      : arena_(context.builder.arena()),
        exprs_(context.builder.exprs()),
        costs_(context),
        segments_(context.segments()) {}

  CostModel& costs() { return costs_; }
  double segments() const { return segments_; }
  double parallelism(LocusKind kind) const { return is_partitioned(kind) ? segments_ : 1; }
  Flow flow(const PlanNode* node) const {
    return {node->rows, node->width, parallelism(node->locus.kind)};
  }
  // With one segment everything is in one place.
  Locus locus(LocusKind kind) const { return {segments_ == 1 ? LocusKind::Entry : kind}; }

  // `draft.cost` is the node's own cost, to which that of the inputs is added. The locus and the
  // order are cut down to the columns that the node emits.
  const PlanNode* make(PlanNode draft, PlanInputs inputs);
  const PlanNode* make(PlanNode draft, std::initializer_list<const PlanNode*> inputs = {}) {
    return make(std::move(draft), PlanInputs(inputs));
  }
  // A draft of a node with the same columns, locus, order and size as its input. The caller changes
  // whatever differs.
  static PlanNode like(const PlanNode* input, PhysicalOp op, Cost cost);

  const PlanNode* move(const PlanNode* input, Move move, ExprList keys,
                       double receivers = kMaxSegments);
  // `receivers` is the most segments that the keys can keep busy, which is low if their values are
  // few or skewed. It affects only the cost.
  const PlanNode* redistribute(const PlanNode* input, const ColumnSet& keys,
                               double receivers = kMaxSegments);
  // Gathers the rows to the coordinator, unless they are already available there.
  const PlanNode* gather(const PlanNode* input, Order merge = {});
  const PlanNode* sort(const PlanNode* input, Order order);

  // Keeps the plan unless a cheaper one serves the demand as well.
  void offer(Alternatives& alternatives, const PlanNode* plan, const Demand& demand) const;
  const PlanNode* cheapest(const Alternatives& alternatives) const;

 private:
  const PlanNode* motion(const PlanNode* input, const Motion& op, Locus target,
                         double receivers = 1);

  Arena& arena_;
  ExprFactory& exprs_;
  CostModel costs_;
  double segments_;
};

MotionKind motion_kind(Move move);

}  // namespace sextant
