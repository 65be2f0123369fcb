#pragma once

#include <cstddef>

#include "optimizer/types/data_type.h"

// These limits keep the statistics of 20 columns under a megabyte, however many rows there are.

namespace sextant {

inline constexpr size_t kMostFrequentValues = 512;
inline constexpr size_t kMostFrequentBytes = 9'000;
inline constexpr size_t kHistogramBuckets = 128;
inline constexpr size_t kMostHistogramBytes = 5'000;
inline constexpr size_t kMostSketchHashes = 1024;
inline constexpr size_t kMostListedCharacters = 100;  // in a bound or a frequent value
inline constexpr size_t kMostSampledCharacters = 1000;
inline constexpr size_t kMostSampleRows = 16'384;
// Limits on the rows kept for rare values (rare_rows.h): the total, the rows for one value, and the
// distinct values that a column may have for its rare values to be tracked.
inline constexpr size_t kMostRareRows = 256;
inline constexpr size_t kRareRowsPerValue = 32;
inline constexpr size_t kFewValues = 256;

// A year of days, or eight weeks of hours.
constexpr size_t most_time_slots(DataType type) { return type == kDate ? 366 : 8 * 7 * 24; }

// The sample gets the bytes that remain after the columns' summaries.
constexpr size_t most_sample_bytes(size_t columns) {
  constexpr size_t kColumnBytes = 30'000;
  return 950'000 - (kColumnBytes * (columns < 20 ? columns : 20));
}

}  // namespace sextant
