#pragma once

#include <string>
#include <vector>

#include "optimizer/functions/function.h"

namespace sextant {

// A scalar function that an engine has. Sextant can plan its calls, but not run them.
struct DeclaredFunction {
  struct Overload {
    std::vector<DataType> arguments;
    DataType result;
    Volatility volatility = Volatility::Volatile;
    bool strict = false;
    float cost = 100;  // the cost of one call, in integer additions
  };

  std::string name;
  std::vector<Overload> overloads;
};

// Throws InvalidArgument, or AlreadyExists if a built-in function has the name.
void validate(const DeclaredFunction& function);

}  // namespace sextant
