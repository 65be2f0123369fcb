#pragma once

#include "optimizer/search/searcher.h"

namespace sextant {

// Where a table's rows are. Its hash keys count only if it is hashed as this plan's motions hash.
Locus table_locus(Searcher& searcher, const TableRef& source);

}  // namespace sextant
