#pragma once

#include <string_view>
#include <vector>

#include "optimizer/functions/function.h"

namespace sextant {

// By lower-case name or alias, or for a scalar function by its operator. nullptr if there is none.
const ScalarFunction* find_scalar_function(std::string_view name);
const AggregateFunction* find_aggregate_function(std::string_view name);
const WindowFunction* find_window_function(std::string_view name);

// By the bare name in Substrait's standard extensions.
const ScalarFunction* find_substrait_scalar_function(std::string_view name);
const AggregateFunction* find_substrait_aggregate_function(std::string_view name);

// What EXTRACT(field FROM x) calls, with the field's name and x: date_part, but giving an exact
// number, which has decimal places only if the field can.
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
extern const AggregateFunction kAnyValue;  // not NULL if any input is not
extern const WindowFunction kRowNumber;
}  // namespace builtin

}  // namespace sextant
