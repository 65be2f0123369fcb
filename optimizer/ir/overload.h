#pragma once

#include <string_view>

#include "optimizer/ir/expr_factory.h"

namespace sextant {

struct Overload {
  ExprVector args;  // cast to the types that the overload takes
  DataType result;
  bool can_fail = false;
};

// Throws InvalidArgument, naming the function and the types, if no overload fits.
Overload resolve_overload(ExprFactory& exprs, std::string_view name, Resolver resolve,
                          ExprList args);

// Casts the arguments to the signature's types.
Overload with_signature(ExprFactory& exprs, const Signature& signature, ExprList args);

}  // namespace sextant
