#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "optimizer/functions/families.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/functions/state_kernel.h"
#include "optimizer/types/ordering.h"

// The aggregates whose state holds all of their input.

namespace sextant {
namespace {

// Computes string_agg. Every value is stored after its separator, even the first, in case this
// state is later appended to another.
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

void check_fraction(double fraction) {
  if (std::isnan(fraction) || fraction < 0 || fraction > 1)
    fail_argument("the fraction of a percentile must be between 0 and 1");
}

// Computes median and quantile_cont, by interpolating between the two nearest values. The second
// argument of quantile_cont is the fraction.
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
    check_fraction(state.fraction);
    std::vector<double> values(bytes.size() / sizeof(double));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    const auto before = [](double a, double b) { return is_less(a, b); };
    const double place = state.fraction * static_cast<double>(values.size() - 1);
    const auto lower = values.begin() + static_cast<ptrdiff_t>(place);
    std::nth_element(values.begin(), lower, values.end(), before);
    const double excess = place - std::floor(place);
    write_result(
        result, row,
        excess == 0
            ? *lower
            : *lower + (excess * (*std::min_element(lower + 1, values.end(), before) - *lower)));
  }
};

// Computes quantile_disc, which is the first value at or past a fraction of the sorted values, and
// mode, which is the least of the most common values. The state stores each string after its
// length.
template <typename T>
struct RankedValue {
  using Input = T;
  using State = Percentile::State;
  bool is_mode;

  void add(State& state, const T& value, const Vector& fractions, size_t row,
           StringHeap& heap) const {
    if (fractions.is_null(row)) return;
    if (!is_mode) state.fraction = fractions.at<double>(row);
    const auto append = [&](const auto& fixed) {
      const auto bytes = std::bit_cast<std::array<char, sizeof(fixed)>>(fixed);
      state.values.append({bytes.data(), bytes.size()}, heap);
    };
    if constexpr (std::is_same_v<T, StringRef>) {
      append(value.view().size());
      state.values.append(value.view(), heap);
    } else {
      append(value);
    }
  }
  static void merge(State& state, const State& other, StringHeap& heap) {
    Percentile::merge(state, other, heap);
  }
  void finish(const State& state, VectorBuffer& result, size_t row) const {
    std::vector<T> values = unpack(state.values.view());
    if (values.empty()) return result.set_null(row);
    check_fraction(state.fraction);
    std::ranges::sort(values, [](const T& a, const T& b) { return is_less(a, b); });
    size_t chosen =
        std::max(1.0, std::ceil(state.fraction * static_cast<double>(values.size()))) - 1;
    for (size_t first = 0, last = 0, longest = 0; is_mode && last < values.size(); ++last) {
      if (is_less(values[first], values[last])) first = last;
      if (last - first > longest) std::tie(chosen, longest) = std::pair(first, last - first);
    }
    if constexpr (std::is_same_v<T, StringRef>)
      values[chosen] = result.heap().store(values[chosen].view());
    result.values<T>()[row] = values[chosen];
  }

  static std::vector<T> unpack(std::string_view bytes) {
    std::vector<T> values;
    while (!bytes.empty()) {
      std::conditional_t<std::is_same_v<T, StringRef>, size_t, T> fixed{};
      bytes.copy(reinterpret_cast<char*>(&fixed), sizeof(fixed));
      bytes.remove_prefix(sizeof(fixed));
      if constexpr (std::is_same_v<T, StringRef>) {
        values.emplace_back(bytes.substr(0, fixed));
        bytes.remove_prefix(fixed);
      } else {
        values.push_back(fixed);
      }
    }
    return values;
  }
};

template <size_t Arity>
std::optional<Signature> resolve_ranked(std::span<const DataType> arguments) {
  const std::optional<DataType> type =
      arguments.empty() ? std::nullopt : common_type(arguments.first(1));
  if (!type || type == kOpaque) return std::nullopt;
  return Arity == 1 ? resolve_fixed(arguments, {*type}, *type)
                    : resolve_fixed(arguments, {*type, kFloat64}, *type, Failure::Possible);
}

AggregatePointer ranked_kernel(const Signature& signature) {
  return visit_representation(
      signature.result.representation(), [&]<typename T>(std::type_identity<T>) {
        return state_kernel(RankedValue<T>{.is_mode = signature.arguments.size() == 1});
      });
}

constexpr std::array kCollectingAggregates{
    AggregateFunction{.name = "mode", .resolve = resolve_ranked<1>, .make_kernel = ranked_kernel},
    AggregateFunction{
        .name = "quantile_disc", .resolve = resolve_ranked<2>, .make_kernel = ranked_kernel},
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
