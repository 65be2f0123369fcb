#include <algorithm>

#include "optimizer/build/frame_bound.h"
#include "optimizer/dialects/substrait_producers.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/substrait/grouping_mask.h"
#include "optimizer/substrait/reader.h"

namespace sextant::substrait {
namespace {

bool has_grouping_mask(const v1::Plan& plan, const v1::AggregateRel& rel) {
  return emits_grouping_mask(plan.version().producer(), plan.version().minor_number()) &&
         !rel.common().has_emit();
}

const Expr* absent_keys(ExprFactory& exprs, const Aggregate& aggregate, ColumnList keys) {
  if (keys.size() > kMostMaskedKeys) unsupported("a mask of ", keys.size(), " keys");
  ExprVector branches;
  for (int index = 0; const ColumnSet& set : aggregate.grouping_sets) {
    branches.push_back(exprs.compare(Comparison::Equal, exprs.column(aggregate.set_index),
                                     exprs.literal(Value::integer(kInt32, index++))));
    branches.push_back(exprs.literal(Value::integer(kInt64, mask_of_absent(keys, set))));
  }
  branches.erase(branches.end() - 2);
  return exprs.case_when(branches);
}

}  // namespace

Rows Reader::direct(const v1::AggregateRel& rel) {
  Rows source = relation(rel.input(), "input");
  if (rel.groupings_size() > 1) rows_.separate(source);
  Input input = input_of(std::move(source));
  std::vector<ColumnId> keys;
  const std::vector<ColumnSet> sets = grouping_sets(rel, input, keys);
  const bool has_mask = sets.size() > 1 && has_grouping_mask(plan_, rel);
  if (has_mask) {
    ColumnSet seen;
    std::erase_if(keys, [&](ColumnId key) {
      const bool repeats = seen.contains(key);
      seen.insert(key);
      return repeats;
    });
  }
  // The two copies of such a key would have to be NULL in different grouping sets.
  if (sets.size() > 1 && ColumnSet(keys).size() < keys.size())
    unsupported("a grouping expression that is listed twice");

  std::vector<sql::AggregateDraft> drafts;
  ExprVector results;
  for (const v1::AggregateRel::Measure& measure : rel.measures()) {
    const v1::AggregateFunction& function = measure.measure();
    const Call call = call_of(function, input);
    sql::AggregateDraft& draft = drafts.emplace_back(aggregate_call(call, function.invocation()));
    if (draft.call.function->depends_on_order) draft.order = sort_exprs(function.sorts(), input);
    if (measure.has_filter())
      draft.call.filter = coercion_.condition(expression(measure.filter(), input), "a measure");
    results.push_back(aggregate_result(call, draft.call.column, function.output_type()));
  }

  Arena& arena = builder_.arena();
  Aggregate aggregate{.keys = ColumnSet(keys), .calls = arena.copy(input.draft.calls(drafts))};
  Substitution outputs(exprs_);
  if (sets.size() > 1) {
    std::vector<ColumnId> key_outputs;
    for (const ColumnId key : aggregate.keys)
      outputs.add(key, key_outputs.emplace_back(builder_.twin(key)));
    aggregate.key_outputs = arena.copy(key_outputs);
    aggregate.grouping_sets = arena.copy(sets);
    aggregate.set_index = exprs_.add_column({.name = "grouping_set", .type = kInt32});
    if (has_mask) {
      results.insert(results.begin(), absent_keys(exprs_, aggregate, keys));
    } else {
      set_indexes_.insert(aggregate.set_index);
      results.push_back(exprs_.column(aggregate.set_index));
    }
  }
  input.draft.add(std::move(aggregate));

  Rows rows{input.draft.plan()};
  for (const ColumnId key : keys)
    rows.outputs.push_back({exprs_.info(key).name, exprs_.column(outputs(key))});
  for (const Expr* result : results) rows.outputs.push_back({.expr = result});
  return rows;
}

// Adds the columns of the grouping expressions to `keys`, in the order of the output.
std::vector<ColumnSet> Reader::grouping_sets(const v1::AggregateRel& rel, Input& input,
                                             std::vector<ColumnId>& keys) {
  const auto key_column = [&](const v1::Expression& written) {
    const Expr* key = expression(written, input);
    sql::require_comparable(exprs_, key);
    return input.draft.column_for(key);
  };
  for (const v1::Expression& key : rel.grouping_expressions()) keys.push_back(key_column(key));
  // A grouping's inline expressions are read only if there is no shared list to refer to, since
  // some producers send both forms.
  const bool is_inline = keys.empty();
  std::vector<ColumnSet> sets;
  ColumnSet used;
  for (const v1::AggregateRel::Grouping& grouping : rel.groupings()) {
    ColumnSet& set = sets.emplace_back();
    for (const uint32_t index : grouping.expression_references()) {
      if (index >= keys.size()) malformed("grouping expression ", index, " is out of range");
      set.insert(keys[index]);
    }
    for (int i = 0; is_inline && i < grouping.grouping_expressions_size(); ++i) {
      const ColumnId key = key_column(grouping.grouping_expressions(i));
      if (!used.contains(key)) keys.push_back(key);
      set.insert(key);
    }
    used |= set;
  }
  if (used != ColumnSet(keys)) malformed("a grouping expression is in no grouping set");
  return sets;
}

AggregateCall Reader::aggregate_call(const Call& call, v1::AggregationInvocation invocation) {
  std::string name(call.name);
  bool distinct = invocation == v1::AGGREGATION_INVOCATION_DISTINCT;
  size_t enums_read = 0;
  if (name == "sum0") name = "sum";
  if (name == "approx_count_distinct") distinct = true;
  if (name == "approx_count_distinct" || name == "count_star") name = "count";
  if (call.standard && (name == "std_dev" || name == "variance")) {
    enums_read = std::min<size_t>(call.enums.size(), 1);
    const std::string_view distribution =
        call.enums.empty() ? option(call, "distribution") : call.enums.front();
    name = absl::StrCat(name == "variance" ? "var" : "stddev",
                        distribution == "population" ? "_pop" : "_samp");
  }
  if (call.enums.size() > enums_read)
    unsupported(call.name, " with the argument ", call.enums.back());

  const AggregateFunction* function = find_substrait_aggregate_function(name);
  if (function == nullptr) function = find_aggregate_function(name);
  if (function == nullptr) unsupported("the aggregate \"", call.name, "\"");
  AggregateCall result =
      builder_.aggregate_call(*function, coercion_.arguments(function->resolve, call.args));
  result.distinct = distinct;
  return result;
}

const Expr* Reader::aggregate_result(const Call& call, ColumnId column, const v1::Type& declared) {
  const Expr* result = exprs_.column(column);
  // Sextant's sum of bigints is a decimal, which divides differently from an integer. So it is cast
  // unless the plan declares a decimal too.
  if (call.name.starts_with("sum") && !call.args.empty() && call.args[0]->type == kInt64 &&
      !declared.has_decimal()) {
    result = exprs_.cast(result, declared.has_fp64() ? kFloat64 : kInt64);
  }
  return call.name == "sum0"
             ? coercion_.coalesce({result, exprs_.literal(Value::integer(kInt16, 0))})
             : result;
}

const Expr* Reader::window_function(const v1::WindowFunction& function,
                                    const Repeated<v1::Expression>& partition,
                                    const Repeated<v1::SortField>& order, Input& input) {
  std::vector<sql::WindowDraft>* windows = std::exchange(input.windows, nullptr);
  if (windows == nullptr) malformed("a window function belongs in a project, outside any other");
  const Call call = call_of(function, input);
  sql::WindowDraft draft{.partition = expressions(partition, input),
                         .order = sort_exprs(order, input)};
  if (const WindowFunction* known = find_window_function(call.name);
      known != nullptr && call.enums.empty()) {
    draft.call = builder_.window_call(*known, coercion_.arguments(known->resolve, call.args));
  } else {
    const AggregateCall plain = aggregate_call(call, function.invocation());
    if (plain.distinct) unsupported("DISTINCT in a window function");
    draft.call = {.column = plain.column, .aggregate = plain.function, .args = plain.args};
  }
  for (sql::SortExpr& key : draft.order) key.expr = input.draft.once(key.expr);
  draft.call.frame = frame(function, draft.order, input);
  input.windows = windows;
  windows->push_back(std::move(draft));
  return aggregate_result(call, windows->back().call.column, function.output_type());
}

Frame Reader::frame(const v1::WindowFunction& function, std::span<const sql::SortExpr> order,
                    Input& input) {
  using Bound = v1::WindowFunction::Bound;
  const FrameUnit unit = function.bounds_type() == v1::WindowFunction::BOUNDS_TYPE_ROWS
                             ? FrameUnit::Rows
                             : FrameUnit::Range;
  const auto bound = [&](const Bound& written, FrameEdge unbounded) -> FrameBound {
    if (written.has_unbounded() || written.kind_case() == Bound::KIND_NOT_SET) return {unbounded};
    if (function.bounds_type() == v1::WindowFunction::BOUNDS_TYPE_UNSPECIFIED) {
      malformed("a bounded frame needs a bounds type");
    }
    if (written.has_current_row()) return {FrameEdge::CurrentRow};
    const Bound::Distance& distance =
        written.has_preceding() ? written.preceding() : written.following();
    const Expr* offset = distance.has_offset_expr()
                             ? expression(distance.offset_expr(), input)
                             : exprs_.literal(Value::integer(kInt64, distance.offset()));
    return sql::frame_bound_at(
        exprs_, coercion_, unit,
        written.has_preceding() ? FrameEdge::Preceding : FrameEdge::Following, offset, order);
  };
  return {unit, bound(function.lower_bound(), FrameEdge::UnboundedPreceding),
          bound(function.upper_bound(), FrameEdge::UnboundedFollowing)};
}

}  // namespace sextant::substrait
