#include "optimizer/estimate/estimate.h"

#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/str_cat.h>

#include <cmath>

#include "optimizer/estimate/expr_estimate.h"
#include "optimizer/estimate/fingerprint.h"
#include "optimizer/estimate/normal_approximation.h"
#include "optimizer/estimate/restriction.h"
#include "optimizer/estimate/sampled_groups.h"
#include "optimizer/estimate/table_estimate.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

constexpr double kUnknownSeriesRows = 1000;
// The rows that a series or a table function is assumed to give for each input row.
constexpr double kValuesForEachRow = 10;
constexpr double kUnknownLimitFraction = 0.1;

void sort_columns(Estimate& estimate) {
  if (!std::ranges::is_sorted(estimate.columns, {}, &ColumnEstimate::column)) {
    std::ranges::sort(estimate.columns, {}, &ColumnEstimate::column);
  }
}

ColumnEstimate renamed(ColumnEstimate column, ColumnId id) {
  column.column = id;
  return column;
}

ColumnEstimate fresh_column(ColumnId id, double distinct, const PlanContext& context) {
  distinct = std::max(distinct, 1.0);
  const double width = context.builder.exprs().info(id).type.typical_width();
  return {.column = id, .distinct = distinct, .width = width, .domain = distinct};
}

// The number that the expression will have when the query runs, if that is known and not NULL.
std::optional<double> constant_number(const Expr* expr, PlanContext& context) {
  const Value* value = expr != nullptr ? constant_value(expr, context) : nullptr;
  if (value == nullptr || value->is_null()) return {};
  return Point::of(*value).number;
}

Definition* define(const Expr* expr, const Scope& scope, Arena& arena) {
  absl::InlinedVector<ColumnEstimate, 4> inputs;
  if (expr != nullptr) {
    for (const ColumnId id : expr->columns) inputs.push_back(renamed(scope[id], id));
  }
  return arena.make<Definition>(expr != nullptr ? expr->approximation() : nullptr,
                                arena.copy(inputs));
}

// The distinct sketch of the keys, whose row counts are a sample of the groups' sizes. Null unless
// the keys are columns of one table that have such a sketch.
const DistinctSketch* sketch_of_groups(const ColumnSet& keys, const Scope& scope) {
  if (keys.empty()) return nullptr;
  const ColumnEstimate& first = scope[keys.front()];
  if (!first.keeps_frequencies || first.table->statistics == nullptr) return nullptr;
  if (keys.size() == 1) {
    const std::optional<DistinctSketch>& sketch = first.table->column(first.ordinal).sketch;
    return sketch && !first.table->is_key(first.ordinal) ? &*sketch : nullptr;
  }
  for (const ColumnGroup& group : first.table->statistics->groups) {
    const auto is_in_group = [&](ColumnId key) {
      return scope[key].table == first.table &&
             std::ranges::contains(group.columns, scope[key].ordinal);
    };
    if (group.sketch && group.columns.size() == keys.size() &&
        std::ranges::all_of(keys, is_in_group)) {
      return &*group.sketch;
    }
  }
  return nullptr;
}

