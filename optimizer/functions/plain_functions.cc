#include "optimizer/functions/plain_functions.h"

#include <algorithm>
#include <climits>

namespace sextant {
namespace {

std::optional<int> conversion_cost(DataType from, DataType to) {
  if (from == to || (from == kTimestampTz && to == kTimestamp)) return 0;
  if (from.id == TypeId::Null || (from == kDate && to == kTimestamp)) return 1;
  if (from.is_integer() && to.is_integer() && from.id < to.id) return 1;
  if (from.is_numeric() && to == kFloat64) return 2;
  return std::nullopt;
}

const PlainOverload* best_overload(std::span<const PlainOverload> overloads,
                                   std::span<const DataType> arguments) {
  const PlainOverload* best = nullptr;
  int lowest = INT_MAX;
  for (const PlainOverload& overload : overloads) {
    bool fits = overload.arity == arguments.size();
    int total = 0;
    for (size_t i = 0; fits && i < arguments.size(); ++i) {
      const std::optional<int> cost = conversion_cost(arguments[i], overload.parameters[i]);
      fits = cost.has_value();
      total += cost.value_or(0);
    }
    if (fits && total < lowest) {
      best = &overload;
      lowest = total;
    }
  }
  return best;
}

}  // namespace

std::optional<Signature> resolve_among(std::span<const PlainOverload> overloads,
                                       std::span<const DataType> arguments) {
  const PlainOverload* overload = best_overload(overloads, arguments);
  if (overload == nullptr) return std::nullopt;
  const bool zoned = std::ranges::contains(arguments, kTimestampTz);
  const auto actual = [&](DataType type) {
    return zoned && type == kTimestamp ? kTimestampTz : type;
  };
  Signature signature{.result = actual(overload->result), .can_fail = overload->can_fail};
  for (size_t i = 0; i < overload->arity; ++i) {
    signature.arguments.push_back(actual(overload->parameters[i]));
  }
  return signature;
}

KernelPointer kernel_among(std::span<const PlainOverload> overloads, const Signature& signature) {
  return row_kernel(best_overload(overloads, signature.arguments)->compute_row);
}

std::optional<Signature> resolve_fixed(std::span<const DataType> arguments,
                                       std::initializer_list<DataType> parameters, DataType result,
                                       Failure failure) {
  PlainOverload overload{
      .arity = parameters.size(), .result = result, .can_fail = failure == Failure::Possible};
  std::ranges::copy(parameters, overload.parameters.begin());
  return resolve_among({&overload, 1}, arguments);
}

std::optional<DataType> common_type(std::span<const DataType> arguments) {
  std::optional<DataType> type = DataType{};
  for (const DataType argument : arguments) {
    if (type) type = common_type(*type, argument);
  }
  return type == DataType{} ? kString : type;
}

}  // namespace sextant
