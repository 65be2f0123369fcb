#include "statsstore/ledger/trend.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "optimizer/estimate/forecast.h"
#include "optimizer/estimate/time_scale.h"
#include "statsstore/sketch/merge.h"

namespace sextant {
namespace {

// Fewer new rows than this are too little evidence of a trend.
constexpr double kTellingRows = 8;

ValueDistribution distribution_of(const TableStatistics& table, Ordinal column) {
  const double values = table.rows.value_or(0) - table.columns[column].nulls.value_or(0);
  return {table.columns[column], values, table.columns[column].distinct.value_or(values)};
}

Trend time_trend(const TableStatistics& before, const TableStatistics& after, Ordinal column,
                 DataType type) {
  const ValueDistribution old_values = distribution_of(before, column);
  const ValueDistribution new_values = distribution_of(after, column);
  const auto elapsed = static_cast<double>(after.observed_at - before.observed_at);
  if (!old_values.bounds() || !new_values.bounds() || elapsed <= 0) return Trend::Unknown;

  const Point last = old_values.bounds()->high.point;
  const ValueRange head{{last, false}, kHighestCut};
  const double advance = (new_values.bounds()->high.point.number - last.number) * unit_length(type);
  const double added = new_values.rows() - old_values.rows();
  const double added_at_head = new_values.rows_in(head) - old_values.rows_in(head);
  // Without a histogram or frequent values, rows are assumed to be spread evenly, so
  // `added_at_head` does not show where the new ones really went.
  const ColumnStatistics& detail = after.columns[column];
  const bool shaped = !detail.histogram.empty() || !detail.frequent_values.empty();
  if (added >= kTellingRows && added_at_head < 0.1 * added && (shaped || advance <= 0) &&
      (advance != 0 || type != kDate || shaped)) {
    return Trend::Still;
  }
  // A maximum that moves much faster than the clock means that old data is being loaded, which is
  // no trend.
  if (advance > (4 * elapsed) + kDayLength) return Trend::Unknown;
  if (advance > 0) {
    const double expiry =
        (new_values.bounds()->low.point.number - old_values.bounds()->low.point.number) *
        unit_length(type);
    return expiry >= advance / 2 ? Trend::Rolling : Trend::Advancing;
  }

  const std::optional<Forecast> forecast =
      Forecast::of_time(before, column, type, TimePrediction::Adaptive, after.observed_at);
  const bool overdue = forecast && forecast->added({{last, true}, kHighestCut}) >= kTellingRows;
  return overdue ? Trend::Still : Trend::Unknown;
}

// An id column advances if its maximum has grown about as much as the new rows would need at the
// old density: ids 1 to 1,000 in 1,000 rows should reach about 1,100 after 100 more. It is never
// found to be Still, since no clock says when it should have moved.
Trend id_trend(const TableStatistics& before, const TableStatistics& after, Ordinal column) {
  const ColumnStatistics& old_ids = before.columns[column];
  const ColumnStatistics& new_ids = after.columns[column];
  const double added = after.rows.value_or(0) - before.rows.value_or(0);
  if (!old_ids.min || !old_ids.max || !new_ids.max || added < kTellingRows || !(before.rows > 0))
    return Trend::Unknown;
  const double span = old_ids.max->to_double() - old_ids.min->to_double();
  const double pace =
      (new_ids.max->to_double() - old_ids.max->to_double()) / (span * added / *before.rows);
  return span >= kTellingRows && pace > 0.5 && pace < 2 ? Trend::Advancing : Trend::Unknown;
}

Trend trend_between(const TableStatistics& before, const TableStatistics& after, Ordinal column,
                    DataType type) {
  const std::optional<Value>& old_max = before.columns[column].max;
  if (old_max && old_max->type() != type) return Trend::Unknown;  // a load has widened the column
  if (type.is_point_in_time()) return time_trend(before, after, column, type);
  const auto decoded = [&](const TableStatistics& table) -> std::optional<TableStatistics> {
    const std::optional<TimeCoding> coding = TimeCoding::of(table.columns[column], type);
    if (!coding) return {};
    return TableStatistics{.rows = table.rows,
                           .observed_at = table.observed_at,
                           .columns = {coding->decoded(table.columns[column])}};
  };
  const std::optional<TableStatistics> old_times = decoded(before);
  const std::optional<TableStatistics> new_times = decoded(after);
  if (old_times && new_times &&
      old_times->columns[0].max->type() == new_times->columns[0].max->type())
    return time_trend(*old_times, *new_times, 0, new_times->columns[0].max->type());
  return type.is_integer() ? id_trend(before, after, column) : Trend::Unknown;
}

using Sighting = LedgerRecord::Sighting;

std::string sighting_record(const Sighting& sighting) {
  return absl::StrCat(kSightingRecords, sighting.moment().number());
}

// Extracts what a sighting keeps: the time columns, and the bounds of integer columns, which may be
// ids. Returns nothing if the summary describes neither kind.
std::optional<TableStatistics> time_columns(const Table& table, const TableStatistics& summary) {
  TableStatistics result{.rows = summary.rows,
                         .columns = std::vector<ColumnStatistics>(table.columns.size())};
  bool tells = false;
  for (Ordinal i = 0; i < summary.columns.size(); ++i) {
    const ColumnStatistics& column = summary.columns[i];
    if (TimeCoding::of(column, table.columns[i].type)) {
      result.columns[i] = column;
      result.columns[i].sketch.reset();
    } else if (table.columns[i].type.is_integer()) {
      result.columns[i] = {.min = column.min, .max = column.max, .trend = column.trend};
    } else {
      continue;
    }
    tells = tells || summary.columns[i].max || summary.columns[i].trend != Trend::Unknown;
  }
  return tells ? std::optional(std::move(result)) : std::nullopt;
}

// Whether a sighting is worth keeping. The last three are kept, and so is the last one of each of
// the three latest days, because sightings only minutes apart often show no trend. Sightings of the
// whole table and those of parts are counted separately.
bool stays_among(const Sighting& sighting,
                 const google::protobuf::RepeatedPtrField<Sighting>& all) {
  constexpr size_t kFew = 3;
  const auto day_of = [](const Sighting& each) { return each.moment().at() / kMicrosPerDay; };
  size_t later = 0;
  std::set<int64_t> later_days;
  for (const Sighting& other : all) {
    if (other.has_part() != sighting.has_part() || !precedes(sighting.moment(), other.moment()))
      continue;
    ++later;
    later_days.insert(day_of(other));
  }
  return later < kFew || (later_days.size() < kFew && !later_days.contains(day_of(sighting)));
}

// Replays the sightings in order. It rebuilds the table's time columns after each, and compares
// them with the state before.
class TrendReplay {
 public:
  explicit TrendReplay(const Table& table)
      : table_(table), trends_(table.columns.size()), whole_trends_(table.columns.size()) {}

