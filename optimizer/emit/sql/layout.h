#pragma once

#include <string>
#include <string_view>

// Text is put together with marks for its line breaks, so that indenting it cannot touch a literal.

namespace sextant::sql_out {

inline constexpr std::string_view kNewLine{"\0=", 2};

// The query in parentheses, on lines of its own.
std::string nested(std::string_view query);

// Turns the marks into line breaks and spaces.
std::string laid_out(std::string_view marked);

}  // namespace sextant::sql_out
