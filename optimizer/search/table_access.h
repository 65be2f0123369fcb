#pragma once

#include "optimizer/search/searcher.h"

namespace sextant {

// Where a table's rows are. A hash-distributed table counts as Hashed only if it has the plan's
// hash family and number of segments, and otherwise as Strewn.
Locus table_locus(Searcher& searcher, const TableRef& source);

}  // namespace sextant
