#include "optimizer/build/repeated_operands.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <vector>

#include "optimizer/build/plan_draft.h"
#include "optimizer/ir/guards.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/types/error.h"

namespace sextant::sql {
namespace {

// An expression is left alone while its tree has at most this many terms, plus a few for each
// operand that was written.
constexpr size_t kFreeTerms = 1024;
constexpr size_t kTermsPerOperand = 4;
// In a larger expression, an operand gets a column if it has more than kMaxRepeatedSize terms and
// its repeats add more than kMaxAddedTerms.
constexpr size_t kMaxRepeatedSize = 16;
constexpr size_t kMaxAddedTerms = 128;

// Counts how often each subexpression of a root is used as an argument. A shared subexpression's
// own arguments are counted only once.
class OperandUses {
 public:
  explicit OperandUses(const Expr* root) { count(root); }

  size_t total() const { return total_; }
  size_t of(const Expr* operand) const { return uses_.at(operand); }

 private:
  void count(const Expr* expr) {
    ++total_;
    if (++uses_[expr] > 1) return;
    for (const Expr* arg : expr->args) count(arg);
  }

  absl::flat_hash_map<const Expr*, size_t> uses_;
  size_t total_ = 0;
};

bool multiplies_operands(const Expr* expr) {
  const auto outgrows = [&](size_t operands) {
    return expr->size > kFreeTerms + (kTermsPerOperand * operands);
  };
  // The number of direct arguments often settles it without a count of uses, as for a long IN list.
  return expr->size > kMaxExprSize ||
         (outgrows(expr->args.size()) && outgrows(OperandUses(expr).total()));
}

// Takes the repeated operands out of one expression.
class OperandNamer {
 public:
  OperandNamer(PlanBuilder& builder, const Expr* root)
      : builder_(builder), exprs_(builder.exprs()), uses_(root), root_(rewritten(root)) {}

  const Expr* root() const { return root_; }

  // Returns the operands' assignments, each after those that it reads. `guard` holds the conditions
  // under which the root is evaluated.
  std::vector<Assignment> assignments(ExprList guard) {
    ColumnSet undefined;
    for (const Assignment& operand : named_) undefined.insert(operand.column);
    ColumnGuards reached(exprs_, undefined);
    reached.read(root_, guard);
    undefined = {};
    std::vector<Assignment> operands = named_;
    for (auto& [column, expr] : std::views::reverse(operands)) {
      undefined.insert(column);
      const ExprVector own = weakened(reached.guard_of({column}), [&](const Expr* condition) {
        return condition->columns.intersects(undefined) ? nullptr : condition;
      });
      if (expr->can_fail) {
        expr = guarded(exprs_, own, expr);
        reached.read(expr);
      } else {
        reached.read(expr, own);
      }
    }
    return operands;
  }

 private:
  const Expr* rewritten(const Expr* expr) {
    if (expr->args.empty()) return expr;
    if (const auto found = results_.find(expr); found != results_.end()) return found->second;
    const Expr* result = map_args(exprs_, expr, [this](const Expr* arg) { return rewritten(arg); });
    if (result->size > kMaxRepeatedSize && (uses_.of(expr) - 1) * result->size > kMaxAddedTerms)
      result = exprs_.column(named_.emplace_back(builder_.assign(result, "operand")).column);
    results_.emplace(expr, result);
    return result;
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  OperandUses uses_;
  absl::flat_hash_map<const Expr*, const Expr*> results_;
  std::vector<Assignment> named_;
  const Expr* root_;
};

// The input of a join that has all the columns and is never padded with NULLs, if there is one.
std::optional<size_t> input_with(const LogicalNode* node, const ColumnSet& columns) {
  const auto* join = node->as<Join>();
  if (join == nullptr || join->kind == JoinKind::Full || columns.empty()) return {};
  if (node->left()->columns.contains(columns)) return 0;
  if (join->kind == JoinKind::Inner && node->right()->columns.contains(columns)) return 1;
  return {};
}

// Gives columns to the repeated operands in the conditions of a filter or a join. Each is computed
// below all the joins that it does not need, so that its condition can still filter a table or be a
// join key.
class ConditionNamer {
 public:
  ConditionNamer(PlanBuilder& builder, LogicalInputs inputs, ExprList conditions)
      : builder_(builder),
        inputs_(inputs.begin(), inputs.end()),
        conditions_(conditions.begin(), conditions.end()) {
    for (; current_ < conditions_.size(); ++current_)
      conditions_[current_] = named(conditions_[current_]);
  }

