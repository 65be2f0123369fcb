#include "optimizer/estimate/forecast.h"

#include <cmath>

#include "optimizer/estimate/time_scale.h"

namespace sextant {
namespace {

constexpr int kMostPeriods = 6;
// A difference of up to this many rows from the expected number may be mere chance.
constexpr double kChanceRows = 8;
// The longest time without new rows that a live table is expected to have: a long weekend, plus a
// day's delay in loading.
constexpr double kLongestPause = 4 * kDayLength;
// The fraction of new rows that is taken to arrive evenly, so that no hour is expected to be empty.
// A history with more rows for each hour gets a smaller fraction.
constexpr double kMostUniformWeight = 0.2;
constexpr double kLeastUniformWeight = 0.04;

}  // namespace

Forecast::Forecast(const ColumnStatistics& column, DataType type, double rows)
    : column_(&column),
      type_(type),
      values_(column, rows, column.distinct.value_or(rows)),
      most_rows_(rows) {}

std::optional<Forecast> Forecast::of_time(const TableStatistics& table, Ordinal column,
                                          DataType type, TimePrediction method, int64_t now) {
  const ColumnStatistics& statistics = table.columns[column];
  const double rows = table.rows.value_or(0) - statistics.nulls.value_or(0);
  const auto observed_at = static_cast<double>(table.observed_at);
  const double elapsed = static_cast<double>(now) - observed_at;
  if (method == TimePrediction::Off || table.observed_at == 0 || rows <= 0 || elapsed <= 0)
    return {};
  std::optional<TimeCoding> coding = TimeCoding::of(statistics, type);
  if (!coding) return {};

  std::shared_ptr<const ColumnStatistics> decoded;
  if (!coding->is_native()) {
    // A number may merely look like a time. It counts as one if it was seen to advance or, with no
    // trend known, if its maximum is near the time of the observation.
    const double distance = std::abs(observed_at - coding->moment_at({Point::of(*statistics.max)}));
    const bool may_advance = advances(statistics.trend) ||
                             (statistics.trend == Trend::Unknown && distance < 8 * kLongestPause);
    if (method == TimePrediction::Mirror || !may_advance) return {};
    decoded = std::make_shared<const ColumnStatistics>(coding->decoded(statistics));
  }
  Forecast forecast(decoded ? *decoded : statistics, decoded ? coding->decoded_type() : type, rows);
  if (!forecast.values_.bounds()) return {};
  if (decoded) forecast.coding_ = std::move(coding);
  forecast.decoded_ = std::move(decoded);

  if (method == TimePrediction::Mirror) {
    const double unit = unit_length(type);
    forecast.mirror_ = true;
    forecast.start_ = forecast.values_.bounds()->high.point.number * unit;
    forecast.end_ =
        forecast.start_ +
        ((std::floor(static_cast<double>(now) / unit) - std::floor(observed_at / unit)) * unit);
    return forecast.end_ > forecast.start_ ? std::optional(std::move(forecast)) : std::nullopt;
  }
  if (forecast.has_stopped(observed_at) || !forecast.learn_rhythm(observed_at, elapsed)) return {};
  return forecast;
}

std::optional<Forecast> Forecast::of_ids(const TableStatistics& table, Ordinal column,
                                         DataType type, double rows) {
  const ColumnStatistics& statistics = table.columns[column];
  const double values = table.rows.value_or(0) - statistics.nulls.value_or(0);
  Forecast forecast(statistics, type, values);
  const std::optional<ValueRange>& bounds = forecast.values_.bounds();
  if (values <= 0 || !bounds) return {};
  // A sequence may have been restarted or bumped, so the density of ids is measured on the later
  // half of the rows.
  const double middle = forecast.values_.place_of_rank(values / 2);
  forecast.start_ = forecast.reported_until_ = bounds->high.point.number + 1;
  forecast.most_rows_ = rows * values / *table.rows;
  forecast.period_ = std::max(1.0, forecast.start_ - middle);
  forecast.rows_per_period_ = values / 2;
  forecast.origin_ = forecast.start_;
  forecast.end_ =
      forecast.start_ + (forecast.period_ * forecast.most_rows_ / forecast.rows_per_period_);
  return forecast;
}

// The period starts at a low quantile and not at the minimum, since a few stray rows may be far
// older than the rest.
double Forecast::oldest_rows(double length) const {
  constexpr double kOutlierFraction = 0.002;
  const double first = values_.place_of_rank(kOutlierFraction * values_.rows());
  return values_.rows_before(Cut::before(std::floor(first + (length / unit_length(type_)))));
}

// Whether the column has stopped getting new values. The trend tells, if there have been two
// observations. Otherwise it has stopped if its maximum is long before the observation, and it has
// enough history to judge by: a day, or 100 rows.
bool Forecast::has_stopped(double observed_at) const {
  if (column_->trend != Trend::Unknown) return column_->trend == Trend::Still;
  const double span = values_.bounds()->length() * unit_length(type_);
  const double silence =
      observed_at - ((values_.bounds()->high.point.number + 1) * unit_length(type_));
  const double usual_gap = span / std::max(column_->distinct.value_or(values_.rows()), 1.0);
  const bool has_history = span >= kDayLength || values_.rows() >= 100;
  return has_history && silence > std::max(kLongestPause, kChanceRows * usual_gap);
}

bool Forecast::learn_rhythm(double observed_at, double elapsed) {
  const double unit = unit_length(type_);
  const double slot = slot_length(type_);
  double first = values_.bounds()->low.point.number * unit;
  double last = values_.bounds()->high.point.number * unit;
  if (!column_->timeline.empty()) {
    first = std::max(first, static_cast<double>(column_->timeline.front().slot) * slot);
    rows_before_slot_.reserve(column_->timeline.size());
    double rows = 0;
    for (const TimeSlot& each : column_->timeline) {
      rows_before_slot_.push_back(std::exchange(rows, rows + each.rows));
    }
  }
  // If only a few stray values lie in the future, they are ignored, since new rows do not follow
  // them.
  const Cut tomorrow = Cut::past(std::floor((observed_at + kDayLength) / unit));
  if (last > observed_at + kDayLength &&
      values_.rows_before(tomorrow) >= (0.99 * values_.rows()) - 1) {
    last = observed_at;
  }
  start_ = last;
  if (type_ == kDate)
    start_ = observed_at < last ? last + unit : std::min(last + unit, observed_at);

  // The last slot may still have been filling, so the history ends before it.
  origin_ = std::floor(last / slot) * slot;
  const double history = origin_ - first;
  if (history >= 2 * kDayLength) {
    period_ = history >= kWeekLength ? kWeekLength : kDayLength;
    periods_ = static_cast<int>(std::min<double>(kMostPeriods, history / period_));
    const double whole = recorded_before(origin_) - recorded_before(origin_ - (periods_ * period_));
    const double latest = recorded_before(origin_) - recorded_before(origin_ - period_);
    rows_per_period_ = whole / periods_;
    const double rows_per_slot = whole * slot / period_;
    uniform_weight_ =
        std::clamp(1 / std::sqrt(rows_per_slot + 1), kLeastUniformWeight, kMostUniformWeight);
    level_ = std::sqrt((latest + kChanceRows) / (rows_per_period_ + kChanceRows));
  } else {
    // The history is too short to show a daily or weekly cycle. Rows are taken to go on arriving at
    // their recent rate, measured over about as long as has passed since the observation.
    const double gap = (start_ - first) / std::max(values_.rows() - 1, 1.0);
    const double whole = start_ - first + gap;
    if (whole <= 0) return false;
    period_ = type_ == kDate ? whole : std::min(whole, std::max(elapsed, kChanceRows * gap));
    rows_per_period_ = values_.rows_in({Cut::past((start_ - period_) / unit), kHighestCut});
  }

  // If few rows were expected between the maximum and the observation, the gap is chance, and new
  // rows start at the observation. Otherwise the column lags the clock by a steady delay, as with a
  // nightly load, and new rows start at its maximum.
  if (observed_at > start_ && expected(start_, observed_at) <= kChanceRows) start_ = observed_at;
  end_ = start_ + elapsed;
  reported_until_ = start_;
  return true;
}

void Forecast::scale_to(double reported_rows, double report_delay) {
  constexpr double kMostSpeedUp = 10;
  reported_until_ = start_ + report_delay;
  reported_rows_ = reported_rows;
  const double predicted = expected(start_, reported_until_);
  scale_after_report_ = std::min(kMostSpeedUp, (reported_rows + 1) / (predicted + 1));
}

// The recorded rows before the moment, plus an unknown constant, so only differences are
// meaningful. A date's rows are spread evenly over its day.
double Forecast::recorded_before(double moment) const {
  const auto& timeline = column_->timeline;
  if (timeline.empty()) {
    const double place = moment / unit_length(type_);
    const double step = std::floor(place);
    return std::lerp(values_.rows_before(Cut::past(step - 1)), values_.rows_before(Cut::past(step)),
                     place - step);
  }
  const double place = moment / slot_length(type_);
  const auto next = std::ranges::upper_bound(
      timeline, place, {}, [](const TimeSlot& slot) { return static_cast<double>(slot.slot); });
  if (next == timeline.begin()) return 0;
  const TimeSlot& slot = *std::prev(next);
  return rows_before_slot_[next - timeline.begin() - 1] +
         (slot.rows * std::min(1.0, place - static_cast<double>(slot.slot)));
}

// The rows that are expected between `origin_` and the moment.
double Forecast::expected_before(double moment) const {
  const double cycles = (moment - origin_) / period_;
  const double even = cycles * rows_per_period_;
  if (periods_ == 0) return even;
  const double offset = (cycles - std::floor(cycles)) * period_;
  double rhythmic = std::floor(cycles) * rows_per_period_;
  for (int back = 1; back <= periods_; ++back) {
    const double begin = origin_ - (back * period_);
    rhythmic += (recorded_before(begin + offset) - recorded_before(begin)) / periods_;
  }
  return level_ * std::lerp(rhythmic, even, uniform_weight_);
}

double Forecast::expected(double from, double to) const {
  return to > from ? std::max(0.0, expected_before(to) - expected_before(from)) : 0;
}

double Forecast::mirrored(const ValueRange& range) const {
  const double unit = unit_length(type_);
  ValueRange part = range & ValueRange{Cut::past(start_ / unit), Cut::past(end_ / unit)};
  part.low.point.number -= (end_ - start_) / unit;
  part.high.point.number -= (end_ - start_) / unit;
  return values_.rows_in(part);
}

double Forecast::moment_at(Cut cut) const {
  if (coding_) return coding_->moment_at(cut);
  const double place = cut.after ? std::floor(cut.point.number) + 1 : std::ceil(cut.point.number);
  return place * unit_length(type_);
}

Value Forecast::value_at(double moment) const {
  if (coding_) return coding_->value_at(moment);
  const double greatest = type_.representation() == Representation::Int32 ? INT32_MAX : 9e18;
  return Value::integer(type_,
                        std::llround(std::min(std::floor(moment / unit_length(type_)), greatest)));
}

double Forecast::added(const ValueRange& range) const {
  return mirror_ ? mirrored(range) : added_between(moment_at(range.low), moment_at(range.high));
}

double Forecast::added_between(double from, double to) const {
  from = std::clamp(from, start_, end_);
  to = std::clamp(to, start_, end_);
  const double unreported = expected(std::max(from, reported_until_), to) * scale_after_report_;
  double reported = 0;
  if (const double until = std::min(to, reported_until_); until > from) {
    const double whole = expected(start_, reported_until_);
    reported = reported_rows_ * (whole > 0 ? expected(from, until) / whole
                                           : (until - from) / (reported_until_ - start_));
  }
  return reported + std::min(unreported, most_rows_ + reported_rows_);
}

std::optional<double> Forecast::latest() const {
  if (!coding_) return end_ / unit_length(type_);
  const Value value = value_at(end_);
  return value.type() != kString ? std::optional(value.to_double()) : std::nullopt;
}

std::vector<Forecast::PredictedValue> Forecast::values(int count) const {
  const double unit = unit_length(type_);
  const double first = std::floor(start_ / unit);
  const double length = std::floor(end_ / unit) + 1 - first;
  std::vector<PredictedValue> values;
  for (int i = 0; i < count; ++i) {
    const double from = first + std::floor(length * i / count);
    const double to = first + std::floor(length * (i + 1) / count);
    if (from == to) continue;
    values.push_back({value_at(std::floor((from + to) / 2) * unit),
                      mirror_ ? mirrored({Cut::before(from), Cut::before(to)})
                              : added_between(from * unit, to * unit)});
  }
  return values;
}

}  // namespace sextant
