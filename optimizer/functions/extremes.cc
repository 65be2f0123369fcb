#include <array>

#include "optimizer/functions/families.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/types/ordering.h"

// GREATEST and LEAST, which ignore NULLs.

namespace sextant {
namespace {

std::optional<Signature> resolve_extreme(std::span<const DataType> arguments) {
  const std::optional<DataType> type = common_type(arguments);
  if (arguments.empty() || !type || type == kOpaque) return std::nullopt;
  Signature signature{.result = *type};
  signature.arguments.assign(arguments.size(), *type);
  return signature;
}

template <typename T>
void pick_extremes(bool greatest, Arguments args, VectorBuffer& result) {
  T* out = result.values<T>();
  for (size_t row = 0; row < result.size(); ++row) {
    const T* best = nullptr;
    for (const Vector& arg : args) {
      if (arg.is_null(row)) continue;
      const T& value = arg.values<T>()[row];
      if (best == nullptr || (greatest ? is_less(*best, value) : is_less(value, *best)))
        best = &value;
    }
    if (best == nullptr) {
      result.set_null(row);
    } else {
      out[row] = *best;
    }
  }
}

template <bool Greatest>
KernelPointer extreme_kernel(const Signature& signature, Constants /*constants*/) {
  const auto loop =
      visit_representation(signature.result.representation(),
                           []<typename T>(std::type_identity<T>) { return &pick_extremes<T>; });
  return batch_kernel(
      [loop](Arguments args, VectorBuffer& result) { loop(Greatest, args, result); });
}

constexpr std::array kExtremeFunctions{
    ScalarFunction{.name = "greatest",
                   .substrait_name = "greatest_skip_null",
                   .resolve = resolve_extreme,
                   .make_kernel = extreme_kernel<true>,
                   .strict = false,
                   .cost = 3},
    ScalarFunction{.name = "least",
                   .substrait_name = "least_skip_null",
                   .resolve = resolve_extreme,
                   .make_kernel = extreme_kernel<false>,
                   .strict = false,
                   .cost = 3},
};

}  // namespace

std::span<const ScalarFunction> extreme_functions() { return kExtremeFunctions; }

}  // namespace sextant
