#pragma once

#include <cstdint>

namespace sextant::sql {

// Bytes from the start of a statement's text. Lines and columns are counted only for an error.
using Offset = uint32_t;

}  // namespace sextant::sql
