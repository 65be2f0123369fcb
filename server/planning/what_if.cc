#include "server/planning/what_if.h"

#include <absl/strings/str_cat.h>

#include "optimizer/catalog/definition.h"
#include "optimizer/wire/catalog_message.h"
#include "optimizer/wire/statistics_message.h"
#include "server/request.h"

namespace sextant::server {
namespace {

Table redeclared(const Table& table, const v1::WhatIf& change) {
  v1::Table declaration;
  write_table(table, declaration);
  auto& indexes = *declaration.mutable_indexes();
  for (const std::string& name : change.drop_indexes()) {
    const auto found = std::ranges::find(indexes, name, &v1::Table::Index::name);
    if (found == indexes.end()) {
      throw Error(ErrorCode::NotFound, absl::StrCat("table \"", display_name(table.name),
                                                    "\" has no index \"", name, "\""));
    }
    indexes.erase(found);
  }
  indexes.MergeFrom(change.add_indexes());
  if (change.has_distribution()) *declaration.mutable_distribution() = change.distribution();
  Table declared = read_table(declaration);
  validate(declared);
  Table result = table;
  result.indexes = std::move(declared.indexes);
  result.distribution = std::move(declared.distribution);
  return result;
}

// Scales the statistics to `rows` rows, keeping the distribution of values.
void resize(TableStatistics& statistics, double rows) {
  const double before = statistics.rows.value_or(0);
  const double factor = before > 0 ? rows / before : 1;
  const auto scale_distinct = [&](double& distinct) {
    distinct = std::min(rows, distinct > before / 2 ? distinct * factor : distinct);
  };
  for (ColumnStatistics& column : statistics.columns) {
    if (column.nulls) *column.nulls *= factor;
    if (column.distinct) scale_distinct(*column.distinct);
    for (FrequentValue& value : column.frequent_values) value.rows *= factor;
    for (HistogramBucket& bucket : column.histogram) bucket.rows *= factor;
    for (TimeSlot& slot : column.timeline) slot.rows *= factor;
    column.sketch.reset();
  }
  for (ColumnGroup& group : statistics.groups) {
    scale_distinct(group.distinct);
    group.sketch.reset();
  }
  if (statistics.bytes) *statistics.bytes *= factor;
  statistics.rows = rows;
  statistics.report.reset();
}

TableStatistics supposed_statistics(const Table& table, const v1::TableStatistics& message,
                                    int64_t now) {
  TableStatistics given = read_statistics(message, table);
  if (!message.has_observed_at()) given.observed_at = now;
  if (table.statistics && !given.rows) given.rows = table.statistics->rows;
  validate(given, table);
  if (!table.statistics) return given;

  TableStatistics result = *table.statistics;
  result.report = latest_count(table, now);
  if (message.has_rows()) resize(result, message.rows());
  if (message.has_observed_at()) result.observed_at = given.observed_at;
  if (given.row_width) result.row_width = given.row_width;
  if (given.bytes) result.bytes = given.bytes;
  result.columns.resize(table.columns.size());
  for (const auto& [name, column] : message.columns()) {
    const Ordinal ordinal = column_named(table, name);
    result.columns[ordinal] = given.columns[ordinal];
    result.sample = nullptr;  // estimates from the sample would override the given statistics
  }
  if (!given.groups.empty()) result.groups = std::move(given.groups);
  return result;
}

}  // namespace

void suppose(PlanningInputs& inputs, const v1::WhatIf& change) {
  const Snapshot& catalog = inputs.catalog;
  auto table = std::make_shared<Table>(redeclared(*table_named(catalog, change.table()), change));
  if (change.has_statistics()) {
    table->statistics = std::make_shared<const TableStatistics>(
        supposed_statistics(*table, change.statistics(), inputs.settings.now));
    // The table is made foreign and feedback is turned off. Otherwise the real row counts, from the
    // data files or from feedback, would override the hypothetical ones.
    table->kind = TableKind::Foreign;
    table->files.clear();
    inputs.settings.feedback = FeedbackMode::Off;
    inputs.learned_rows = nullptr;
  }
  inputs.catalog = catalog.with({.table = table}).at_version(catalog.version());
}

}  // namespace sextant::server
