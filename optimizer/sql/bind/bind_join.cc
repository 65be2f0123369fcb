#include <absl/strings/ascii.h>

#include <algorithm>

#include "optimizer/catalog/near_miss.h"
#include "optimizer/functions/registry.h"
#include "optimizer/sql/bind/binder.h"

namespace sextant::sql {
namespace {

struct SharedColumn {
  NamedColumn left;
  NamedColumn right;
};

NamedColumn using_column(const Scope& side, const Identifier& name, std::string_view which) {
  if (const NamedColumn* column = find_named(side.columns, name)) return *column;
  NearMiss near_miss(name.text);
  for (const NamedColumn& column : side.columns) near_miss.consider(column.name);
  throw Error(ErrorCode::NotFound, absl::StrCat("the ", which, " side of the join has no column \"",
                                                name.text, "\"", near_miss.hint()));
}

std::vector<SharedColumn> shared_columns(const Source& source, const Scope& left,
                                         const Scope& right, const ast::JoinStep& step) {
  std::vector<SharedColumn> shared;
  const auto share = [&](const Identifier& name) {
    const SharedColumn pair{using_column(left, name, "left"), using_column(right, name, "right")};
    if (std::ranges::contains(shared, pair.left.name,
                              [](const SharedColumn& c) { return c.left.name; })) {
      reject("column \"", name.text, "\" is named twice in the join");
    }
    shared.push_back(pair);
  };
  for (const ast::Name& name : step.using_columns) source.locating(name.at, [&] { share(name); });
  if (!step.natural) return shared;
  for (const NamedColumn& column : left.columns) {
    const std::string folded = absl::AsciiStrToLower(column.name);
    if (find_named(right.columns, {folded}) != nullptr) share({folded});
  }
  return shared;
}

}  // namespace

Binder::From Binder::item_beside(From& left, const ast::FromItem& item, Block* outer,
                                 Block* lateral) {
  Block beside = open_block({left.plan, std::move(left.scope)}, lateral, {"FROM"});
  From right = from_item(item, outer, &beside);
  left.scope = std::move(beside.scope);
  return right;
}

Binder::From Binder::join_chain(const ast::JoinChain& chain, Block* outer, Block* lateral) {
  From left = from_item(*chain.first, outer, lateral);
  for (const ast::JoinStep& step : chain.steps) {
    const From right = item_beside(left, *step.right, outer, lateral);
    left = source_.locating(step.at, [&] {
      if ((step.swapped || step.kind == JoinKind::Full) &&
          right.plan->outer_columns.intersects(left.plan->columns)) {
        reject("the right side of a RIGHT or FULL join cannot read the left");
      }
      if (step.as_of) return join_as_of(std::move(left), right, step, outer);
      const bool by_name = step.natural || !step.using_columns.empty();
      return by_name ? join_using(std::move(left), right, step)
                     : join(std::move(left), right, step, outer);
    });
  }
  return left;
}

Binder::From Binder::join(From left, const From& right, const ast::JoinStep& step, Block* outer) {
  Scope kept;
  if (!emits_right(step.kind)) kept = step.swapped ? right.scope : left.scope;
  left.scope.append(right.scope);
  left.plan = step.swapped ? builder_.join(JoinKind::Inner, right.plan, left.plan)
                           : builder_.join(JoinKind::Inner, left.plan, right.plan);
  Block block = open_block(std::move(left), outer, {"ON"});
  const Expr* on = condition(step.on, block, {"ON"});
  // The plan for such a join pads rows with NULL literals, which would have no types in the
  // engine's SQL.
  if (step.kind == JoinKind::Full && block.draft.has_deferred())
    state_.context.keep_original("the condition of a FULL JOIN has a subquery");
  if (on != nullptr) block.draft.join_on(step.kind, {&on, 1});
  return {block.draft.plan(), emits_right(step.kind) ? std::move(block.scope) : std::move(kept)};
}

// An ASOF join matches each left row with the nearest of its matching right rows, as ordered by the
// one inequality in the condition. It is bound as an ordinary join that keeps the first match of
// each left row. An engine with its own ASOF join merges instead, which is faster than any such
// plan.
Binder::From Binder::join_as_of(From left, const From& right, const ast::JoinStep& step,
                                Block* outer) {
  if (step.on == nullptr || step.swapped ||
      (step.kind != JoinKind::Inner && step.kind != JoinKind::Left))
    source_.unsupported(step.at, "this kind of ASOF join");
  if (is_native() && std::ranges::contains(syntax_.clause_words, "asof"))
    state_.context.keep_original("it has an ASOF join");
  PlanDraft numbered(builder_, left.plan);
  const Expr* number = numbered.ranking(builtin::kRowNumber, {}, {});
  left.plan = numbered.plan();
  From joined = join(std::move(left), right, step, outer);

  const auto* top = joined.plan->as<Join>();
  std::vector<SortExpr> nearest_first;
  for (const Expr* condition : top != nullptr ? top->conditions : ExprList{}) {
    const bool is_less = condition->is(Comparison::Less) || condition->is(Comparison::LessOrEqual);
    if (!is_less && !condition->is(Comparison::Greater) &&
        !condition->is(Comparison::GreaterOrEqual))
      continue;
    const bool is_first = condition->args[0]->columns.intersects(right.plan->columns);
    nearest_first.push_back({condition->args[is_first ? 0 : 1],
                             is_first == is_less ? Direction::Descending : Direction::Ascending});
  }
  if (nearest_first.size() != 1) reject("an ASOF join needs exactly one inequality");
  PlanDraft draft(builder_, joined.plan);
  draft.first_of_each(number->columns, draft.order(nearest_first));
  joined.plan = draft.plan();
  return joined;
}

// Returns the value of a column that USING merges, in a native query.
const Expr* Binder::shared_value(const Expr* first, const Expr* second, JoinKind kind) {
  const bool is_converted =
      engine_->forms().using_unifies_types &&
      (first->type != second->type || first->engine_type != second->engine_type);
  // Unless both are integers, only the engine knows which side gives the value and which the type.
  if (is_converted && kind != JoinKind::Full &&
      !(first->type.is_integer() && second->type.is_integer())) {
    state_.context.keep_original("USING joins columns of different types");
  }
  return kind == JoinKind::Full || is_converted ? coercion_.coalesce({first, second}) : first;
}

// A column that USING merges appears once, with the value from the preserved side.
Binder::From Binder::join_using(From left, const From& right, const ast::JoinStep& step) {
  const std::vector<SharedColumn> shared = shared_columns(source_, left.scope, right.scope, step);
  for (const ast::Name& name : step.using_columns) builder_.facts().note_bare_name(name.text);
  if (step.natural) {
    note_all_columns(left.scope.ranges);
    note_all_columns(right.scope.ranges);
  }
  ExprVector conditions;
  for (const SharedColumn& pair : shared) {
    conditions.push_back(coercion_.compare(Comparison::Equal, exprs_.column(pair.left.id),
                                           exprs_.column(pair.right.id)));
  }
  const From& first = step.swapped ? right : left;
  const From& second = step.swapped ? left : right;
  PlanDraft draft(builder_, builder_.join(step.kind, first.plan, second.plan, conditions));
  if (!emits_right(step.kind)) return {draft.plan(), first.scope};

  std::vector<NamedColumn> columns;
  ColumnSet merged;
  for (size_t i = 0; i < shared.size(); ++i) {
    const ExprList sides = conditions[i]->args;
    const Expr* value = sides[step.swapped ? 1 : 0];
    if (is_native()) {
      const std::array own{exprs_.column(shared[i].left.id), exprs_.column(shared[i].right.id)};
      value = shared_value(own[step.swapped ? 1 : 0], own[step.swapped ? 0 : 1], step.kind);
    } else if (step.kind == JoinKind::Full) {
      value = exprs_.coalesce(sides);
    }
    columns.push_back({shared[i].left.name, draft.column_for(value, shared[i].left.name)});
    merged.insert(columns.back().id);
  }
  draft.supply(merged);

  const auto is_shared = [&](const NamedColumn& column) {
    const auto is = [&](const NamedColumn& other) {
      return other.id == column.id && other.name == column.name;
    };
    return std::ranges::any_of(
        shared, [&](const SharedColumn& pair) { return is(pair.left) || is(pair.right); });
  };
  if (syntax_.shared_column == Syntax::SharedColumn::InPlace) {
    const std::vector<NamedColumn> values = std::exchange(columns, left.scope.columns);
    for (size_t i = 0; i < shared.size(); ++i)
      columns[find_named(left.scope.columns, {shared[i].left.name, true}) -
              left.scope.columns.data()] = values[i];
  } else {
    std::ranges::remove_copy_if(left.scope.columns, std::back_inserter(columns), is_shared);
  }
  std::ranges::remove_copy_if(right.scope.columns, std::back_inserter(columns), is_shared);
  // In a right or full join, some engines may take the merged value from either side, or from a
  // table of an earlier USING.
  const bool is_chained = std::ranges::any_of(shared, [&](const SharedColumn& pair) {
    return state_.shared_columns.contains(pair.left.id);
  });
  if ((step.kind == JoinKind::Full || step.swapped) &&
      (syntax_.shared_column == Syntax::SharedColumn::Unsettled ||
       (syntax_.shared_column == Syntax::SharedColumn::InPlace && is_chained))) {
    state_.context.keep_original("it has USING in a right or full join");
  }
  state_.shared_columns |= merged;
  left.scope.append(right.scope);
  return {draft.plan(), {std::move(left.scope.ranges), std::move(columns)}};
}

}  // namespace sextant::sql
