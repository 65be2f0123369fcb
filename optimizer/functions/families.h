#pragma once

#include <span>

#include "optimizer/functions/function.h"
#include "optimizer/types/error.h"
#include "optimizer/types/string_ref.h"
#include "optimizer/types/work_meter.h"

// Lists the functions that each file defines, for the registry. Those in namespace `builtin` are
// not in these lists.

namespace sextant {

// Refuses a substring search that could take too long. Its time may be the product of the two
// lengths, and it cannot be cancelled.
inline void check_search_size(size_t text_bytes, size_t sought_bytes) {
  if (sought_bytes > 64 && text_bytes > (size_t{1} << 31U) / sought_bytes) {
    throw Error(ErrorCode::ResourceExhausted,
                "a text and what is sought in it are too long together");
  }
  constexpr size_t kBytesComparedInOneStep = 16;
  count_work(text_bytes * (sought_bytes / kBytesComparedInOneStep));
}

// Call this before a function's result grows to `bytes`. It needs room for twice that, since the
// result is built and then copied.
inline void check_result_size(size_t bytes) {
  check_string_size(bytes);
  check_room(2 * bytes);
}

std::span<const ScalarFunction> arithmetic_functions();
std::span<const ScalarFunction> rounding_functions();
std::span<const ScalarFunction> math_functions();
std::span<const ScalarFunction> extreme_functions();
std::span<const ScalarFunction> string_functions();
std::span<const ScalarFunction> concat_functions();
std::span<const ScalarFunction> like_functions();
std::span<const ScalarFunction> regex_functions();
std::span<const ScalarFunction> date_part_functions();
std::span<const ScalarFunction> datetime_functions();
std::span<const ScalarFunction> time_format_functions();
std::span<const ScalarFunction> time_zone_functions();

std::span<const AggregateFunction> summing_aggregates();
std::span<const AggregateFunction> picking_aggregates();
std::span<const AggregateFunction> statistical_aggregates();
std::span<const AggregateFunction> collecting_aggregates();

std::span<const WindowFunction> window_functions();

}  // namespace sextant
