#pragma once

#include "optimizer/search/joins/enumeration.h"

namespace sextant {

// Cuts an enumeration down to about `budget` pairs. It keeps the pairs of the trees with the fewest
// intermediate rows, and always the whole of the best tree. The costs of methods and motions then
// decide among trees whose intermediate results are all small.
Enumeration shortlist(const Enumeration& all, size_t relations, SetRows rows, uint64_t budget);

}  // namespace sextant
