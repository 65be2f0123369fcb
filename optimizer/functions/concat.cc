#include <algorithm>
#include <array>

#include "optimizer/functions/cast.h"
#include "optimizer/functions/families.h"
#include "optimizer/functions/plain_functions.h"

namespace sextant {
namespace {

template <size_t MinArity>
std::optional<Signature> resolve_as_texts(std::span<const DataType> arguments) {
  const auto converts = [](DataType type) { return can_cast(type, kString); };
  if (arguments.size() < MinArity || !std::ranges::all_of(arguments, converts)) return std::nullopt;
  Signature signature{.result = kString};
  signature.arguments.assign(arguments.size(), kString);
  return signature;
}

// For ||, at least one side must already be text, unless both are binary.
std::optional<Signature> resolve_concatenation(std::span<const DataType> arguments) {
  if (arguments.size() != 2) return std::nullopt;
  if (common_type(arguments) == kBinary) return Signature{{kBinary, kBinary}, kBinary};
  const auto is_text = [](DataType type) { return type == kString || type.id == TypeId::Null; };
  return std::ranges::any_of(arguments, is_text) ? resolve_as_texts<2>(arguments) : std::nullopt;
}

void join_row(Arguments parts, size_t row, std::string_view separator, std::string& scratch,
              VectorBuffer& result) {
  scratch.clear();
  bool first = true;
  for (const Vector& part : parts) {
    if (part.is_null(row)) continue;
    const auto text = read_argument<std::string_view>(part, row);
    const std::string_view gap = std::exchange(first, false) ? "" : separator;
    check_result_size(scratch.size() + gap.size() + text.size());
    scratch.append(gap).append(text);
  }
  write_result(result, row, scratch);
  // The meter does not count the scratch, so a large one is not kept.
  constexpr size_t kLargestKept = 4096;
  if (scratch.size() > kLargestKept) std::string().swap(scratch);
}

KernelPointer concat_kernel(const Signature& /*signature*/, Constants /*constants*/) {
  return row_kernel(
      [scratch = std::string()](Arguments args, size_t row, VectorBuffer& result) mutable {
        join_row(args, row, "", scratch, result);
      });
}

KernelPointer separated_concat_kernel(const Signature& /*signature*/, Constants /*constants*/) {
  return row_kernel([scratch = std::string()](Arguments args, size_t row,
                                              VectorBuffer& result) mutable {
    if (args[0].is_null(row)) return result.set_null(row);
    join_row(args.subspan(1), row, read_argument<std::string_view>(args[0], row), scratch, result);
  });
}

constexpr std::array kConcatFunctions{
    ScalarFunction{.name = "textcat",
                   .infix = "||",
                   .substrait_name = "concat",
                   .resolve = resolve_concatenation,
                   .make_kernel = concat_kernel,
                   .cost = 20},
    ScalarFunction{.name = "concat",
                   .resolve = resolve_as_texts<1>,
                   .make_kernel = concat_kernel,
                   .strict = false,
                   .cost = 20},
    ScalarFunction{.name = "concat_ws",
                   .substrait_name = "concat_ws",
                   .resolve = resolve_as_texts<2>,
                   .make_kernel = separated_concat_kernel,
                   .strict = false,
                   .cost = 30},
};

}  // namespace

std::span<const ScalarFunction> concat_functions() { return kConcatFunctions; }

}  // namespace sextant
