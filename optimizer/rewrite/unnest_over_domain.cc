// Unnests any correlated subquery (Neumann and Kemper, "Unnesting Arbitrary Queries"). The domain
// is the set of distinct values of the outer columns, and a run is the subquery's evaluation for
// one of them. The dependent join with the domain is pushed down through the subquery. Each
// operator that it passes keeps the runs apart by the domain's columns: a grouping, for example,
// adds them to its keys. Where nothing below is correlated, the join becomes a plain cross product.
//
// A subquery with a volatile call must run once for each outer row, not for each distinct value. So
// must one that can tell equal values apart: the intervals of 1 month and 30 days are equal, but
// day + span differs for them. In both cases outer rows with equal values are numbered, and the
// number becomes a column of the domain.
//
//   Before: SELECT (SELECT max(x) FROM b WHERE b.k < a.k) FROM a
//   After:  SELECT m FROM a LEFT JOIN (
//             SELECT d.k, max(x) AS m FROM (SELECT DISTINCT k FROM a) d JOIN b ON b.k < d.k
//             GROUP BY d.k) s ON s.k IS NOT DISTINCT FROM a.k

#include <algorithm>
#include <vector>

#include "optimizer/functions/registry.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/plan_copy.h"
#include "optimizer/ir/properties.h"
#include "optimizer/rewrite/subquery_effects.h"
#include "optimizer/rewrite/unnesting.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

// All the runs of a subtree in one relation. `domain[i]` holds the i-th outer column's value.
struct Runs {
  const LogicalNode* node = nullptr;
  std::vector<ColumnId> domain;
};

class DomainPusher {
 public:
  // `outer_rows` is copied wherever the domain is needed, so it must give the same rows every time.
  DomainPusher(PlanBuilder& builder, std::vector<ColumnId> outer, ColumnSet non_null,
               const LogicalNode* outer_rows)
      : builder_(builder),
        exprs_(builder.exprs()),
        outer_(std::move(outer)),
        outer_set_(outer_),
        non_null_(std::move(non_null)),
        outer_rows_(outer_rows) {}

  Runs push(const LogicalNode* node) {
    if (differs_between_runs(node))
      return std::visit([&](const auto& op) { return push(node, op); }, node->op);
    Runs runs = domain();
    runs.node = builder_.join(JoinKind::Inner, runs.node, node);
    return runs;
  }

  // Returns equalities between the domain columns `a` and `b`, which hold if two rows belong to the
  // same run, followed by `conditions`.
  ExprVector same_run(ColumnList a, ColumnList b, ExprList conditions = {}) {
    ExprVector all;
    for (size_t i = 0; i < outer_.size(); ++i) {
      const auto op = non_null_.contains(outer_[i]) ? Comparison::Equal : Comparison::NotDistinct;
      all.push_back(exprs_.compare(op, exprs_.column(a[i]), exprs_.column(b[i])));
    }
    all.insert(all.end(), conditions.begin(), conditions.end());
    return all;
  }

 private:
  bool differs_between_runs(const LogicalNode* node) const {
    return node->outer_columns.intersects(outer_set_) || draws_in_each_run(node);
  }

  // Whether the node joins a nested subquery that is correlated and can fail. That subquery must
  // not be evaluated for a run in which the join's left input is empty, as it could raise an error
  // that the query avoids. So the join is made a dependent one: the subquery reads the domain's
  // columns from the left rows, and a later pass unnests it.
  bool waits_for_left_rows(const LogicalNode* join) const {
    return joins_expression_subquery(join) && join->right()->outer_columns.intersects(outer_set_) &&
           !draws_in_each_run(join->right()) && can_fail(builder_, join->right());
  }

  std::vector<ColumnId> fresh_domain_columns() {
    std::vector<ColumnId> columns;
    for (const ColumnId column : outer_) columns.push_back(builder_.twin(column));
    return columns;
  }

  Runs domain() {
    Substitution renamed(exprs_);
    const LogicalNode* rows = copy_subtree(builder_, outer_rows_, renamed);
    std::vector<ColumnId> columns = outer_;
    for (ColumnId& column : columns) column = renamed(column);
    return {builder_.aggregate(rows, ColumnSet(columns)), columns};
  }

  // The operator, reading the domain in place of the outer columns.
  template <typename Op>
  Op within(const Runs& runs, const Op& op) {
    const Substitution local(exprs_, outer_, runs.domain);
    return std::get<Op>(map_exprs(builder_.arena(), op, local).value_or(op));
  }

