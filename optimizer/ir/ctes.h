#pragma once

#include <cstdint>
#include <vector>

#include "optimizer/ir/logical.h"

namespace sextant {

// The CTEs that the result depends on, each after those that it reads.
std::vector<uint32_t> live_ctes(const LogicalQuery& query);

}  // namespace sextant
