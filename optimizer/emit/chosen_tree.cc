#include "optimizer/emit/chosen_tree.h"

#include <algorithm>
#include <vector>

#include "optimizer/catalog/statistics.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/physical_tools.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

std::optional<JoinSide> copied_input(const PlanNode* join) {
  const bool left_is_partitioned = is_partitioned(join->inputs[0]->locus.kind);
  if (left_is_partitioned == is_partitioned(join->inputs[1]->locus.kind)) return {};
  return left_is_partitioned ? JoinSide::Right : JoinSide::Left;
}

// Recovers the ORDER BY of a physical Limit, which relies on a sorted input rather than sorting. If
// it does not emit the sort keys, its own order is empty, and the only sign of them is that its
// input has extra columns.
Order order_taken_by_limit(const PlanNode* limit) {
  const bool ordered = !limit->order.empty() || limit->columns != limit->input()->columns;
  return ordered ? limit->input()->order : Order{};
}

struct FragmentLeaves {
  IncomingRows incoming;
  StoredRows stored;
};

class TreeBuilder {
 public:
  TreeBuilder(PlanBuilder& builder, ChosenTree& tree, const FragmentLeaves* leaves = nullptr)
      : builder_(builder), exprs_(builder.exprs()), tree_(tree), leaves_(leaves) {}

  const LogicalNode* convert(const PlanNode* node) {
    const LogicalNode* logical =
        std::visit([&](const auto& op) { return convert(node, op); }, node->op);
    return estimated(logical, node->rows);
  }

 private:
  // Records a node's row estimate, unless it has one. A sort or a motion converts to the same node
  // as its input, and must not overwrite the input's estimate.
  const LogicalNode* estimated(const LogicalNode* node, double rows) {
    tree_.rows.try_emplace(node, rows);
    return node;
  }

  // For the operators that both kinds of plan have.
  const LogicalNode* convert(const PlanNode* node, const auto& op) {
    NodeVector inputs;
    for (const PlanNode* input : node->inputs) inputs.push_back(convert(input));
    return builder_.make(op, inputs);
  }

  const LogicalNode* convert(const PlanNode* node, const Sort& /*op*/) {
    return convert(node->input());
  }
  const LogicalNode* convert(const PlanNode* node, const Motion& /*op*/) {
    return leaves_ != nullptr ? leaves_->incoming(node) : convert(node->input());
  }
  const LogicalNode* convert(const PlanNode* node, const CteScan& op) {
    return leaves_ != nullptr ? leaves_->incoming(node) : builder_.make(op);
  }
  const LogicalNode* convert(const PlanNode* node, const Spool& /*op*/) {
    return convert(node->input());
  }

  const LogicalNode* convert(const PlanNode* node, const TableScan& scan) {
    return filtered_scan(node, scan.source, scan.filters);
  }

  const LogicalNode* convert(const PlanNode* node, const IndexScan& scan) {
    ExprVector conditions;
    const auto restrict_key = [&](size_t position, Comparison op, const Expr* value) {
      if (value == nullptr) return;
      const Expr* key = scan.expressions.empty()
                            ? exprs_.column(scan.source.column(scan.index->columns[position]))
                            : scan.expressions[position];
      conditions.push_back(exprs_.compare(op, key, value));
    };
    const size_t ranged = scan.equal.size();
    for (size_t i = 0; i < ranged; ++i) restrict_key(i, Comparison::Equal, scan.equal[i]);
    restrict_key(ranged, scan.lower.inclusive ? Comparison::GreaterOrEqual : Comparison::Greater,
                 scan.lower.value);
    restrict_key(ranged, scan.upper.inclusive ? Comparison::LessOrEqual : Comparison::Less,
                 scan.upper.value);
    conditions.insert(conditions.end(), scan.filters.begin(), scan.filters.end());
    return filtered_scan(node, scan.source, conditions);
  }

  const LogicalNode* convert(const PlanNode* node, const PhysicalJoin& join) {
    ExprVector conditions;
    for (const JoinKey& key : join.keys) {
      conditions.push_back(exprs_.compare(
          key.nulls_match ? Comparison::NotDistinct : Comparison::Equal, key.left, key.right));
    }
    const Expr* test = join.test;
    if (join.null_aware) {
      test = conditions.back();
      conditions.pop_back();
    }
    conditions.insert(conditions.end(), join.residual.begin(), join.residual.end());
    const LogicalNode* left = convert(node->inputs[0]);
    const LogicalNode* right = convert(node->inputs[1]);
    const LogicalNode* joined = builder_.join(join.kind, left, right, conditions, test, join.mark);
    JoinChoice& choice = tree_.joins[joined] = {.method = join.method, .build = join.build};
    if (leaves_ == nullptr) choice.copied = copied_input(node);
    return joined;
  }

