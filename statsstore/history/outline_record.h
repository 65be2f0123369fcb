#pragma once

#include <string>
#include <string_view>

#include "optimizer/ir/outline.h"

namespace sextant {

// Equal outlines give equal bytes.
std::string encode_outline(const Outline& outline);
Outline decode_outline(std::string_view bytes);

}  // namespace sextant
