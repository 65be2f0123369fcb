#pragma once

#include <string>

namespace sextant::cli {

// Colours the text of a plan or of its reasons, if wants_colour() is true.
std::string with_colours(std::string text);

}  // namespace sextant::cli
