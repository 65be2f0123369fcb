#include "clients/proxy/session/parameter_value.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <utf8_validity.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cmath>
#include <optional>

#include "clients/proxy/protocol/message.h"
#include "optimizer/wire/value_message.h"

namespace sextant::proxy {
namespace {

constexpr frontend::TypeOid kUuidOid = 2950;
constexpr frontend::TypeOid kFirstUserOid = 16384;

struct KnownType {
  frontend::TypeOid oid;
  v1::TypeId id;
};
constexpr std::array<KnownType, 13> kKnownTypes{{{16, v1::TYPE_ID_BOOL},
                                                 {20, v1::TYPE_ID_INT64},
                                                 {21, v1::TYPE_ID_INT16},
                                                 {23, v1::TYPE_ID_INT32},
                                                 {25, v1::TYPE_ID_STRING},
                                                 {700, v1::TYPE_ID_FLOAT32},
                                                 {701, v1::TYPE_ID_FLOAT64},
                                                 {1043, v1::TYPE_ID_STRING},
                                                 {1082, v1::TYPE_ID_DATE},
                                                 {1114, v1::TYPE_ID_TIMESTAMP},
                                                 {1184, v1::TYPE_ID_TIMESTAMP_TZ},
                                                 {1700, v1::TYPE_ID_DECIMAL},
                                                 {kUuidOid, v1::TYPE_ID_STRING}}};

// The type under which to send the parameter to Sextant, if any. Sextant reads text as a literal of
// the column that it is compared with. So a value of another type, such as an enum, can be sent as
// text if PostgreSQL inferred its type from that column.
std::optional<v1::TypeId> type_of(const BoundParameter& parameter) {
  constexpr frontend::TypeOid kPaddedTextOid = 1042;
  const auto* known = std::ranges::find(kKnownTypes, parameter.type, &KnownType::oid);
  if (known != kKnownTypes.end()) return known->id;
  const bool is_like_text =
      parameter.type == 0 || parameter.type == kPaddedTextOid || parameter.type >= kFirstUserOid;
  if (is_like_text && !parameter.is_declared && !parameter.is_binary) return v1::TYPE_ID_STRING;
  return {};
}

int64_t signed_number(FieldReader& fields, size_t size) {
  const size_t unused = (sizeof(int64_t) - size) * CHAR_BIT;
  return static_cast<int64_t>(fields.number(size) << unused) >> unused;
}

// Converts a binary NUMERIC, whose digits are in base 10,000, to text.
std::string numeric_text(FieldReader& fields) {
  constexpr uint16_t kNegative = 0x4000;
  constexpr int kMostPlaces = 18;
  const int digits = fields.int16();
  const auto weight = static_cast<int16_t>(fields.int16());
  const uint16_t sign = fields.int16();
  const int scale = std::min<int>(fields.int16(), kMostPlaces);
  if (sign != 0 && sign != kNegative) return "NaN";
  double value = 0;
  for (int place = 0; place < digits; ++place)
    value += fields.int16() * std::pow(1e4, weight - place);
  return absl::StrFormat("%.*f", scale, sign == kNegative ? -value : value);
}

std::string uuid_text(std::string_view bytes) {
  const std::string hex = absl::BytesToHexString(bytes);
  return absl::StrCat(hex.substr(0, 8), "-", hex.substr(8, 4), "-", hex.substr(12, 4), "-",
                      hex.substr(16, 4), "-", hex.substr(20));
}

void read_binary(const BoundParameter& parameter, v1::Value& value) {
  // PostgreSQL counts from the year 2000.
  constexpr int64_t kEpochDays = 10'957;
  constexpr uint64_t kEpochMicros = kEpochDays * 24 * 60 * 60 * 1'000'000;
  constexpr size_t kUuidBytes = 16;
  FieldReader fields(parameter.bytes);
  switch (value.type().id()) {
    case v1::TYPE_ID_BOOL: value.set_boolean(fields.byte() != 0); break;
    case v1::TYPE_ID_INT16: value.set_integer(signed_number(fields, 2)); break;
    case v1::TYPE_ID_INT32: value.set_integer(signed_number(fields, 4)); break;
    case v1::TYPE_ID_INT64: value.set_integer(signed_number(fields, 8)); break;
    case v1::TYPE_ID_FLOAT32: value.set_floating(std::bit_cast<float>(fields.int32())); break;
    case v1::TYPE_ID_FLOAT64: value.set_floating(std::bit_cast<double>(fields.number(8))); break;
    case v1::TYPE_ID_DECIMAL: value.set_text(numeric_text(fields)); break;
    case v1::TYPE_ID_DATE: value.set_integer(signed_number(fields, 4) + kEpochDays); break;
    case v1::TYPE_ID_STRING:
      value.set_text(parameter.type == kUuidOid ? uuid_text(fields.bytes(kUuidBytes))
                                                : std::string(parameter.bytes));
      break;
    default: value.set_integer(static_cast<int64_t>(fields.number(8) + kEpochMicros));
  }
}

void size_decimal(v1::Value& value) {
  constexpr uint32_t kMostDigits = 38;
  const size_t point = value.text().find('.');
  value.mutable_type()->set_precision(kMostDigits);
  if (point != std::string::npos) value.mutable_type()->set_scale(value.text().size() - point - 1);
}

}  // namespace

v1::Value value_for_estimates(const BoundParameter& parameter) {
  constexpr size_t kLongestValue = 4096;
  const std::optional<v1::TypeId> type = type_of(parameter);
  if (!type || parameter.bytes.size() > kLongestValue) return {};
  v1::Value value;
  value.mutable_type()->set_id(*type);
  try {
    parameter.is_binary ? read_binary(parameter, value) : value.set_text(parameter.bytes);
    if (!utf8_range::IsStructurallyValid(value.text())) return {};
    if (*type == v1::TYPE_ID_DECIMAL) size_decimal(value);
    read_value(value, {});  // throws for a value that would make the server refuse the request
  } catch (const std::runtime_error&) {
    return {};
  }
  return value;
}

}  // namespace sextant::proxy
