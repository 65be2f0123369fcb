// Aggregations without keys, over the same joins under different filters, become one pass over the
// rows that any of them wants. Each call gets its aggregation's filter. Like each of the originals,
// the merged aggregation gives exactly one row.
//
//   Before: SELECT (SELECT sum(x) FROM t WHERE a), (SELECT sum(x) FROM t WHERE b)
//   After:  SELECT sum(x) FILTER (WHERE a), sum(x) FILTER (WHERE b) FROM t WHERE a OR b

#include "optimizer/ir/engine_conditions.h"
#include "optimizer/rewrite/disjunctions.h"
#include "optimizer/rewrite/fusion.h"
#include "optimizer/variants/variants.h"

namespace sextant {
namespace {

constexpr size_t kMaxMergedAggregates = 32;

const LogicalNode* scalar_aggregate_under(const LogicalNode* node) {
  node = under_row_operators(node);
  const auto* aggregate = node->as<Aggregate>();
  // An engine may evaluate a call's argument even on the rows that FILTER drops, so an argument in
  // the engine's own types must not be able to fail on them.
  const auto can_be_filtered = [](const AggregateCall& call) {
    // An unknown aggregate may be a macro in the engine, and a macro accepts no FILTER.
    return call.order.empty() && !call.function->unknown_over_no_rows &&
           std::ranges::none_of(call.args, [](const Expr* arg) {
             return arg->engine_type != nullptr && has_limited_domain(arg);
           });
  };
  const bool fits = aggregate != nullptr && aggregate->keys.empty() &&
                    aggregate->grouping_sets.empty() &&
                    std::ranges::all_of(aggregate->calls, can_be_filtered);
  return fits ? node : nullptr;
}

class ScalarMerger {
 public:
  explicit ScalarMerger(PlanBuilder& builder)
      : builder_(builder), exprs_(builder.exprs()), fusion_(builder) {}

  size_t size() const { return members_.size(); }

  // Adds the relation if it aggregates the same joins as those added before. Returns whether it
  // did.
  bool add(const LogicalNode* relation) {
    const LogicalNode* aggregate = scalar_aggregate_under(relation);
    if (aggregate == nullptr || size() == kMaxMergedAggregates) return false;
    std::optional<JoinBlock> block = JoinBlock::of(aggregate->input());
    if (!block || !block->attached.empty() ||
        std::ranges::any_of(block->conjuncts, &Expr::can_fail)) {
      return false;
    }
    if (members_.empty()) {
      rows_ = *block;
    } else {
      JoinBlock fused = rows_;
      if (block->relations.size() != fused.relations.size() ||
          !fusion_.fuse_relations(fused, *block)) {
        return false;
      }
      block->substitute(builder_, fusion_.renamed());
      if (!has_joins_of(*block, rows_) || !has_joins_of(rows_, *block)) return false;
      rows_ = std::move(fused);
    }
    members_.push_back({relation, aggregate, std::move(*block)});
    return true;
  }

  const LogicalNode* merge() {
    const auto is_common = [&](const Expr* conjunct) {
      return std::ranges::all_of(
          members_, [&](const Member& each) { return each.block.implies(exprs_, conjunct); });
    };
    rows_.conjuncts.clear();
    std::ranges::copy_if(members_[0].block.conjuncts, std::back_inserter(rows_.conjuncts),
                         is_common);

    ExprVector filters;
    std::vector<AggregateCall> calls;
    std::vector<Assignment> results;
    for (const Member& member : members_) {
      ExprVector own;
      std::ranges::remove_copy_if(member.block.conjuncts, std::back_inserter(own), is_common);
      filters.push_back(exprs_.conjunction(own));
      for (const AggregateCall& call : member.aggregate->as<Aggregate>()->calls) {
        const ColumnId merged = add_call_once(builder_, calls, filtered(call, own));
        results.push_back({call.column, exprs_.column(merged)});
      }
    }
    if (std::ranges::none_of(filters, &Expr::is_true)) keep_rows_passing_any(filters);

    const LogicalNode* result =
        builder_.project(builder_.aggregate(rows_.build(builder_), {}, calls), {}, results);
    for (const Member& member : members_) {
      result = row_operators_over(builder_, member.relation, result);
    }
    return result;
  }

 private:
  struct Member {
    const LogicalNode* relation;
    const LogicalNode* aggregate;
    JoinBlock block;  // its conjuncts are in terms of the columns of rows_
  };

  bool has_joins_of(const JoinBlock& block, const JoinBlock& other) const {
    return std::ranges::all_of(other.conjuncts, [&](const Expr* conjunct) {
      return !equates_columns(conjunct) || block.implies(exprs_, conjunct);
    });
  }

  // Adds the conjuncts to the call's filter. They go into a CASE and not an AND, since the existing
  // filter may fail on the rows that they drop.
  AggregateCall filtered(AggregateCall call, ExprList conjuncts) {
    const Substitution& renamed = fusion_.renamed();
    call.args = builder_.arena().copy(
        call.args | std::views::transform([&](const Expr* arg) { return renamed(arg); }));
    if (call.filter != nullptr) call.filter = renamed(call.filter);
    if (conjuncts.empty()) return call;
    const Expr* wanted = exprs_.conjunction(conjuncts);
    call.filter = call.filter == nullptr
                      ? wanted
                      : exprs_.case_when(std::array{wanted, call.filter, exprs_.boolean(false)});
    return call;
  }

  // Gives each relation what the OR of the filters implies for it alone. Extra rows may pass, but
  // the calls' own filters drop those.
  void keep_rows_passing_any(ExprVector filters) {
    remove_repeats(filters);
    const Expr* any = exprs_.disjunction(filters);
    for (const JoinBlock::Relation& relation : rows_.relations) {
      if (any->kind != ExprKind::Or) continue;
      if (const Expr* implied = implied_by_or(exprs_, any, relation.node->columns)) {
        rows_.conjuncts.push_back(implied);
      }
    }
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  Fusion fusion_;
  JoinBlock rows_;
  std::vector<Member> members_;
};

}  // namespace

const LogicalNode* merge_scalar_aggregates(const Site& site, JoinBlock block) {
  std::vector<JoinBlock::Relation>& relations = block.relations;
  bool changed = false;
  for (size_t first = 0; first + 1 < relations.size(); ++first) {
    if (scalar_aggregate_under(relations[first].node) == nullptr) continue;
    ScalarMerger merger(site.builder);
    if (!merger.add(relations[first].node)) continue;
    for (auto other = relations.begin() + static_cast<std::ptrdiff_t>(first) + 1;
         other != relations.end();) {
      other = merger.add(other->node) ? relations.erase(other) : other + 1;
    }
    if (merger.size() == 1) continue;
    relations[first] = {merger.merge()};
    changed = true;
  }
  return changed ? block.build(site.builder) : nullptr;
}

}  // namespace sextant