ColumnEstimate estimate_call(const AggregateCall& call, const Aggregate& op, const Estimate& input,
                             double groups, PlanContext& context) {
  const Scope scope(input.columns);
  const AggregateTrait trait = call.function->trait;
  const Expr* arg = call.args.empty() ? nullptr : call.args[0];
  // The rows with a NULL key form one group that may be far larger than the others, so the mean
  // size of a group leaves them out.
  const double keyed = op.keys.size() == 1 ? 1 - scope[op.keys.front()].null_fraction : 1;
  const double group_rows = std::max(1.0, keyed * input.rows / groups);
  if (trait == AggregateTrait::Pick && arg != nullptr) {
    ColumnEstimate picked = renamed(estimate_expr(arg, scope, input.rows, context), call.column);
    picked.distinct = std::min(picked.distinct, groups);
    picked.null_fraction =
        picked.null_fraction > 0 ? std::pow(picked.null_fraction, group_rows) : 0;
    picked.keeps_frequencies = false;
    const std::string_view name = call.function->name;
    const bool is_extreme = op.keys.empty() && (name == "min" || name == "max") &&
                            (arg->type.is_numeric() || arg->type.is_point_in_time());
    // The maximum of n uniform values is expected 1 / (n + 1) of their range below its upper bound,
    // and the minimum as far above the lower one.
    if (const auto bounds = is_extreme ? bounds_of(picked) : std::nullopt) {
      const double gap = bounds->length() / (input.rows + 1);
      const Point extreme{name == "max" ? bounds->high.point.number - gap
                                        : bounds->low.point.number + gap};
      const double width = std::max(gap, 1.0);
      picked.range = context.builder.arena().make<ValueRange>(
          *bounds & ValueRange::between({extreme.number - width}, {extreme.number + width}));
    }
    return picked;
  }
  const bool counts = trait == AggregateTrait::Count;
  ColumnEstimate result =
      fresh_column(call.column, counts ? std::min(groups, 2 * group_rows) : groups, context);
  if (trait == AggregateTrait::None || !op.grouping_sets.empty()) return result;

  Definition* definition = define(counts ? nullptr : arg, scope, context.builder.arena());
  definition->aggregate = trait;
  definition->group_rows = group_rows;
  definition->is_one_group = op.keys.empty();
  definition->group_sizes = sketch_of_groups(op.keys, scope);
  if (call.distinct && arg != nullptr) {
    definition->group_rows =
        std::min(group_rows, estimate_expr(arg, scope, input.rows, context).distinct);
  }
  if (call.filter != nullptr) definition->group_rows = std::max(1.0, definition->group_rows / 2);
  result.definition = definition;
  return result;
}

const Definition* define_over_partition(const WindowCall& call, const Window& op,
                                        const Estimate& input, double partitions,
                                        PlanContext& context) {
  const AggregateTrait trait = call.aggregate->trait;
  if (trait == AggregateTrait::None || call.filter != nullptr) return nullptr;
  const Scope scope(input.columns);
  Definition* definition = define(trait == AggregateTrait::Count ? nullptr : call.args[0], scope,
                                  context.builder.arena());
  definition->aggregate = trait;
  definition->group_rows = std::max(1.0, input.rows / partitions);
  definition->group_sizes = sketch_of_groups(op.partition, scope);
  definition->is_one_group = op.partition.empty();
  definition->is_window = true;
  return definition;
}

// Fills in what follows from the function itself: percent_rank lies between 0 and 1, ntile(4) has
// four values, and lag is NULL at the start of each partition.
void describe_window_value(const WindowCall& call, double partition_rows, ColumnEstimate& column,
                           PlanContext& context) {
  using enum WindowKind;
  const WindowKind kind = call.function->kind;
  Arena& arena = context.builder.arena();
  if (kind == PercentRank || kind == CumeDist) {
    column.range = arena.make<ValueRange>(ValueRange::between({0}, {1}));
  } else if (kind == Ntile && !call.args.empty()) {
    const double tiles = constant_number(call.args[0], context).value_or(partition_rows);
    column.distinct = column.domain = std::max(1.0, std::min(tiles, partition_rows));
    column.range = arena.make<ValueRange>(ValueRange::between({1}, {column.distinct}));
  } else if ((kind == Lag || kind == Lead) && (call.args.size() < 3 || call.args[2]->is_null())) {
    const double offset =
        call.args.size() > 1 ? constant_number(call.args[1], context).value_or(1) : 1;
    column.null_fraction = std::min(1.0, std::abs(offset) / partition_rows);
  }
}

uint64_t fingerprint_of_call(const AggregateCall& call, const Scope& scope) {
  if (call.function->native != nullptr && call.function->trait == AggregateTrait::None) return 0;
  uint64_t result = blend(fingerprint_of(call.function->name), call.distinct ? 2 : 1);
  for (const Expr* arg : call.args) result = blend(result, fingerprint_of(arg, scope));
  return call.filter != nullptr ? blend(result, fingerprint_of(call.filter, scope)) : result;
}

}  // namespace

const ColumnEstimate& Estimate::column(ColumnId id) const {
  if (const ColumnEstimate* found = find(id)) return *found;
  throw Error(ErrorCode::Internal, absl::StrCat("column ", id, " has no estimate"));
}