  // Scans are never correlated, and the binder refuses a Recursion that is.
  static Runs push(const LogicalNode* /*node*/, const auto& /*op*/) {
    throw Error(ErrorCode::Internal, "a scan or a recursion reads an outer column");
  }

  Runs push(const LogicalNode* node, const Series& series) {
    Runs runs = node->inputs.empty() ? domain() : push(node->input());
    runs.node = builder_.make(within(runs, series), {runs.node});
    return runs;
  }

  Runs push(const LogicalNode* node, const TableFunction& function) {
    Runs runs = node->inputs.empty() ? domain() : push(node->input());
    runs.node = builder_.make(within(runs, function), {runs.node});
    return runs;
  }

  Runs push(const LogicalNode* /*node*/, const Values& values) {
    std::vector<Runs> rows;
    std::vector<ColumnList> sources;
    for (size_t row = 0; row < values.row_count; ++row) {
      Runs& runs = rows.emplace_back(domain());
      const Substitution local(exprs_, outer_, runs.domain);
      std::vector<Assignment> cells;
      for (const Expr* cell :
           values.cells.subspan(row * values.columns.size(), values.columns.size())) {
        cells.push_back(builder_.assign(local(cell)));
      }
      runs.node = builder_.extend(runs.node, cells);
      sources.push_back(builder_.arena().copy(cells | std::views::transform(&Assignment::column)));
    }
    return unite(rows, {values.columns, sources});
  }

  Runs push(const LogicalNode* node, const UnionAll& union_all) {
    std::vector<Runs> inputs;
    for (const LogicalNode* input : node->inputs) inputs.push_back(push(input));
    return unite(inputs, union_all);
  }

  Runs unite(std::span<const Runs> inputs, const UnionAll& union_all) {
    Arena& arena = builder_.arena();
    const auto followed_by = [&](ColumnList first, ColumnList second) {
      std::vector<ColumnId> both(first.begin(), first.end());
      both.insert(both.end(), second.begin(), second.end());
      return arena.copy(both);
    };
    NodeVector nodes;
    std::vector<ColumnList> sources;
    for (const Runs& input : inputs) {
      sources.push_back(followed_by(union_all.sources[nodes.size()], input.domain));
      nodes.push_back(input.node);
    }
    std::vector<ColumnId> columns = fresh_domain_columns();
    const UnionAll united{followed_by(union_all.columns, columns), arena.copy(sources)};
    return {builder_.make(united, nodes), std::move(columns)};
  }

  Runs push(const LogicalNode* node, const Filter& filter) {
    Runs runs = push(node->input());
    runs.node = builder_.filter(runs.node, within(runs, filter).conjuncts);
    return runs;
  }

  Runs push(const LogicalNode* node, const Project& project) {
    Runs runs = push(node->input());
    runs.node = builder_.project(runs.node, project.kept | ColumnSet(runs.domain),
                                 within(runs, project).computed);
    return runs;
  }

  Runs push(const LogicalNode* node, const Window& window) {
    Runs runs = push(node->input());
    Window local = within(runs, window);
    local.partition |= ColumnSet(runs.domain);
    runs.node = builder_.make(std::move(local), {runs.node});
    return runs;
  }

  // A limit applies to each run by itself, so it becomes a filter on row_number() OVER (PARTITION
  // BY the domain). The coalesces make a NULL count or offset mean none.
  Runs push(const LogicalNode* node, const Limit& limit) {
    Runs runs = push(node->input());
    const Limit local = within(runs, limit);
    const WindowCall number = builder_.window_call(builtin::kRowNumber, {});
    const Window numbering{ColumnSet(runs.domain), limit.order, builder_.arena().list({number})};

    const Expr* position = exprs_.column(number.column);
    ExprVector conditions;
    if (local.offset != nullptr) {
      const Expr* zero = exprs_.literal(Value::integer(kInt64, 0));
      position = exprs_.call(builtin::kSubtract,
                             {position, exprs_.coalesce(std::array{local.offset, zero})});
      conditions.push_back(exprs_.compare(Comparison::Greater, position, zero));
    }
    if (local.count != nullptr) {
      const Expr* count = literal_count(local.count)
                              ? local.count
                              : exprs_.coalesce(std::array{local.count, position});
      conditions.push_back(exprs_.compare(Comparison::LessOrEqual, position, count));
    }
    runs.node = builder_.filter(builder_.make(numbering, {runs.node}), conditions);
    return runs;
  }

