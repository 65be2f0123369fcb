#include <array>

#include "optimizer/functions/families.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/functions/registry.h"

namespace sextant {
namespace {

template <DataType Result>
std::optional<Signature> resolve_ranking(std::span<const DataType> arguments) {
  return resolve_fixed(arguments, {}, Result);
}

std::optional<Signature> resolve_ntile(std::span<const DataType> arguments) {
  return resolve_fixed(arguments, {kInt64}, kInt64, Failure::Possible);
}

// Resolves lag, lead and the like. Their arguments are the value, a number of rows, and a default.
template <size_t MinArity, size_t MaxArity>
std::optional<Signature> resolve_navigation(std::span<const DataType> arguments) {
  if (arguments.size() < MinArity || arguments.size() > MaxArity) return std::nullopt;
  const std::optional<DataType> type =
      common_type(std::array{arguments[0], arguments[arguments.size() == 3 ? 2 : 0]});
  if (!type || (arguments.size() > 1 && common_type(arguments[1], kInt64) != kInt64))
    return std::nullopt;
  Signature signature{{*type, kInt64, *type}, *type};
  signature.arguments.resize(arguments.size());
  return signature;
}

constexpr auto kWindowFunctions = std::to_array<WindowFunction>({
    {"rank", resolve_ranking<kInt64>, WindowKind::Rank},
    {"dense_rank", resolve_ranking<kInt64>, WindowKind::DenseRank},
    {"percent_rank", resolve_ranking<kFloat64>, WindowKind::PercentRank},
    {"cume_dist", resolve_ranking<kFloat64>, WindowKind::CumeDist},
    {"ntile", resolve_ntile, WindowKind::Ntile},
    {"lag", resolve_navigation<1, 3>, WindowKind::Lag},
    {"lead", resolve_navigation<1, 3>, WindowKind::Lead},
    {"first_value", resolve_navigation<1, 1>, WindowKind::FirstValue},
    {"last_value", resolve_navigation<1, 1>, WindowKind::LastValue},
    {"nth_value", resolve_navigation<2, 2>, WindowKind::NthValue},
});

}  // namespace

constexpr WindowFunction builtin::kRowNumber{"row_number", resolve_ranking<kInt64>,
                                             WindowKind::RowNumber};

std::span<const WindowFunction> window_functions() { return kWindowFunctions; }

}  // namespace sextant
