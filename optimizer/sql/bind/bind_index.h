#pragma once

#include "optimizer/sql/bind/binder.h"

namespace sextant::sql {

// Gives the builder the terms of the partial and expression indexes of the query's tables, bound as
// the query was, so that equal expressions are one. An index that cannot be bound is left unused.
void bind_indexes(BindState& state);

}  // namespace sextant::sql
