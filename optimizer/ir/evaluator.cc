#include "optimizer/ir/evaluator.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <array>
#include <deque>
#include <utility>

#include "optimizer/functions/cast.h"
#include "optimizer/functions/comparison_kernels.h"
#include "optimizer/ir/evaluator_nodes.h"
#include "optimizer/types/error.h"
#include "optimizer/types/string_bytes.h"

namespace sextant {

// Compiles expressions into EvalNodes, and owns the nodes.
class ExprProgram {
 public:
  ExprProgram(std::span<const ColumnId> layout, int64_t now) : now_(now), filter_(root()) {
    for (size_t position = 0; position < layout.size(); ++position)
      positions_.emplace(layout[position], position);
  }

  void add_output(const Expr* expr) {
    outputs_.push_back(&compile(expr, root()));
    output_types_.push_back(expr->type);
  }
  void add_conjunct(const Expr* expr) { add_condition(filter_, expr, root(), true); }

  std::span<const Vector> evaluate(const Batch& batch, Selection rows) {
    root().enter(batch, rows);
    results_.resize(outputs_.size());
    for (size_t i = 0; i < outputs_.size(); ++i) {
      results_[i] =
          rows.empty() ? Vector::flat(output_types_[i], nullptr, nullptr, 0) : outputs_[i]->value();
    }
    return results_;
  }

  Selection select(const Batch& batch, Selection rows) {
    root().enter(batch, rows);
    const Selection passed = filter_.select(Selection::all(rows.size()));
    if (passed.size() == rows.size()) return rows;
    if (rows.is_all()) return passed;
    selected_.resize(passed.size());
    for (size_t i = 0; i < passed.size(); ++i) selected_[i] = rows[passed[i]];
    return Selection(selected_);
  }

 private:
  // A subexpression that several branches compute is compiled once for each branch, so nesting can
  // multiply the nodes.
  static constexpr size_t kMaxNodes = 1'000'000;

  RowScope& root() { return scopes_.empty() ? scopes_.emplace_back(nullptr) : scopes_.front(); }
  RowScope& child_of(RowScope& scope) { return scopes_.emplace_back(&scope); }

  void hold(size_t bytes) { charge_.resize(held_bytes_ += bytes); }

  EvalNode& own(EvalNodePointer node) {
    if (nodes_.size() == kMaxNodes) {
      throw Error(ErrorCode::ResourceExhausted,
                  "an expression is too large to evaluate; nest fewer CASE expressions");
    }
    constexpr size_t kNodeBytes = 512;
    count_work(kNodeBytes);
    hold(kNodeBytes);
    return *nodes_.emplace_back(std::move(node));
  }

  // The value of an expression without columns, or nullptr. If its evaluation fails, the error is
  // left to be raised when a row reaches the expression.
  const Value* constant(const Expr* expr) {
    if (expr->is_literal() || !expr->is_constant()) return expr->value;
    const auto [slot, fresh] = constants_.try_emplace(expr, nullptr);
    if (fresh) {
      if (std::optional<Value> value = try_evaluate(expr, now_)) {
        hold(text_bytes(*value));
        slot->second = &values_.emplace_back(std::move(*value));
      }
    }
    return slot->second;
  }

  bool is_computed_above(const Expr* expr, const RowScope& scope) const {
    for (const RowScope* outer = scope.parent(); outer != nullptr; outer = outer->parent()) {
      if (compiled_.contains({outer, expr})) return true;
    }
    return false;
  }

  EvalNode& compile(const Expr* expr, RowScope& scope) {
    if (const auto found = compiled_.find({&scope, expr}); found != compiled_.end())
      return *found->second;
    EvalNode& node = own(make_node(expr, scope));
    compiled_.try_emplace({&scope, expr}, &node);
    return node;
  }

