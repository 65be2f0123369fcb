#include "exec/storage/formats/plain_values.h"

#include <algorithm>
#include <chrono>
#include <optional>

#include "optimizer/types/decimal.h"

namespace sextant {
namespace {

// Parses digits, or returns nothing if the text has any other character. The text must be at most
// 18 characters long.
std::optional<int64_t> plain_digits(std::string_view text) {
  int64_t number = 0;
  for (const char c : text) {
    if (c < '0' || c > '9') return {};
    number = (number * 10) + (c - '0');
  }
  return number;
}

// Parses a number to its unscaled value: 19.9 at scale 2 gives 1990. Returns nothing for a number
// with a leading zero, such as 02134, since that may be a code whose spelling matters.
std::optional<int64_t> plain_number(std::string_view text, size_t scale, int64_t greatest) {
  constexpr size_t kMostDigits = 18;
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  const size_t point = std::ranges::find(text, '.') - text.begin();
  const std::string_view places = text.substr(std::min(point + 1, text.size()));
  if (point == 0 || point + 1 == text.size() || (point > 1 && text[0] == '0') ||
      places.size() > scale || point + scale > kMostDigits) {
    return {};
  }
  const std::optional<int64_t> whole = plain_digits(text.substr(0, point));
  const std::optional<int64_t> fraction = plain_digits(places);
  if (!whole || !fraction) return {};
  const int64_t unscaled = (*whole * static_cast<int64_t>(kPowersOfTen[scale])) +
                           (*fraction * static_cast<int64_t>(kPowersOfTen[scale - places.size()]));
  if (unscaled > greatest || (is_negative && unscaled == 0)) return {};
  return is_negative ? -unscaled : unscaled;
}

std::optional<int64_t> plain_date(std::string_view text) {
  using namespace std::chrono;
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return {};
  const auto field = [&](size_t first, size_t length) {
    return static_cast<int>(plain_digits(text.substr(first, length)).value_or(0));
  };
  const year_month_day date = year(field(0, 4)) / field(5, 2) / field(8, 2);
  if (!date.ok() || date.year() < year(1)) return {};
  return sys_days(date).time_since_epoch().count();
}

template <typename T>
bool read_each(const Vector& texts, VectorBuffer& result, auto read) {
  result.reset(texts.size());
  T* values = result.values<T>();
  for (size_t row = 0; row < texts.size(); ++row) {
    if (texts.is_null(row)) {
      result.set_null(row);
    } else if (const std::optional<int64_t> value = read(texts.values<StringRef>()[row].view())) {
      values[row] = static_cast<T>(*value);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

bool read_plain_values(const Vector& texts, VectorBuffer& result) {
  const DataType type = result.type();
  if (type == kDate) return read_each<int32_t>(texts, result, plain_date);
  if (!type.is_integer() && type.id != TypeId::Decimal) return false;
  const auto greatest = static_cast<int64_t>(std::min<Int128>(exact_range(type).max, INT64_MAX));
  const auto read = [&](std::string_view text) { return plain_number(text, type.scale, greatest); };
  switch (type.representation()) {
    case Representation::Int32: return read_each<int32_t>(texts, result, read);
    case Representation::Int64: return read_each<int64_t>(texts, result, read);
    default: return read_each<Int128>(texts, result, read);
  }
}

}  // namespace sextant
