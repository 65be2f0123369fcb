#include "optimizer/estimate/range_selectivity.h"

#include <algorithm>

#include "optimizer/estimate/normal_approximation.h"

namespace sextant {
namespace {

// A normal distribution is a rough model whose tails are unreliable, so it never gives a
// selectivity below this.
constexpr double kLeastModelledSelectivity = 1e-5;

}  // namespace

RangeSelectivity::RangeSelectivity(const ColumnEstimate& column, PlanContext& context)
    : column_(column), context_(context), bounds_(bounds_of(column)) {
  if (column.table == nullptr || column.table->statistics == nullptr) return;
  const TableEstimate& table = *column.table;
  distribution_.emplace(table.distribution(column.ordinal));
  forecast_ = table.forecast(column.ordinal);
  total_ = distribution_->rows();
  const bool ages = table.expired_rows > 0 && distribution_->bounds() &&
                    advances(table.column(column.ordinal).trend);
  if (forecast_ != nullptr || ages) {
    const double present = table.observed_values(column.ordinal) / table.observed_rows;
    total_ = table.rows * present;
    if (table.expired_rows > 0) expired_ = table.expired_rows * present;
    if (context.settings.time_prediction == TimePrediction::Adaptive) {
      old_scale_ =
          std::max(0.0, total_ - new_rows({})) / std::max(distribution_->rows() - expired_, 1.0);
    }
  }
  if (column.range != nullptr && distribution_->bounds()) {
    total_ = old_rows(*column.range) + new_rows(*column.range);
  }
  if (total_ <= 0) distribution_.reset();
}

double RangeSelectivity::predicted_in(const ValueRange& range) const {
  return distribution_ ? new_rows(within_column(range)) / total_ : 0;
}

double RangeSelectivity::in(const ValueRange& range) {
  const ValueRange part = within_column(range);
  if (part.empty()) return 0;
  if (!range.has_low() && !range.has_high()) return 1 - predicted_in(range);
  if (column_.true_fraction >= 0) {
    const auto has = [&](double truth) {
      return !(part & ValueRange::between({truth}, {truth})).empty();
    };
    return (has(1) ? column_.true_fraction : 0) + (has(0) ? 1 - column_.true_fraction : 0);
  }
  if (range.is_point()) return at(part);
  if (distribution_ && distribution_->bounds()) {
    const ColumnStatistics& statistics = column_.table->column(column_.ordinal);
    method_ = statistics.frequent_values.empty() ? "interpolation" : "frequent values";
    if (!statistics.histogram.empty()) method_ = "histogram";
    return old_rows(part) / total_;
  }
  if (const std::optional<double> selectivity = computed(part)) return *selectivity;
  if (bounds_) {
    method_ = "interpolation";
    return evenly_before(part.high) - evenly_before(part.low);
  }
  return range.has_low() && range.has_high() ? kUnknownBound * kUnknownBound : kUnknownBound;
}

ValueRange RangeSelectivity::within_column(const ValueRange& range) const {
  return column_.range != nullptr ? range & *column_.range : range;
}

double RangeSelectivity::old_rows(const ValueRange& range) const {
  const double rows = distribution_->rows_in(range);
  if (expired_ == 0 || rows == 0) return rows * old_scale_;
  return std::clamp(distribution_->rows_before(range.high) - expired_, 0.0, rows) * old_scale_;
}

double RangeSelectivity::new_rows(const ValueRange& range) const {
  return forecast_ != nullptr && !range.empty() ? forecast_->added(range) : 0;
}

double RangeSelectivity::at(const ValueRange& point) {
  const bool counts =
      column_.definition != nullptr && column_.definition->aggregate == AggregateTrait::Count;
  if (const std::optional<double> selectivity = counts ? computed(point) : std::nullopt)
    return *selectivity;
  method_ = "distinct count";
  if (distribution_ && column_.keeps_frequencies &&
      (column_.range == nullptr || distribution_->bounds())) {
    const bool lists = !column_.table->column(column_.ordinal).frequent_values.empty();
    if (lists) method_ = "frequent values";
    if (lists || forecast_ != nullptr) return old_rows(point) / total_;
  }
  if (bounds_ && (point & *bounds_).empty()) return 0;
  // Without a distinct count the domain may be the table's whole size, which suits joins but would
  // make a filter far too selective.
  const bool known = column_.table == nullptr || column_.table->observed_distinct(column_.ordinal);
  return 1 / (known ? column_.domain : column_.distinct);
}

std::optional<double> RangeSelectivity::computed(const ValueRange& range) {
  if (column_.definition == nullptr) return {};
  const std::optional<double> selectivity =
      computed_selectivity(*column_.definition, range, context_);
  if (!selectivity) return {};
  method_ = column_.definition->aggregate == AggregateTrait::None ? "spread" : "group sizes";
  const double whole = column_.range != nullptr
                           ? *computed_selectivity(*column_.definition, *column_.range, context_)
                           : 1;
  return std::max(*selectivity, kLeastModelledSelectivity) /
         std::max(whole, kLeastModelledSelectivity);
}

double RangeSelectivity::evenly_before(Cut cut) const {
  if (cut <= bounds_->low) return 0;
  if (cut >= bounds_->high) return 1;
  const double one = 1 / column_.domain;
  return ((1 - one) * position_between(cut.point, bounds_->low.point, bounds_->high.point)) +
         (cut.after ? one : 0);
}

}  // namespace sextant
