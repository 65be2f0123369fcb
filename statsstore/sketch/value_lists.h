#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "optimizer/catalog/statistics.h"

// Chooses the frequent values and histogram buckets of a column's summary. Both sketching and
// merging use these functions.

namespace sextant {

// Returns the first `characters` characters of a string, or that many bytes of any other type.
// Cutting never reverses the order of two values.
std::string_view clipped(std::string_view text, DataType type, size_t characters);
// Cuts a text value to the length that a summary may hold.
Value clipped(Value value);

// The least row count at which a value counts as frequent: three standard deviations above the
// mean, or 1 if there is room to list every value.
double frequent_threshold(double rows, double distinct);

// Leaves in `values` the most frequent ones that reach `threshold` and fit the size limits, in
// ascending order of value. Returns the others.
std::vector<FrequentValue> keep_most_frequent(std::vector<FrequentValue>& values, double threshold);

// Builds a histogram of about equal depth. `rows[i]` is the number of rows above `value(i - 1)`, up
// to and including `value(i)`.
std::vector<HistogramBucket> make_histogram(std::span<const double> rows,
                                            const std::function<Value(size_t)>& value);

void trim(DistinctSketch& sketch);

}  // namespace sextant
