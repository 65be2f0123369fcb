#include "optimizer/types/value.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include <bit>
#include <cmath>

#include "optimizer/types/decimal.h"
#include "optimizer/types/hash.h"
#include "optimizer/types/number_text.h"
#include "optimizer/types/ordering.h"
#include "optimizer/types/overloaded.h"
#include "optimizer/types/text_errors.h"
#include "optimizer/types/time_text.h"

namespace sextant {
namespace {

bool parse_bool(std::string_view text) {
  const std::string word = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  const auto begins = [&](std::string_view full) {
    return !word.empty() && full.starts_with(word);
  };
  if (begins("true") || begins("yes") || word == "on" || word == "1") return true;
  if (begins("false") || begins("no") || word == "off" || word == "0") return false;
  fail_to_parse(kBool, text);
}

std::string parse_binary(std::string_view text) {
  if (!text.starts_with("\\x") && text.contains('\\')) fail_to_parse(kBinary, text);
  if (!text.starts_with("\\x")) return std::string(text);
  std::string bytes;
  if (!absl::HexStringToBytes(text.substr(2), &bytes)) fail_to_parse(kBinary, text);
  return bytes;
}

// The first bytes, as a fraction in base 256.
double leading_bytes_as_fraction(std::string_view bytes) {
  double fraction = 0;
  double place = 1;
  for (const char byte : bytes.substr(0, 6)) {
    place /= 256;
    fraction += place * static_cast<uint8_t>(byte);
  }
  return fraction;
}

}  // namespace

Value Value::parse(DataType type, std::string_view text) {
  switch (type.id) {
    case TypeId::Null: fail_to_parse(type, text);
    case TypeId::Bool: return boolean(parse_bool(text));
    case TypeId::Int16:
    case TypeId::Int32:
    case TypeId::Int64: return integer(type, parse_integer(type, text));
    case TypeId::Decimal: return decimal(type, parse_decimal(type, text));
    case TypeId::Float32:
    case TypeId::Float64: return floating(type, parse_float(type, text));
    case TypeId::Binary: return string(parse_binary(text), type);
    case TypeId::Date:
    case TypeId::Time:
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return integer(type, parse_datetime(type, text));
    case TypeId::Interval: return interval(parse_interval(text));
    case TypeId::String:
    case TypeId::Opaque: break;
  }
  return string(std::string(text), type);
}

std::string Value::to_string() const {
  return std::visit(Overloaded{
                        [](std::monostate) { return std::string("NULL"); },
                        [](bool value) { return std::string(value ? "true" : "false"); },
                        [&](int64_t value) {
                          return type_.is_numeric() ? absl::StrCat(value)
                                                    : format_datetime(type_, value);
                        },
                        [&](Int128 value) { return format_decimal(value, type_.scale); },
                        [&](double value) { return format_float(type_, value); },
                        [&](const std::string& value) {
                          return type_ == kBinary ? "\\x" + absl::BytesToHexString(value) : value;
                        },
                        [](Interval value) { return format_interval(value); },
                    },
                    payload_);
}

double Value::to_double() const {
  return std::visit(Overloaded{
                        [](std::monostate) { return 0.0; },
                        [&](Int128 value) { return decimal_to_double(value, type_.scale); },
                        [](const std::string& value) { return leading_bytes_as_fraction(value); },
                        [](Interval value) { return static_cast<double>(length_in_micros(value)); },
                        [](auto value) { return static_cast<double>(value); },
                    },
                    payload_);
}

size_t Value::hash() const {
  const uint64_t contents =
      std::visit(Overloaded{
                     [](std::monostate) { return kNullHash; },
                     [](const std::string& value) { return hash_bytes(value); },
                     [](auto value) { return hash_of(value); },
                 },
                 payload_);
  return combine_hashes(static_cast<uint64_t>(type_.id) + 1, contents);
}

bool Value::operator==(const Value& other) const {
  if (type_ != other.type_ || payload_.index() != other.payload_.index()) return false;
  if (is_null()) return true;
  if (const auto* mine = std::get_if<Interval>(&payload_)) {
    const Interval theirs = other.as_interval();
    return mine->months == theirs.months && mine->days == theirs.days &&
           mine->micros == theirs.micros;
  }
  if (type_.is_float() && as_floating() == 0) {
    return std::bit_cast<uint64_t>(as_floating()) == std::bit_cast<uint64_t>(other.as_floating());
  }
  return compare(*this, other) == 0;
}

std::weak_ordering compare(const Value& a, const Value& b) {
  switch (a.type().id) {
    case TypeId::Null: return std::weak_ordering::equivalent;
    case TypeId::Bool: return a.as_bool() <=> b.as_bool();
    case TypeId::Decimal: return a.as_unscaled() <=> b.as_unscaled();
    case TypeId::Float32:
    case TypeId::Float64: return order_of(a.as_floating(), b.as_floating());
    case TypeId::Interval: return order_of(a.as_interval(), b.as_interval());
    case TypeId::String:
    case TypeId::Binary:
    case TypeId::Opaque: return a.as_string() <=> b.as_string();
    default: return a.as_integer() <=> b.as_integer();
  }
}

}  // namespace sextant
