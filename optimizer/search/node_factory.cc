#include "optimizer/search/node_factory.h"

#include <algorithm>

namespace sextant {
namespace {

bool has_useful_keys(const PlanNode* plan, const Demand& demand) {
  return !plan->locus.keys.empty() &&
         std::ranges::all_of(plan->locus.keys, [&](const ColumnSet& key) {
           return key.intersects(demand.hashed_on);
         });
}

// Whether `a` offers the consumer all that `b` does.
bool serves_as_well(const PlanNode* a, const PlanNode* b, const Demand& demand) {
  const bool same_place =
      has_useful_keys(b, demand)
          ? a->locus.kind == b->locus.kind && std::ranges::equal(a->locus.keys, b->locus.keys)
          : a->locus.kind == b->locus.kind ||
                (is_partitioned(a->locus.kind) && is_partitioned(b->locus.kind));
  const bool order_matters = !b->order.empty() && demand.ordered_by.contains(b->order[0].column);
  return same_place && (!order_matters || std::ranges::equal(a->order, b->order));
}

}  // namespace

MotionKind motion_kind(Move move) {
  if (move == Move::Redistribute) return MotionKind::Redistribute;
  return move == Move::Broadcast ? MotionKind::Broadcast : MotionKind::Gather;
}

const PlanNode* NodeFactory::make(PlanNode draft, PlanInputs inputs) {
  draft.inputs = arena_.copy(inputs);
  for (const PlanNode* input : inputs) draft.cost = draft.cost + input->cost;

  const auto is_emitted = [&](const SortKey& key) { return draft.columns.contains(key.column); };
  draft.order = {draft.order.begin(), std::ranges::find_if_not(draft.order, is_emitted)};

  if (!std::ranges::all_of(draft.locus.keys, [&](const ColumnSet& key) {
        return !key.empty() && draft.columns.contains(key);
      })) {
    absl::InlinedVector<ColumnSet, 4> keys;
    for (const ColumnSet& key : draft.locus.keys) keys.push_back(key & draft.columns);
    draft.locus = std::ranges::any_of(keys, &ColumnSet::empty)
                      ? Locus{LocusKind::Strewn}
                      : Locus{draft.locus.kind, arena_.copy(keys)};
  }
  return arena_.make<PlanNode>(std::move(draft));
}

PlanNode NodeFactory::like(const PlanNode* input, PhysicalOp op, Cost cost) {
  return {std::move(op), {},          input->columns, input->locus,
          input->order,  input->rows, input->width,   cost};
}

const PlanNode* NodeFactory::move(const PlanNode* input, Move move, ExprList keys,
                                  double receivers) {
  if (move == Move::Stay) return input;
  Locus target{locus_after(move, input->locus.kind)};
  if (move == Move::Redistribute) {
    absl::InlinedVector<ColumnSet, 4> columns;
    for (const Expr* key : keys) columns.push_back(key->is_column() ? key->columns : ColumnSet{});
    target =
        keys.empty() ? Locus{LocusKind::Strewn} : Locus{LocusKind::Hashed, arena_.copy(columns)};
  }
  return motion(input, {motion_kind(move), arena_.copy(keys)}, target,
                std::min(receivers, parallelism(target.kind)));
}

const PlanNode* NodeFactory::redistribute(const PlanNode* input, const ColumnSet& keys,
                                          double receivers) {
  ExprVector exprs;
  for (const ColumnId key : keys) exprs.push_back(exprs_.column(key));
  return move(input, Move::Redistribute, exprs, receivers);
}

const PlanNode* NodeFactory::gather(const PlanNode* input, Order merge) {
  if (input->locus.kind == LocusKind::Entry || input->locus.kind == LocusKind::General)
    return input;
  return motion(input, {.kind = MotionKind::Gather, .merge = merge}, {LocusKind::Entry});
}

const PlanNode* NodeFactory::motion(const PlanNode* input, const Motion& op, Locus target,
                                    double receivers) {
  PlanNode node = like(input, op, costs_.motion(op.kind, flow(input), receivers));
  node.locus = target;
  node.order = op.merge;
  return make(std::move(node), {input});
}

const PlanNode* NodeFactory::sort(const PlanNode* input, Order order) {
  PlanNode node = like(input, Sort{order}, costs_.sort(flow(input)));
  node.order = order;
  return make(std::move(node), {input});
}

void NodeFactory::offer(Alternatives& alternatives, const PlanNode* plan,
                        const Demand& demand) const {
  const auto beats = [&](const PlanNode* a, const PlanNode* b) {
    return costs_.total(a->cost) <= costs_.total(b->cost) && serves_as_well(a, b, demand);
  };
  auto& plans = alternatives.plans;
  if (std::ranges::any_of(plans, [&](const PlanNode* kept) { return beats(kept, plan); })) return;
  const auto beaten =
      std::ranges::remove_if(plans, [&](const PlanNode* kept) { return beats(plan, kept); });
  plans.erase(beaten.begin(), beaten.end());
  plans.push_back(plan);
}

const PlanNode* NodeFactory::cheapest(const Alternatives& alternatives) const {
  return *std::ranges::min_element(alternatives.plans, {},
                                   [&](const PlanNode* plan) { return costs_.total(plan->cost); });
}

}  // namespace sextant
