#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "optimizer/catalog/table.h"
#include "optimizer/types/value.h"

// Every moment here is in microseconds since 1970, UTC.

namespace sextant {

struct RowSample;

inline constexpr size_t kMaxColumnGroups = 16;
// Statistics are stale once this fraction of a table's rows has come or gone.
inline constexpr double kStaleAfterFraction = 0.1;

struct FrequentValue {
  Value value;
  double rows = 0;
};

// The rows above the previous bucket's bound (from the column's minimum, in the first) up to and
// including `upper`. NULLs and frequent values are not counted in buckets.
struct HistogramBucket {
  Value upper;
  double rows = 0;
};

// Holds every value of a column whose sketch_hash is at most `limit`, with its exact row count.
// That is a uniform sample of the distinct values, however often each occurs, and all sketches
// sample the same values. If `limit` is a tenth of the hash range and the sketch has 500 hashes,
// the column has about 5,000 distinct values.
struct DistinctSketch {
  uint64_t limit = UINT64_MAX;
  std::vector<uint64_t> hashes;  // ascending
  std::vector<uint64_t> rows;    // the row count for each hash

  bool complete() const { return limit == UINT64_MAX; }
  double rate() const { return (static_cast<double>(limit) + 1) / 0x1p64; }
  double distinct() const { return static_cast<double>(hashes.size()) / rate(); }
};

// The row count for one hour of a timestamp column, or one day of a date column. `slot` counts
// hours or days since 1970.
struct TimeSlot {
  int64_t slot = 0;
  double rows = 0;
};

// Whether a column's new rows were seen to lie past its old maximum. A Rolling one advances, and
// loses its oldest rows at the same pace.
enum class Trend : uint8_t { Unknown, Advancing, Still, Rolling };

constexpr bool advances(Trend trend) {
  return trend == Trend::Advancing || trend == Trend::Rolling;
}

// The statistics of one column. Any of them may be missing. Values have the column's type.
struct ColumnStatistics {
  std::optional<double> nulls;
  std::optional<double> distinct;  // not counting NULL
  std::optional<double> width;     // mean bytes
  std::optional<Value> min;
  std::optional<Value> max;
  std::vector<FrequentValue> frequent_values;  // ascending by value
  std::vector<HistogramBucket> histogram;
  std::optional<DistinctSketch> sketch;
  // Row counts over time, in ascending order. From the first slot on, every slot that has rows is
  // listed.
  std::vector<TimeSlot> timeline;
  Trend trend = Trend::Unknown;
};

// The number of distinct combinations of values in several columns.
struct ColumnGroup {
  std::vector<Ordinal> columns;  // ascending
  double distinct = 0;
  std::optional<DistinctSketch> sketch;
};

// The table's row count at some moment after its columns were observed.
struct RowReport {
  double rows = 0;
  int64_t at = 0;
  // Whether the whole table was counted, in which case deleted rows may hide inserted ones.
  bool is_net = false;
};

// Statistics only inform costs. They never prove anything about a table's rows.
struct TableStatistics {
  std::optional<double> rows;
  std::optional<double> row_width;
  std::optional<double> bytes;  // the table's size in storage
  int64_t observed_at = 0;
  std::vector<ColumnStatistics> columns;  // one for each of the table's columns, in their order
  std::vector<ColumnGroup> groups;
  std::shared_ptr<const RowSample> sample;  // may be null
  std::optional<RowReport> report;
  std::string source;     // who collected the statistics; only for display
  uint64_t revision = 0;  // counts the changes to the table's statistics
};

// Makes statistics from outside fit for use: sorts their lists, and throws InvalidArgument for any
// that no table could have. Distinct counts are often approximate, so one that exceeds the row
// count is lowered instead.
void validate(TableStatistics& statistics, const Table& table);

// What is known of the table's row count since its statistics were observed: the count of an owned
// table's files if that has changed, and otherwise the last report.
std::optional<RowReport> latest_count(const Table& table, int64_t now);

// How old the table's statistics may get, in microseconds.
int64_t max_statistics_age(const Table& table);

// Whether the table's statistics are due for a refresh: they are older than its policy allows, or
// a tenth of its rows have come or gone since. False if it has none.
bool is_stale(const Table& table, int64_t now);

// Removes everything but counts and widths, since bounds, value lists, sketches and samples reveal
// users' data. Returns whether anything was removed.
bool remove_values(TableStatistics& statistics);

}  // namespace sextant
