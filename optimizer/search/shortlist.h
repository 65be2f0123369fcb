#pragma once

#include "optimizer/search/joins/enumeration.h"

namespace sextant {

// Keeps about `budget` pairs: those of the trees with the fewest intermediate rows, and always all
// of the best tree. Methods and motions then choose among trees that are all nearly as small.
Enumeration shortlist(const Enumeration& all, size_t relations, SetRows rows, uint64_t budget);

}  // namespace sextant
