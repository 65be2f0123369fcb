#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "optimizer/functions/families.h"
#include "optimizer/functions/native.h"
#include "optimizer/functions/state_kernel.h"
#include "optimizer/types/ordering.h"

// The aggregates whose state holds all of their input.

namespace sextant {
namespace {

// Every value is held with its separator, even the first, in case the state is merged after
// another.
struct Joiner {
  using Input = StringRef;
  struct State {
    HeapBytes bytes;
    uint32_t first_separator_size;
    bool seen;
  };

  static void add(State& state, const StringRef& value, const Vector& separators, size_t row,
                  StringHeap& heap) {
    const StringRef separator =
        separators.is_null(row) ? StringRef() : separators.at<StringRef>(row);
    if (!std::exchange(state.seen, true)) state.first_separator_size = separator.size();
    state.bytes.append(separator.view(), heap);
    state.bytes.append(value.view(), heap);
  }
  static void merge(State& state, const State& other, StringHeap& heap) {
    if (!other.seen) return;
    if (!std::exchange(state.seen, true)) state.first_separator_size = other.first_separator_size;
    state.bytes.append(other.bytes.view(), heap);
  }
  static void finish(const State& state, VectorBuffer& result, size_t row) {
    if (!state.seen) return result.set_null(row);
    result.values<StringRef>()[row] =
        result.heap().store(state.bytes.view().substr(state.first_separator_size));
  }
};

// Interpolates between the two nearest values. Its second argument, if any, is the fraction.
struct Percentile {
  using Input = double;
  struct State {
    HeapBytes values;
    double fraction;
  };

  bool is_median;

  void add(State& state, double value, const Vector& fractions, size_t row,
           StringHeap& heap) const {
    if (fractions.is_null(row)) return;
    state.fraction = is_median ? 0.5 : fractions.at<double>(row);
    const auto bytes = std::bit_cast<std::array<char, sizeof(value)>>(value);
    state.values.append({bytes.data(), bytes.size()}, heap);
  }
  static void merge(State& state, const State& other, StringHeap& heap) {
    if (!other.values.view().empty()) state.fraction = other.fraction;
    state.values.append(other.values.view(), heap);
  }
  static void finish(const State& state, VectorBuffer& result, size_t row) {
    const std::string_view bytes = state.values.view();
    if (bytes.empty()) return result.set_null(row);
    if (std::isnan(state.fraction) || state.fraction < 0 || state.fraction > 1) {
      fail_argument("the fraction of a percentile must be between 0 and 1");
    }
    std::vector<double> values(bytes.size() / sizeof(double));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    const auto before = [](double a, double b) { return is_less(a, b); };
    const double place = state.fraction * static_cast<double>(values.size() - 1);
    const auto lower = values.begin() + static_cast<ptrdiff_t>(place);
    std::nth_element(values.begin(), lower, values.end(), before);
    const double excess = place - std::floor(place);
    write_native(
        result, row,
        excess == 0
            ? *lower
            : *lower + (excess * (*std::min_element(lower + 1, values.end(), before) - *lower)));
  }
};

constexpr std::array kCollectingAggregates{
    AggregateFunction{.name = "string_agg",
                      .substrait_name = "string_agg",
                      .resolve =
                          [](std::span<const DataType> arguments) {
                            return resolve_fixed(arguments, {kString, kString}, kString);
                          },
                      .make_kernel = [](const Signature&) { return state_kernel<Joiner>(); },
                      .depends_on_order = true},
    AggregateFunction{
        .name = "median",
        .resolve =
            [](std::span<const DataType> arguments) {
              return resolve_fixed(arguments, {kFloat64}, kFloat64);
            },
        .make_kernel =
            [](const Signature&) { return state_kernel(Percentile{.is_median = true}); }},
    AggregateFunction{
        .name = "quantile_cont",
        .resolve =
            [](std::span<const DataType> arguments) {
              return resolve_fixed(arguments, {kFloat64, kFloat64}, kFloat64, Failure::Possible);
            },
        .make_kernel =
            [](const Signature&) { return state_kernel(Percentile{.is_median = false}); }},
};

}  // namespace

std::span<const AggregateFunction> collecting_aggregates() { return kCollectingAggregates; }

}  // namespace sextant
