#include <algorithm>
#include <cmath>

#include "optimizer/functions/families.h"
#include "optimizer/functions/numeric_operators.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/functions/registry.h"
#include "optimizer/functions/state_kernel.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/decimal.h"

// count, sum and avg.

namespace sextant {
namespace {

class CountKernel final : public AggregateKernel {
 public:
  size_t state_size() const override { return sizeof(int64_t); }

  void update(AggregateStates states, std::span<const uint32_t> groups, Arguments args,
              StringHeap& /*heap*/) const override {
    if (counts_every_row(args)) {
      for (const uint32_t group : groups) ++count_at(states[group]);
      return;
    }
    for (size_t row = 0; row < groups.size(); ++row) {
      count_at(states[groups[row]]) += args[0].is_null(row) ? 0 : 1;
    }
  }

  void update_one(std::byte* state, size_t size, Arguments args,
                  StringHeap& /*heap*/) const override {
    auto count = static_cast<int64_t>(size);
    if (!counts_every_row(args)) {
      for (size_t row = 0; row < size; ++row) count -= args[0].is_null(row) ? 1 : 0;
    }
    count_at(state) += count;
  }

  void merge(AggregateStates targets, Selection target_groups, AggregateStates sources,
             Selection source_groups, StringHeap& /*heap*/) const override {
    for (size_t i = 0; i < target_groups.size(); ++i) {
      count_at(targets[target_groups[i]]) += count_at(sources[source_groups[i]]);
    }
  }

  void finish(AggregateStates states, Selection groups, VectorBuffer& result) const override {
    result.reset(groups.size());
    for (size_t i = 0; i < groups.size(); ++i)
      result.values<int64_t>()[i] = count_at(states[groups[i]]);
  }

 private:
  static bool counts_every_row(Arguments args) { return args.empty() || !args[0].may_have_nulls(); }
  static int64_t& count_at(std::byte* state) {
    return *static_cast<int64_t*>(static_cast<void*>(state));
  }
};

enum class Total : uint8_t { Sum, SumOrZero, Average };

// Sums integers or decimals in 128 bits. Inputs of up to 64 bits cannot overflow that, so for them
// only `finish` checks the range.
template <typename T>
struct ExactSum {
  using Input = T;
  struct State {
    Unaligned<Int128> sum;
    int64_t count;
  };

  Total total;
  int added_places;

  static void add_checked(State& state, Int128 value) {
    Int128 sum = 0;
    if (__builtin_add_overflow(state.sum.get(), value, &sum)) {
      fail_out_of_range(DataType::decimal(kMaxDecimalDigits, 0));
    }
    state.sum.set(sum);
  }
  static void add(State& state, T value, StringHeap& /*heap*/) {
    if constexpr (std::is_same_v<T, Int128>) {
      add_checked(state, value);
    } else {
      state.sum.set(state.sum.get() + value);
    }
    ++state.count;
  }
  static void merge(State& state, const State& other, StringHeap& /*heap*/) {
    add_checked(state, other.sum.get());
    state.count += other.count;
  }
  void finish(const State& state, VectorBuffer& result, size_t row) const {
    const Int128 sum = state.sum.get();
    if (state.count == 0 && total != Total::SumOrZero) return result.set_null(row);
    set_exact(result, row,
              total == Total::Average ? divide_shifted(sum, added_places, state.count) : sum);
  }
};

template <typename T>
struct InexactSum {
  using Input = T;
  struct State {
    T sum;
    int64_t count;
  };

  Total total;

