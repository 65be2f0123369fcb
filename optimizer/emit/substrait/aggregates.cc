#include <algorithm>
#include <array>

#include "optimizer/emit/substrait/plan_writer.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/expr_tools.h"
#include "optimizer/substrait/grouping_mask.h"
#include "optimizer/types/decimal.h"

namespace sextant::substrait {
namespace {

bool is_same_call(const AggregateCall& a, const AggregateCall& b) {
  return a.function == b.function && a.distinct == b.distinct && a.filter == b.filter &&
         std::ranges::equal(a.args, b.args) && std::ranges::equal(a.order, b.order);
}

bool adds_up(const AggregateFunction& function) {
  return function.trait == AggregateTrait::Sum || &function == builtin::kSum.combiner ||
         &function == builtin::kCount.combiner;
}

}  // namespace

PlanWriter::Rel PlanWriter::write(const LogicalNode* node, const Aggregate& op,
                                  const ColumnSet& wanted) {
  Measures measures;
  for (const AggregateCall& call : op.calls) {
    if (wanted.contains(call.column)) add_measure(call, measures, !for_datafusion());
  }
  const std::span<const ColumnSet> sets = op.grouping_sets;
  ColumnSet keys = sets.empty() ? op.keys : ColumnSet{};
  for (const ColumnSet& set : sets) keys |= set;
  // An aggregate with neither keys nor measures gets a count. So do grouping sets for DataFusion:
  // the count is in DataFusion's extension, so other consumers refuse the plan rather than misread
  // its sets.
  if (measures.calls.empty() && (keys.empty() || (for_datafusion() && sets.size() > 1))) {
    add_measure(builder_.aggregate_call(builtin::kCount, {}), measures, true);
  }

  // In place of the index of the set, DataFusion gives a mask of the keys that it leaves out.
  const ColumnId set_field = sets.size() > 1 ? fresh_column(kInt32) : kNoColumn;
  Rel input = extended(write_input(node, {}), measures.before);
  if (for_datafusion() && !keys.empty() && input.fields.size() > keys.size()) {
    input = without_dependencies(std::move(input));
  }
  Rel rel = grouped(std::move(input), op, keys, measures.calls, set_field);
  estimate(rel, tree_.rows.at(node));
  if (sets.empty()) return extended(std::move(rel), measures.after);

  const Expr* set_index =
      sets.size() == 1 ? exprs_.literal(Value::integer(kInt32, 0)) : exprs_.column(set_field);
  if (for_datafusion() && sets.size() > 1) {
    set_index = index_of_set(op, keys, set_field);
    rel = with_empty_set(std::move(rel), op, set_index, measures);
  }
  if (wanted.contains(op.set_index)) measures.after.push_back({op.set_index, set_index});
  for (size_t i = 0; const ColumnId key : op.keys) {
    const ColumnId output = op.key_outputs[i++];
    if (!wanted.contains(output)) continue;
    measures.after.push_back(
        {output, keys.contains(key) ? exprs_.column(key) : exprs_.null(exprs_.info(key).type)});
  }
  return extended(std::move(rel), measures.after);
}

void PlanWriter::add_measure(const AggregateCall& call, Measures& measures, bool takes_filter) {
  const AggregateFunction& function = *call.function;
  const DataType type = exprs_.info(call.column).type;
  AggregateCall plain = call;
  ExprVector args(call.args.begin(), call.args.end());
  if (args.empty() && (for_datafusion() || (call.filter != nullptr && !takes_filter))) {
    args.push_back(exprs_.boolean(true));
  }
  // Where FILTER cannot be used, sum(x) FILTER (WHERE c) becomes sum(CASE WHEN c THEN x END). That
  // works because every aggregate skips a row whose first argument is NULL.
  if (call.filter != nullptr && !takes_filter) {
    const Expr* filter =
        call.filter->is_volatile() && args.size() > 1 ? nullptr : std::exchange(plain.filter, {});
    if (filter == nullptr) refuse("a volatile FILTER of ", function.name);
    for (const Expr*& arg : args) {
      if (&arg != args.data() && arg->is_literal()) continue;
      arg = exprs_.case_when(std::array{filter, arg, exprs_.null(arg->type)});
    }
  }
  const auto measure = [&](const AggregateFunction& primitive, ExprVector operands) {
    for (const Expr*& operand : operands) {
      // A consumer would sum bigints in 64 bits, which can overflow, so they are summed as
      // decimals.
      if (&primitive == &builtin::kSum && operand->type == kInt64) {
        operand = exprs_.cast(operand, as_decimal(kInt64));
      }
      const bool counts_rows = &primitive == &builtin::kCount && operand->is_true();
      if (for_datafusion()) {
        operand = counts_rows ? exprs_.literal(Value::integer(kInt32, ++last_tag_))
                              : as_field(operand, measures.before);
      }
    }
    const AggregateCall typed = builder_.aggregate_call(primitive, operands);
    AggregateCall written = plain;
    const bool is_whole = &primitive == &function && exprs_.info(typed.column).type == type;
    written.column = is_whole ? call.column : typed.column;
    written.function = &primitive;
    written.args = typed.args;
    return measured(written, measures);
  };

  const Expr* result = nullptr;
  if (adds_up(function)) {
    result = exprs_.cast(measure(builtin::kSum, args), type);
    if (function.zero_over_no_rows) {
      result = exprs_.coalesce(std::array{result, exprs_.literal(Value::integer(type, 0))});
    }
  } else if (function.trait == AggregateTrait::Average && for_datafusion()) {
    // DataFusion's average of decimals keeps only four more places than its input, so an average is
    // written as sum / count.
    const Expr* arg = args[0]->is_volatile() ? as_field(args[0], measures.before) : args[0];
    if (arg->type == kInt64 && arg != args[0]) refuse("an average of a volatile bigint");
    const Expr* sum = exprs_.cast(measure(builtin::kSum, {arg}), type);
    result =
        exprs_.cast(exprs_.call(builtin::kDivide, {sum, measure(builtin::kCount, {arg})}), type);
  } else {
    result = measure(function, args);
  }
  if (result->column != call.column) measures.after.push_back({call.column, result});
}

// Adds the call to the measures unless an equal one is there, and returns the column of its result.
const Expr* PlanWriter::measured(AggregateCall call, Measures& measures) {
  const auto known = std::ranges::find_if(
      measures.calls, [&](const AggregateCall& other) { return is_same_call(call, other); });
  return exprs_.column(known != measures.calls.end() ? known->column
                                                     : measures.calls.emplace_back(call).column);
}

// Hides functional dependencies from DataFusion. If it knows that the grouping keys determine other
// fields, it groups by those too and emits them before the measures, which shifts their positions.
// It does not track dependencies through a cast, so each field gets a cast that keeps its value.
PlanWriter::Rel PlanWriter::without_dependencies(Rel input) {
  const std::vector<ColumnId> fields = input.fields;
  Rel rel = over(std::move(input), &v1::Rel::mutable_project, [&](v1::ProjectRel& project) {
    for (const ColumnId field : fields) {
      DataType type = exprs_.info(field).type;
      if (type.id == TypeId::Decimal) type.precision = kMaxDecimalDigits;
      Term term = cast_term(writer_->write(exprs_.column(field)), type);
      *term.message.mutable_cast()->mutable_type() = datafusion_type(type);
      *project.add_expressions() = std::move(term.message);
    }
  });
  std::ranges::fill(rel.fields, kNoColumn);
  rel.fields.insert(rel.fields.end(), fields.begin(), fields.end());
  emit(rel, fields);
  return rel;
}

PlanWriter::Rel PlanWriter::grouped(Rel input, const Aggregate& op, const ColumnSet& keys,
                                    std::span<const AggregateCall> calls, ColumnId set_field) {
  // The keys are in the order in which the sets first name them, which is how DataFusion emits
  // them.
  std::vector<ColumnId> fields;
  Rel rel = over(std::move(input), &v1::Rel::mutable_aggregate, [&](v1::AggregateRel& body) {
    for (const ColumnSet& set : op.grouping_sets.empty() ? std::span(&keys, 1) : op.grouping_sets) {
      v1::AggregateRel::Grouping& grouping = *body.add_groupings();
      for (const ColumnId key : set) {
        const auto position = std::ranges::find(fields, key) - fields.begin();
        grouping.add_expression_references(position);
        if (position < std::ssize(fields)) continue;
        fields.push_back(key);
        *body.add_grouping_expressions() = writer_->write(exprs_.column(key)).message;
      }
    }
    for (const AggregateCall& call : calls) {
      v1::AggregateRel::Measure& measure = *body.add_measures();
      v1::AggregateFunction& function = *measure.mutable_measure();
      writer_->write_call(
          writer_->measure(call.function->name, call.args, exprs_.info(call.column).type),
          function);
      function.set_phase(v1::AGGREGATION_PHASE_INITIAL_TO_RESULT);
      function.set_invocation(call.distinct ? v1::AGGREGATION_INVOCATION_DISTINCT
                                            : v1::AGGREGATION_INVOCATION_ALL);
      for (const SortKey key : call.order) *function.add_sorts() = writer_->sort_field(key);
      if (call.filter != nullptr) *measure.mutable_filter() = writer_->write(call.filter).message;
    }
  });
  const auto key_count = std::ssize(fields);
  for (const AggregateCall& call : calls) fields.push_back(call.column);
  if (set_field != kNoColumn) {
    fields.insert(for_datafusion() ? fields.begin() + key_count : fields.end(), set_field);
  }
  rel.fields = std::move(fields);
  rel.order = {};
  return rel;
}

const Expr* PlanWriter::index_of_set(const Aggregate& op, const ColumnSet& keys,
                                     ColumnId absent_keys) {
  if (keys.size() > kMostMaskedKeys)
    refuse("grouping sets over more than ", kMostMaskedKeys, " columns");
  std::vector<ColumnId> named;
  for (const ColumnSet& set : op.grouping_sets) {
    if (std::ranges::count(op.grouping_sets, set) > 1)
      refuse("a grouping set that is listed twice");
    for (const ColumnId key : set - ColumnSet(named)) named.push_back(key);
  }
  const Expr* mask = exprs_.cast(exprs_.column(absent_keys), kInt64);
  ExprVector branches;
  for (int index = 0; const ColumnSet& set : op.grouping_sets) {
    const int64_t absent = mask_of_absent(named, set);
    branches.push_back(
        exprs_.compare(Comparison::Equal, mask, exprs_.literal(Value::integer(kInt64, absent))));
    branches.push_back(exprs_.literal(Value::integer(kInt32, index++)));
  }
  branches.erase(branches.end() - 2);
  return exprs_.case_when(branches);
}

// Over no rows DataFusion leaves out the row of an empty set. A full join with that set's index
// brings it back, with NULL for every measure.
PlanWriter::Rel PlanWriter::with_empty_set(Rel groups, const Aggregate& op, const Expr*& set_index,
                                           Measures& measures) {
  // DataFusion gives the mask the same name in every aggregate, so two of them would clash further
  // up. It is replaced here by the set's index.
  const Assignment found = builder_.assign(set_index);
  std::vector<ColumnId> fields = groups.fields;
  std::ranges::replace(fields, set_index->columns.front(), found.column);
  groups = extended(std::move(groups), {&found, 1});
  emit(groups, std::move(fields));
  set_index = exprs_.column(found.column);
  const auto empty = std::ranges::find_if(op.grouping_sets, &ColumnSet::empty);
  if (empty == op.grouping_sets.end()) return groups;

  const Expr* index = exprs_.literal(Value::integer(kInt32, empty - op.grouping_sets.begin()));
  const ColumnId expected = fresh_column(kInt32);
  const v1::Hint hint = groups.common->hint();
  Rel rel =
      joined(v1::JoinRel::JOIN_TYPE_OUTER, virtual_table({{&expected, 1}, 1, {&index, 1}}),
             std::move(groups),
             std::array{exprs_.compare(Comparison::Equal, exprs_.column(expected), set_index)});
  *rel.common->mutable_hint() = hint;
  set_index = exprs_.coalesce(std::array{set_index, index});

  std::vector<Assignment> counts;
  for (const AggregateCall& call : measures.calls) {
    if (!call.function->zero_over_no_rows) continue;
    const ColumnId nullable = builder_.twin(call.column);
    std::ranges::replace(rel.fields, call.column, nullable);
    const Expr* zero = exprs_.literal(Value::integer(kInt64, 0));
    counts.push_back({call.column, exprs_.coalesce(std::array{exprs_.column(nullable), zero})});
  }
  return extended(std::move(rel), counts);
}

}  // namespace sextant::substrait