  Runs push(const LogicalNode* node, const Aggregate& aggregate) {
    Runs runs = push(node->input());
    Aggregate local = within(runs, aggregate);
    if (std::ranges::any_of(aggregate.grouping_sets, &ColumnSet::empty))
      return group_with_totals(runs, std::move(local));
    if (!aggregate.grouping_sets.empty()) return group_by_sets(runs, std::move(local));
    const ColumnSet keys = local.keys | ColumnSet(runs.domain);
    if (!aggregate.keys.empty()) {
      runs.node = builder_.aggregate(runs.node, keys, local.calls);
      return runs;
    }
    // Without keys, a run that has no rows still gives one, in which a count is 0. A left join from
    // the domain brings those runs back.
    const OuterJoinedCalls outer_joined(builder_, local.calls);
    Runs every = domain();
    every.node =
        builder_.extend(builder_.join(JoinKind::Left, every.node,
                                      builder_.aggregate(runs.node, keys, outer_joined.calls),
                                      same_run(every.domain, runs.domain)),
                        outer_joined.repairs);
    return every;
  }

  // An empty grouping set, such as the grand total of a ROLLUP, gives a row even for a run without
  // input. A left join from the domain gives each such run a row of NULLs. The calls ignore that
  // row, and the groups that it makes in the other sets are filtered out.
  Runs group_with_totals(const Runs& runs, Aggregate aggregate) {
    const Assignment marker = builder_.assign(exprs_.boolean(true));
    const Expr* is_real = exprs_.column(marker.column);
    Runs every = domain();
    every.node = builder_.join(JoinKind::Left, every.node, builder_.extend(runs.node, {&marker, 1}),
                               same_run(every.domain, runs.domain));

    std::vector<AggregateCall> calls(aggregate.calls.begin(), aggregate.calls.end());
    for (AggregateCall& call : calls) {
      call.filter = call.filter == nullptr
                        ? is_real
                        : exprs_.case_when(std::array{is_real, call.filter, exprs_.boolean(false)});
    }
    calls.push_back(builder_.aggregate_call(builtin::kAnyValue, {&is_real, 1}));
    aggregate.calls = builder_.arena().copy(calls);
    ExprVector kept{exprs_.column(calls.back().column)};
    for (int64_t i = 0; const ColumnSet& set : aggregate.grouping_sets) {
      const Expr* number = exprs_.literal(Value::integer(kInt32, i++));
      if (set.empty())
        kept.push_back(
            exprs_.compare(Comparison::Equal, exprs_.column(aggregate.set_index), number));
    }
    Runs groups = group_by_sets(every, std::move(aggregate));
    groups.node = builder_.filter(groups.node, std::array{exprs_.disjunction(kept)});
    return groups;
  }

  Runs group_by_sets(const Runs& runs, Aggregate aggregate) {
    std::vector<ColumnId> columns = fresh_domain_columns();
    Substitution output_of(exprs_, runs.domain, columns);
    for (size_t i = 0; const ColumnId key : aggregate.keys)
      output_of.add(key, aggregate.key_outputs[i++]);

    const ColumnSet added(runs.domain);
    aggregate.keys |= added;
    std::vector<ColumnSet> sets;
    for (const ColumnSet& set : aggregate.grouping_sets) sets.push_back(set | added);
    std::vector<ColumnId> outputs;
    for (const ColumnId key : aggregate.keys) outputs.push_back(output_of(key));
    aggregate.grouping_sets = builder_.arena().copy(sets);
    aggregate.key_outputs = builder_.arena().copy(outputs);
    return {builder_.make(std::move(aggregate), {runs.node}), std::move(columns)};
  }

