#include "clients/cli/statistics_text.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "optimizer/catalog/snapshot.h"
#include "optimizer/estimate/value_distribution.h"
#include "optimizer/types/display_width.h"
#include "optimizer/types/ordering.h"
#include "optimizer/types/printable.h"
#include "optimizer/wire/statistics_message.h"
#include "statsstore/sketch/value_lists.h"

namespace sextant::cli {
namespace {

constexpr size_t kHistogramCells = 16;
constexpr size_t kShownCharacters = 19;
constexpr int kShownPartitions = 10;

using ColumnLine = std::array<std::string, 7>;

std::string shown_text(std::string_view text) { return printable(absl::Utf8SafeCEscape(text)); }

std::string count_text(std::optional<double> count) {
  if (!count) return "?";
  std::string digits = absl::StrFormat("%.0f", *count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string moment_text(int64_t moment, int64_t now) {
  constexpr std::array<std::pair<int64_t, std::string_view>, 3> kUnits{
      {{kMicrosPerDay, "days"}, {kMicrosPerHour, "hours"}, {kMicrosPerMinute, "minutes"}}};
  const int64_t age = std::abs(now - moment);
  std::string length = absl::StrCat(age / kMicrosPerSecond, " s");
  for (const auto& [micros, name] : kUnits | std::views::reverse) {
    if (age >= 2 * micros) length = absl::StrCat(age / micros, " ", name);
  }
  return absl::StrCat(Value::integer(kTimestamp, moment - (moment % kMicrosPerSecond)).to_string(),
                      " UTC (", length, moment <= now ? " ago)" : " from now)");
}

std::string value_text(const std::optional<Value>& value) {
  if (!value) return "?";
  const std::string text = value->to_string();
  const std::string_view shown = clipped(text, kString, kShownCharacters);
  return absl::StrCat(shown_text(shown), shown.size() < text.size() ? "…" : "");
}

std::string bars(const std::vector<double>& heights) {
  constexpr std::array<std::string_view, 9> kBars{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const double tallest = std::ranges::max(heights);
  std::string text;
  for (const double height : heights) {
    text += kBars[height > 0 ? static_cast<size_t>(std::ceil((8 * height / tallest) - 1e-9)) : 0];
  }
  return text;
}

// Draws a small bar chart of the column. It has one bar for each value if there are few values, and
// otherwise one for each of 16 ranges of equal width.
std::string histogram_text(const ColumnStatistics& column, double rows) {
  if (column.histogram.empty() && column.frequent_values.empty()) return {};
  std::vector<double> heights;
  const double values = rows - column.nulls.value_or(0);
  const ValueDistribution distribution(column, values, column.distinct.value_or(values));
  const std::optional<ValueRange>& bounds = distribution.bounds();
  if (column.histogram.empty() && column.frequent_values.size() <= kHistogramCells) {
    for (const FrequentValue& frequent : column.frequent_values) heights.push_back(frequent.rows);
  } else if (bounds && bounds->length() > 0) {
    double before = 0;
    for (size_t cell = 1; cell <= kHistogramCells; ++cell) {
      const double end = std::lerp(bounds->low.point.number, bounds->high.point.number,
                                   static_cast<double>(cell) / kHistogramCells);
      const double through = distribution.rows_before(Cut::past(end));
      heights.push_back(through - std::exchange(before, through));
    }
  }
  return heights.empty() ? "" : bars(heights);
}

std::string aligned(const std::vector<ColumnLine>& lines) {
  std::array<int64_t, std::tuple_size_v<ColumnLine>> widths{};
  for (const ColumnLine& line : lines) {
    for (size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], display_width(line[i]));
  }
  std::string text;
  for (const ColumnLine& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - display_width(line[i]), ' ');
      const bool is_count = i == 2 || i == 3;
      absl::StrAppend(&text, is_count ? padding : "", line[i], is_count ? "" : padding, "  ");
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string heading(const Table& table, const TableStatistics& statistics,
                    const v1::GetStatisticsResponse& response, int64_t now) {
  std::string text = absl::StrCat(shown_text(display_name(table.name)), ": ",
                                  count_text(statistics.rows), " rows");
  if (statistics.row_width)
    absl::StrAppend(&text, " of ", count_text(statistics.row_width), " bytes");
  if (response.sample_rows() > 0) {
    absl::StrAppend(&text, ", ", count_text(response.sample_rows()), " of them sampled");
  }
  absl::StrAppend(&text, "\nObserved: ", moment_text(statistics.observed_at, now),
                  response.stale() ? ", stale" : "", "\nSource:   ", shown_text(statistics.source),
                  "\n");
  if (response.has_reported_rows()) {
    absl::StrAppend(&text, "Counted:  ", count_text(response.reported_rows()), " rows at ",
                    moment_text(read_moment(response.reported_at()), now), "\n");
  }
  return text;
}

}  // namespace

std::string statistics_text(const Table& table, const v1::GetStatisticsResponse& response,
                            int64_t now) {
  if (!response.has_statistics()) {
    return absl::StrCat(shown_text(display_name(table.name)), ": no statistics\n");
  }
  const TableStatistics statistics = read_statistics(response.statistics(), table);
  std::vector<ColumnLine> lines{{"column", "type", "nulls", "distinct", "min", "max", "histogram"}};
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const ColumnStatistics& column = statistics.columns[i];
    lines.push_back({shown_text(table.columns[i].name), table.columns[i].type.name(),
                     count_text(column.nulls), count_text(column.distinct), value_text(column.min),
                     value_text(column.max),
                     statistics.rows ? histogram_text(column, *statistics.rows) : ""});
  }
  std::string text = absl::StrCat(heading(table, statistics, response, now), "\n", aligned(lines));
  for (const auto& group : response.statistics().groups()) {
    absl::StrAppend(&text, "Group (", shown_text(absl::StrJoin(group.columns(), ", ")),
                    "): ", count_text(group.distinct()), " distinct\n");
  }
  const int hidden = std::max(0, response.partitions_size() - kShownPartitions);
  if (hidden > 0) absl::StrAppend(&text, hidden, " partitions come before these:\n");
  for (const auto& partition : response.partitions() | std::views::drop(hidden)) {
    absl::StrAppend(&text, "Partition ", shown_text(partition.name()), ": ",
                    count_text(partition.rows()), " rows, ",
                    moment_text(read_moment(partition.observed_at()), now), "\n");
  }
  return text;
}

}  // namespace sextant::cli
