#include "exec/storage/formats/text_column.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <absl/strings/match.h>
#include <utility>

#include "exec/storage/formats/spellings.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/text_errors.h"
#include "optimizer/types/time_text.h"

namespace sextant {
namespace {

[[noreturn]] void refuse_value(std::string_view text, std::string_view cause) {
  throw Error(ErrorCode::InvalidArgument, absl::StrCat(quoted_excerpt(text), " ", cause));
}

// Returns the number of digits after the decimal point: 2 for -19.99. Returns nothing if the text
// has anything but digits, one point and a leading minus sign.
std::optional<size_t> plain_places(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  std::optional<size_t> point;
  for (size_t i = 0; i < text.size(); ++i) {
    if (absl::ascii_isdigit(text[i])) continue;
    if (text[i] != '.' || point || i + 1 == text.size()) return std::nullopt;
    point = i;
  }
  return point ? text.size() - *point - 1 : 0;
}

// Whether the text is a date before the year 1 or after 9999, as Sextant writes those. A cast reads
// them without respelling.
bool is_distant_date(std::string_view text) {
  const size_t year_digits = text.find_first_not_of("0123456789");
  if (year_digits == std::string_view::npos || text[year_digits] != '-') return false;
  return year_digits > 4 || (year_digits == 4 && text.ends_with(" BC"));
}

}  // namespace

TextColumn::TextColumn(Column target, const CsvOptions& options, WarningSink warn,
                       Leniency leniency, std::function<Conventions()> find_conventions)
    : target_(std::move(target)),
      options_(&options),
      warn_(std::move(warn)),
      losses_(target_, leniency, warn_),
      find_conventions_(std::move(find_conventions)) {}

void TextColumn::warn_once(bool& warned, std::string_view message) const {
  if (std::exchange(warned, true)) return;
  warn_(absl::StrCat("column \"", target_.name, "\": ", message));
}

std::string_view TextColumn::respell_number(std::string_view text, size_t row) {
  const DataType type = target_.type;
  const bool doubts_points = options_->delimiter == ';' && !options_->decimal_mark;
  const std::optional<size_t> places = plain_places(text);
  const bool fits = places && (type.is_float() || *places <= type.scale);
  if (fits && (places == 0 || (!doubts_points && options_->decimal_mark != ','))) return text;

  std::optional<char> mark = options_->decimal_mark;
  if (!mark && (text.contains(',') || (text.contains('.') && (doubts_points || !places)))) {
    mark = find_conventions_().decimal_mark;
    if (!mark && read_number(text, ',', plain_) && (text.contains(',') || doubts_points)) {
      throw Error(ErrorCode::InvalidArgument, ask_decimal_mark(text));
    }
    if (mark == ',' || (mark && text.contains(','))) {
      warn_once(warned_of_convention_, mark == ',' ? "commas are read as decimal marks"
                                                   : "commas are read as setting off thousands");
    }
  }
  const std::optional<NumberShape> shape = read_number(text, mark.value_or('.'), plain_);
  if (!shape) refuse_value(text, "is not a number; if it stands for no value, set --null to it");
  if (shape->code_like) losses_.admit(Loss::Spelling, row, text);
  if (!type.is_integer() || shape->floating || shape->places == 0) return plain_;

  const size_t point = plain_.size() - shape->places - 1;
  if (plain_.find_first_not_of('0', point + 1) != std::string::npos) {
    throw BadValue(row, target_, absl::StrCat(quoted_excerpt(text), " is not a whole number"));
  }
  plain_.resize(point);
  return plain_;
}

std::string_view TextColumn::respell_moment(std::string_view text, size_t row) {
  const bool year_first = text.size() >= 10 && text[4] == '-' && text[7] == '-';
  if ((year_first && text.size() == 10) || is_distant_date(text)) return text;
  if (const bool is_past = absl::EqualsIgnoreCase(text, "-infinity");
      is_past || absl::EqualsIgnoreCase(text, "infinity")) {
    losses_.admit(Loss::Calendar, row, text);
    return plain_ = format_datetime(kDate, is_past ? kMinDate : kMaxDate);
  }

  std::optional<DateOrder> order = options_->date_order;
  if (!order && !year_first) {
    const bool day_first = read_moment(text, DateOrder::DayFirst, plain_).has_value();
    const bool month_first = read_moment(text, DateOrder::MonthFirst, other_plain_).has_value();
    if (day_first != month_first || (day_first && plain_ != other_plain_)) {
      order = find_conventions_().date_order;
      if (!order) throw Error(ErrorCode::InvalidArgument, ask_date_order(text));
      warn_once(warned_of_convention_, order == DateOrder::DayFirst
                                           ? "dates are read with the day first"
                                           : "dates are read with the month first");
    }
  }
  if (!read_moment(text, order.value_or(DateOrder::DayFirst), plain_)) {
    refuse_value(text,
                 "is not a date, such as 2024-01-31; if it stands for no value, set --null to it");
  }
  return plain_;
}

std::optional<std::string_view> TextColumn::respell_field(CsvField field, size_t row) {
  const bool is_bare = !field.text.empty() && field.text.front() > ' ' && field.text.back() > ' ';
  const std::string_view text = is_bare ? field.text : absl::StripAsciiWhitespace(field.text);
  const DataType type = target_.type;
  if (type == kString || type == kBinary || type == kOpaque) {
    if (field.quoted) return field.text;
    const std::string_view kept = options_->trim ? text : field.text;
    if (kept.empty() || kept == options_->null_text) return std::nullopt;
    if (kept.size() != text.size()) {
      warn_once(warned_of_spaces_, "spaces around values are kept; --trim drops them");
    }
    return kept;
  }
  if (text.empty() || text == options_->null_text) return std::nullopt;
  if (!absl::ascii_isdigit(text.front()) && is_null_word(text)) {
    if (!warned_of_null_words_) {
      warn_once(warned_of_null_words_, absl::StrCat("\"", text, "\" is read as NULL"));
    }
    return std::nullopt;
  }
  if (type.is_numeric()) return respell_number(text, row);
  if (type.is_point_in_time()) return respell_moment(text, row);
  if (type == kTime && read_time(text, plain_)) return plain_;
  return text;
}

Vector TextColumn::respell(std::span<const CsvField> fields) {
  text_.reset(fields.size());
  auto* values = text_.values<StringRef>();
  size_t row = 0;
  try {
    for (; row < fields.size(); ++row) {
      const std::optional<std::string_view> text = respell_field(fields[row], row);
      if (!text) {
        text_.set_null(row);
      } else {
        values[row] = text->data() == plain_.data() ? text_.heap().store(*text) : StringRef(*text);
      }
    }
  } catch (const BadValue&) {
    throw;
  } catch (const Error& error) {
    throw BadValue(row, target_, error.what(), BadValue::Remedy::InCause);
  }
  return text_.vector();
}

}  // namespace sextant
