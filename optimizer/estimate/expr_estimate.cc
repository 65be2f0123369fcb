#include "optimizer/estimate/expr_estimate.h"

#include <absl/container/inlined_vector.h>
#include <absl/strings/match.h>

#include <array>
#include <cmath>

#include "optimizer/estimate/restriction.h"
#include "optimizer/estimate/table_estimate.h"
#include "optimizer/estimate/time_scale.h"
#include "optimizer/functions/registry.h"

namespace sextant {
namespace {

using ColumnPointers = absl::InlinedVector<const ColumnEstimate*, 8>;

const ColumnEstimate* find_column(std::span<const ColumnEstimate> columns, ColumnId id) {
  if (columns.empty() || id < columns.front().column || id > columns.back().column) return nullptr;
  const auto found = std::ranges::lower_bound(columns, id, {}, &ColumnEstimate::column);
  return found->column == id ? &*found : nullptr;
}

double values_with_null(const ColumnEstimate& column) {
  return column.distinct + (column.null_fraction > 0 ? 1 : 0);
}

// An upper bound on the combinations of some columns of one table. It comes from the table's rows,
// and from any unique key or column group with statistics that is among the columns.
double combinations_in_table(std::span<const ColumnEstimate* const> columns) {
  const auto product_over = [&](std::span<const Ordinal> ordinals, bool inside) {
    double product = 1;
    for (const ColumnEstimate* column : columns) {
      if (std::ranges::contains(ordinals, column->ordinal) != inside) continue;
      product = std::min(kMostRows, product * values_with_null(*column));
    }
    return product;
  };
  const auto has_all = [&](std::span<const Ordinal> ordinals) {
    return std::ranges::all_of(ordinals, [&](Ordinal ordinal) {
      return std::ranges::contains(columns, ordinal, &ColumnEstimate::ordinal);
    });
  };
  const TableEstimate& table = *columns[0]->table;
  double most = std::min(table.rows, product_over({}, false));
  for (const UniqueKey& key : table.source.table->keys) {
    if (has_all(key.columns)) most = std::min(most, product_over(key.columns, true));
  }
  if (table.statistics == nullptr) return most;
  for (const ColumnGroup& group : table.statistics->groups) {
    if (!has_all(group.columns)) continue;
    most = std::min(most, group.distinct * product_over(group.columns, false));
  }
  return most;
}

// How many periods of the given length, such as days or months, the column's range spans. Without
// bounds it is taken to span ten years.
double units_spanned(const ColumnEstimate& column, DataType type, double length) {
  const std::optional<ValueRange> bounds = bounds_of(column);
  if (bounds) return std::max(1.0, std::ceil(bounds->length() * unit_length(type) / length));
  return std::ceil(10 * 365 * kDayLength / length);
}

double date_part_values(const Expr* call, const ColumnEstimate& moment) {
  static constexpr std::array<std::pair<std::string_view, double>, 10> kCycles{{{"quarter", 4},
                                                                                {"month", 12},
                                                                                {"week", 53},
                                                                                {"day", 31},
                                                                                {"dow", 7},
                                                                                {"isodow", 7},
                                                                                {"doy", 366},
                                                                                {"hour", 24},
                                                                                {"minute", 60},
                                                                                {"second", 60}}};
  double most = moment.distinct;
  const Expr* field = call->args[0];
  if (const std::optional<CalendarUnit> unit = CalendarUnit::named(field)) {
    most = std::min(most, units_spanned(moment, call->args[1]->type, unit->length));
  }
  if (!field->is_literal() || field->is_null()) return most;
  for (const auto& [name, values] : kCycles) {
    if (absl::EqualsIgnoreCase(field->value->as_string(), name)) return std::min(most, values);
  }
  return most;
}

bool keeps_values_apart(const Expr* call) {
  const ScalarTrait trait = call->function->trait;
  return trait == ScalarTrait::Sum || trait == ScalarTrait::Difference ||
         call->function == &builtin::kMultiply || call->function == &builtin::kDivide;
}

class ExprEstimator {
 public:
  ExprEstimator(const Scope& scope, double rows, PlanContext& context)
      : scope_(scope), rows_(std::max(rows, 1.0)), context_(context) {}

  ColumnEstimate of(const Expr* expr) const {
    if (expr->is_column()) return scope_[expr->column];
    if (expr->is_constant()) return of_constant(expr);
    if (expr->size <= kLargestExaminedExpr) {
      if (expr->kind == ExprKind::Cast) return of_cast(expr);
      if (expr->kind == ExprKind::Case || expr->kind == ExprKind::Coalesce) return of_choice(expr);
      if (expr->kind == ExprKind::Call && !expr->is_volatile()) return of_call(expr);
    }
    return of_any(expr);
  }

