#include "exec/storage/formats/widening.h"

#include <algorithm>

#include "optimizer/types/decimal.h"

namespace sextant {
namespace {

bool is_exact_number(DataType type) { return type.is_numeric() && !type.is_float(); }

std::optional<DataType> decimal_for_both(DataType a, DataType b) {
  const int scale = std::max(a.scale, b.scale);
  const int precision = std::max(integer_digits(a), integer_digits(b)) + scale;
  if (precision > kMaxDecimalDigits) return std::nullopt;
  return DataType::decimal(precision, scale);
}

}  // namespace

FoundType FoundType::of(DataType type) {
  FoundType found{.type = type, .is_code = type == kString};
  if (is_exact_number(type)) found.decimal = as_decimal(type);
  return found;
}

std::optional<FoundType> merge_types(const FoundType& a, const FoundType& b) {
  if (a.type.id == TypeId::Null) return b;
  if (b.type.id == TypeId::Null) return a;
  const std::optional<DataType> common = common_type(a.type, b.type);
  if (!common) return std::nullopt;
  FoundType both{.type = *common};
  if (a.decimal && b.decimal) both.decimal = decimal_for_both(*a.decimal, *b.decimal);
  const auto is_kept = [&](const FoundType& found) {
    return is_lossless_cast(found.type, *common) ||
           (found.decimal && is_lossless_cast(*found.decimal, *common));
  };
  if (both.decimal && !(is_kept(a) && is_kept(b))) {
    both.type = DataType::decimal(kMaxDecimalDigits, both.decimal->scale);
  }
  return both;
}

DataType widened_type(DataType stored, const FoundType& found) {
  if (stored == kDate && found.type == kTimestamp) return kTimestamp;
  // Codes need a text column. Only a column of whole numbers may become one, because other stored
  // values may not print as they were written: 1.5 in a numeric(18,2) would become "1.50".
  if (found.is_code) return is_exact_number(stored) && stored.scale == 0 ? kString : stored;
  if (!stored.is_numeric() || is_lossless_cast(found.type, stored)) return stored;
  if (found.decimal && is_lossless_cast(*found.decimal, stored)) return stored;
  if (stored.is_float()) return found.type.is_numeric() ? kFloat64 : stored;
  if (stored.is_integer() && found.type.is_integer()) return found.type;
  if (!found.decimal) return found.type.is_float() ? kFloat64 : stored;
  return decimal_for_both(stored, *found.decimal)
      .value_or(DataType::decimal(kMaxDecimalDigits, std::max(stored.scale, found.decimal->scale)));
}

}  // namespace sextant
