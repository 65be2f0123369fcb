#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace sextant {

enum class DateOrder : uint8_t { DayFirst, MonthFirst };

// An option that is unset is detected from the file. If the file is ambiguous, the error names the
// command-line flag shown beside the option.
struct CsvOptions {
  std::optional<char> delimiter;         // --delimiter
  std::optional<bool> header;            // --header, --no-header
  std::optional<uint32_t> skip_lines;    // --skip-lines
  std::optional<char> decimal_mark;      // --decimal-mark
  std::optional<DateOrder> date_order;   // --date-order
  std::optional<std::string> null_text;  // --null
  bool trim = false;                     // --trim
};

// Receives a warning whenever data is left out or rounded, or an ambiguity is settled by a guess.
using WarningSink = std::function<void(const std::string&)>;

// The losses that reading may accept with a warning, instead of failing.
struct Leniency {
  bool extra_columns = false;  // --skip-extra-columns
  bool fine_times = false;     // --truncate-times
  bool keeps_types = false;    // --keep-types: inferred types count as declared
  // A value that its column cannot hold, such as an infinite date, is replaced by the nearest value
  // that it can.
  bool nearest_values = false;
};

// For reading files only to collect statistics. No row is stored and the results are estimates, so
// small losses do no harm.
inline constexpr Leniency kStatisticsLeniency{
    .extra_columns = true, .fine_times = true, .keeps_types = true, .nearest_values = true};

struct InputOptions {
  CsvOptions csv;
  WarningSink warn = [](const std::string&) {};
  // Receives the fraction of the work that is done, from 0 to 1. It may throw to stop the reading.
  std::function<void(double)> progress = [](double) {};
  Leniency leniency;
  // Whether the table's inferred types are widened to hold the files' values.
  bool widens = false;  // --widen
  // The files are all of the table's rows, so a column that they lack is NULL.
  bool is_whole_table = false;
};

}  // namespace sextant
