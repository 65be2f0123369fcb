#pragma once

#include "optimizer/ir/physical.h"

namespace sextant {

// Finds out whether a partitioned fragment has work on just one segment. With orders distributed by
// id, WHERE id = 7 finds rows only on the segment that 7 hashes to.
//
// If all the rows that the fragment reads have one value of their tables' distribution key, returns
// that value as a constant for each of the key's columns. Otherwise returns an empty list.
ExprVector dispatch_keys(const Fragment& fragment);

}  // namespace sextant
