#include "clients/proxy/daemon/table_statistics.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "optimizer/dialects/spelling.h"
#include "sextant/catalog_sql.h"

namespace sextant::proxy {
namespace {

using Column = v1::Table::Column;

constexpr double kMostPages = 10'000;
constexpr double kMostRows = 16'384;
constexpr double kMostValues = 160'000;

// Counts the pages of table $1, including its partitions and the tables that inherit from it.
constexpr const char* kPagesSql = R"(
WITH RECURSIVE family (oid) AS (
  SELECT $1::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = oid)
SELECT coalesce(sum(pg_relation_size(oid)), 0) / current_setting('block_size')::int FROM family)";

enum class Coding : uint8_t { None, Integer, Float, Text };

// Returns how a column's values are encoded in a ColumnStatistics.Sample, and the SQL expression
// that encodes them. A value that a histogram cannot hold, such as NaN, becomes NULL.
std::pair<Coding, std::string> sampled_value(const Column& column) {
  constexpr uint32_t kIntegerDigits = 18;
  constexpr std::string_view kInRange =
      "CASE WHEN $0 BETWEEN '0001-01-02' AND '9999-12-30' THEN $1 END";
  const std::string name = quoted_name(column.name());
  const v1::DataType& type = column.type();
  const std::string micros = absl::Substitute("(extract(epoch FROM $0) * 1000000)::bigint", name);
  switch (type.id()) {
    case v1::TYPE_ID_BOOL: return {Coding::Integer, name + "::boolean::int"};
    case v1::TYPE_ID_INT16:
    case v1::TYPE_ID_INT32:
    case v1::TYPE_ID_INT64: return {Coding::Integer, name};
    case v1::TYPE_ID_FLOAT32:
    case v1::TYPE_ID_FLOAT64:
      return {Coding::Float, absl::Substitute("nullif($0::float8, 'NaN')", name)};
    case v1::TYPE_ID_STRING: return {Coding::Text, absl::Substitute("left($0::text, 100)", name)};
    case v1::TYPE_ID_DATE:
      return {Coding::Integer, absl::Substitute(kInRange, name, name + " - date '1970-01-01'")};
    case v1::TYPE_ID_TIMESTAMP:
    case v1::TYPE_ID_TIMESTAMP_TZ:
      return {Coding::Integer, absl::Substitute(kInRange, name, micros)};
    case v1::TYPE_ID_DECIMAL: {
      const bool is_wide = type.precision() > kIntegerDigits;
      const std::string rounded = absl::Substitute("round($0, $1)", name, type.scale());
      return {
          is_wide ? Coding::Text : Coding::Integer,
          absl::Substitute(
              "CASE WHEN abs($0) < 1e$1 THEN $2 END", rounded, type.precision() - type.scale(),
              is_wide ? rounded : absl::Substitute("($0 * 1e$1)::bigint", rounded, type.scale()))};
    }
    default: return {Coding::None, ""};
  }
}

struct Sample {
  std::vector<const Column*> columns;
  std::vector<Reader::Row> rows;
  double table_rows = 0;
};

Sample draw_sample(Reader& reader, const v1::Table& table) {
  Sample sample;
  std::string values;
  const auto& chosen = table.statistics_policy().columns();
  const bool takes_all = chosen.empty() && !table.statistics_policy().no_columns();
  for (const Column& column : table.columns()) {
    const auto [coding, sql] = sampled_value(column);
    if (coding == Coding::None || (!takes_all && !std::ranges::contains(chosen, column.name())))
      continue;
    sample.columns.push_back(&column);
    absl::StrAppend(&values, ", ", sql);
  }
  const std::string name =
      quoted_name(table.name().schema()) + "." + quoted_name(table.name().name());
  const double pages = std::stod(*reader.rows(kPagesSql, {name}).at(0).at(0));
  const double fraction = std::min(1.0, kMostPages / std::max(pages, 1.0));
  const std::string source =
      absl::StrCat(name, " TABLESAMPLE SYSTEM (", 100 * fraction, ") REPEATABLE (0)");
  const double seen = std::stod(*reader.rows("SELECT count(*) FROM " + source).at(0).at(0));
  sample.table_rows = std::round(seen / fraction);
  if (sample.columns.empty() || seen == 0) return sample;

  const double wanted =
      std::min(kMostRows, kMostValues / static_cast<double>(sample.columns.size()));
  sample.rows =
      reader.rows(absl::StrCat("SELECT ", values.substr(2), " FROM ", source, " WHERE random() < ",
                               wanted / seen, " ORDER BY random()"));
  return sample;
}

void write_sample(const Sample& sample, size_t position, v1::ColumnStatistics::Sample& out) {
  const Coding coding = sampled_value(*sample.columns[position]).first;
  for (const Reader::Row& row : sample.rows) {
    const std::optional<std::string>& value = row[position];
    out.add_is_null(!value);
    if (!value) continue;
    if (coding == Coding::Integer) out.add_integers(std::stoll(*value));
    if (coding == Coding::Float) out.add_floats(std::strtod(value->c_str(), nullptr));
    if (coding == Coding::Text) out.add_texts(*value);
  }
}

// Estimates the NULLs and distinct values of a column that ANALYZE has not seen. The number of
// distinct values comes from Haas and Stokes's estimator.
void count_from_sample(const Sample& sample, size_t position, v1::ColumnStatistics& out) {
  absl::flat_hash_map<std::string_view, int> counts;
  double present = 0;
  for (const Reader::Row& row : sample.rows) {
    if (!row[position]) continue;
    ++counts[*row[position]];
    ++present;
  }
  const double share = std::min(1.0, static_cast<double>(sample.rows.size()) / sample.table_rows);
  out.set_nulls(std::max(0.0, sample.table_rows - (present / share)));
  if (counts.empty()) return;
  const auto singles = static_cast<double>(std::ranges::count(counts | std::views::values, 1));
  out.set_distinct(present * static_cast<double>(counts.size()) /
                   (present - (singles * (1 - share))));
}

// Scales the statistics to a new row count. As in PostgreSQL, a column's distinct count is scaled
// only if it exceeds a tenth of the rows.
void scale_to(double rows, v1::TableStatistics& statistics) {
  constexpr double kManyDistinct = 0.1;
  const double before = statistics.rows();
  statistics.set_rows(rows);
  if (before <= 0 || rows <= 0) return statistics.clear_columns();
  const double factor = rows / before;
  for (auto& [name, column] : *statistics.mutable_columns()) {
    column.set_nulls(column.nulls() * factor);
    if (column.distinct() > kManyDistinct * before) column.set_distinct(column.distinct() * factor);
    for (auto& value : *column.mutable_frequent_values()) value.set_rows(value.rows() * factor);
    for (auto& bucket : *column.mutable_histogram()) bucket.set_rows(bucket.rows() * factor);
  }
}

}  // namespace

std::optional<v1::TableStatistics> read_table_statistics(Reader& reader, const v1::Table& table,
                                                         bool can_be_sampled) {
  std::string declaration;
  (void)google::protobuf::util::MessageToJsonString(table, &declaration);
  std::vector analyzed =
      reader.messages<v1::TableStatistics>(catalog_sql::kStatistics, {declaration});
  if (analyzed.empty() && !can_be_sampled) return {};
  v1::TableStatistics statistics =
      analyzed.empty() ? v1::TableStatistics() : std::move(analyzed.front());
  statistics.set_source("postgres");
  if (!can_be_sampled) return statistics;

  const Sample sample = draw_sample(reader, table);
  scale_to(sample.table_rows, statistics);
  for (size_t i = 0; i < sample.columns.size() && !sample.rows.empty(); ++i) {
    v1::ColumnStatistics& column = (*statistics.mutable_columns())[sample.columns[i]->name()];
    if (!column.has_nulls()) count_from_sample(sample, i, column);
    if (!table.statistics_policy().no_samples()) write_sample(sample, i, *column.mutable_sample());
  }
  return statistics;
}

}  // namespace sextant::proxy
