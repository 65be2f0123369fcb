#pragma once

#include <memory>
#include <string_view>

#include "optimizer/types/data_type.h"

namespace sextant {

class ScalarKernel;
struct ScalarFunction;

// Whether CAST accepts the pair.
bool can_cast(DataType from, DataType to);

// Whether some value of `from` has no value in `to`.
bool cast_can_fail(DataType from, DataType to);

// A strict kernel of one argument. Throws InvalidArgument unless can_cast.
std::unique_ptr<ScalarKernel> make_cast_kernel(DataType from, DataType to);

// A cast of a number or a time that fails where it would change the value. Its arguments are the
// value, a NULL of the type wanted, and the name of the column that is to hold the result.
extern const ScalarFunction kExactCast;

// The refusal of a value that the column's type would change, where nobody declared that type.
[[noreturn]] void fail_inexact(std::string_view column, DataType type, std::string_view value);

}  // namespace sextant
