// Computes each different aggregate once, in its plainest form. An avg becomes a sum and a count,
// which other calls can share and which can run in two phases. The count of a value that is never
// NULL becomes count(*). A DISTINCT that makes no difference is dropped.
//
//   Before: SELECT avg(x), sum(x), count(id), max(DISTINCT x) FROM t
//   After:  SELECT s / n, s, c, m
//           FROM (SELECT sum(x) AS s, count(x) AS n, count(*) AS c, max(x) AS m FROM t)

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <vector>

#include "optimizer/functions/registry.h"
#include "optimizer/ir/nullability.h"
#include "optimizer/ir/properties.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"
#include "optimizer/types/decimal.h"

namespace sextant {
namespace {

class AggregateSimplifier {
 public:
  AggregateSimplifier(PlanBuilder& builder, const LogicalNode* node)
      : builder_(builder), exprs_(builder.exprs()), node_(node) {}

  const LogicalNode* simplify() {
    Aggregate aggregate = *node_->as<Aggregate>();
    std::vector<Assignment> derived;
    for (const AggregateCall& call : aggregate.calls) {
      // An engine's own avg is not split, since its sum divided by its count may have other digits.
      if (call.function->trait == AggregateTrait::Average && call.function->native == nullptr) {
        const Expr* sum = add_part(call, builtin::kSum);
        if (sum->type.is_integer()) sum = exprs_.cast(sum, as_decimal(sum->type));
        const Expr* quotient =
            exprs_.call(builtin::kDivide, {sum, add_part(call, builtin::kCount)});
        derived.push_back({call.column, exprs_.cast(quotient, exprs_.info(call.column).type)});
      } else if (const ColumnId result = add(call); result != call.column) {
        derived.push_back({call.column, exprs_.column(result)});
      }
    }
    if (!changed_ && derived.empty()) return node_;
    aggregate.calls = builder_.arena().copy(calls_);
    return builder_.extend(builder_.make(std::move(aggregate), node_->inputs), derived);
  }

 private:
  const Expr* add_part(const AggregateCall& average, const AggregateFunction& function) {
    AggregateCall part = builder_.aggregate_call(function, average.args);
    part.distinct = average.distinct;
    part.filter = average.filter;
    return exprs_.column(add(part));
  }

  // Gives the column that holds the call's result.
  ColumnId add(AggregateCall call) {
    if (call.distinct && call.function->ignores_duplicates) {
      call.distinct = false;
      changed_ = true;
    }
    if (call.function == &builtin::kCount && !call.distinct && !call.args.empty() &&
        Properties(builder_, node_->input()).is_never_null(call.args[0])) {
      call.args = {};
      changed_ = true;
    }
    if (call.order.empty() && call.args.size() <= 1) {
      const Expr* arg = call.args.empty() ? nullptr : call.args[0];
      const auto [found, is_new] =
          results_.try_emplace({call.function, arg, call.filter, call.distinct}, call.column);
      if (!is_new) return found->second;
    }
    calls_.push_back(call);
    return call.column;
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  const LogicalNode* node_;
  std::vector<AggregateCall> calls_;
  absl::flat_hash_map<std::tuple<const AggregateFunction*, const Expr*, const Expr*, bool>,
                      ColumnId>
      results_;
  bool changed_ = false;
};

}  // namespace

void simplify_aggregates(PlanContext& context, LogicalQuery& query) {
  map_nodes(context.builder, query, [&](const LogicalNode* node) {
    if (node->as<Aggregate>() == nullptr) return node;
    return AggregateSimplifier(context.builder, node).simplify();
  });
}

}  // namespace sextant
