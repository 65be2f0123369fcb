#include "optimizer/estimate/sampled_exprs.h"

#include <algorithm>
#include <cmath>

#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/planning_meter.h"

namespace sextant {
namespace {

constexpr uint32_t kLargestTriedExpr = 500;

bool has_parameter(const Expr* expr) {
  if (expr->volatility == Volatility::Immutable) return false;
  return expr->kind == ExprKind::Parameter || std::ranges::any_of(expr->args, has_parameter);
}

}  // namespace

bool can_evaluate(const Expr* expr) {
  return expr->size <= kLargestTriedExpr && !expr->is_volatile() && !has_parameter(expr);
}

std::optional<SampledColumns> SampledColumns::of(ExprList exprs, const Scope& scope,
                                                 const PlanContext& context) {
  SampledColumns result;
  for (const ColumnId id : columns_of(exprs)) {
    const ColumnEstimate& column = scope[id];
    const TableEstimate* table = column.table;
    if (table == nullptr || (result.table_ != nullptr && table != result.table_)) return {};
    // A cast between numbers still points to its table, but has another type.
    if (table->sample() == nullptr || !table->sample()->has(column.ordinal) ||
        table->source.table->columns[column.ordinal].type !=
            context.builder.exprs().info(id).type) {
      return {};
    }
    result.table_ = table;
    result.layout_.push_back(id);
    result.ordinals_.push_back(column.ordinal);
  }
  if (result.table_ == nullptr || !std::ranges::all_of(exprs, can_evaluate)) return {};
  return result;
}

Batch SampledColumns::batch(size_t rows) const {
  Batch batch{.size = std::min(rows, size())};
  for (const Ordinal ordinal : ordinals_)
    batch.columns.push_back(table_->sample()->columns[ordinal].vector().slice(0, batch.size));
  return batch;
}

std::optional<double> selectivity_over_outer_join(const Expr* condition, const Scope& scope,
                                                  PlanContext& context) {
  constexpr size_t kTriedRows = 1024;
  double padded = 1;
  for (const ColumnId id : condition->columns) {
    const ColumnEstimate& column = scope[id];
    if (column.table == nullptr || column.null_fraction == 0) return {};
    const double present =
        column.table->observed_values(column.ordinal) / column.table->observed_rows;
    padded = std::min(padded, 1 - ((1 - column.null_fraction) / std::max(present, 1e-9)));
  }
  const auto columns =
      padded > 1e-3 ? SampledColumns::of({&condition, 1}, scope, context) : std::nullopt;
  if (!columns) return {};
  return speculate([&]() -> std::optional<double> {
    Predicate predicate({&condition, 1}, columns->layout(), context.settings.now);
    Batch batch = columns->batch(kTriedRows);
    const double matched = std::max(0.5, static_cast<double>(predicate.select(batch).size())) /
                           static_cast<double>(batch.size);
    std::vector<VectorBuffer> nulls;
    nulls.reserve(batch.columns.size());
    for (Vector& column : batch.columns) {
      nulls.emplace_back(column.type()).append_nulls(1);
      column = nulls.back().vector();
    }
    batch.size = 1;
    return std::lerp(matched, static_cast<double>(predicate.select(batch).size()), padded);
  });
}

}  // namespace sextant