double Estimate::width(const ColumnSet& of) const {
  double total = 0;
  for (const ColumnEstimate& each : columns) {
    if (of.contains(each.column)) total += each.width;
  }
  return total;
}

bool Estimator::try_spend(size_t values) {
  if (values > join_work_left_) return false;
  join_work_left_ -= values;
  return true;
}

Estimate Estimator::values(const Values& op) {
  Estimate result{.rows = static_cast<double>(op.row_count)};
  absl::flat_hash_set<const Expr*> different;
  for (size_t i = 0; i < op.columns.size(); ++i) {
    double nulls = 0;
    for (size_t row = 0; row < op.row_count; ++row) {
      const Expr* cell = op.cells[(row * op.columns.size()) + i];
      if (cell->is_null()) {
        ++nulls;
      } else {
        different.insert(cell);
      }
    }
    result.columns.push_back(
        fresh_column(op.columns[i], static_cast<double>(different.size()), context_));
    result.columns.back().null_fraction = nulls / std::max(result.rows, 1.0);
    different.clear();
  }
  sort_columns(result);
  return result;
}

Estimate Estimator::series(const Series& op) {
  const std::optional<double> start = constant_number(op.start, context_);
  const std::optional<double> stop = constant_number(op.stop, context_);
  const std::optional<double> step = op.step != nullptr ? constant_number(op.step, context_) : 1;
  if (!start || !stop || !step || *step == 0) {
    return {kUnknownSeriesRows, {fresh_column(op.column, kUnknownSeriesRows, context_)}};
  }
  const double rows = std::clamp(std::floor((*stop - *start) / *step) + 1, 1.0, kMostRows);
  ColumnEstimate column = fresh_column(op.column, rows, context_);
  column.range = context_.builder.arena().make<ValueRange>(
      ValueRange::between({std::min(*start, *stop)}, {std::max(*start, *stop)}));
  return {rows, {column}};
}

Estimate Estimator::series(const Series& op, const Estimate& input) {
  Estimate result{std::min(input.rows * kValuesForEachRow, kMostRows), input.columns};
  result.columns.push_back(fresh_column(op.column, kUnknownSeriesRows, context_));
  sort_columns(result);
  return result;
}

Estimate Estimator::table_function(const TableFunction& op, const Estimate* input) {
  constexpr double kUnknownFunctionRows = 100;
  const double each = op.rows.value_or(input != nullptr ? kValuesForEachRow : kUnknownFunctionRows);
  Estimate result{std::clamp(each * (input != nullptr ? input->rows : 1), 1.0, kMostRows)};
  if (input != nullptr) result.columns = input->columns;
  const double distinct = op.rows.value_or(std::min(result.rows, kUnknownSeriesRows));
  for (const ColumnId id : op.columns)
    result.columns.push_back(fresh_column(id, distinct, context_));
  sort_columns(result);
  return result;
}

// A recursion's values change from round to round, so the seed's column estimates are not reused.
Estimate Estimator::recursion(const Recursion& op, const Estimate& seed, const Estimate& steps) {
  Estimate result{std::min(seed.rows + steps.rows, kMostRows)};
  for (const ColumnId id : op.rows.columns)
    result.columns.push_back(fresh_column(id, std::max(result.rows, 1.0), context_));
  sort_columns(result);
  return result;
}

Estimate Estimator::work_scan(const WorkScan& op, const Recursion& recursion,
                              const Estimate& seed) {
  Estimate result{seed.rows};
  for (size_t i = 0; i < op.columns.size(); ++i) {
    result.columns.push_back(
        fresh_column(op.columns[i], seed.column(recursion.rows.sources[0][i]).distinct, context_));
  }
  sort_columns(result);
  return result;
}

Estimate Estimator::cte_scan(const CteScan& op, const Estimate& cte) {
  Estimate result{.rows = cte.rows, .fingerprint = cte.fingerprint};
  result.columns.reserve(op.columns.size());
  for (size_t i = 0; i < op.columns.size(); ++i) {
    result.columns.push_back(renamed(cte.column(op.sources[i]), op.columns[i]));
  }
  sort_columns(result);
  return result;
}

