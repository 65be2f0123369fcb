#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "optimizer/catalog/statistics.h"

// Chooses what a column's summary lists, for a sketch and for a merge alike.

namespace sextant {

// The first characters of a string, or bytes of anything else. Cutting keeps the order of values.
std::string_view clipped(std::string_view text, DataType type, size_t characters);
// The value as a summary holds it.
Value clipped(Value value);

// The fewest rows that make a value stand out from the rest. 1 if there is room to list them all.
double frequent_threshold(double rows, double distinct);

// Keeps the most frequent that there is room for, ascending by value, and returns the others.
std::vector<FrequentValue> keep_most_frequent(std::vector<FrequentValue>& values, double threshold);

// Buckets of about equal depth. `rows[i]` lie above value i - 1, up to and including value i.
std::vector<HistogramBucket> make_histogram(std::span<const double> rows,
                                            const std::function<Value(size_t)>& value);

void trim(DistinctSketch& sketch);

}  // namespace sextant
