#pragma once

#include "optimizer/ir/physical.h"

namespace sextant {

// If all the rows that a partitioned fragment reads have one value of their tables' distribution
// key, that value: a constant for each of the key's columns. Otherwise empty. With orders
// distributed by id, WHERE id = 7 finds rows only on the segment that 7 hashes to.
ExprVector dispatch_keys(const Fragment& fragment);

}  // namespace sextant