  void add(const Sighting& sighting, const TableStatistics& seen) {
    std::erase_if(held_, [&](const auto& each) {
      return !sighting.has_part() || (!sighting.appended() && each.first == sighting.part());
    });
    held_.emplace_back(sighting.part(), seen);
    TableStatistics after = held_.front().second;
    for (const auto& [part, more] : std::span(held_).subspan(1)) after = merge(after, more);
    for (size_t i = 0; i < trends_.size(); ++i) after.columns[i].trend = seen.columns[i].trend;

    // Some sightings of parts may have been discarded, so a sighting of the whole table is compared
    // with the previous one of the whole table.
    std::optional<TableStatistics>& before = sighting.has_part() ? latest_ : latest_whole_;
    if (before) {
      for (size_t i = 0; i < trends_.size(); ++i) before->columns[i].trend = trends_[i];
      observe_trends(table_, *before, after, !sighting.has_part());
    }
    for (size_t i = 0; i < trends_.size(); ++i) {
      if (after.columns[i].trend != Trend::Unknown) trends_[i] = after.columns[i].trend;
    }
    if (!sighting.has_part()) {
      latest_whole_ = after;
      whole_trends_ = trends_;
    }
    latest_ = std::move(after);
  }

  // If the replayed maximum is below the table's, the recent parts were a backfill, whose progress
  // is no trend. Then only the trend from the last sighting of the whole table counts.
  Trend trend(Ordinal column, const std::optional<Value>& table_max) const {
    if (!latest_) return Trend::Unknown;
    const std::optional<Value>& max = latest_->columns[column].max;
    const bool behind = max && table_max && compare(*max, *table_max) < 0;
    return behind ? whole_trends_[column] : trends_[column];
  }