  EvalNodePointer make_node(const Expr* expr, RowScope& scope) {
    if (const Value* value = constant(expr)) return literal_node(scope, *value);
    if (expr->is_column()) return column_node(scope, expr->type, position_of(expr->column));
    if (is_computed_above(expr, scope))
      return inherited_node(scope, expr->type, compile(expr, *scope.parent()));
    switch (expr->kind) {
      case ExprKind::Call:
        return apply(expr, scope, call_kernel(expr), expr->args, expr->function->strict);
      case ExprKind::Cast:
        return apply(expr, scope, make_cast_kernel(expr->args[0]->type, expr->type), expr->args);
      case ExprKind::Compare:
        return apply(expr, scope, make_comparison_kernel(expr->comparison, expr->args[0]->type),
                     expr->args, is_strict(expr->comparison));
      case ExprKind::IsNull: return apply(expr, scope, make_is_null_kernel(), expr->args, false);
      case ExprKind::Not: return apply(expr, scope, make_not_kernel(), expr->args);
      case ExprKind::InList: return make_in_list(expr, scope);
      case ExprKind::And:
      case ExprKind::Or:
        return connective_node(scope, expr->kind == ExprKind::Or, compile_terms(expr, scope));
      case ExprKind::Coalesce: return coalesce_node(scope, expr->type, compile_terms(expr, scope));
      case ExprKind::Case: return make_case(expr, scope);
      default:
        throw Error(ErrorCode::InvalidArgument,
                    absl::StrCat("parameter $", expr->parameter,
                                 " needs a value before the statement can run"));
    }
  }

  size_t position_of(ColumnId column) const {
    const auto found = positions_.find(column);
    if (found == positions_.end()) {
      throw Error(ErrorCode::Internal,
                  absl::StrCat("column ", column, " is not in an operator's input"));
    }
    return found->second;
  }

  std::unique_ptr<ScalarKernel> call_kernel(const Expr* call) {
    if (call->function->make_kernel == nullptr) {
      throw Error(ErrorCode::Unimplemented, absl::StrCat("function ", call->function->name,
                                                         " can be planned here, but not run"));
    }
    Signature signature{.result = call->type};
    std::vector<const Value*> constants;
    for (const Expr* arg : call->args) {
      signature.arguments.push_back(arg->type);
      constants.push_back(constant(arg));
    }
    return call->function->make_kernel(signature, constants);
  }

  EvalNodePointer apply(const Expr* expr, RowScope& scope, std::unique_ptr<ScalarKernel> kernel,
                        ExprList args, bool strict = true) {
    std::vector<EvalNode*> inputs;
    for (const Expr* arg : args) inputs.push_back(&compile(arg, scope));
    return kernel_node(scope, expr->type, std::move(kernel), std::move(inputs),
                       {strict, expr->can_fail, expr->is_volatile()});
  }

  // The constant candidates are looked up in a set. Each other candidate is tested by an equality
  // of its own, and the results are ORed.
  EvalNodePointer make_in_list(const Expr* expr, RowScope& scope) {
    const Expr* tested = expr->args[0];
    std::vector<const Value*> constants;
    std::vector<EvalNode*> terms;
    for (const Expr* candidate : expr->args.subspan(1)) {
      if (const Value* value = constant(candidate)) {
        constants.push_back(value);
      } else {
        terms.push_back(
            &own(apply(expr, scope, make_comparison_kernel(Comparison::Equal, tested->type),
                       std::array{tested, candidate})));
      }
    }
    EvalNodePointer in_set =
        apply(expr, scope, make_in_list_kernel(tested->type, constants), {&tested, 1});
    if (terms.empty()) return in_set;
    terms.push_back(&own(std::move(in_set)));
    return connective_node(scope, true, std::move(terms));
  }

  // Compiles the terms of an AND, OR or COALESCE. A boolean term that cannot fail is evaluated on
  // all rows, since selecting the rows that reach it would cost more than a cheap term does.
  std::vector<EvalNode*> compile_terms(const Expr* expr, RowScope& scope) {
    std::vector<EvalNode*> terms;
    for (const Expr* term : expr->args) {
      const bool lazy = !terms.empty() && (term->can_fail || expr->kind == ExprKind::Coalesce);
      terms.push_back(&compile(term, lazy ? child_of(scope) : scope));
    }
    return terms;
  }

