#include <algorithm>
#include <ranges>

#include "optimizer/functions/cast.h"
#include "optimizer/functions/registry.h"
#include "optimizer/substrait/literals.h"
#include "optimizer/substrait/reader.h"

namespace sextant::substrait {
namespace {

Comparison comparison_of(v1::Subquery::SetComparison::ComparisonOp op) {
  using Set = v1::Subquery::SetComparison;
  switch (op) {
    case Set::COMPARISON_OP_EQ: return Comparison::Equal;
    case Set::COMPARISON_OP_NE: return Comparison::NotEqual;
    case Set::COMPARISON_OP_LT: return Comparison::Less;
    case Set::COMPARISON_OP_GT: return Comparison::Greater;
    case Set::COMPARISON_OP_LE: return Comparison::LessOrEqual;
    case Set::COMPARISON_OP_GE: return Comparison::GreaterOrEqual;
    default: malformed("the comparison with a subquery is not given");
  }
}

const Expr* selected(const v1::FieldReference& reference, const std::vector<sql::Output>& fields) {
  if (!reference.direct_reference().has_struct_field()) malformed("a selection names no field");
  return field_at(fields, reference.direct_reference().struct_field().field()).expr;
}

}  // namespace

const Expr* Reader::expression(const v1::Expression& expr, Input& input) {
  using Kind = v1::Expression;
  switch (expr.rex_type_case()) {
    case Kind::kLiteral: return exprs_.literal(read_literal(expr.literal()));
    case Kind::kSelection: return field(expr.selection(), input.fields);
    case Kind::kScalarFunction: return scalar_function(expr.scalar_function(), input);
    case Kind::kWindowFunction: {
      const v1::WindowFunction& function = expr.window_function();
      return window_function(function, function.partitions(), function.sorts(), input);
    }
    case Kind::kIfThen:
    case Kind::kSwitchExpression: return conditional(expr, input);
    case Kind::kSingularOrList: {
      ExprVector operands{expression(expr.singular_or_list().value(), input)};
      for (const Kind& option : expr.singular_or_list().options())
        operands.push_back(expression(option, input));
      return operands.size() == 1 ? exprs_.boolean(false) : coercion_.in_list(std::move(operands));
    }
    case Kind::kMultiOrList: {
      const ExprVector row = repeatable(expr.multi_or_list().value(), input);
      ExprVector tests;
      for (const v1::Record& option : expr.multi_or_list().options()) {
        tests.push_back(
            coercion_.compare_rows(Comparison::Equal, row, expressions(option.fields(), input)));
      }
      return exprs_.disjunction(tests);
    }
    case Kind::kCast: return cast(expr.cast(), input);
    case Kind::kSubquery: return subquery(expr.subquery(), input);
    case Kind::kDynamicParameter: return parameter(expr.dynamic_parameter());
    case Kind::kExecutionContextVariable: {
      const auto& variable = expr.execution_context_variable();
      if (plan_.execution_behavior().variable_eval_mode() ==
          v1::ExecutionBehavior::VARIABLE_EVALUATION_MODE_PER_RECORD) {
        unsupported("reading the clock for each record");
      }
      if (!variable.has_current_date() && !variable.has_current_timestamp()) break;
      return exprs_.call(
          *find_scalar_function(variable.has_current_date() ? "current_date" : "now"), ExprList{});
    }
    case Kind::REX_TYPE_NOT_SET: break;
  }
  malformed("an expression is missing");
}

ExprVector Reader::expressions(const Repeated<v1::Expression>& list, Input& input) {
  ExprVector exprs;
  for (const v1::Expression& expr : list) exprs.push_back(expression(expr, input));
  return exprs;
}

ExprVector Reader::repeatable(const Repeated<v1::Expression>& list, Input& input) {
  ExprVector exprs = expressions(list, input);
  for (const Expr*& expr : exprs) expr = input.draft.once(expr);
  return exprs;
}

const Expr* Reader::field(const v1::FieldReference& reference,
                          const std::vector<sql::Output>& fields) const {
  return reference.has_outer_reference() ? outer_field(reference) : selected(reference, fields);
}

const Expr* Reader::outer_field(const v1::FieldReference& reference) const {
  const v1::FieldReference::Outer& outer = reference.outer_reference();
  if (!outer.has_rel_reference()) {
    uint32_t steps = 0;
    for (const Enclosing& level : std::views::reverse(enclosing_)) {
      if (level.is_subquery && ++steps == outer.steps_out())
        return selected(reference, level.input->fields);
    }
    malformed("a reference takes ", outer.steps_out(), " steps out of ", steps, " subqueries");
  }
  if (const auto anchored = anchored_.find(outer.rel_reference()); anchored != anchored_.end()) {
    const Expr* value = selected(reference, anchored->second);
    const auto gives_it = [&](const Enclosing& level) {
      return level.input->draft.owns_any(value->columns);
    };
    if (std::ranges::any_of(enclosing_, gives_it)) return value;
  }
  malformed("no relation around this one has the anchor ", outer.rel_reference());
}

const Expr* Reader::conditional(const v1::Expression& expr, Input& input) {
  ExprVector parts;
  const auto& clauses = expr.if_then().ifs();
  // DataFusion writes the operand of CASE x WHEN as a first clause without a result.
  const bool has_subject = !clauses.empty() && !clauses[0].has_then();
  const Expr* subject =
      has_subject ? input.draft.once(expression(clauses[0].if_(), input)) : nullptr;
  for (const auto& clause : clauses | std::views::drop(has_subject ? 1 : 0)) {
    const Expr* test = expression(clause.if_(), input);
    parts.push_back(has_subject ? coercion_.compare(Comparison::Equal, subject, test) : test);
    parts.push_back(expression(clause.then(), input));
  }
  const v1::Expression::Switch& by_value = expr.switch_expression();
  const Expr* operand = expr.has_switch_expression()
                            ? input.draft.once(expression(by_value.match(), input))
                            : nullptr;
  for (const auto& clause : by_value.ifs()) {
    parts.push_back(
        coercion_.compare(Comparison::Equal, operand, exprs_.literal(read_literal(clause.if_()))));
    parts.push_back(expression(clause.then(), input));
  }
  const bool has_default = expr.if_then().has_else_() || by_value.has_else_();
  if (parts.empty()) malformed("a conditional has no branch");
  parts.push_back(
      has_default
          ? expression(operand != nullptr ? by_value.else_() : expr.if_then().else_(), input)
          : exprs_.null({}));
  return coercion_.case_when(std::move(parts));
}

const Expr* Reader::cast(const v1::Expression::Cast& cast, Input& input) {
  const Expr* arg = expression(cast.input(), input);
  const DataType type = read_type(cast.type());
  if (type == kOpaque) unsupported("a cast to a nested or user-defined type");
  const Expr* result = coercion_.cast(arg, type);
  const bool gives_null =
      cast.failure_behavior() == v1::Expression::Cast::FAILURE_BEHAVIOR_RETURN_NULL;
  if (gives_null && !result->is_literal() && arg->type != type && cast_can_fail(arg->type, type)) {
    unsupported("a cast that gives NULL where it fails");
  }
  return result;
}

// Anchor n is $n+1, since anchors count from 0.
const Expr* Reader::parameter(const v1::Expression::Parameter& parameter) {
  const DataType type = read_type(parameter.type());
  const uint32_t anchor = parameter.parameter_reference();
  const auto& bindings = plan_.parameter_bindings();
  const auto bound = std::ranges::find(bindings, anchor, &v1::ParameterBinding::parameter_anchor);
  if (bound != bindings.end())
    return coercion_.assign(exprs_.literal(read_literal(bound->value())), type, "a parameter");
  if (anchor == UINT32_MAX) malformed("a parameter's anchor is out of range");
  if (parameters_.empty()) return exprs_.parameter(anchor + 1, type);
  if (anchor >= parameters_.size())
    malformed("$", anchor + 1, " has no value: the request gives ", parameters_.size());
  return coercion_.assign(exprs_.literal(parameters_[anchor]), type, "a parameter");
}

const Expr* Reader::subquery(const v1::Subquery& subquery, Input& input) {
  const LogicalNode* plan = nullptr;
  const auto fields_of = [&](const v1::Rel& rel) {
    enclosing_.push_back({&input});
    const Rows rows = relation(rel, "subquery");
    enclosing_.pop_back();
    plan = rows.plan;
    ExprVector fields;
    for (const sql::Output& output : rows.outputs) fields.push_back(output.expr);
    return fields;
  };
  switch (subquery.subquery_type_case()) {
    case v1::Subquery::kScalar: {
      const ExprVector fields = fields_of(subquery.scalar().input());
      if (fields.size() != 1) malformed("a scalar subquery has ", fields.size(), " fields");
      input.draft.single(plan);
      return fields.front();
    }
    case v1::Subquery::kInPredicate: {
      const ExprVector needles = repeatable(subquery.in_predicate().needles(), input);
      const ExprVector fields = fields_of(subquery.in_predicate().haystack());
      return input.draft.mark(plan, coercion_.compare_rows(Comparison::Equal, needles, fields));
    }
    case v1::Subquery::kSetPredicate:
      if (subquery.set_predicate().predicate_op() !=
          v1::Subquery::SetPredicate::PREDICATE_OP_EXISTS)
        break;
      fields_of(subquery.set_predicate().tuples());
      return input.draft.mark(plan);
    case v1::Subquery::kSetComparison: {
      using Set = v1::Subquery::SetComparison;
      const Set& test = subquery.set_comparison();
      if (test.reduction_op() == Set::REDUCTION_OP_UNSPECIFIED) break;
      const bool all = test.reduction_op() == Set::REDUCTION_OP_ALL;
      const Comparison op = comparison_of(test.comparison_op());
      const Expr* left = input.draft.once(expression(test.left(), input));
      const ExprVector fields = fields_of(test.right());
      const Expr* any = input.draft.mark(
          plan, coercion_.compare_rows(all ? negated(op) : op, {&left, 1}, fields));
      return all ? exprs_.negation(any) : any;
    }
    case v1::Subquery::SUBQUERY_TYPE_NOT_SET: break;
  }
  malformed("the kind of a subquery is not given");
}

std::vector<sql::SortExpr> Reader::sort_exprs(const Repeated<v1::SortField>& sorts, Input& input) {
  using Sort = v1::SortField;
  std::vector<sql::SortExpr> order;
  for (const Sort& sort : sorts) {
    const Sort::SortDirection way = sort.direction();
    if (way == Sort::SORT_DIRECTION_UNSPECIFIED) malformed("a sort's direction is not given");
    const bool descends =
        way == Sort::SORT_DIRECTION_DESC_NULLS_FIRST || way == Sort::SORT_DIRECTION_DESC_NULLS_LAST;
    order.push_back({expression(sort.expr(), input),
                     descends ? Direction::Descending : Direction::Ascending,
                     way == Sort::SORT_DIRECTION_ASC_NULLS_FIRST ||
                         way == Sort::SORT_DIRECTION_DESC_NULLS_FIRST});
  }
  return order;
}

}  // namespace sextant::substrait
