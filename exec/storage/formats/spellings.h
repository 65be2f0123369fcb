#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "exec/storage/formats/input_options.h"

// Numbers and dates as people write them. Each function takes trimmed text and, if it is of that
// kind, leaves in `plain` the spelling that a cast reads.

namespace sextant {

struct NumberShape {
  int whole_digits = 0;
  int places = 0;
  int digits = 0;          // significant ones
  bool floating = false;   // NaN, infinite, or of an exponent too large to write out
  bool code_like = false;  // as 007, +4930123 or 12E3 are: a number would lose its spelling
};

// Thousands may be set off by the other mark, an apostrophe or a no-break space. A negative number
// may be in brackets, or end with its sign.
std::optional<NumberShape> read_number(std::string_view text, char decimal_mark,
                                       std::string& plain);

struct MomentShape {
  bool has_time = false;
  bool has_zone = false;
};

// A date with a year of four digits, and perhaps a time. The order matters only where the month is
// a number and the year comes last.
std::optional<MomentShape> read_moment(std::string_view text, DateOrder order, std::string& plain);

bool read_time(std::string_view text, std::string& plain);

// True or false, in any letter case.
bool is_truth_word(std::string_view text);

// A number, a date, a time or a truth value, in any convention.
bool looks_like_value(std::string_view text);

// A number with a currency or percent sign, or a date with a year of two digits.
bool is_almost_a_value(std::string_view text);

// NULL, NA, \N and the like. Only in a column that is not text do they stand for no value.
bool is_null_word(std::string_view text);

}  // namespace sextant