  EvalNodePointer make_case(const Expr* expr, RowScope& scope) {
    std::vector<CaseBranch> branches;
    for (size_t i = 0; i < expr->args.size(); i += 2) {
      const bool is_default = i + 1 == expr->args.size();
      RowFilter condition(scope);
      if (!is_default) add_condition(condition, expr->args[i], scope, i == 0);
      branches.push_back(
          {std::move(condition), &compile(expr->args[is_default ? i : i + 1], child_of(scope))});
    }
    return case_node(scope, expr->type, std::move(branches));
  }

  void add_condition(RowFilter& filter, const Expr* expr, RowScope& scope, bool filters_all_rows) {
    if (expr->kind == ExprKind::And) {
      for (const Expr* term : expr->args) add_condition(filter, term, scope, filters_all_rows);
    } else if (expr->kind != ExprKind::Compare ||
               (!add_range(filter, expr->comparison, expr->args[0], expr->args[1], scope) &&
                !add_range(filter, mirrored(expr->comparison), expr->args[1], expr->args[0],
                           scope))) {
      filter.add_condition(
          compile(expr, filters_all_rows && filter.empty() ? scope : child_of(scope)));
    }
  }

  // Adds `column op bound` to the filter as a range of integers. Returns false if it is not one.
  bool add_range(RowFilter& filter, Comparison op, const Expr* column, const Expr* bound,
                 RowScope& scope) {
    const Representation held = column->type.representation();
    if (!column->is_column() || !is_strict(op) || op == Comparison::NotEqual ||
        (held != Representation::Int32 && held != Representation::Int64)) {
      return false;
    }
    const Value* value = constant(bound);
    if (value == nullptr || value->is_null()) return false;
    const Int128 at =
        value->type().id == TypeId::Decimal ? value->as_unscaled() : value->as_integer();
    const int gap = satisfies(std::weak_ordering::equivalent, op) ? 0 : 1;
    filter.add_range(compile(column, scope),
                     satisfies(std::weak_ordering::less, op) ? INT64_MIN : at + gap,
                     satisfies(std::weak_ordering::greater, op) ? INT64_MAX : at - gap);
    return true;
  }

  int64_t now_;
  size_t held_bytes_ = 0;
  MemoryCharge charge_;
  absl::flat_hash_map<ColumnId, size_t> positions_;
  absl::flat_hash_map<const Expr*, const Value*> constants_;
  absl::flat_hash_map<std::pair<const RowScope*, const Expr*>, EvalNode*> compiled_;
  std::deque<Value> values_;
  std::deque<RowScope> scopes_;
  std::vector<EvalNodePointer> nodes_;

  std::vector<EvalNode*> outputs_;
  std::vector<DataType> output_types_;
  std::vector<Vector> results_;
  RowFilter filter_;
  std::vector<uint32_t> selected_;
};

Evaluator::Evaluator(ExprList exprs, std::span<const ColumnId> layout, int64_t now)
    : program_(std::make_unique<ExprProgram>(layout, now)) {
  for (const Expr* expr : exprs) program_->add_output(expr);
}
Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

std::span<const Vector> Evaluator::evaluate(const Batch& batch, Selection rows) {
  return program_->evaluate(batch, rows);
}

Predicate::Predicate(ExprList conjuncts, std::span<const ColumnId> layout, int64_t now)
    : program_(std::make_unique<ExprProgram>(layout, now)) {
  for (const Expr* conjunct : conjuncts) program_->add_conjunct(conjunct);
}
Predicate::Predicate(Predicate&&) noexcept = default;
Predicate& Predicate::operator=(Predicate&&) noexcept = default;
Predicate::~Predicate() = default;

Selection Predicate::select(const Batch& batch, Selection rows) {
  return program_->select(batch, rows);
}

}  // namespace sextant