  const LogicalNode* convert(const PlanNode* node, const LookupJoin& join) {
    ExprVector conditions;
    ColumnSet probed;
    for (size_t i = 0; i < join.probe.size(); ++i) {
      const ColumnId key = join.source.column(join.index->columns[i]);
      probed.insert(key);
      conditions.push_back(exprs_.compare(Comparison::Equal, join.probe[i], exprs_.column(key)));
    }
    conditions.insert(conditions.end(), join.residual.begin(), join.residual.end());
    const LogicalNode* left = convert(node->input());
    const LogicalNode* right = filtered_scan(node, join.source, join.filters);
    if (join.aggregates) {
      right = estimated(builder_.aggregate(right, std::move(probed), join.calls), node->rows);
    }
    const LogicalNode* joined = builder_.join(join.kind, left, right, conditions);
    tree_.joins[joined] = {.method = JoinMethod::NestedLoop, .lookup = true};
    return joined;
  }

  const LogicalNode* convert(const PlanNode* node, const PhysicalAggregate& op) {
    if (leaves_ != nullptr || op.phase != AggregatePhase::Final) return convert(node, op.aggregate);
    const PlanNode* partial = node->input();
    while (partial->as<Motion>() != nullptr || partial->as<Sort>() != nullptr) {
      partial = partial->input();
    }
    const auto* first = partial->as<PhysicalAggregate>();
    if (first == nullptr || first->phase != AggregatePhase::Partial) {
      throw Error(ErrorCode::Internal, "a final aggregate does not follow its partial one");
    }
    Aggregate whole = first->aggregate;
    std::vector<AggregateCall> calls(whole.calls.begin(), whole.calls.end());
    for (size_t i = 0; i < calls.size(); ++i) calls[i].column = op.aggregate.calls[i].column;
    whole.calls = builder_.arena().copy(calls);
    return convert(partial, whole);
  }

  const LogicalNode* convert(const PlanNode* node, const TopK& op) { return limit(node, op.limit); }

  const LogicalNode* convert(const PlanNode* node, const Limit& op) {
    return limit(node, {op.count, op.offset, order_taken_by_limit(node)});
  }

  // A per-segment limit only reduces the rows sent to the final limit above it, so it is dropped
  // when the whole plan is converted.
  const LogicalNode* limit(const PlanNode* node, const Limit& op) {
    const LogicalNode* input = convert(node->input());
    return leaves_ == nullptr && is_partitioned(node->locus.kind) ? input
                                                                  : builder_.make(op, {input});
  }

  const LogicalNode* filtered_scan(const PlanNode* node, const TableRef& source, ExprList filters) {
    const ColumnSet columns = (node->columns | columns_named(node->op)) & source.all_columns();
    const TableStatistics* statistics = source.table->statistics.get();
    const bool is_whole = filters.empty() && node->inputs.empty();
    const TableRef read = leaves_ != nullptr ? leaves_->stored(source, columns, filters) : source;
    const LogicalNode* scan =
        estimated(builder_.make(Scan{read, columns}),
                  is_whole ? node->rows : stored_rows(statistics, node->rows));
    return estimated(builder_.filter(scan, filters), node->rows);
  }

  static double stored_rows(const TableStatistics* statistics, double at_least) {
    return statistics != nullptr ? std::max(statistics->rows.value_or(0), at_least) : at_least;
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  ChosenTree& tree_;
  const FragmentLeaves* leaves_;  // null if the whole plan is converted
};

}  // namespace

ChosenTree chosen_tree(PlanBuilder& builder, const PhysicalPlan& plan) {
  ChosenTree tree{.query = {.result = plan.result, .order = plan.order}};
  TreeBuilder converter(builder, tree);
  for (const Fragment& fragment : plan.fragments) {
    const auto* spool = fragment.root->as<Spool>();
    if (spool == nullptr) continue;
    if (tree.query.ctes.size() <= spool->cte) tree.query.ctes.resize(spool->cte + 1);
    tree.query.ctes[spool->cte] = {spool->name, converter.convert(fragment.root), true};
  }
  tree.query.root = converter.convert(plan.root());
  return tree;
}

ChosenTree chosen_tree(PlanBuilder& builder, const Fragment& fragment, IncomingRows incoming,
                       StoredRows stored) {
  ChosenTree tree;
  const FragmentLeaves leaves{incoming, stored};
  tree.query.root = TreeBuilder(builder, tree, &leaves).convert(fragment.root);
  return tree;
}

}  // namespace sextant