  static void add(State& state, T value, StringHeap& heap) { merge(state, {value, 1}, heap); }
  static void merge(State& state, const State& other, StringHeap& /*heap*/) {
    if constexpr (std::is_same_v<T, Interval>) {
      state.sum = add_intervals(state.sum, other.sum);
    } else {
      const double sum = state.sum + other.sum;
      if (std::isinf(sum) && !std::isinf(state.sum) && !std::isinf(other.sum))
        fail_out_of_range(kFloat64);
      state.sum = sum;
    }
    state.count += other.count;
  }
  void finish(const State& state, VectorBuffer& result, size_t row) const {
    if (state.count == 0) return result.set_null(row);
    if (total != Total::Average) return write_result(result, row, state.sum);
    if constexpr (std::is_same_v<T, Interval>) {
      write_result(result, row, divide_interval(state.sum, static_cast<double>(state.count)));
    } else {
      write_result(result, row, state.sum / static_cast<double>(state.count));
    }
  }
};

AggregatePointer total_kernel_of(Total total, const Signature& signature) {
  const int added_places = signature.result.scale - signature.arguments[0].scale;
  switch (signature.arguments[0].representation()) {
    case Representation::Int32: return state_kernel(ExactSum<int32_t>{total, added_places});
    case Representation::Int64: return state_kernel(ExactSum<int64_t>{total, added_places});
    case Representation::Int128: return state_kernel(ExactSum<Int128>{total, added_places});
    case Representation::Float64: return state_kernel(InexactSum<double>{total});
    default: return state_kernel(InexactSum<Interval>{total});
  }
}

template <Total Kind>
AggregatePointer make_total_kernel(const Signature& signature) {
  return total_kernel_of(Kind, signature);
}

// Resolves a sum whose result keeps the type of its argument, as when partial sums are combined.
std::optional<Signature> resolve_subtotals(std::span<const DataType> arguments) {
  if (arguments.size() != 1) return std::nullopt;
  DataType type = arguments[0];
  if (type.id == TypeId::Null) type = kInt32;
  if (type == kFloat32) type = kFloat64;
  if (!type.is_numeric() && type != kInterval) return std::nullopt;
  return Signature{{type}, type};
}

std::optional<Signature> resolve_sum(std::span<const DataType> arguments) {
  std::optional<Signature> signature = resolve_subtotals(arguments);
  if (!signature) return signature;
  DataType& type = signature->result;
  if (type == kInt64 || type.id == TypeId::Decimal)
    type = DataType::decimal(kMaxDecimalDigits, type.scale);
  if (type.is_integer()) type = kInt64;
  return signature;
}

std::optional<Signature> resolve_average(std::span<const DataType> arguments) {
  std::optional<Signature> signature = resolve_subtotals(arguments);
  if (signature && signature->result.is_numeric() && !signature->result.is_float()) {
    signature->result = DataType::decimal(kMaxDecimalDigits,
                                          std::max<int>(signature->result.scale, kQuotientScale));
  }
  return signature;
}

std::optional<Signature> resolve_count(std::span<const DataType> arguments) {
  if (arguments.size() > 1) return std::nullopt;
  return Signature{{arguments.begin(), arguments.end()}, kInt64};
}

constexpr AggregateFunction kSummingAggregates[3]{
    {.name = "sum_of_sums",
     .resolve = resolve_subtotals,
     .make_kernel = make_total_kernel<Total::Sum>,
     .combiner = &kSummingAggregates[0]},
    {.name = "sum_of_counts",
     .resolve =
         [](std::span<const DataType> arguments) {
           return resolve_fixed(arguments, {kInt64}, kInt64);
         },
     .make_kernel = make_total_kernel<Total::SumOrZero>,
     .combiner = &kSummingAggregates[1],
     .zero_over_no_rows = true},
    {.name = "avg",
     .substrait_name = "avg",
     .resolve = resolve_average,
     .make_kernel = make_total_kernel<Total::Average>,
     .trait = AggregateTrait::Average},
};

}  // namespace

namespace builtin {

constexpr AggregateFunction kSum{.name = "sum",
                                 .substrait_name = "sum",
                                 .resolve = resolve_sum,
                                 .make_kernel = make_total_kernel<Total::Sum>,
                                 .combiner = &kSummingAggregates[0],
                                 .trait = AggregateTrait::Sum};

constexpr AggregateFunction kCount{.name = "count",
                                   .substrait_name = "count",
                                   .resolve = resolve_count,
                                   .make_kernel = [](const Signature&) -> AggregatePointer {
                                     return std::make_unique<CountKernel>();
                                   },
                                   .combiner = &kSummingAggregates[1],
                                   .trait = AggregateTrait::Count,
                                   .zero_over_no_rows = true};

}  // namespace builtin

std::span<const AggregateFunction> summing_aggregates() { return kSummingAggregates; }

}  // namespace sextant
