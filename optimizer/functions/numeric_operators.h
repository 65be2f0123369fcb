#pragma once

#include <optional>
#include <span>

#include "optimizer/functions/function.h"
#include "optimizer/functions/kernel_loops.h"

namespace sextant {

enum class Operator : uint8_t { Add, Subtract, Multiply, Divide, Modulo };

// The decimal places of a quotient or an average, unless its arguments' types need those digits
// before the point.
inline constexpr int kQuotientScale = 16;

// Resolves an operator on two numbers. An untyped NULL takes the type of the other argument.
std::optional<Signature> resolve_numeric(Operator op, std::span<const DataType> arguments);
KernelPointer make_numeric_kernel(Operator op, const Signature& signature);

Interval divide_interval(Interval span, double divisor);

}  // namespace sextant
