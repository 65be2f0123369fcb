#include "exec/storage/formats/column_survey.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "exec/storage/formats/csv_quoting.h"
#include "exec/storage/formats/spellings.h"
#include "exec/storage/formats/text_loss.h"
#include "optimizer/types/decimal.h"
#include "optimizer/types/error.h"
#include "optimizer/types/text_errors.h"

namespace sextant {
namespace {

constexpr int kDoubleDigits = 15;
// Numbers with more decimal places than this are probably measurements, which suit a float, rather
// than amounts of money, which need a decimal.
constexpr int kAmountPlaces = 6;

void weigh(Evidence& evidence, std::string_view text, std::array<bool, 2> accepted,
           const std::array<std::string, 2>& plain) {
  if (accepted[0] != accepted[1]) {
    evidence.only[accepted[0] ? 0 : 1] = true;
  } else if (accepted[0] && evidence.ambiguous.empty() && plain[0] != plain[1]) {
    evidence.ambiguous = text;
  }
}

}  // namespace

std::optional<size_t> Evidence::verdict() const {
  if (only[0] == only[1]) return std::nullopt;
  return only[0] ? 0 : 1;
}

void Evidence::add(const Evidence& other) {
  only = {only[0] || other.only[0], only[1] || other.only[1]};
}

std::string ask_decimal_mark(std::string_view value) {
  return absl::StrCat("the file does not settle the decimal mark of \"", value,
                      "\"; set --decimal-mark to point or comma");
}

std::string ask_date_order(std::string_view value) {
  return absl::StrCat("the file does not settle whether the day or the month is first in \"", value,
                      "\"; set --date-order to dmy or mdy");
}

void ColumnSurvey::Example::keep_first(std::string_view text, uint64_t at_line) {
  if (!*this) *this = {quoted_excerpt(text), at_line};
}

void ColumnSurvey::Reading::count(bool accepts, std::string_view text, uint64_t line) {
  if (accepts) {
    ++accepted;
  } else {
    refused.keep_first(text, line);
  }
}

DataType ColumnSurvey::Reading::number_type() const {
  const int width = whole_digits + places;
  if (code_like) return kString;
  if (floating || width > kMaxDecimalDigits) return too_fine ? kString : kFloat64;
  if (places == 0 && width <= kMaxInt64DecimalDigits) return kInt64;
  // Values such as 1.2500000 and 3.1415927, padded with zeros to one scale, were printed from a
  // decimal. A float would have been printed without the padding.
  const bool has_fixed_scale = fewest_places == places && has_trailing_zero;
  if (places > kAmountPlaces && whole_digits <= kDoubleDigits && !too_fine && !has_fixed_scale) {
    return kFloat64;
  }
  return DataType::decimal(
      width <= kMaxInt64DecimalDigits ? kMaxInt64DecimalDigits : kMaxDecimalDigits, places);
}

DataType ColumnSurvey::Reading::moment_type() const {
  if (has_zone) return kTimestampTz;
  return has_time ? kTimestamp : kDate;
}

bool ColumnSurvey::add_number(std::string_view text, uint64_t line) {
  const bool has_comma = text.contains(',');
  const bool has_point = text.contains('.');
  std::array<std::optional<NumberShape>, 2> shapes{read_number(text, '.', plain_[0])};
  if (!has_comma && !has_point) {
    shapes[1] = shapes[0];
  } else {
    shapes[1] = read_number(text, ',', plain_[1]);
    const bool could_be_comma = shapes[1] && (has_comma || points_may_group_ || !shapes[0]);
    weigh(decimal_marks_, text, {shapes[0].has_value(), could_be_comma}, plain_);
  }
  for (size_t i = 0; i < 2; ++i) {
    Reading& reading = numbers_[i];
    const std::optional<NumberShape>& shape = shapes[i];
    reading.count(shape.has_value(), text, line);
    if (!shape) continue;
    reading.whole_digits = std::max(reading.whole_digits, shape->whole_digits);
    reading.places = std::max(reading.places, shape->places);
    reading.fewest_places = std::min(reading.fewest_places, shape->places);
    const std::string& plain = plain_[has_comma || has_point ? i : 0];
    reading.has_trailing_zero |= plain.ends_with('0');
    if ((shape->floating || shape->digits > kDoubleDigits) && !reading.too_fine &&
        loss_of_digits(plain, kFloat64) != Loss::None) {
      reading.too_fine.keep_first(text, line);
    }
    reading.floating |= shape->floating;
    reading.code_like |= shape->code_like;
  }
  return shapes[0] || shapes[1];
}

void ColumnSurvey::add_moment(std::string_view text, uint64_t line, bool is_number) {
  std::array<std::optional<MomentShape>, 2> shapes;
  if (!is_number) {
    shapes = {read_moment(text, DateOrder::DayFirst, plain_[0]),
              read_moment(text, DateOrder::MonthFirst, plain_[1])};
    weigh(date_orders_, text, {shapes[0].has_value(), shapes[1].has_value()}, plain_);
  }
  for (size_t i = 0; i < 2; ++i) {
    const std::optional<MomentShape>& shape = shapes[i];
    moments_[i].count(shape.has_value(), text, line);
    moments_[i].has_time |= shape && shape->has_time;
    moments_[i].has_zone |= shape && shape->has_zone;
    if (shape && is_finer_than_microseconds(plain_[i])) moments_[i].too_fine.keep_first(text, line);
  }
}

bool ColumnSurvey::is_plainly_text() const {
  const uint64_t accepted =
      std::max({numbers_[0].accepted, numbers_[1].accepted, moments_[0].accepted,
                moments_[1].accepted, times_.accepted, booleans_.accepted});
  return values_ > 1000 && accepted < values_ / 4;
}

void ColumnSurvey::add(std::string_view text, uint64_t line) {
  text = absl::StripAsciiWhitespace(text);
  if (text.empty() || is_plainly_text()) return;
  if (is_null_word(text)) {
    has_null_words_ = true;
    return;
  }
  if (++values_ == 1 && is_almost_a_value(text)) almost_a_value_ = text;
  const bool is_number = add_number(text, line);
  add_moment(text, line, is_number);
  const bool is_time = !is_number && read_time(text, plain_[0]);
  times_.count(is_time, text, line);
  if (is_time && is_finer_than_microseconds(plain_[0])) times_.too_fine.keep_first(text, line);
  booleans_.count(is_truth_word(text), text, line);
}

void ColumnSurvey::add_quoting(std::string_view text, bool quoted, uint64_t line) {
  if (has_bare_value_) return;
  if (!quoted) {
    has_bare_value_ = !keeps_spelling(text);
  } else if (!has_csv_syntax(text)) {
    quoted_as_text_.keep_first(text, line);
  }
}

bool ColumnSurvey::is_uniform() const {
  return values_ == std::max({numbers_[0].accepted, numbers_[1].accepted, moments_[0].accepted,
                              moments_[1].accepted});
}

FoundType ColumnSurvey::type(Conventions conventions, const WarningSink& warn,
                             Leniency leniency) const {
  FoundType found{.type = best_type(conventions, warn, leniency)};
  const Reading& number = numbers_[conventions.decimal_mark == ',' ? 1 : 0];
  const int width = number.whole_digits + number.places;
  if (number.accepted > 0 && !number.floating && width <= kMaxDecimalDigits) {
    found.decimal = capped_decimal(width, number.places);
  }
  found.is_code = number.code_like && number.accepted == values_;
  return found;
}

DataType ColumnSurvey::best_type(Conventions conventions, const WarningSink& warn,
                                 Leniency leniency) const {
  if (values_ == 0) return has_null_words_ || quoted_as_text_ ? kString : DataType{};
  const auto as_text = [&](const Example& example, std::string_view cause) {
    warn(absl::StrCat("read as text, since ", example.quoted, " on line ", example.line, " ",
                      cause));
    return kString;
  };
  const auto unless_too_fine = [&](const Reading& reading, DataType type) {
    if (!reading.too_fine || leniency.fine_times) return type;
    return as_text(reading.too_fine, "is finer than a microsecond; see --truncate-times");
  };
  if (quoted_as_text_ && !has_bare_value_) {
    return is_uniform() ? as_text(quoted_as_text_, "is in quotes") : kString;
  }
  const Reading& number = numbers_[conventions.decimal_mark == ',' ? 1 : 0];
  const Reading& moment = moments_[conventions.date_order == DateOrder::MonthFirst ? 1 : 0];
  if (number.accepted == values_) {
    if (!conventions.decimal_mark && !decimal_marks_.ambiguous.empty()) {
      throw Error(ErrorCode::InvalidArgument, ask_decimal_mark(decimal_marks_.ambiguous));
    }
    const DataType type = number.number_type();
    if (type != kString || number.code_like) return type;
    return as_text(number.too_fine, "would be rounded; to allow that, declare the column's type");
  }
  if (moment.accepted == values_) {
    if (!conventions.date_order && !date_orders_.ambiguous.empty()) {
      throw Error(ErrorCode::InvalidArgument, ask_date_order(date_orders_.ambiguous));
    }
    return unless_too_fine(moment, moment.moment_type());
  }
  if (times_.accepted == values_) return unless_too_fine(times_, kTime);
  if (booleans_.accepted == values_) return kBool;

  if (numbers_[1].accepted == values_) {
    warn("read as text; if it holds numbers, set --decimal-mark to comma");
  } else if (number.accepted * 2 >= values_) {
    return as_text(number.refused, "is not a number like the others");
  } else if (moment.accepted * 2 >= values_) {
    return as_text(moment.refused, "is not a date like the others");
  } else if (!almost_a_value_.empty()) {
    warn(absl::StrCat("read as text, since \"", almost_a_value_,
                      "\" is neither a bare number nor a date with all of its year"));
  }
  return kString;
}

}  // namespace sextant
