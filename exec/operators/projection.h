#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "exec/operators/builder.h"

namespace sextant::exec {

// Makes operators that give the `kept` columns of their input, then the values of `computed`.
std::function<std::unique_ptr<Operator>()> projection(const QueryContext& context, Layout input,
                                                      Positions kept,
                                                      std::vector<const Expr*> computed = {});

}  // namespace sextant::exec
