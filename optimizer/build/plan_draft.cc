#include "optimizer/build/plan_draft.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ranges>

#include "optimizer/build/coercion.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/plan_copy.h"
#include "optimizer/types/error.h"

namespace sextant::sql {
namespace {

// Builds a full join as the UNION ALL of a left join and the unmatched right rows. Both inputs are
// copied with new column ids, so that the union can output the original ids.
const LogicalNode* full_join_as_union(PlanBuilder& builder, const LogicalNode* left_join,
                                      const LogicalNode* unmatched, const ColumnSet& columns) {
  ExprFactory& exprs = builder.exprs();
  if (!is_repeatable(exprs, left_join)) {
    throw Error(ErrorCode::Unimplemented,
                "a subquery that reads both sides of a FULL JOIN is not supported if the join "
                "holds a limit, a window or a volatile function");
  }
  Arena& arena = builder.arena();
  NodeVector inputs;
  std::vector<ColumnList> sources;
  for (const LogicalNode* part : {left_join, unmatched}) {
    Substitution renamed(exprs);
    const LogicalNode* copy = copy_subtree(builder, part, renamed);
    std::vector<Assignment> nulls;
    std::vector<ColumnId> own;
    for (const ColumnId column : columns) {
      own.push_back(
          part->columns.contains(column)
              ? renamed(column)
              : nulls.emplace_back(builder.assign(exprs.null(exprs.info(column).type))).column);
    }
    inputs.push_back(builder.extend(copy, nulls));
    sources.push_back(arena.copy(own));
  }
  return builder.make(
      UnionAll{arena.copy(std::vector(columns.begin(), columns.end())), arena.copy(sources)},
      inputs);
}

}  // namespace

ColumnSet PlanDraft::Deferred::gives() const {
  return column == kNoColumn ? subquery->columns : ColumnSet{column};
}

ColumnSet PlanDraft::Deferred::reads() const {
  if (subquery == nullptr) return expr->columns;
  if (expr == nullptr) return subquery->outer_columns;
  return subquery->outer_columns | (expr->columns - subquery->columns);
}

ColumnSet PlanDraft::sources_of(ColumnSet columns) const {
  if (!columns.intersects(promised_)) return columns;
  for (const Deferred& item : std::views::reverse(deferred_)) {
    if (columns.intersects(item.gives())) columns |= item.reads();
  }
  return columns;
}

void PlanDraft::defer(Deferred item) {
  if (item.subquery != nullptr && ++subqueries_ > kMaxPlanDepth) {
    throw Error(ErrorCode::ResourceExhausted,
                absl::StrCat("one SELECT may hold at most ", kMaxPlanDepth, " subqueries"));
  }
  promised_ |= item.gives();
  deferred_.push_back(item);
}

const Expr* PlanDraft::mark(const LogicalNode* subquery, const Expr* test) {
  const ColumnId column = builder_->exprs().add_column({.name = "mark", .type = kBool});
  defer({subquery, column, test});
  return builder_->exprs().column(column);
}

void PlanDraft::single(const LogicalNode* subquery) { defer({subquery}); }

ColumnId PlanDraft::column_for(const Expr* expr, std::string_view name) {
  if (expr->is_column() && owns_any(expr->columns)) return expr->column;
  const auto [entry, is_new] = computed_.try_emplace(expr, kNoColumn);
  // An aggregation may have dropped the column that was computed earlier.
  if (is_new || !owns_any({entry->second})) {
    entry->second = builder_->assign(expr, name).column;
    defer({.column = entry->second, .expr = expr});
  }
  return entry->second;
}

ColumnId PlanDraft::find_column(const Expr* expr) const {
  const auto found = computed_.find(expr);
  return found != computed_.end() ? found->second : expr->column;
}

const Expr* PlanDraft::once(const Expr* expr) {
  return expr->is_volatile() ? builder_->exprs().column(column_for(expr)) : expr;
}

void PlanDraft::rewrite_deferred(const ColumnSet& columns, ExprMapper map) {
  for (Deferred& item : deferred_) {
    if (item.expr != nullptr) item.expr = map(item.expr);
    if (item.subquery == nullptr || !item.subquery->outer_columns.intersects(columns)) continue;
    item.subquery = map_bottom_up(*builder_, item.subquery, [&](const LogicalNode* node) {
      return map_exprs(*builder_, node, map);
    });
  }
}

const LogicalNode* PlanDraft::attach(const LogicalNode* input, std::span<const Deferred> items) {
  std::vector<Assignment> batch;
  ColumnSet batched;
  const auto flush = [&] {
    if (!batch.empty()) input = builder_->extend(input, batch);
    batch.clear();
    batched = {};
  };
  for (const Deferred& item : items) {
    if (item.subquery != nullptr || item.expr->columns.intersects(batched)) flush();
    if (item.subquery == nullptr) {
      batch.push_back({item.column, item.expr});
      batched.insert(item.column);
    } else {
      const JoinKind kind = item.column == kNoColumn ? JoinKind::Single : JoinKind::Mark;
      input = builder_->join(kind, input, item.subquery, {}, item.expr, item.column);
    }
  }
  flush();
  return input;
}

std::vector<PlanDraft::Deferred> PlanDraft::take_deferred(const ColumnSet& columns) {
  const ColumnSet needed = sources_of(columns);
  std::vector<Deferred> due;
  std::erase_if(deferred_, [&](const Deferred& item) {
    const bool is_due = needed.intersects(item.gives());
    if (is_due) due.push_back(item);
    return is_due;
  });
  for (const Deferred& item : due) promised_ -= item.gives();
  return due;
}

void PlanDraft::hand_over(const ColumnSet& columns, PlanDraft& other) {
  for (const Deferred& item : take_deferred(columns)) other.defer(item);
}

void PlanDraft::supply(const ColumnSet& columns) {
  if (columns.intersects(promised_)) plan_ = attach(plan_, take_deferred(columns));
}

ColumnSet PlanDraft::keys(ExprList exprs) {
  ColumnSet columns;
  for (const Expr* expr : exprs) {
    require_comparable(builder_->exprs(), expr);
    columns.insert(column_for(expr));
  }
  supply(columns);
  return columns;
}

std::vector<SortKey> PlanDraft::order(std::span<const SortExpr> exprs) {
  std::vector<SortKey> order;
  ColumnSet columns;
  for (const auto& [expr, direction, nulls_first] : exprs) {
    require_comparable(builder_->exprs(), expr);
    const ColumnId column = column_for(expr);
    if (!columns.contains(column)) order.push_back({column, direction, nulls_first});
    columns.insert(column);
  }
  supply(columns);
  return order;
}

std::vector<AggregateCall> PlanDraft::calls(std::span<const AggregateDraft> drafts) {
  std::vector<AggregateCall> calls;
  for (const AggregateDraft& draft : drafts) {
    calls.push_back(draft.call);
    calls.back().order = builder_->arena().copy(order(draft.order));
    supply(columns_read(draft.call));
  }
  return calls;
}

void PlanDraft::add(LogicalOp op) {
  supply(columns_read(op));
  plan_ = builder_->make(std::move(op), {plan_});
}

void PlanDraft::filter(ExprList conditions) {
  ExprVector ready;
  ExprVector waiting;
  for (const Expr* const& condition : conditions) {
    for (const Expr* conjunct : conjuncts_of(condition)) {
      (conjunct->columns.intersects(promised_) ? waiting : ready).push_back(conjunct);
    }
  }
  for (const Expr* conjunct : waiting) {
    if (conjunct->columns.intersects(promised_)) {
      plan_ = builder_->filter(plan_, std::exchange(ready, {}));
      supply(conjunct->columns);
    }
    ready.push_back(conjunct);
  }
  plan_ = builder_->filter(plan_, ready);
}

void PlanDraft::distinct(const ColumnSet& columns) {
  for (const ColumnId column : columns)
    require_comparable(builder_->exprs(), builder_->exprs().column(column));
  add(Aggregate{.keys = columns});
}

void PlanDraft::windows(std::span<const WindowDraft> drafts) {
  std::vector<bool> placed(drafts.size());
  for (size_t first = 0; first < drafts.size(); ++first) {
    if (placed[first]) continue;
    const WindowDraft& lead = drafts[first];
    std::vector<WindowCall> calls;
    for (size_t i = first; i < drafts.size(); ++i) {
      if (drafts[i].partition != lead.partition || drafts[i].order != lead.order) continue;
      calls.push_back(drafts[i].call);
      placed[i] = true;
    }
    Arena& arena = builder_->arena();
    add(Window{keys(lead.partition), arena.copy(order(lead.order)), arena.copy(calls)});
  }
}

const Expr* PlanDraft::ranking(const WindowFunction& function, const ColumnSet& partition,
                               Order order) {
  const WindowCall call = builder_->window_call(function, {});
  add(Window{partition, builder_->arena().copy(order), builder_->arena().list({call})});
  return builder_->exprs().column(call.column);
}

void PlanDraft::first_of_each(const ColumnSet& partition, Order order) {
  std::vector<SortKey> within(order.begin(), order.end());
  std::erase_if(within, [&](SortKey key) { return partition.contains(key.column); });
  ExprFactory& exprs = builder_->exprs();
  const Expr* number = ranking(builtin::kRowNumber, partition, within);
  filter(std::array{
      exprs.compare(Comparison::Equal, number, exprs.literal(Value::integer(number->type, 1)))});
}

void PlanDraft::join_on(JoinKind kind, ExprList conditions) {
  const LogicalNode* left = plan_->left();
  const LogicalNode* right = plan_->right();
  if (kind == JoinKind::Inner && has_deferred()) {
    filter(conditions);
    return;
  }
  // A subquery in the conditions is attached to the side that it reads. Anything that must be
  // computed for each pair of rows makes the right side lateral, with the conditions inside it.
  std::vector<Deferred> of_pairs;
  ColumnSet paired;
  for (const Deferred& item : std::exchange(deferred_, {})) {
    const ColumnSet reads = item.reads();
    const bool reads_left = reads.intersects(left->columns);
    if (item.subquery == nullptr || reads.intersects(paired) ||
        (reads_left && reads.intersects(right->columns))) {
      of_pairs.push_back(item);
      paired |= item.gives();
    } else {
      const LogicalNode*& side = reads_left ? left : right;
      side = attach(side, {&item, 1});
    }
  }
  promised_ = {};
  if (of_pairs.empty()) {
    plan_ = builder_->join(kind, left, right, conditions);
    return;
  }
  const auto lateral = [&](JoinKind side_kind, const LogicalNode* first,
                           const LogicalNode* second) {
    return builder_->join(side_kind, first, builder_->filter(attach(second, of_pairs), conditions));
  };
  plan_ =
      kind == JoinKind::Full
          ? full_join_as_union(*builder_, lateral(JoinKind::Left, left, right),
                               lateral(JoinKind::Anti, right, left), left->columns | right->columns)
          : lateral(kind, left, right);
}

}  // namespace sextant::sql