  // Handles each side of a comparison separately. An expression that reads both inputs of a join
  // stays as it is.
  const Expr* named(const Expr* expr) {
    if (expr == nullptr || !multiplies_operands(expr)) return expr;
    ExprFactory& exprs = builder_.exprs();
    if (expr->kind == ExprKind::Compare)
      return map_args(exprs, expr, [this](const Expr* side) { return named_whole(side); });
    const bool compares_rows = current_ == conditions_.size() &&
                               (expr->kind == ExprKind::And || expr->kind == ExprKind::Or);
    if (compares_rows)
      return map_args(exprs, expr, [this](const Expr* term) { return named(term); });
    return named_whole(expr);
  }

  LogicalInputs inputs() const { return inputs_; }
  ExprList conditions() const { return conditions_; }

 private:
  const Expr* named_whole(const Expr* expr) {
    const std::optional<size_t> input = input_for(expr->columns);
    if (input && multiplies_operands(expr)) inputs_[*input] = with_operands(inputs_[*input], expr);
    return expr;
  }

  std::optional<size_t> input_for(const ColumnSet& columns) const {
    if (!columns.intersects(inputs_.back()->columns) || inputs_.size() == 1) return 0;
    if (!columns.intersects(inputs_.front()->columns)) return 1;
    return {};
  }

  // Returns `node` with the repeated operands of `expr` computed in it, and rewrites `expr` to read
  // their columns.
  const LogicalNode* with_operands(const LogicalNode* node, const Expr*& expr) {
    if (const std::optional<size_t> input = input_with(node, expr->columns)) {
      NodeVector inputs(node->inputs.begin(), node->inputs.end());
      inputs[*input] = with_operands(inputs[*input], expr);
      return builder_.with_inputs(node, inputs);
    }
    OperandNamer namer(builder_, expr);
    expr = namer.root();
    PlanDraft draft(builder_, node);
    for (const Assignment& operand : namer.assignments(guard_within(node))) draft.assign(operand);
    draft.supply(expr->columns);
    return draft.plan();
  }

  // The other conditions on the node's rows that the current one may rely on.
  ExprVector guard_within(const LogicalNode* node) const {
    ExprVector guard;
    for (size_t i = 0; i < conditions_.size(); ++i) {
      const Expr* other = conditions_[i];
      if (i != current_ && (i < current_ || !other->can_fail) && !multiplies_operands(other) &&
          node->columns.contains(other->columns)) {
        guard.push_back(other);
      }
    }
    return guard;
  }

  PlanBuilder& builder_;
  NodeVector inputs_;
  ExprVector conditions_;
  size_t current_ = 0;
};

// Rebuilds one operator over the columns of its repeated operands.
class OperatorRebuilder {
 public:
  OperatorRebuilder(PlanBuilder& builder, const LogicalNode* node)
      : builder_(builder),
        exprs_(builder.exprs()),
        node_(node),
        draft_(builder, node->inputs.empty() ? builder.single_row() : node->input()) {}

  const LogicalNode* rebuild() {
    std::visit([this](const auto& op) { add(op); }, node_->op);
    return draft_.plan();
  }

 private:
  const Expr* named(const Expr* expr, ExprList guard = {}) {
    if (!multiplies_operands(expr)) return expr;
    OperandNamer namer(builder_, expr);
    for (const Assignment& operand : namer.assignments(guard)) draft_.assign(operand);
    return namer.root();
  }

  // This overload serves Project and Series.
  void add(const auto& /*op*/) {
    const auto name = [this](const Expr* expr) { return named(expr); };
    draft_.add(map_exprs(builder_.arena(), node_->op, name).value_or(node_->op));
  }

  // A limit is left alone, because its counts must stay constants.
  void add(const Limit& /*limit*/) { draft_.restart(node_); }

  void add(const Filter& filter) {
    const ConditionNamer namer(builder_, node_->inputs, filter.conjuncts);
    draft_.restart(builder_.filter(namer.inputs().front(), namer.conditions()));
  }