Estimate Estimator::project(const Project& op, const Estimate& input) {
  Estimate result{input.rows, {}, input.table, input.filters, input.fingerprint};
  result.columns.reserve(op.kept.size() + op.computed.size());
  for (const ColumnEstimate& column : input.columns) {
    if (op.kept.contains(column.column)) result.columns.push_back(column);
  }
  const Scope scope(input.columns);
  for (const auto [id, expr] : op.computed) {
    ColumnEstimate column = renamed(estimate_expr(expr, scope, input.rows, context_), id);
    if (column.table == nullptr && column.definition == nullptr) {
      column.definition = define(expr, scope, context_.builder.arena());
    }
    column.fingerprint = input.fingerprint != 0 ? fingerprint_of(expr, scope) : 0;
    result.columns.push_back(column);
  }
  sort_columns(result);
  return result;
}

Estimate Estimator::aggregate(const Aggregate& op, const Estimate& input) {
  const Scope scope(input.columns);
  Estimate result{.fingerprint = op.grouping_sets.empty() ? blend(input.fingerprint, 1) : 0};
  for (const ColumnId key : op.keys) {
    result.fingerprint = blend_unordered(result.fingerprint, scope[key].fingerprint);
  }
  const auto groups_by = [&](const ColumnSet& keys) {
    return keys.empty() ? 1 : std::min(groups(input, keys), input.rows);
  };
  if (op.grouping_sets.empty()) result.rows = groups_by(op.keys);
  for (const ColumnSet& set : op.grouping_sets) {
    result.rows = std::min(kMostRows, result.rows + groups_by(set));
  }
  const std::optional<double> learned = learned_rows(result.fingerprint, context_);
  if (learned) result.rows = *learned;
  const double rows = std::max(result.rows, 1.0);

  result.columns.reserve(op.keys.size() + op.calls.size() + 1);
  size_t position = 0;
  for (const ColumnId id : op.keys) {
    ColumnEstimate key =
        renamed(scope[id], op.grouping_sets.empty() ? id : op.key_outputs[position++]);
    key.keeps_frequencies = false;
    const bool is_counted =
        op.keys.size() == 1 && op.grouping_sets.empty() && (learned || key.definition != nullptr);
    key.distinct = is_counted ? rows : std::min(key.distinct, rows);
    key.domain = std::max(key.domain, key.distinct);
    if (key.null_fraction > 0) key.null_fraction = 1 / (key.distinct + 1);
    if (!op.grouping_sets.empty()) key.null_fraction = std::max(key.null_fraction, 0.1);
    result.columns.push_back(key);
  }
  for (const AggregateCall& call : op.calls) {
    result.columns.push_back(estimate_call(call, op, input, rows, context_));
    result.columns.back().fingerprint =
        result.fingerprint != 0 ? blend(result.fingerprint, fingerprint_of_call(call, scope)) : 0;
  }
  if (op.set_index != kNoColumn) {
    const auto sets = static_cast<double>(op.grouping_sets.size());
    result.columns.push_back(fresh_column(op.set_index, sets, context_));
  }
  sort_columns(result);

  if (context_.traces && learned) {
    const std::string table =
        input.table != nullptr ? display_name(input.table->source.table->name) : std::string();
    trace(context_,
          {absl::StrCat("groups", table.empty() ? "" : " of ", table), {}, {}, "feedback", rows});
  }
  return result;
}

Estimate Estimator::window(const Window& op, const Estimate& input) {
  Estimate result{.rows = input.rows, .columns = input.columns, .fingerprint = input.fingerprint};
  const double partitions = groups(input, op.partition);
  const double partition_rows = std::max(1.0, std::round(input.rows / partitions));
  for (const WindowCall& call : op.calls) {
    const bool numbers_rows =
        call.function != nullptr && call.function->kind <= WindowKind::DenseRank;
    const bool per_partition = call.aggregate != nullptr && op.order.empty();
    ColumnEstimate column =
        fresh_column(call.column, per_partition ? partitions : input.rows, context_);
    if (numbers_rows) {
      column.distinct = column.domain = partition_rows;
      column.range =
          context_.builder.arena().make<ValueRange>(ValueRange::between({1}, {partition_rows}));
    }
    if (call.function != nullptr && !numbers_rows)
      describe_window_value(call, partition_rows, column, context_);
    const bool sees_partition =
        per_partition || (call.frame.start.edge == FrameEdge::UnboundedPreceding &&
                          call.frame.end.edge == FrameEdge::UnboundedFollowing);
    if (call.aggregate != nullptr && sees_partition && call.frame.start.offset == nullptr)
      column.definition = define_over_partition(call, op, input, partitions, context_);
    result.columns.push_back(column);
  }
  sort_columns(result);
  return result;
}

