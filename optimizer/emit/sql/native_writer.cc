#include "optimizer/emit/sql/native_writer.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "optimizer/functions/registry.h"
#include "optimizer/types/work_meter.h"

namespace sextant::sql_out {
namespace {

// Strips the implicit conversions, which the engine will apply again by itself. A cast from text
// stays, because a rewrite rule added it.
const Expr* as_written(const Expr* expr) {
  expr = without_conversion(expr);
  return expr->kind == ExprKind::Cast && expr->args[0]->type != kString ? as_written(expr->args[0])
                                                                        : expr;
}

Cohesion cohesion_of(const Expr* expr) {
  switch (expr->kind) {
    case ExprKind::Column: return Cohesion::Name;
    case ExprKind::Call:
      return expr->native() != nullptr ? expr->native()->cohesion : Cohesion::Atom;
    case ExprKind::Literal:
    case ExprKind::Parameter:
    case ExprKind::Cast:
    case ExprKind::Case:
    case ExprKind::Coalesce: return Cohesion::Atom;
    default: return Cohesion::Loose;
  }
}

}  // namespace

std::string NativeWriter::written(const Expr* expr, Cohesion least) {
  constexpr size_t kTypicalTermBytes = 8;
  exprs_.charge_mention(kTypicalTermBytes);
  expr = as_written(expr);
  std::string text = bare(expr);
  count_work(text.size());
  if (text.size() > kMaxSqlBytes) refuse("an expression of this size");
  return cohesion_of(expr) >= least ? text : absl::StrCat("(", text, ")");
}

std::string NativeWriter::bare(const Expr* expr) {
  const ExprList args = expr->args;
  switch (expr->kind) {
    case ExprKind::Column: return column(expr->column);
    case ExprKind::Literal: return literal(expr);
    case ExprKind::Parameter: return spelling_.parameter(expr->parameter);
    case ExprKind::Cast: return spelling_.cast(value(args[0]), expr->type);
    case ExprKind::Call:
      if (expr->native() != nullptr) return filled(*expr->native(), args);
      return translator_->value(exprs_.with_args(expr, handed_over(args)));
    case ExprKind::Compare:
      if (!is_strict(expr->comparison) && (args[1]->is_true() || args[1]->is_false()) &&
          as_written(args[0])->type == kBool) {
        return absl::StrCat(written(args[0], Cohesion::Atom),
                            expr->is(Comparison::Distinct) ? " IS NOT " : " IS ", value(args[1]));
      }
      return absl::StrCat(comparand(args[0]), comparison_operator(expr->comparison),
                          comparand(args[1]));
    case ExprKind::InList:
      return absl::StrCat(
          written(args[0], Cohesion::Atom), " IN (",
          absl::StrJoin(args.subspan(1), ", ",
                        [&](std::string* out, const Expr* each) { *out += comparand(each); }),
          ")");
    case ExprKind::IsNull: return written(args[0], Cohesion::Atom) + " IS NULL";
    case ExprKind::Not:
      if (args[0]->kind == ExprKind::IsNull)
        return written(args[0]->args[0], Cohesion::Atom) + " IS NOT NULL";
      return "NOT " + written(args[0], Cohesion::Atom);
    case ExprKind::And:
    case ExprKind::Or:
      return absl::StrJoin(args, expr->kind == ExprKind::And ? " AND " : " OR ",
                           [&](std::string* out, const Expr* each) { *out += term(each); });
    case ExprKind::Case: return case_when(expr);
    case ExprKind::Coalesce: break;
  }
  return absl::StrCat("COALESCE(", list(args), ")");
}

// A literal from the query's text is NULL, a boolean, a string or a small integer, and the engine
// will give it the same type as in the original. Any other is a parameter's value or comes from a
// rewrite rule, so it is written with its type.
std::string NativeWriter::literal(const Expr* expr) const {
  const Value& value = exprs_.mention(expr);
  if (value.is_null() && expr->type != kBool) return "NULL";
  return expr->type == kInt32 ? spelling_.plain_literal(value) : spelling_.typed_literal(value);
}

std::string NativeWriter::comparand(const Expr* expr) {
  expr = as_written(expr);
  if (!expr->is_literal() || expr->is_null()) return written(expr, Cohesion::Concatenation);
  return spelling_.plain_literal(exprs_.mention(expr));
}

std::string NativeWriter::term(const Expr* expr) {
  expr = as_written(expr);
  const NativeCall* native = expr->native();
  const bool binds_tightly = expr->kind == ExprKind::InList || expr->kind == ExprKind::IsNull ||
                             (expr->kind == ExprKind::Compare && is_strict(expr->comparison)) ||
                             (native != nullptr && native->cohesion != Cohesion::Loose);
  return written(expr, binds_tightly ? Cohesion::Loose : Cohesion::Atom);
}

// Conditions that can fail come last, in the order in which they were bound. So if one guards
// another against bad rows, the engine meets them in the same order as in the original query.
std::vector<std::string> NativeWriter::conjuncts(ExprList conditions) {
  ExprVector ordered(conditions.begin(), conditions.end());
  std::ranges::stable_sort(ordered, {},
                           [](const Expr* each) { return each->can_fail ? each->id + 1 : 0; });
  std::vector<std::string> terms;
  for (const Expr* condition : ordered) terms.push_back(term(condition));
  return terms;
}

std::string NativeWriter::list(ExprList exprs) {
  return absl::StrJoin(exprs, ", ",
                       [&](std::string* out, const Expr* expr) { *out += value(expr); });
}

std::string NativeWriter::filled(const NativeCall& call, ExprList args) {
  std::string text;
  for (size_t i = 0; i < args.size(); ++i)
    absl::StrAppend(&text, call.holes[i].before, written(args[i], call.holes[i].least));
  absl::StrAppend(&text, call.tail);
  exprs_.charge_mention(call.tail.size());
  return text;
}

std::string NativeWriter::case_when(const Expr* expr) {
  const ExprList args = expr->args;
  std::string text = "CASE";
  // If the engine takes a NULL condition for true, a CASE that a rule made gets IS TRUE on each
  // condition. A CASE from the query's text, recognized by its engine type, is left as it was.
  const bool spells_truth =
      expr->engine_type == nullptr && target_.forms().mistakes_null_conditions;
  for (size_t i = 0; i + 1 < args.size(); i += 2) {
    absl::StrAppend(&text, " WHEN ",
                    spells_truth ? written(args[i], Cohesion::Atom) + " IS TRUE" : value(args[i]),
                    " THEN ", value(args[i + 1]));
  }
  if (!as_written(args.back())->is_null()) absl::StrAppend(&text, " ELSE ", value(args.back()));
  return text + " END";
}

ExprVector NativeWriter::handed_over(ExprList args) {
  ExprVector columns;
  for (const Expr* arg : args) {
    if (arg->is_literal()) {
      columns.push_back(arg);
      continue;
    }
    const ColumnId column = exprs_.add_column({.type = arg->type});
    translator_->define(column, written(arg, Cohesion::Atom));
    columns.push_back(exprs_.column(column));
  }
  return columns;
}

std::string NativeWriter::sort_key(std::string_view text, SortKey key) const {
  const bool descends = key.direction == Direction::Descending;
  std::string_view nulls = key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
  if (key.nulls_first == syntax_.nulls_first(descends)) nulls = {};
  return absl::StrCat(text, descends ? " DESC" : "", nulls);
}

// `counts` is unused, because a native query never gets the dummy row of write_grouping_sets(). An
// engine that omits the empty set's row does so for the original query too.
std::string NativeWriter::aggregate(const AggregateCall& call, std::string_view /*counts*/) {
  return aggregate_over(call, {});
}

std::string NativeWriter::aggregate_over(const AggregateCall& call, std::string_view over) {
  const AggregateFunction& function = *call.function;
  ExprVector args(call.args.begin(), call.args.end());
  std::string clauses;
  // Some engines have no FILTER clause, or none on a window function. The aggregates that a rule
  // may filter all ignore NULLs, so sum(x) FILTER (WHERE c) can be written sum(CASE WHEN c THEN x
  // END).
  const bool has_filter = target_.forms().has_filter_in_aggregates;
  if (call.filter != nullptr && (!over.empty() || !has_filter) &&
      function.trait != AggregateTrait::None) {
    if (args.empty()) args.push_back(exprs_.literal(Value::integer(kInt32, 1)));
    const Expr* passes = target_.forms().mistakes_null_conditions
                             ? exprs_.coalesce(std::array{call.filter, exprs_.boolean(false)})
                             : call.filter;
    args[0] = exprs_.case_when(std::array{passes, args[0], exprs_.null(args[0]->type)});
  } else if (call.filter != nullptr) {
    if (!has_filter) refuse("a filter on this aggregate");
    clauses = absl::StrCat(" FILTER (WHERE ", value(call.filter), ")");
  }
  clauses += over;

  std::string text;
  if (function.native != nullptr) {
    text = filled(*function.native, args);
    if (call.distinct) text.insert(text.find('(') + 1, "DISTINCT ");
    // A combiner's text may wrap the call in order to restore its result type. FILTER and OVER
    // belong right after the call's own closing parenthesis, inside that wrapping.
    const size_t wrapping = function.combiner == &function ? function.native->tail.size() - 1 : 0;
    return text.insert(text.size() - wrapping, clauses);
  }
  const auto called = [&](std::string_view name) {
    return absl::StrCat(name, call.distinct ? "(DISTINCT " : "(", args.empty() ? "*" : list(args),
                        ")", clauses);
  };
  if (&function == builtin::kCount.combiner)
    return spelling_.cast(absl::StrCat("COALESCE(", called("sum"), ", 0)"), kInt64);
  if (&function == &builtin::kCount || args[0]->type != kBool) return called(function.name);
  return called(&function == &builtin::kMin ? "bool_and" : "bool_or");
}

std::string NativeWriter::window(const WindowCall& call, const Window& window) {
  std::vector<std::string> partition;
  for (const ColumnId key : window.partition) partition.push_back(column(key));
  std::vector<std::string> order;
  for (const SortKey& key : window.order) order.push_back(sort_key(column(key.column), key));
  // Some engines require an ORDER BY for a ranking function. Ordering by a constant makes all rows
  // peers, just as having no order does.
  if (order.empty() && call.function != nullptr && target_.forms().ranking_needs_order)
    order.emplace_back("TRUE");
  const std::string over = over_clause(partition, order, frame(call, window));
  if (call.function == nullptr)
    return aggregate_over({call.column, call.aggregate, call.args, false, call.filter}, over);
  if (call.function->native != nullptr) return filled(*call.function->native, call.args) + over;
  const std::string text = absl::StrCat(call.function->name, "()", over);
  return call.function == &builtin::kRowNumber ? shielded(text) : text;
}

// A frame from the query's text is copied. One that a rule made must be either the default frame or
// the whole partition.
std::string NativeWriter::frame(const WindowCall& call, const Window& window) const {
  const Frame& frame = call.frame;
  if (!frame.written.empty()) return std::string(frame.written);
  const bool is_whole = frame.end.edge == FrameEdge::UnboundedFollowing;
  if (frame.start.edge != FrameEdge::UnboundedPreceding ||
      (!is_whole && frame.unit != FrameUnit::Range))
    refuse("this frame");
  return is_whole && !window.order.empty()
             ? "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
             : "";
}

}  // namespace sextant::sql_out
