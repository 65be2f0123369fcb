#pragma once

#include "optimizer/sql/bind/binder.h"

namespace sextant::sql {

// Binds the predicates and key expressions of the partial and expression indexes on the query's
// tables, and gives them to the builder. They are bound just as the query was, so that equal
// expressions are the same object. An index that cannot be bound is left unused.
void bind_indexes(BindState& state);

}  // namespace sextant::sql
