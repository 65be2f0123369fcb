#include "optimizer/estimate/table_estimate.h"

#include <absl/strings/str_cat.h>

#include <cmath>

#include "optimizer/estimate/expr_estimate.h"
#include "optimizer/estimate/fingerprint.h"
#include "optimizer/estimate/growth.h"

namespace sextant {
namespace {

constexpr double kUnknownRows = 1e6;
constexpr double kUnknownDistinct = 200;

// The number of possible values between the column's bounds, if its type is discrete.
std::optional<double> values_between(const ColumnStatistics& column, DataType type) {
  if (type == kBool) return 2;
  if (!column.min || !column.max) return {};
  if (!type.is_integer() && type != kDate) return {};
  return column.max->to_double() - column.min->to_double() + 1;
}

std::optional<double> recorded_rows(const TableStatistics* statistics) {
  if (statistics == nullptr) return {};
  if (statistics->rows || !statistics->bytes || !(statistics->row_width > 0))
    return statistics->rows;
  return *statistics->bytes / *statistics->row_width;
}

std::optional<double> referenced_rows(const Table& table, Ordinal ordinal,
                                      const Snapshot& catalog) {
  for (const ForeignKey& key : table.foreign_keys) {
    if (key.columns.size() != 1 || key.columns[0] != ordinal) continue;
    const Relation parent = catalog.find(key.referenced_table);
    if (parent.table && parent.table->statistics) return parent.table->statistics->rows;
  }
  return {};
}

// The width of a string column that has no recorded width. Such columns divide evenly what the
// other columns leave of the row's width.
double unknown_text_width(const TableEstimate& table) {
  if (table.statistics == nullptr || !table.statistics->row_width) return kString.typical_width();
  double left = *table.statistics->row_width;
  double unknown = 0;
  const std::vector<Column>& columns = table.source.table->columns;
  for (Ordinal i = 0; i < columns.size(); ++i) {
    if (!table.column(i).width && columns[i].type.representation() == Representation::String) {
      ++unknown;
    } else {
      left -= table.column(i).width.value_or(columns[i].type.typical_width());
    }
  }
  return std::max(1.0, left / std::max(unknown, 1.0));
}

void count_distinct(ColumnEstimate& column, const Snapshot& catalog) {
  const TableEstimate& table = *column.table;
  const double observed_values = std::max(1.0, table.observed_values(column.ordinal));
  const double values = std::max(1.0, table.rows * (1 - column.null_fraction));
  std::optional<double> distinct = table.observed_distinct(column.ordinal);
  if (distinct) {
    // New rows bring new values to a column that is nearly unique or that moves with time.
    const bool grows =
        *distinct > 0.1 * observed_values || table.forecast(column.ordinal) != nullptr;
    if (grows) *distinct *= values / observed_values;
  } else {
    distinct = referenced_rows(*table.source.table, column.ordinal, catalog);
    if (!distinct) {
      distinct = values_between(table.column(column.ordinal),
                                table.source.table->columns[column.ordinal].type);
    }
  }
  column.distinct =
      std::clamp(distinct.value_or(std::max(kUnknownDistinct, std::sqrt(values))), 1.0, values);
  // Without a distinct count, the domain is the number of non-NULL rows. A join of two such columns
  // then treats the smaller table's column as a key.
  column.domain = distinct ? column.distinct : values;
}

void warn_of_statistics(const TableEstimate& estimate, PlanContext& context) {
  const Table& table = *estimate.source.table;
  const TableStatistics* statistics = estimate.statistics;
  if (table.kind == TableKind::Owned) return;  // the server keeps those fresh
  if (!recorded_rows(statistics) && !latest_count(table, context.settings.now)) {
    context.warn(absl::StrCat("table \"", display_name(table.name),
                              "\" has no statistics, so its size is a guess; push some with "
                              "`sextant stats push`"));
  } else if (is_stale(table, context.settings.now)) {
    context.warn(absl::StrCat("the statistics of table \"", display_name(table.name),
                              "\" are stale; push new ones"));
  }
}

}  // namespace

TableEstimate::TableEstimate(const TableRef& table, const PlanContext& context) : source(table) {
  const Settings& settings = context.settings;
  const Table& described = context.described(*table.table);
  statistics = described.statistics.get();
  const std::optional<RowReport> report = latest_count(described, settings.now);
  const std::optional<double> recorded = recorded_rows(statistics);
  const double count = report ? report->rows : recorded.value_or(kUnknownRows);
  rows = std::clamp(count, 1.0, kMostRows);
  observed_rows = recorded > 0 ? std::clamp(*recorded, 1.0, kMostRows) : rows;
  if (recorded == 0 && count > 0) statistics = nullptr;  // they describe an empty table
  if (statistics == nullptr || !statistics->rows || *statistics->rows <= 0) return;

  Growth growth = predict_growth(*table.table, *statistics, report, settings);
  rows = std::clamp(growth.rows, 1.0, kMostRows);
  expired_rows = growth.expired_rows;
  forecasts = std::move(growth.forecasts);
}

const ColumnStatistics& TableEstimate::column(Ordinal ordinal) const {
  static const ColumnStatistics kNothing;
  const bool known = statistics != nullptr && ordinal < statistics->columns.size();
  return known ? statistics->columns[ordinal] : kNothing;
}

const Forecast* TableEstimate::forecast(Ordinal ordinal) const {
  for (const auto& [column, forecast] : forecasts) {
    if (column == ordinal) return &forecast;
  }
  return nullptr;
}

double TableEstimate::observed_values(Ordinal ordinal) const {
  return std::max(0.0, observed_rows - column(ordinal).nulls.value_or(0));
}

bool TableEstimate::is_key(Ordinal ordinal) const {
  return std::ranges::any_of(source.table->keys, [&](const UniqueKey& key) {
    return key.columns.size() == 1 && key.columns[0] == ordinal;
  });
}

std::optional<double> TableEstimate::observed_distinct(Ordinal ordinal) const {
  const Column& declared = source.table->columns[ordinal];
  if (is_key(ordinal) || declared.row_position) return observed_values(ordinal);
  const ColumnStatistics& known = column(ordinal);
  if (!known.distinct || *known.distinct == 0) return {};
  return std::min(*known.distinct, values_between(known, declared.type).value_or(kMostRows));
}

ValueDistribution TableEstimate::distribution(Ordinal ordinal) const {
  const double values = observed_values(ordinal);
  const double guess = values_between(column(ordinal), source.table->columns[ordinal].type)
                           .value_or(std::max(kUnknownDistinct, std::sqrt(values)));
  return {column(ordinal), values, std::min(values, observed_distinct(ordinal).value_or(guess))};
}

std::optional<ValueRange> bounds_of(const ColumnEstimate& column) {
  std::optional<ValueRange> bounds;
  if (column.table != nullptr) {
    bounds = bounds_of(column.table->column(column.ordinal));
    if (const Forecast* forecast = column.table->forecast(column.ordinal); bounds && forecast) {
      const std::optional<double> latest = forecast->latest();
      if (latest) bounds->high = std::max(bounds->high, Cut::past(*latest));
    }
  }
  if (column.range != nullptr) bounds = bounds.value_or(ValueRange{}) & *column.range;
  if (!bounds || bounds->empty() || !bounds->has_low() || !bounds->has_high()) return {};
  return bounds;
}

Estimate Estimator::scan(const Scan& op) {
  const auto* table = context_.builder.arena().make<TableEstimate>(op.source, context_);
  const Table& declared = *op.source.table;
  warn_of_statistics(*table, context_);
  Estimate result{.rows = table->rows, .table = table};
  if (context_.settings.feedback != FeedbackMode::Off)
    result.fingerprint = fingerprint_of(declared);

  std::optional<double> text_width;
  result.columns.reserve(op.columns.size());
  for (const ColumnId id : op.columns) {
    const Ordinal ordinal = op.source.ordinal(id);
    const ColumnStatistics& statistics = table->column(ordinal);
    const DataType type = declared.columns[ordinal].type;
    ColumnEstimate column{.column = id,
                          .width = statistics.width.value_or(type.typical_width()),
                          .table = table,
                          .ordinal = ordinal,
                          .keeps_frequencies = true,
                          .fingerprint = blend(result.fingerprint, ordinal + 1)};
    if (!statistics.width && type.representation() == Representation::String) {
      if (!text_width) text_width = unknown_text_width(*table);
      column.width = *text_width;
    }
    if (!declared.columns[ordinal].not_null) {
      column.null_fraction = std::min(1.0, statistics.nulls.value_or(0) / table->observed_rows);
    }
    count_distinct(column, context_.catalog);
    result.columns.push_back(column);
  }

  if (context_.traces) {
    const bool counted = table->statistics != nullptr || declared.kind == TableKind::Owned;
    std::string_view method = counted ? "row count" : "guess";
    if (!table->forecasts.empty()) method = "time prediction";
    trace(context_, {display_name(declared.name),
                     {},
                     {},
                     method,
                     table->observed_rows,
                     table->rows - table->observed_rows});
  }
  return result;
}

}  // namespace sextant