 private:
  static ColumnEstimate at_most(ColumnEstimate column, double values) {
    column.distinct = std::clamp(values, 1.0, column.distinct);
    column.domain = std::clamp(values, 1.0, column.domain);
    return column;
  }

  static ColumnEstimate of_constant(const Expr* expr) {
    ColumnEstimate result{.null_fraction = expr->is_null() ? 1.0 : 0.0};
    const bool is_text = expr->is_literal() && !expr->is_null() && expr->type == kString;
    result.width =
        is_text ? static_cast<double>(expr->value->as_string().size()) : expr->type.typical_width();
    return result;
  }

  // The fallback for any expression. It assumes that different inputs give different results, and
  // that a NULL input gives NULL.
  ColumnEstimate of_any(const Expr* expr) const {
    ColumnPointers inputs;
    double present = 1;
    double domain = 1;
    double text_width = 0;
    for (const ColumnId id : expr->columns) {
      const ColumnEstimate& input = scope_[id];
      inputs.push_back(&input);
      present *= 1 - input.null_fraction;
      domain = std::max(domain, input.domain);
      text_width += input.width;
    }
    ColumnEstimate result{.null_fraction = expr->kind == ExprKind::IsNull ? 0 : 1 - present};
    result.distinct = inputs.size() == 1 ? inputs[0]->distinct : count_groups(inputs, rows_);
    if (expr->is_volatile()) result.distinct = rows_;
    result.domain = std::max(domain, result.distinct);
    result.width =
        expr->type == kString && text_width > 0 ? text_width : expr->type.typical_width();
    return expr->type == kBool ? at_most(result, 2) : result;
  }

  ColumnEstimate of_cast(const Expr* cast) const {
    const Expr* arg = cast->args[0];
    ColumnEstimate input = of(arg);
    input.width = cast->type.typical_width();
    if (arg->type.is_numeric() && cast->type.is_numeric()) {
      if (arg->type.is_integer() && cast->type.is_integer()) return input;
      input.keeps_frequencies = false;  // the statistics hash values of the original type
      const std::optional<ValueRange> bounds = bounds_of(input);
      return cast->type.is_integer() && bounds ? at_most(input, bounds->length() + 1) : input;
    }
    ColumnEstimate result{kNoColumn, input.distinct, input.null_fraction, input.width,
                          input.domain};
    if (!arg->type.is_point_in_time() || !cast->type.is_point_in_time()) return result;
    if (std::optional<ValueRange> bounds = bounds_of(input)) {
      const double scale = unit_length(arg->type) / unit_length(cast->type);
      result.range = context_.builder.arena().make<ValueRange>(ValueRange::between(
          {bounds->low.point.number * scale}, {bounds->high.point.number * scale}));
    }
    return cast->type == kDate ? at_most(result, units_spanned(input, arg->type, kDayLength))
                               : result;
  }

  ColumnEstimate of_choice(const Expr* choice) const {
    ColumnEstimate result{.distinct = 0, .domain = 0};
    const bool is_case = choice->kind == ExprKind::Case;
    double all_null = 1;
    double branches = 0;
    for (size_t i = 0; i < choice->args.size(); ++i) {
      if (is_case && i % 2 == 0 && i + 1 < choice->args.size()) continue;
      const ColumnEstimate branch = of(choice->args[i]);
      result.distinct += branch.distinct;
      result.domain += branch.domain;
      result.null_fraction += branch.null_fraction;
      result.width = std::max(result.width, branch.width);
      all_null *= branch.null_fraction;
      ++branches;
    }
    result.null_fraction = is_case ? result.null_fraction / branches : all_null;
    result.distinct = std::min(result.distinct, rows_);
    return result;
  }

  // The bounds of a column plus or minus a constant. Null for any other call.
  const ValueRange* shifted_bounds(const Expr* call) const {
    const ScalarTrait trait = call->function->trait;
    if ((trait != ScalarTrait::Sum && trait != ScalarTrait::Difference) || call->args.size() != 2)
      return nullptr;
    const Expr* column = call->args[0];
    const Expr* amount = call->args[1];
    if (!column->is_column() || !amount->is_literal() || amount->is_null() ||
        column->type != call->type)
      return nullptr;
    const std::optional<ValueRange> bounds = bounds_of(scope_[column->column]);
    if (!bounds) return nullptr;
    const double unit = amount->type == kInterval ? unit_length(call->type) : 1;
    const double shift =
        (trait == ScalarTrait::Sum ? 1 : -1) * Point::of(*amount->value).number / unit;
    return context_.builder.arena().make<ValueRange>(ValueRange::between(
        {bounds->low.point.number + shift}, {bounds->high.point.number + shift}));
  }

