#pragma once

#include <string_view>
#include <vector>

#include "optimizer/functions/function.h"

namespace sextant {

// These find a function by its lower-case name or alias, and a scalar function also by its
// operator. They return nullptr if there is none.
const ScalarFunction* find_scalar_function(std::string_view name);
const AggregateFunction* find_aggregate_function(std::string_view name);
const WindowFunction* find_window_function(std::string_view name);

// These find a function by its name, without a signature, in Substrait's standard extensions.
const ScalarFunction* find_substrait_scalar_function(std::string_view name);
const AggregateFunction* find_substrait_aggregate_function(std::string_view name);

// The function that EXTRACT(field FROM x) calls, with the field's name and x. It is like date_part
// but returns a decimal, which has decimal places only if the field can be fractional.
const ScalarFunction& extract_function(std::string_view field);

// Every name that a query may call, for suggestions.
std::vector<std::string_view> function_names();

// The functions that rules introduce.
namespace builtin {
extern const ScalarFunction kAdd;
extern const ScalarFunction kSubtract;
extern const ScalarFunction kMultiply;
extern const ScalarFunction kDivide;
extern const AggregateFunction kCount;  // count(*) when it has no argument
extern const AggregateFunction kSum;
extern const AggregateFunction kMin;
extern const AggregateFunction kMax;
extern const AggregateFunction kAnyValue;  // gives NULL only if it has no non-NULL input
extern const WindowFunction kRowNumber;
}  // namespace builtin

}  // namespace sextant
