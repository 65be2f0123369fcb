#include "optimizer/estimate/value_shares.h"

#include <algorithm>

#include "optimizer/estimate/spread.h"

namespace sextant {
namespace {

// A normal distribution is a rough model, and its tails are not to be trusted further than this.
constexpr double kLeastModelledShare = 1e-5;

}  // namespace

ValueShares::ValueShares(const ColumnEstimate& column, PlanContext& context)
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

double ValueShares::predicted_in(const ValueRange& range) const {
  return distribution_ ? new_rows(within_column(range)) / total_ : 0;
}

double ValueShares::in(const ValueRange& range) {
  const ValueRange part = within_column(range);
  if (part.empty()) return 0;
  if (!range.has_low() && !range.has_high()) return 1 - predicted_in(range);
  if (column_.true_share >= 0) {
    const auto has = [&](double truth) {
      return !(part & ValueRange::between({truth}, {truth})).empty();
    };
    return (has(1) ? column_.true_share : 0) + (has(0) ? 1 - column_.true_share : 0);
  }
  if (range.is_point()) return at(part);
  if (distribution_ && distribution_->bounds()) {
    const ColumnStatistics& statistics = column_.table->column(column_.ordinal);
    method_ = statistics.frequent_values.empty() ? "interpolation" : "frequent values";
    if (!statistics.histogram.empty()) method_ = "histogram";
    return old_rows(part) / total_;
  }
  if (const std::optional<double> share = computed(part)) return *share;
  if (bounds_) {
    method_ = "interpolation";
    return evenly_before(part.high) - evenly_before(part.low);
  }
  return range.has_low() && range.has_high() ? kUnknownBound * kUnknownBound : kUnknownBound;
}

ValueRange ValueShares::within_column(const ValueRange& range) const {
  return column_.range != nullptr ? range & *column_.range : range;
}

double ValueShares::old_rows(const ValueRange& range) const {
  const double rows = distribution_->rows_in(range);
  if (expired_ == 0 || rows == 0) return rows * old_scale_;
  return std::clamp(distribution_->rows_before(range.high) - expired_, 0.0, rows) * old_scale_;
}

double ValueShares::new_rows(const ValueRange& range) const {
  return forecast_ != nullptr && !range.empty() ? forecast_->added(range) : 0;
}

double ValueShares::at(const ValueRange& point) {
  const bool counts =
      column_.definition != nullptr && column_.definition->aggregate == AggregateTrait::Count;
  if (const std::optional<double> share = counts ? computed(point) : std::nullopt) return *share;
  method_ = "distinct count";
  if (distribution_ && column_.keeps_frequencies &&
      (column_.range == nullptr || distribution_->bounds())) {
    const bool lists = !column_.table->column(column_.ordinal).frequent_values.empty();
    if (lists) method_ = "frequent values";
    if (lists || forecast_ != nullptr) return old_rows(point) / total_;
  }
  if (bounds_ && (point & *bounds_).empty()) return 0;
  // A domain as large as the table is no more than a guess.
  const bool known = column_.table == nullptr || column_.table->observed_distinct(column_.ordinal);
  return 1 / (known ? column_.domain : column_.distinct);
}

std::optional<double> ValueShares::computed(const ValueRange& range) {
  if (column_.definition == nullptr) return {};
  const std::optional<double> share = share_of_computed(*column_.definition, range, context_);
  if (!share) return {};
  method_ = column_.definition->aggregate == AggregateTrait::None ? "spread" : "group sizes";
  const double whole = column_.range != nullptr
                           ? *share_of_computed(*column_.definition, *column_.range, context_)
                           : 1;
  return std::max(*share, kLeastModelledShare) / std::max(whole, kLeastModelledShare);
}

double ValueShares::evenly_before(Cut cut) const {
  if (cut <= bounds_->low) return 0;
  if (cut >= bounds_->high) return 1;
  const double one = 1 / column_.domain;
  return ((1 - one) * position_between(cut.point, bounds_->low.point, bounds_->high.point)) +
         (cut.after ? one : 0);
}

}  // namespace sextant
