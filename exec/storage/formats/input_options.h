#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace sextant {

enum class DateOrder : uint8_t { DayFirst, MonthFirst };

// What is unset is worked out from the file. Where the file leaves it open, the error names the
// command-line flag that is given here.
struct CsvOptions {
  std::optional<char> delimiter;         // --delimiter
  std::optional<bool> header;            // --header, --no-header
  std::optional<uint32_t> skip_lines;    // --skip-lines
  std::optional<char> decimal_mark;      // --decimal-mark
  std::optional<DateOrder> date_order;   // --date-order
  std::optional<std::string> null_text;  // --null
  bool trim = false;                     // --trim
};

// Told of whatever was left out, rounded or read in one of several ways.
using WarningSink = std::function<void(const std::string&)>;

struct InputOptions {
  CsvOptions csv;
  WarningSink warn = [](const std::string&) {};
  // Told the share of the work that is done, from 0 to 1. May throw, to stop the reading.
  std::function<void(double)> progress = [](double) {};
};

}  // namespace sextant
