#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "optimizer/functions/families.h"
#include "optimizer/functions/kernel_loops.h"
#include "optimizer/functions/number_format.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/functions/time_fields.h"

// to_char, to_date and to_timestamp, with the common ones of PostgreSQL's template patterns.

namespace sextant {
namespace {

enum class Spelling : uint8_t { Number, TwelveHour, Name, Meridiem, Sevens };

struct TemplatePattern {
  std::string_view code;
  TimeField field = TimeField::Year;
  int width = 0;  // 0 marks an unsupported pattern, which is refused and not copied as text
  Spelling spelling = Spelling::Number;
};

// The first match wins, so a code comes before its own prefixes: YYYY before YY.
constexpr auto kTemplatePatterns = std::to_array<TemplatePattern>({
    {"YYYY", TimeField::Year, 4},
    {"YYY"},
    {"YY", TimeField::Year, 2},
    {"Y"},
    {"IYYY", TimeField::IsoYear, 4},
    {"IW", TimeField::Week, 2},
    {"IDDD"},
    {"ID", TimeField::IsoDayOfWeek, 1},
    {"I"},
    {"WW", TimeField::DayOfYear, 2, Spelling::Sevens},
    {"W", TimeField::Day, 1, Spelling::Sevens},
    {"Q", TimeField::Quarter, 1},
    {"MONTH", TimeField::Month, 9, Spelling::Name},
    {"MON", TimeField::Month, 3, Spelling::Name},
    {"MM", TimeField::Month, 2},
    {"DAY", TimeField::DayOfWeek, 9, Spelling::Name},
    {"DY", TimeField::DayOfWeek, 3, Spelling::Name},
    {"DDD", TimeField::DayOfYear, 3},
    {"DD", TimeField::Day, 2},
    {"D", TimeField::DayOfWeek, 1},
    {"HH24", TimeField::Hour, 2},
    {"HH12", TimeField::Hour, 2, Spelling::TwelveHour},
    {"HH", TimeField::Hour, 2, Spelling::TwelveHour},
    {"MI", TimeField::Minute, 2},
    {"SSSS"},
    {"SS", TimeField::Second, 2},
    {"FF3", TimeField::Millisecond, 3},
    {"FF6", TimeField::Microsecond, 6},
    {"MS", TimeField::Millisecond, 3},
    {"US", TimeField::Microsecond, 6},
    {"AM", TimeField::Hour, 2, Spelling::Meridiem},
    {"PM", TimeField::Hour, 2, Spelling::Meridiem},
    {"A.M."},
    {"P.M."},
    {"AD"},
    {"A.D."},
    {"BC"},
    {"B.C."},
    {"CC"},
    {"FF"},
    {"FX"},
    {"J"},
    {"OF"},
    {"RM"},
    {"TH"},
    {"TM"},
    {"TZ"},
});

// A pattern as it was written, or literal text.
struct TemplatePiece {
  const TemplatePattern* pattern = nullptr;
  std::string_view text;
  bool padded = true;
};

TemplatePiece take_piece(std::string_view& format) {
  count_work(kTemplatePatterns.size());
  TemplatePiece piece{.padded = !absl::ConsumePrefix(&format, "FM") &&
                                !absl::ConsumePrefix(&format, "fm")};
  if (absl::ConsumePrefix(&format, "\"")) {
    piece.text = format.substr(0, format.find('"'));
    format.remove_prefix(std::min(piece.text.size() + 1, format.size()));
    return piece;
  }
  const auto* found = std::ranges::find_if(kTemplatePatterns, [&](const TemplatePattern& pattern) {
    return absl::StartsWithIgnoreCase(format, pattern.code);
  });
  if (found != kTemplatePatterns.end()) piece.pattern = found;
  if (piece.pattern != nullptr && found->width == 0) {
    throw Error(ErrorCode::Unimplemented,
                absl::StrCat("the template pattern ", found->code,
                             " is not supported; put text in double quotes"));
  }
  piece.text = format.substr(0, piece.pattern != nullptr ? found->code.size() : 1);
  format.remove_prefix(piece.text.size());
  return piece;
}

std::string_view name_of(const TemplatePattern& pattern, int64_t number) {
  static constexpr std::array<std::string_view, 7> kWeekdays{
      "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
  if (pattern.spelling == Spelling::Meridiem) return number < 12 ? "AM" : "PM";
  return (pattern.field == TimeField::Month ? month_name(number) : kWeekdays[number])
      .substr(0, pattern.width);
}

int64_t micros_per(TimeField field) { return unit_interval(field).value_or(Interval{}).micros; }

std::string spell_piece(const TemplatePiece& piece, Timestamp at) {
  const TemplatePattern& pattern = *piece.pattern;
  const TimeField field = pattern.field;
  int64_t number = 0;
  if (field > TimeField::Hour) {
    number = std::abs(calendar_field(field, date_of(at.micros)));
  } else if (field >= TimeField::Second) {
    number = time_of(at.micros) / micros_per(field) % 60;
  } else {
    number = time_of(at.micros) % kMicrosPerSecond / micros_per(field);
  }
  const int width = piece.padded ? pattern.width : 1;
  if (pattern.spelling == Spelling::Name || pattern.spelling == Spelling::Meridiem) {
    const std::string name = absl::StrFormat("%-*s", width, name_of(pattern, number));
    if (absl::ascii_islower(piece.text[0])) return absl::AsciiStrToLower(name);
    return absl::ascii_isupper(piece.text[1]) ? absl::AsciiStrToUpper(name) : name;
  }
  if (pattern.spelling == Spelling::TwelveHour) number = ((number + 11) % 12) + 1;
  if (field == TimeField::DayOfWeek) ++number;
  if (pattern.spelling == Spelling::Sevens) number = (number + 6) / 7;
  if (pattern.code == "YY") number %= 100;
  return absl::StrFormat("%0*d", width, number);
}

std::string timestamp_to_char(Timestamp at, std::string_view format) {
  std::string text;
  while (!format.empty()) {
    const TemplatePiece piece = take_piece(format);
    text += piece.pattern != nullptr ? spell_piece(piece, at) : std::string(piece.text);
  }
  return text;
}

std::optional<Signature> resolve_to_char(std::span<const DataType> arguments) {
  if (arguments.size() == 2 && arguments[0].is_numeric()) {
    return resolve_fixed(arguments, {arguments[0], kString}, kString, Failure::Possible);
  }
  return PlainOverloads<Failure::Possible, timestamp_to_char>::resolve(arguments);
}

KernelPointer to_char_kernel(const Signature& signature, Constants /*constants*/) {
  if (!signature.arguments[0].is_numeric())
    return PlainOverloads<Failure::Possible, timestamp_to_char>::make_kernel(signature);
  return row_kernel([](Arguments args, size_t row, VectorBuffer& result) {
    write_result(result, row,
                 format_number(args[0].value(row), read_argument<std::string_view>(args[1], row)));
  });
}

class TemplateReader {
 public:
  TemplateReader(std::string_view text, std::string_view format)
      : text_(text), format_(format), rest_(text) {}

  Timestamp read() {
    for (std::string_view format = format_; !format.empty() && !rest_.empty();) {
      const TemplatePiece piece = take_piece(format);
      if (piece.pattern != nullptr) {
        rest_ = absl::StripLeadingAsciiWhitespace(rest_);
        read_field(*piece.pattern);
      } else if (!absl::ascii_isdigit(rest_[0])) {
        rest_.remove_prefix(std::min(piece.text.size(), rest_.size()));
      }
    }
    const std::optional<int64_t> days = checked_days(date_);
    if (!days) fail_out_of_range(kDate, text_);
    return {midnight_of(*days) + micros_ + (afternoon_ && twelve_hour_ ? kMicrosPerDay / 2 : 0)};
  }

 private:
  [[noreturn]] void fail() const {
    fail_argument(
        absl::StrCat(quoted_excerpt(text_), " does not fit the format ", quoted_excerpt(format_)));
  }

  int64_t read_name(const TemplatePattern& pattern) {
    const bool month = pattern.field == TimeField::Month;
    const int64_t last = pattern.field == TimeField::DayOfWeek ? 6 : 12;
    for (int64_t number = month ? 1 : 0; number <= last; ++number) {
      if (!absl::StartsWithIgnoreCase(rest_, name_of(pattern, number))) continue;
      rest_.remove_prefix(name_of(pattern, number).size());
      return number;
    }
    fail();
  }

  int64_t read_digits(const TemplatePattern& pattern) {
    int64_t number = 0;
    int count = 0;
    for (; count < pattern.width && !rest_.empty() && absl::ascii_isdigit(rest_[0]); ++count) {
      number = (number * 10) + (rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    if (count == 0) fail();
    for (; pattern.field < TimeField::Second && count < pattern.width; ++count) number *= 10;
    return number;
  }

  void read_field(const TemplatePattern& pattern) {
    if (pattern.spelling == Spelling::Meridiem) {
      afternoon_ = read_name(pattern) >= 12;
      return;
    }
    if (pattern.spelling == Spelling::Sevens)
      fail_argument(absl::StrCat("cannot read a date by the pattern ", pattern.code));
    int64_t number = pattern.spelling == Spelling::Name ? read_name(pattern) : read_digits(pattern);
    if (pattern.code == "YY") number += number < 70 ? 2000 : 1900;
    if (pattern.spelling == Spelling::TwelveHour) {
      if (number < 1 || number > 12) fail();
      number %= 12;
      twelve_hour_ = true;
    }
    switch (pattern.field) {
      case TimeField::Year: date_.year = number; break;
      case TimeField::Month: date_.month = number; break;
      case TimeField::Day: date_.day = number; break;
      case TimeField::DayOfWeek: break;
      default:
        if (pattern.field > TimeField::Hour)
          fail_argument(absl::StrCat("cannot read a date by the pattern ", pattern.code));
        if (pattern.field >= TimeField::Second &&
            number > (pattern.field == TimeField::Hour ? 23 : 59))
          fail();
        micros_ += number * micros_per(pattern.field);
    }
  }

  std::string_view text_;
  std::string_view format_;
  std::string_view rest_;
  CivilDate date_{.year = 0};
  int64_t micros_ = 0;
  bool afternoon_ = false;
  bool twelve_hour_ = false;
};

Timestamp text_to_timestamp(std::string_view text, std::string_view format) {
  return TemplateReader(text, format).read();
}
Date text_to_date(std::string_view text, std::string_view format) {
  return {date_of(text_to_timestamp(text, format).micros)};
}
Timestamp epoch_to_timestamp(double seconds) {
  return {add_interval(
      0, fractional_interval(0, 0, static_cast<long double>(seconds) * kMicrosPerSecond))};
}
using ToTimestamp = PlainOverloads<Failure::Possible, epoch_to_timestamp, text_to_timestamp>;

std::optional<Signature> resolve_to_timestamp(std::span<const DataType> arguments) {
  std::optional<Signature> signature = ToTimestamp::resolve(arguments);
  if (signature) signature->result = kTimestampTz;
  return signature;
}

constexpr std::array kTimeFormatFunctions{
    ScalarFunction{
        .name = "to_char", .resolve = resolve_to_char, .make_kernel = to_char_kernel, .cost = 300},
    define<Failure::Possible, text_to_date>({.name = "to_date", .cost = 200}),
    ScalarFunction{.name = "to_timestamp",
                   .resolve = resolve_to_timestamp,
                   .make_kernel = ToTimestamp::make_kernel,
                   .cost = 200},
};

}  // namespace

std::span<const ScalarFunction> time_format_functions() { return kTimeFormatFunctions; }

}  // namespace sextant
