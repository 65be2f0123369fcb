#pragma once

#include <cstdint>

namespace sextant::sql {

enum class SetOperator : uint8_t { Union, Intersect, Except };

}  // namespace sextant::sql
