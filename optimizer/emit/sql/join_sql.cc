// Joins, written so that the engine keeps their nesting and builds the chosen side.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "optimizer/emit/sql/layout.h"
#include "optimizer/emit/sql/query_writer.h"
#include "optimizer/ir/operator_tools.h"

namespace sextant::sql_out {
namespace {

std::string_view keyword(JoinKind kind, bool swapped, const QueryForms& forms) {
  const bool names_side = forms.semi_join == QueryForms::SemiJoin::EitherSide;
  switch (kind) {
    case JoinKind::Left: return swapped ? "RIGHT JOIN " : "LEFT JOIN ";
    case JoinKind::Full: return "FULL JOIN ";
    case JoinKind::Semi:
      if (!names_side) return "SEMI JOIN ";
      return swapped ? "RIGHT SEMI JOIN " : "LEFT SEMI JOIN ";
    case JoinKind::Anti:
      if (!names_side) return "ANTI JOIN ";
      return swapped ? "RIGHT ANTI JOIN " : "LEFT ANTI JOIN ";
    default: return "JOIN ";
  }
}

std::string on_clause(const std::vector<std::string>& conditions) {
  return absl::StrCat(" ON ", conditions.empty() ? "TRUE" : absl::StrJoin(conditions, " AND "));
}

}  // namespace

QueryWriter::Select QueryWriter::join_input(const LogicalNode* input, const ColumnSet& wanted) {
  Select select = readable(input, wanted);
  const bool keeps_nesting = forms_.keeps_nested_joins && pinning_ != Pinning::ByForm;
  if (select.where.empty() && !select.from.empty() && (keeps_nesting || !select.alias.empty())) {
    return select;
  }
  return derived(select, wanted & input->columns);
}

// Works around QueryForms::leaks_join_filters: the engine pushes a join's runtime filter down
// through a limit or a grouping, which loses rows. It does not push one through a function call, so
// each column is wrapped in greatest(column), which leaves its value unchanged.
void QueryWriter::stop_join_filters(const ColumnSet& columns) {
  for (const ColumnId column : columns) {
    const EngineType* type = context_.builder.exprs().info(column).engine_type;
    if (type != nullptr && !type->collation.empty())
      refuse("a join on grouped text with a collation");
    exprs_->define(column, absl::StrCat("greatest(", exprs_->column(column), ")"));
  }
}

QueryWriter::Select QueryWriter::write(const LogicalNode* node, const Join& op,
                                       const ColumnSet& wanted) {
  if (op.kind == JoinKind::Mark || op.kind == JoinKind::Single || op.test != nullptr) {
    refuse("a mark or single join");
  }
  const JoinChoice& choice = tree_.joins.at(node);
  if (forms_.semi_join == QueryForms::SemiJoin::Exists && !emits_right(op.kind))
    return write_exists(node, op, wanted);
  if (forms_.probes_groups_by_lateral && choice.lookup &&
      node->right()->as<Aggregate>() != nullptr) {
    return write_lateral(node, op, wanted);
  }
  const ColumnSet read = wanted | columns_of(op.conditions);
  if (forms_.semi_join_needs_a_column && !emits_right(op.kind) &&
      !read.intersects(node->left()->columns)) {
    refuse("a semi or anti join of which no column is read");
  }
  if (forms_.misplans_nested_loops && is_native() && choice.method == JoinMethod::NestedLoop &&
      !emits_right(op.kind)) {
    refuse("this join without keys");
  }
  if (forms_.leaks_join_filters) joined_on_ |= columns_of(op.conditions);
  Select first = join_input(node->left(), read);
  Select second = join_input(node->right(), read);
  const auto is_key = [&](const Expr* condition) {
    const std::optional<JoinKey> key = as_join_key(condition, node->right()->columns);
    return key && !(key->nulls_match && is_native() && !forms_.hashes_null_safe_equality);
  };
  if (forms_.full_join_needs_equality && op.kind == JoinKind::Full &&
      !columns_of(op.conditions).empty() && std::ranges::none_of(op.conditions, is_key)) {
    refuse("a FULL JOIN without an equality");
  }

  Select joined;
  const bool builds_left = choice.build == JoinSide::Left;
  if (pinning_ != Pinning::None)
    joined.hint = target_.join_hint(choice.method, choice.copied.has_value(),
                                    builds_left ? first.alias : second.alias);
  bool swapped = forms_.built_input ==
                 (builds_left ? QueryForms::BuiltInput::Second : QueryForms::BuiltInput::First);
  if (swapped && forms_.semi_join == QueryForms::SemiJoin::LeftOnly && !emits_right(op.kind)) {
    swapped = places_every_build_side_ = false;
  }
  if (swapped) std::swap(first, second);
  const bool crosses = op.kind == JoinKind::Inner && op.conditions.empty();
  joined.from = absl::StrCat(
      first.from, kNewLine, crosses ? "CROSS JOIN " : keyword(op.kind, swapped, forms_),
      second.alias.empty() ? nested(second.from) : second.from,
      crosses ? "" : on_clause(exprs_->join_conditions(op.conditions, node->right()->columns)));
  return joined;
}

QueryWriter::Select QueryWriter::write_exists(const LogicalNode* node, const Join& op,
                                              const ColumnSet& wanted) {
  const ColumnSet read = wanted | columns_of(op.conditions);
  Select outer = readable(node->left(), read);
  Select inner = join_input(node->right(), read);
  inner.where = exprs_->join_conditions(op.conditions, node->right()->columns);
  outer.where.push_back(absl::StrCat(op.kind == JoinKind::Anti ? "NOT " : "", "EXISTS ",
                                     nested(text_of(inner, ColumnSet{}))));
  return outer;
}

QueryWriter::Select QueryWriter::write_lateral(const LogicalNode* node, const Join& op,
                                               const ColumnSet& wanted) {
  const ColumnSet read = wanted | columns_of(op.conditions);
  const Select outer = join_input(node->left(), read);
  const LogicalNode* grouping = node->right();
  const size_t probed = grouping->as<Aggregate>()->keys.size();
  PlanBuilder& builder = context_.builder;
  const LogicalNode* correlated = builder.with_inputs(
      grouping, std::array{builder.filter(grouping->input(), op.conditions.first(probed))});
  const Select inner = join_input(correlated, read);
  return {.from = absl::StrCat(outer.from, kNewLine, keyword(op.kind, false, forms_), "LATERAL ",
                               inner.from,
                               on_clause(exprs_->conjuncts(op.conditions.subspan(probed))))};
}

}  // namespace sextant::sql_out
