#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "exec/operators/builder.h"

namespace sextant::exec {

// Returns a factory for operators that emit the `kept` columns of their input, followed by the
// values of `computed`.
std::function<std::unique_ptr<Operator>()> projection(const QueryContext& context, Layout input,
                                                      Positions kept,
                                                      std::vector<const Expr*> computed = {});

// Returns the position of each expression's value in the stream. Expressions that are not plain
// columns are computed by a projection, which is added to the stream.
Positions compute_columns(const Builder& builder, Stream& stream, const PlanNode& node,
                          ExprList exprs);

}  // namespace sextant::exec
