#include "statsstore/sketch/value_lists.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "statsstore/sketch/size_limits.h"

namespace sextant {
namespace {

bool is_text(const Value& value) { return value.type().representation() == Representation::String; }

// The bytes that a value and its row count take in a summary.
size_t listed_bytes(const Value& value) {
  return is_text(value) ? value.as_string().size() + 14 : 17;
}

bool can_be_listed(const Value& value) {
  if (value.type().is_float()) return !std::isnan(value.as_floating());
  return !is_text(value) || clipped(value) == value;
}

}  // namespace

std::string_view clipped(std::string_view text, DataType type, size_t characters) {
  if (type != kString || text.size() <= characters) return text.substr(0, characters);
  size_t end = 0;
  for (; end < text.size(); ++end) {
    const bool continues = (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80;
    if (!continues && characters-- == 0) break;
  }
  return text.substr(0, end);
}

Value clipped(Value value) {
  if (!is_text(value) || value.as_string().size() <= kMostListedCharacters) return value;
  return Value::string(std::string(clipped(value.as_string(), value.type(), kMostListedCharacters)),
                       value.type());
}

double frequent_threshold(double rows, double distinct) {
  if (distinct <= kMostFrequentValues) return 1;
  const double mean = rows / distinct;
  return mean + (3 * std::sqrt(mean));
}

std::vector<FrequentValue> keep_most_frequent(std::vector<FrequentValue>& values,
                                              double threshold) {
  const auto precedes = [](const Value& a, const Value& b) { return compare(a, b) < 0; };
  std::ranges::sort(values, [&](const FrequentValue& a, const FrequentValue& b) {
    return a.rows != b.rows ? a.rows > b.rows : precedes(a.value, b.value);
  });
  std::vector<FrequentValue> kept;
  std::vector<FrequentValue> others;
  size_t bytes = 0;
  for (FrequentValue& each : values) {
    const bool wanted = each.rows >= threshold && can_be_listed(each.value);
    if (wanted) bytes += listed_bytes(each.value);
    const bool fits = kept.size() < kMostFrequentValues && bytes <= kMostFrequentBytes;
    (wanted && fits ? kept : others).push_back(std::move(each));
  }
  std::ranges::sort(kept, precedes, &FrequentValue::value);
  values = std::move(kept);
  return others;
}

std::vector<HistogramBucket> make_histogram(std::span<const double> rows,
                                            const std::function<Value(size_t)>& value) {
  const double total = std::accumulate(rows.begin(), rows.end(), 0.0);
  if (total <= 0) return {};
  for (size_t wanted = kHistogramBuckets;; wanted /= 2) {
    const double depth = total / static_cast<double>(wanted);
    std::vector<HistogramBucket> buckets;
    size_t bytes = 0;
    double filled = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      filled += rows[i];
      // A bucket closes early if the next step has many rows, so that the histogram shows where
      // those rows begin.
      if (i + 1 < rows.size() && filled < depth && filled + rows[i + 1] < 1.5 * depth) continue;
      buckets.push_back({clipped(value(i)), std::exchange(filled, 0)});
      bytes += listed_bytes(buckets.back().upper);
    }
    if (bytes <= kMostHistogramBytes || wanted <= 4) return buckets;
  }
}

void trim(DistinctSketch& sketch) {
  if (sketch.hashes.size() <= kMostSketchHashes) return;
  sketch.limit = sketch.hashes[kMostSketchHashes] - 1;
  sketch.hashes.resize(kMostSketchHashes);
  sketch.rows.resize(kMostSketchHashes);
  sketch.hashes.shrink_to_fit();
  sketch.rows.shrink_to_fit();
}

}  // namespace sextant