Estimate Estimator::union_all(const UnionAll& op, std::span<const Estimate* const> inputs) {
  Estimate result;
  for (const Estimate* input : inputs) result.rows = std::min(kMostRows, result.rows + input->rows);
  result.columns.reserve(op.columns.size());
  for (size_t i = 0; i < op.columns.size(); ++i) {
    ColumnEstimate column{.column = op.columns[i], .distinct = 0, .domain = 0};
    double constants = 0;
    ValueRange hull{kHighestCut, kLowestCut};
    for (size_t input = 0; input < inputs.size(); ++input) {
      const ColumnEstimate& source = inputs[input]->column(op.sources[input][i]);
      const double fraction = inputs[input]->rows / std::max(result.rows, 1.0);
      column.null_fraction += fraction * source.null_fraction;
      column.width += fraction * source.width;
      // The inputs usually share one domain, so the largest is taken. But constants add a value
      // each, as in SELECT 'web' ... UNION ALL SELECT 'store' ...
      if (source.domain <= 1) ++constants;
      column.distinct += source.distinct;
      column.domain = std::max(column.domain, source.domain);
      const ValueRange bounds = bounds_of(source).value_or(ValueRange{});
      hull = {std::min(hull.low, bounds.low), std::max(hull.high, bounds.high)};
    }
    column.domain = std::max({column.domain, constants, 1.0});
    column.distinct = std::clamp(column.distinct, 1.0, column.domain);
    column.null_fraction = std::min(column.null_fraction, 1.0);
    if (!hull.empty() && hull.has_low())
      column.range = context_.builder.arena().make<ValueRange>(hull);
    result.columns.push_back(column);
  }
  sort_columns(result);
  return result;
}

Estimate Estimator::limit(const Limit& op, const Estimate& input) {
  double rows = input.rows - std::max(0.0, constant_number(op.offset, context_).value_or(0));
  if (op.count != nullptr && !op.count->is_null()) {
    rows =
        std::min(rows, constant_number(op.count, context_).value_or(rows * kUnknownLimitFraction));
  }
  Estimate result{std::max(rows, std::min(input.rows, 1.0)), input.columns};
  for (ColumnEstimate& column : result.columns) {
    if (result.rows < input.rows) {
      column.distinct = distinct_after(column.distinct, input.rows, result.rows / input.rows);
    }
    column.distinct = std::clamp(result.rows, 1.0, column.distinct);
  }
  return result;
}

double Estimator::groups(const Estimate& input, const ColumnSet& columns) {
  const Scope scope(input.columns);
  absl::InlinedVector<const ColumnEstimate*, 8> keys;
  for (const ColumnId id : columns) keys.push_back(&scope[id]);
  return count_groups_with_samples(keys, input, context_);
}

double Estimator::max_parallelism(const ColumnEstimate& column) {
  double heaviest = std::max(column.null_fraction, 1 / column.distinct);
  if (column.keeps_frequencies && column.range == nullptr) {
    const TableEstimate& table = *column.table;
    double most = 0;
    for (const FrequentValue& frequent : table.column(column.ordinal).frequent_values) {
      most = std::max(most, frequent.rows);
    }
    if (most > 0) heaviest = std::max(heaviest, most / table.observed_rows);
  }
  return std::max(1.0, 1 / heaviest);
}

double Estimator::distinct(const Estimate& input, const Expr* expr) {
  return estimate_expr(expr, Scope(input.columns), input.rows, context_).distinct;
}

}  // namespace sextant
