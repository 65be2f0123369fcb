#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "exec/storage/formats/input_options.h"
#include "exec/storage/formats/widening.h"

namespace sextant {

// Which of two conventions some values follow: a decimal point or a decimal comma; the day first or
// the month first.
struct Evidence {
  std::array<bool, 2> only{};  // some value can be read in that way alone
  std::string ambiguous;       // a value that reads differently in each

  bool is_mute() const { return !only[0] && !only[1]; }
  std::optional<size_t> verdict() const;
  void add(const Evidence& other);
};

// How a column's numbers and dates are written, as far as that is known.
struct Conventions {
  std::optional<char> decimal_mark;
  std::optional<DateOrder> date_order;
};

// Each says what to tell a user whose value could be read in two ways.
std::string ask_decimal_mark(std::string_view value);
std::string ask_date_order(std::string_view value);

// Finds out what a column of text holds, from all its values.
class ColumnSurvey {
 public:
  // Where semicolons are the delimiter, 1.234 may well be a whole number.
  explicit ColumnSurvey(bool points_may_group = false) : points_may_group_(points_may_group) {}

  void add(std::string_view text, uint64_t line);
  // For each field of a file in which quotes are a sign of text. See csv_quoting.h.
  void add_quoting(std::string_view text, bool quoted, uint64_t line);

  const Evidence& decimal_marks() const { return decimal_marks_; }
  const Evidence& date_orders() const { return date_orders_; }
  // Whether every value is a number, or every one a date, in some convention.
  bool is_uniform() const;

  // The type that loses nothing; Null if there were no values. Warns of a column that a few values
  // make text. Throws InvalidArgument if the type hangs on a convention that is not known.
  FoundType type(Conventions conventions, const WarningSink& warn, Leniency leniency) const;

 private:
  // A value to show in a message.
  struct Example {
    std::string quoted;
    uint64_t line = 0;

    void keep_first(std::string_view text, uint64_t at_line);
    explicit operator bool() const { return !quoted.empty(); }
  };

  // The values that one way of reading accepts, and the first that it does not.
  struct Reading {
    uint64_t accepted = 0;
    Example refused;
    int whole_digits = 0;
    int places = 0;
    int fewest_places = INT32_MAX;
    bool has_trailing_zero = false;
    bool floating = false;
    bool code_like = false;
    bool has_time = false;
    bool has_zone = false;
    // The first number that a double would change, or the first time finer than a microsecond.
    Example too_fine;

    void count(bool accepts, std::string_view text, uint64_t line);
    DataType number_type() const;
    DataType moment_type() const;
  };

  bool add_number(std::string_view text, uint64_t line);
  void add_moment(std::string_view text, uint64_t line, bool is_number);
  bool is_plainly_text() const;
  DataType best_type(Conventions conventions, const WarningSink& warn, Leniency leniency) const;

  bool points_may_group_;
  uint64_t values_ = 0;
  bool has_null_words_ = false;
  std::array<Reading, 2> numbers_;
  std::array<Reading, 2> moments_;
  Reading times_;
  Reading booleans_;
  Example quoted_as_text_;
  bool has_bare_value_ = false;  // that would have been quoted if it were text
  std::string almost_a_value_;   // the first value, if it is one
  Evidence decimal_marks_;
  Evidence date_orders_;
  std::array<std::string, 2> plain_;
};

}  // namespace sextant
