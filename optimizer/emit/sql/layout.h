#pragma once

#include <string>
#include <string_view>

// SQL is assembled with marks in place of line breaks, which laid_out() replaces at the end. That
// way indenting a subquery cannot alter a string literal that contains a real line break.

namespace sextant::sql_out {

inline constexpr std::string_view kNewLine{"\0=", 2};

// The query in parentheses, on lines of its own.
std::string nested(std::string_view query);

// Turns the marks into line breaks and spaces.
std::string laid_out(std::string_view marked);

}  // namespace sextant::sql_out
