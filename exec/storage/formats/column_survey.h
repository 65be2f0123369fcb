#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "exec/storage/formats/input_options.h"
#include "exec/storage/formats/widening.h"

namespace sextant {

// Evidence for one of two conventions: decimal point or decimal comma, or else day first or month
// first. The date 31/01/2024 can only be day first, while 01/02/2024 is ambiguous.
struct Evidence {
  std::array<bool, 2> only{};  // for each convention, whether some value fits only that one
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

// These return the error message for an ambiguous value, which names the flag that settles it.
std::string ask_decimal_mark(std::string_view value);
std::string ask_date_order(std::string_view value);

// Infers the type of a column of text from all its values.
class ColumnSurvey {
 public:
  // `points_may_group` says that a point may separate thousands, so that 1.234 could mean 1234.
  // That is likely in a file whose delimiter is a semicolon.
  explicit ColumnSurvey(bool points_may_group = false) : points_may_group_(points_may_group) {}

  void add(std::string_view text, uint64_t line);
  // Called for each field, if the file uses quotes to mark text. See csv_quoting.h.
  void add_quoting(std::string_view text, bool quoted, uint64_t line);

  const Evidence& decimal_marks() const { return decimal_marks_; }
  const Evidence& date_orders() const { return date_orders_; }
  // Whether every value is a number, or every one a date, in some convention.
  bool is_uniform() const;

  // Returns a type that holds every value unchanged, or Null if there were no values. Warns if a
  // few odd values force the column to be text. Throws InvalidArgument if the values are ambiguous
  // and `conventions` does not settle them.
  FoundType type(Conventions conventions, const WarningSink& warn, Leniency leniency) const;

 private:
  // A value to show in a message.
  struct Example {
    std::string quoted;
    uint64_t line = 0;

    void keep_first(std::string_view text, uint64_t at_line);
    explicit operator bool() const { return !quoted.empty(); }
  };

  // The result of parsing the column in one way, such as numbers with a decimal comma: how many
  // values parse, what they need of a type, and the first value that does not parse.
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
  // Some field is unquoted, although Sextant would have quoted it if it were text.
  bool has_bare_value_ = false;
  std::string almost_a_value_;  // the first value, if is_almost_a_value() holds for it
  Evidence decimal_marks_;
  Evidence date_orders_;
  std::array<std::string, 2> plain_;
};

}  // namespace sextant
