#pragma once

#include <string>

namespace sextant::cli {

// A plan or its reasons as text, coloured if standard output wants that.
std::string with_colours(std::string text);

}  // namespace sextant::cli
