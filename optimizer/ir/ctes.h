#pragma once

#include <cstdint>
#include <vector>

#include "optimizer/ir/logical.h"

namespace sextant {

// The CTEs that the query's result depends on. Each is listed after the CTEs that it reads.
std::vector<uint32_t> live_ctes(const LogicalQuery& query);

}  // namespace sextant
