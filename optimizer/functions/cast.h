#pragma once

#include <memory>
#include <string_view>

#include "optimizer/types/data_type.h"

namespace sextant {

class ScalarKernel;
struct ScalarFunction;

// Whether CAST can convert `from` to `to`.
bool can_cast(DataType from, DataType to);

// Whether some value of `from` has no value in `to`.
bool cast_can_fail(DataType from, DataType to);

// Makes a strict kernel of one argument. Throws InvalidArgument unless can_cast(from, to).
std::unique_ptr<ScalarKernel> make_cast_kernel(DataType from, DataType to);

// A cast of a number or a time that fails where it would change the value. Its arguments are the
// value, a NULL of the type wanted, and the name of the column that is to hold the result.
extern const ScalarFunction kExactCast;

// Throws the error for a value that would be changed by a column's type, where that type was
// inferred and not declared.
[[noreturn]] void fail_inexact(std::string_view column, DataType type, std::string_view value);

}  // namespace sextant