  Runs push(const LogicalNode* node, const Join& join) {
    const bool dependent = is_dependent_join(node) || waits_for_left_rows(node);
    if (join.kind == JoinKind::Inner && !dependent && !differs_between_runs(node->left())) {
      Runs runs = push(node->right());
      runs.node = builder_.make(within(runs, join), {node->left(), runs.node});
      return runs;
    }
    Runs runs = push(node->left());
    const Join local = within(runs, join);
    const bool shares_right = runs_subquery_once(node) || !differs_between_runs(node->right());
    if (dependent || (join.kind != JoinKind::Full && shares_right)) {
      // The right input needs no domain of its own. If it reads outer columns, it now takes them
      // from the left rows, and the join is a dependent one for a later pass to unnest.
      const Substitution from_left(exprs_, outer_, runs.domain);
      const LogicalNode* right = map_bottom_up(
          builder_, node->right(),
          [&](const LogicalNode* below) { return map_exprs(builder_, below, from_left); });
      runs.node = builder_.make(local, {runs.node, right});
      return runs;
    }
    const Runs right = push(node->right());
    runs.node =
        builder_.join(join.kind, runs.node, right.node,
                      same_run(runs.domain, right.domain, local.conditions), local.test, join.mark);
    if (join.kind != JoinKind::Full) return runs;

    // A full join may pad either side with NULLs, so the domain's values come from the other.
    std::vector<Assignment> either;
    for (size_t i = 0; i < outer_.size(); ++i) {
      either.push_back(builder_.assign(exprs_.coalesce(
          std::array{exprs_.column(runs.domain[i]), exprs_.column(right.domain[i])})));
      runs.domain[i] = either.back().column;
    }
    runs.node = builder_.extend(runs.node, either);
    return runs;
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  std::vector<ColumnId> outer_;
  ColumnSet outer_set_;
  ColumnSet non_null_;
  const LogicalNode* outer_rows_;
};

// Whether the expression may give different results for equal values of the columns. Within a
// comparison, arithmetic on floats does not: 0 * 2 and -0 * 2 are equal.
bool tells_equals_apart(const Expr* expr, const ColumnSet& columns, bool is_compared) {
  if (!expr->columns.intersects(columns)) return false;
  if (expr->is_column()) return !is_compared;
  const bool compares = expr->kind == ExprKind::Compare || expr->kind == ExprKind::InList ||
                        expr->kind == ExprKind::IsNull;
  const bool is_arithmetic =
      expr->type.is_float() &&
      (expr->kind == ExprKind::Cast || expr->function == &builtin::kAdd ||
       expr->function == &builtin::kSubtract || expr->function == &builtin::kMultiply);
  return std::ranges::any_of(expr->args, [&](const Expr* arg) {
    return tells_equals_apart(arg, columns, compares || (is_compared && is_arithmetic));
  });
}

// Whether the subquery may give different results for equal values of the outer columns. It is
// false for a native query, which runs as written where this matters: see unnest_subqueries.cc.
bool tells_equals_apart(ExprFactory& exprs, const LogicalNode* subquery, const ColumnSet& outer) {
  ColumnSet varying;
  for (const ColumnId column : outer) {
    const DataType type = exprs.column(column)->type;
    if (type.is_float() || type == kInterval) varying.insert(column);
  }
  if (varying.empty() || exprs.is_native()) return false;
  bool tells = false;
  for_each_node(subquery, [&](const LogicalNode* node) {
    for_each_expr(node->op, [&](const Expr* expr) {
      tells = tells || tells_equals_apart(expr, varying, /*is_compared=*/false);
    });
  });
  return tells;
}

}  // namespace

const LogicalNode* unnest_over_domain(PlanBuilder& builder, const LogicalNode* node,
                                      LogicalQuery& query) {
  const auto& join = *node->as<Join>();
  const LogicalNode* left = node->left();
  const ColumnSet read = node->right()->outer_columns & left->columns;
  std::vector<ColumnId> outer(read.begin(), read.end());
  const Properties facts(builder, left);
  ColumnSet non_null = facts.non_null_among(read);
  if (!left->outer_columns.empty() && !is_repeatable(builder.exprs(), left)) {
    throw Error(ErrorCode::Unimplemented,
                "in a recursive step, this subquery cannot follow a limit, a window or a volatile "
                "function");
  }
  const bool runs_for_each_row =
      draws_in_each_run(node->right()) || tells_equals_apart(builder.exprs(), node->right(), read);
  if (runs_for_each_row && !facts.is_unique_on(read)) {
    // In a recursive step this window is copied, not shared. The copies may number equal rows in
    // another order, but they all give the same domain.
    const WindowCall number = builder.window_call(builtin::kRowNumber, {});
    left = builder.make(Window{read, {}, builder.arena().list({number})}, {left});
    outer.push_back(number.column);
    non_null.insert(number.column);
  }
  if (left->outer_columns.empty()) left = share_subtree(builder, query, left, "outer");
  DomainPusher pusher(builder, outer, non_null, left);
  const Runs runs = pusher.push(node->right());
  return builder.join(join.kind, left, runs.node,
                      pusher.same_run(outer, runs.domain, join.conditions), join.test, join.mark);
}

}  // namespace sextant
