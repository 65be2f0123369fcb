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

  // `draft.cost` is the node's own. Its locus and order are cut down to the columns that it emits.
  const PlanNode* make(PlanNode draft, PlanInputs inputs);
  const PlanNode* make(PlanNode draft, std::initializer_list<const PlanNode*> inputs = {}) {
    return make(std::move(draft), PlanInputs(inputs));
  }
  // A node that emits its input's rows, where they are and in their order, until told otherwise.
  static PlanNode like(const PlanNode* input, PhysicalOp op, Cost cost);

  const PlanNode* move(const PlanNode* input, Move move, ExprList keys,
                       double receivers = kMaxSegments);
  // To at most `receivers` segments, if the keys are few or uneven.
  const PlanNode* redistribute(const PlanNode* input, const ColumnSet& keys,
                               double receivers = kMaxSegments);
  // To the coordinator, if the rows are not there.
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