 private:
  const Table& table_;
  std::vector<Trend> trends_;
  std::vector<Trend> whole_trends_;
  std::vector<std::pair<std::string, TableStatistics>> held_;  // with the name of the part
  std::optional<TableStatistics> latest_;
  std::optional<TableStatistics> latest_whole_;
};

}  // namespace

void observe_trends(const Table& table, const TableStatistics& before, TableStatistics& after,
                    bool whole) {
  std::vector<Trend> seen(table.columns.size());
  for (Ordinal i = 0; i < table.columns.size(); ++i) {
    seen[i] = trend_between(before, after, i, table.columns[i].type);
  }
  const bool some_advanced = std::ranges::any_of(seen, advances);
  for (Ordinal i = 0; i < table.columns.size(); ++i) {
    Trend& trend = after.columns[i].trend;
    if (trend != Trend::Unknown) continue;  // a push has declared it
    // A part may be a backfill, in which no column moves. So a part shows that a column is Still
    // only if another column advanced, and it never overrides an earlier finding that the column
    // advances.
    const bool could_have_moved = whole || (some_advanced && !advances(before.columns[i].trend));
    const bool telling = advances(seen[i]) || (seen[i] == Trend::Still && could_have_moved);
    trend = telling ? seen[i] : before.columns[i].trend;
  }
}

void add_sighting(Records& records, Sighting sighting, const TableStatistics& summary) {
  auto& all = *records.ledger().mutable_sightings();
  const std::optional<TableStatistics> seen = time_columns(records.table(), summary);
  if (!seen || !stays_among(sighting, all)) return;
  // A push that is sent again takes the place of its first sighting.
  const auto repeats = [&](const Sighting& other) {
    return other.moment().at() == sighting.moment().at() &&
           other.has_part() == sighting.has_part() && other.part() == sighting.part() &&
           !sighting.appended();
  };
  std::set<uint64_t> unwanted;
  for (const Sighting& other : all) {
    if (repeats(other)) unwanted.insert(other.moment().number());
  }
  const auto is_unwanted = [&](const Moment& moment) { return unwanted.contains(moment.number()); };
  forget_sightings(records, is_unwanted);

  records.write_summary(sighting_record(sighting), *seen);
  all.Add(std::move(sighting));
  std::ranges::sort(all, precedes, &Sighting::moment);
  for (const Sighting& other : all) {
    if (!stays_among(other, all)) unwanted.insert(other.moment().number());
  }
  forget_sightings(records, is_unwanted);
}

void forget_sightings(Records& records, const std::function<bool(const Moment&)>& unwanted) {
  auto& all = *records.ledger().mutable_sightings();
  for (auto sighting = all.begin(); sighting != all.end();) {
    if (unwanted(sighting->moment())) {
      records.erase(sighting_record(*sighting));
      sighting = all.erase(sighting);
    } else {
      ++sighting;
    }
  }
}

void set_trends(const Records& records, TableStatistics& total) {
  TrendReplay replay(records.table());
  for (const Sighting& sighting : records.ledger().sightings()) {
    TableStatistics seen = records.read_summary(sighting_record(sighting));
    seen.observed_at = sighting.moment().at();
    replay.add(sighting, seen);
  }
  for (Ordinal i = 0; i < total.columns.size(); ++i) {
    const Trend trend = replay.trend(i, total.columns[i].max);
    if (trend != Trend::Unknown) total.columns[i].trend = trend;
  }
}

void date_by_heads(const Table& table, const Tally& tally, TableStatistics& total) {
  const int64_t latest = tally.summarised().at();
  std::optional<int64_t> observed_at;
  for (Ordinal i = 0; i < table.columns.size(); ++i) {
    const auto head = std::ranges::find(tally.heads(), table.columns[i].id, &Tally::Head::column);
    if (head == tally.heads().end()) continue;
    total.observed_at = head->at();
    if (Forecast::of_time(total, i, table.columns[i].type, TimePrediction::Adaptive,
                          std::max(latest, head->at() + 1))) {
      observed_at = std::max(observed_at.value_or(head->at()), head->at());
    }
  }
  total.observed_at = observed_at.value_or(latest);
  if (has_happened(tally.undated()))
    total.observed_at = std::max(total.observed_at, tally.undated().at());
}

}  // namespace sextant
