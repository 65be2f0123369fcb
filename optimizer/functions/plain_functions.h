#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "optimizer/functions/function.h"
#include "optimizer/functions/kernel_loops.h"

// Makes SQL functions of plain C++ functions, whose parameter types give their signatures:
//
//   std::string repeat(std::string_view text, int64_t times);
//   define<Failure::Possible, repeat>({.name = "repeat"})
//
// A function that returns std::optional may give NULL.

namespace sextant {

struct Date {
  int64_t days;
};
struct Time {
  int64_t micros;
};
// Stands for both timestamp and timestamptz. A result has a time zone if any argument has one.
struct Timestamp {
  int64_t micros;
};

template <typename T>
constexpr DataType sql_type() {
  if constexpr (requires(T optional) { optional.has_value(); }) {
    return sql_type<typename T::value_type>();
  } else {
    if (std::is_same_v<T, bool>) return kBool;
    if (std::is_same_v<T, int32_t>) return kInt32;
    if (std::is_same_v<T, int64_t>) return kInt64;
    if (std::is_same_v<T, double>) return kFloat64;
    if (std::is_same_v<T, Date>) return kDate;
    if (std::is_same_v<T, Time>) return kTime;
    if (std::is_same_v<T, Timestamp>) return kTimestamp;
    return std::is_same_v<T, Interval> ? kInterval : kString;
  }
}

// `vector` must be flat.
template <typename T>
T read_argument(const Vector& vector, size_t row) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return vector.values<StringRef>()[row].view();
  } else if constexpr (std::is_same_v<T, Date>) {
    return {vector.values<int32_t>()[row]};
  } else if constexpr (std::is_same_v<T, Time> || std::is_same_v<T, Timestamp>) {
    return {vector.values<int64_t>()[row]};
  } else {
    return vector.values<T>()[row];
  }
}

// A string_view result is not copied, so it must point into an argument or to static data.
template <typename T>
void write_result(VectorBuffer& result, size_t row, const T& value) {
  if constexpr (requires { value.has_value(); }) {
    value ? write_result(result, row, *value) : result.set_null(row);
  } else if constexpr (std::is_same_v<T, std::string>) {
    result.values<StringRef>()[row] = result.heap().store(value);
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    result.values<StringRef>()[row] = StringRef(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    result.values<uint8_t>()[row] = value ? 1 : 0;
  } else if constexpr (std::is_same_v<T, Date>) {
    result.values<int32_t>()[row] = static_cast<int32_t>(value.days);
  } else if constexpr (std::is_same_v<T, Time> || std::is_same_v<T, Timestamp>) {
    result.values<int64_t>()[row] = value.micros;
  } else {
    result.values<T>()[row] = value;
  }
}

enum class Failure : uint8_t { Impossible, Possible };

struct PlainOverload {
  static constexpr size_t kMaxArity = 7;

  std::array<DataType, kMaxArity> parameters;
  size_t arity = 0;
  DataType result;
  bool can_fail = false;
  void (*compute_row)(Arguments args, size_t row, VectorBuffer& result) = nullptr;
};

template <auto Function, typename Result, typename... Parameters>
constexpr PlainOverload describe_overload(Result (* /*function*/)(Parameters...), Failure failure) {
  return {{sql_type<Parameters>()...},
          sizeof...(Parameters),
          sql_type<Result>(),
          failure == Failure::Possible,
          [](Arguments args, size_t row, VectorBuffer& result) {
            [&]<size_t... Index>(std::index_sequence<Index...>) {
              write_result(result, row, Function(read_argument<Parameters>(args[Index], row)...));
            }(std::index_sequence_for<Parameters...>{});
          }};
}

// Chooses the overload that needs the least conversion. The first one wins a tie.
std::optional<Signature> resolve_among(std::span<const PlainOverload> overloads,
                                       std::span<const DataType> arguments);
KernelPointer kernel_among(std::span<const PlainOverload> overloads, const Signature& signature);

template <Failure Fails, auto... Functions>
struct PlainOverloads {
  static constexpr std::array kOverloads{describe_overload<Functions>(Functions, Fails)...};

  static std::optional<Signature> resolve(std::span<const DataType> arguments) {
    return resolve_among(kOverloads, arguments);
  }
  static KernelPointer make_kernel(const Signature& signature, Constants /*constants*/ = {}) {
    return kernel_among(kOverloads, signature);
  }
};

template <Failure Fails, auto... Functions>
constexpr ScalarFunction define(ScalarFunction function) {
  function.resolve = PlainOverloads<Fails, Functions...>::resolve;
  function.make_kernel = PlainOverloads<Fails, Functions...>::make_kernel;
  return function;
}

// The signature of a function with one overload, if the arguments convert to its parameters.
std::optional<Signature> resolve_fixed(std::span<const DataType> arguments,
                                       std::initializer_list<DataType> parameters, DataType result,
                                       Failure failure = Failure::Impossible);

// The type that all the arguments convert to. It is text if they are all untyped NULLs.
std::optional<DataType> common_type(std::span<const DataType> arguments);

}  // namespace sextant