  void add(const Join& join) {
    ConditionNamer namer(builder_, node_->inputs, join.conditions);
    const Expr* test = namer.named(join.test);
    const LogicalInputs inputs = namer.inputs();
    const bool is_done = std::ranges::none_of(namer.conditions(), multiplies_operands);
    if (is_done || test != nullptr || join.kind == JoinKind::Mark) {
      draft_.restart(
          builder_.join(join.kind, inputs[0], inputs[1], namer.conditions(), test, join.mark));
      return;
    }
    // The remaining operands read both inputs, so they are computed for each pair of rows.
    ExprVector conditions;
    for (const Expr* condition : namer.conditions()) {
      if (!multiplies_operands(condition) && !condition->can_fail) conditions.push_back(condition);
    }
    for (const Expr* condition : namer.conditions()) {
      if (multiplies_operands(condition) || condition->can_fail)
        conditions.push_back(named(condition, conditions));
    }
    draft_.restart(builder_.join(JoinKind::Inner, inputs[0], inputs[1]));
    draft_.join_on(join.kind, conditions);
  }

  void add(const Aggregate& aggregate) {
    std::vector<AggregateCall> calls(aggregate.calls.begin(), aggregate.calls.end());
    for (AggregateCall& call : calls) name_arguments(call);
    Aggregate rebuilt = aggregate;
    rebuilt.calls = builder_.arena().copy(calls);
    draft_.add(std::move(rebuilt));
  }

  void add(const Window& window) {
    std::vector<WindowCall> calls(window.calls.begin(), window.calls.end());
    for (WindowCall& call : calls) {
      name_arguments(call);
      if (call.frame.unit != FrameUnit::Range) continue;
      for (const Expr** bound : {&call.frame.start.offset, &call.frame.end.offset}) {
        if (*bound == nullptr) continue;
        const ExprList key_and_distance = (*bound)->args;
        *bound =
            exprs_.with_args(*bound, std::array{named(key_and_distance[0]), key_and_distance[1]});
      }
    }
    draft_.add(Window{window.partition, window.order, builder_.arena().copy(calls)});
  }

  void name_arguments(auto& call) {
    ExprVector guard;
    if (call.filter != nullptr) guard.push_back(call.filter = named(call.filter));
    ExprVector args;
    for (const Expr* arg : call.args) args.push_back(named(arg, guard));
    call.args = builder_.arena().copy(args);
  }

  // Each row becomes a SELECT without FROM.
  void add(const Values& values) {
    const size_t width = values.columns.size();
    NodeVector rows;
    std::vector<ColumnList> sources;
    for (size_t row = 0; row < values.row_count; ++row) {
      std::vector<Assignment> cells;
      for (size_t i = 0; i < width; ++i) {
        const ColumnId column = values.columns[i];
        cells.push_back({values.row_count == 1 ? column : builder_.twin(column),
                         named(values.cells[(row * width) + i])});
      }
      draft_.restart(builder_.single_row());
      draft_.add(Project{{}, builder_.arena().copy(cells)});
      rows.push_back(draft_.plan());
      sources.push_back(builder_.arena().copy(cells | std::views::transform(&Assignment::column)));
    }
    if (rows.size() > 1)
      draft_.restart(builder_.make(UnionAll{values.columns, builder_.arena().copy(sources)}, rows));
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  const LogicalNode* node_;
  PlanDraft draft_;
};

const LogicalNode* with_named_operands(PlanBuilder& builder, const LogicalNode* root) {
  bool is_rebuilt = false;
  const LogicalNode* result = map_bottom_up(builder, root, [&](const LogicalNode* node) {
    bool multiplies = false;
    for_each_expr(node->op,
                  [&](const Expr* expr) { multiplies = multiplies || multiplies_operands(expr); });
    is_rebuilt |= multiplies;
    return multiplies ? OperatorRebuilder(builder, node).rebuild() : node;
  });
  if (is_rebuilt) {
    for_each_node(result,
                  [](const LogicalNode* node) { for_each_expr(node->op, check_tree_size); });
  }
  return result;
}

}  // namespace

void name_repeated_operands(PlanBuilder& builder, LogicalQuery& query) {
  for (Cte& cte : query.ctes) cte.root = with_named_operands(builder, cte.root);
  query.root = with_named_operands(builder, query.root);
}

void check_tree_size(const Expr* expr) {
  if (expr->size <= kMaxExprSize) return;
  throw Error(ErrorCode::ResourceExhausted,
              absl::StrCat("the query is too large: it has more than ", kMaxExprSize,
                           " terms in one expression"));
}

}  // namespace sextant::sql
