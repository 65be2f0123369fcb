#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "exec/storage/formats/input_options.h"

// Parses numbers and dates as people write them. Each read function takes trimmed text and, if it
// parses, puts in `plain` a spelling that a cast accepts. With a decimal comma, 1.234,5 becomes
// 1234.5.

namespace sextant {

struct NumberShape {
  int whole_digits = 0;
  int places = 0;
  int digits = 0;          // significant digits
  bool floating = false;   // NaN, infinite, or with an exponent too large to write out
  bool code_like = false;  // may be a code whose spelling matters: 007, +4930123, 12E3
};

// Thousands may be separated by whichever of point and comma is not the decimal mark, by an
// apostrophe or by a no-break space. A negative number may be written as (12) or 12- too.
std::optional<NumberShape> read_number(std::string_view text, char decimal_mark,
                                       std::string& plain);

struct MomentShape {
  bool has_time = false;
  bool has_zone = false;
};

// Reads a date with a four-digit year, and an optional time. `order` matters only if the month is a
// number and the year comes last, as in 01/02/2024.
std::optional<MomentShape> read_moment(std::string_view text, DateOrder order, std::string& plain);

bool read_time(std::string_view text, std::string& plain);

// Whether the text is "true" or "false", in any letter case.
bool is_truth_word(std::string_view text);

// Whether the text is a number, a date, a time or a truth value, in any convention.
bool looks_like_value(std::string_view text);

// Whether the text is a number with a currency or percent sign, or a date with a two-digit year.
bool is_almost_a_value(std::string_view text);

// Whether the text is NULL, NA, \N or the like. These mean NULL only in a column that is not text.
bool is_null_word(std::string_view text);

}  // namespace sextant