  ColumnEstimate of_call(const Expr* call) const {
    ColumnEstimate result = of_any(call);
    const ScalarTrait trait = call->function->trait;
    if (keeps_values_apart(call)) {
      result.range = shifted_bounds(call);
      return result;
    }
    if (call->args.size() != 2 || !call->args[1]->type.is_point_in_time()) {
      // Most other functions, such as length or substr, map many inputs to one result. Only the
      // distinct count is lowered: the domain stays, so that a join on the result remains
      // selective.
      result.distinct =
          std::min(result.distinct, std::max(kFewResults, std::sqrt(result.distinct)));
      return result;
    }
    if (trait == ScalarTrait::DatePart) {
      return at_most(result, date_part_values(call, of(call->args[1])));
    }
    const std::optional<CalendarUnit> unit = CalendarUnit::named(call->args[0]);
    if (trait != ScalarTrait::Truncation || !unit) return result;
    return at_most(result, units_spanned(of(call->args[1]), call->args[1]->type, unit->length));
  }

  const Scope& scope_;
  double rows_;
  PlanContext& context_;
};

}  // namespace

const ColumnEstimate* Estimate::find(ColumnId id) const { return find_column(columns, id); }

const ColumnEstimate& Scope::operator[](ColumnId id) const {
  static const ColumnEstimate kFromOutside;
  if (const ColumnEstimate* column = find_column(columns_, id)) return *column;
  for (const Estimate* relation : relations_) {
    if (const ColumnEstimate* column = relation->find(id)) return *column;
  }
  return kFromOutside;
}

ColumnEstimate estimate_expr(const Expr* expr, const Scope& scope, double rows,
                             PlanContext& context) {
  return ExprEstimator(scope, rows, context).of(expr->approximation());
}

double count_groups(std::span<const ColumnEstimate* const> columns, double rows) {
  rows = std::max(rows, 1.0);
  if (columns.empty()) return 1;
  if (columns.size() == 1) return std::min(values_with_null(*columns[0]), rows);

  double largest = 1;
  double independent = 1;
  for (const ColumnEstimate* column : columns) {
    largest = std::max(largest, values_with_null(*column));
    independent = std::min(kMostRows, independent * values_with_null(*column));
  }
  // Tables are ordered by their first column's id and not by address, so that the product below is
  // rounded alike in every run.
  const auto table_of = [](const ColumnEstimate* column) {
    return column->table != nullptr ? column->table->source.first_column : kNoColumn;
  };
  ColumnPointers sorted(columns.begin(), columns.end());
  std::ranges::sort(sorted, {}, [&](const ColumnEstimate* column) {
    return std::pair(table_of(column), column->column);
  });
  double possible = 1;
  for (size_t first = 0, end = 0; first < sorted.size(); first = end) {
    const TableEstimate* table = sorted[first]->table;
    end = first + 1;
    while (table != nullptr && end < sorted.size() && sorted[end]->table == table) ++end;
    const double here = end == first + 1
                            ? values_with_null(*sorted[first])
                            : combinations_in_table(std::span(sorted).subspan(first, end - first));
    possible = std::min(kMostRows, possible * here);
  }
  const double drawn = -independent * std::expm1(-rows / independent);
  return std::min(rows, std::max(largest, std::min(drawn, possible)));
}

double distinct_after(double distinct, double rows, double fraction) {
  if (fraction >= 1) return distinct;
  const double rows_per_value = rows / distinct;
  if (rows_per_value * fraction > 12) return distinct;
  const double kept = rows_per_value <= 1 ? fraction : 1 - std::pow(1 - fraction, rows_per_value);
  return std::max(1.0, distinct * kept);
}

void trace(PlanContext& context, TracedEstimate estimate) {
  const auto is_same = [&](const TracedEstimate& other) {
    return other.table == estimate.table && other.method == estimate.method &&
           std::ranges::equal(other.predicate, estimate.predicate);
  };
  if (std::ranges::any_of(context.trace, is_same)) return;
  estimate.predicate = context.builder.arena().copy(estimate.predicate);
  context.trace.push_back(std::move(estimate));
}

}  // namespace sextant
