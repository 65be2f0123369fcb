#include "optimizer/explain/html/histogram_svg.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "optimizer/explain/html/escape.h"
#include "optimizer/explain/plan_labels.h"
#include "optimizer/types/time_text.h"
#include "optimizer/types/utf8.h"

namespace sextant {
namespace {

constexpr int kMostBars = 60;

struct Bar {
  std::string label;
  double observed = 0;
  double predicted = 0;
};

std::string place_text(DataType type, double place) {
  if (!type.is_point_in_time()) return absl::StrFormat("%.6g", place);
  return format_datetime(type, std::llround(place));
}

double end_of_scale(const ValueDistribution& values, const Forecast* forecast) {
  const double observed = values.bounds()->high.point.number;
  return forecast ? std::max(observed, forecast->latest().value_or(observed)) : observed;
}

std::vector<Bar> bars_of_equal_width(const ValueDistribution& values, const Forecast* forecast,
                                     DataType type) {
  const double low = values.bounds()->low.point.number;
  const double high = end_of_scale(values, forecast);
  if (!std::isfinite(high - low)) return {};
  const bool is_whole = type.is_integer() || type.is_point_in_time();
  const double step = is_whole ? std::ceil((high - low + 1) / kMostBars) : (high - low) / kMostBars;
  std::vector<Bar> bars;
  for (int i = 0; i < kMostBars && low + (i * step) <= high && (step > 0 || i == 0); ++i) {
    const double from = low + (i * step);
    const bool is_last = i + 1 == kMostBars || step == 0;
    const ValueRange range{Cut::before(from), is_last ? Cut::past(high) : Cut::before(from + step)};
    bars.push_back(
        {place_text(type, from), values.rows_in(range), forecast ? forecast->added(range) : 0});
  }
  return bars;
}

std::vector<Bar> bars_of_frequent_values(const ColumnStatistics& statistics) {
  constexpr int64_t kLongestLabel = 24;
  std::vector<Bar> bars;
  for (const auto& [value, rows] : statistics.frequent_values) {
    const std::string text = value.to_string();
    bars.push_back({text.substr(0, utf8_offset(text, kLongestLabel)), rows});
  }
  std::ranges::stable_sort(bars, std::greater(), &Bar::observed);
  bars.resize(std::min<size_t>(bars.size(), kMostBars));
  return bars;
}

}  // namespace

std::string histogram_svg(const TableEstimate& table, Ordinal column) {
  const Column& declared = table.source.table->columns[column];
  const ValueDistribution values = table.distribution(column);
  const Forecast* forecast = table.forecast(column);
  const bool has_scale =
      values.bounds() && (declared.type.is_numeric() || declared.type.is_point_in_time());
  const std::vector<Bar> bars = has_scale ? bars_of_equal_width(values, forecast, declared.type)
                                          : bars_of_frequent_values(table.column(column));
  double tallest = 0;
  for (const Bar& bar : bars) tallest = std::max(tallest, bar.observed + bar.predicted);
  if (tallest <= 0) return "";

  std::string out = absl::StrFormat(
      R"(<figure><figcaption>%s%s%s</figcaption><svg viewBox="0 0 %d 1" preserveAspectRatio="none">)",
      html_text(declared.name), has_scale ? "" : ", frequent values",
      forecast ? absl::StrCat(R"(, with <span class="predicted">)",
                              short_number(forecast->added({})), " rows predicted</span>")
               : "",
      bars.size());
  for (size_t i = 0; const Bar& bar : bars) {
    const auto draw = [&](std::string_view kind, double rows, double beneath) {
      if (rows <= 0) return;
      absl::StrAppendFormat(
          &out,
          R"(<rect class="%s" x="%d" y="%.3f" width=".9" height="%.3f"><title>%s: %s rows</title></rect>)",
          kind, i, 1 - ((rows + beneath) / tallest), rows / tallest, html_text(bar.label),
          short_number(rows));
    };
    draw("observed", bar.observed, 0);
    draw("predicted", bar.predicted, bar.observed);
    ++i;
  }
  const std::string end =
      has_scale ? place_text(declared.type, end_of_scale(values, forecast)) : bars.back().label;
  return absl::StrCat(out, R"(</svg><p class="axis"><span>)", html_text(bars.front().label),
                      "</span><span>", html_text(end), "</span></p></figure>");
}

}  // namespace sextant
