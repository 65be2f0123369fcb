#include "optimizer/dialects/spelling.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "optimizer/dialects/dialect.h"
#include "optimizer/dialects/target.h"
#include "optimizer/types/decimal.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

std::string signed_number(const std::string& digits) {
  return digits.starts_with('-') ? absl::StrCat("(", digits, ")") : digits;
}

}  // namespace

void Spelling::refuse(std::string_view construct) const {
  throw Error(ErrorCode::Unimplemented,
              absl::StrCat("SQL for ", dialect_, " cannot keep the meaning of ", construct));
}

std::string Spelling::name(std::string_view name) const {
  if (name.empty() || name.contains('\0')) refuse("a name that is empty or holds a NUL");
  return quoted_name(name);
}

std::string Spelling::text(std::string_view text) const {
  if (text.contains('\0')) refuse("a string that holds a NUL");
  return quoted_text(text);
}

std::string Spelling::quoted_name(std::string_view name) const {
  return absl::StrCat("\"", absl::StrReplaceAll(name, {{"\"", "\"\""}}), "\"");
}

std::string Spelling::quoted_text(std::string_view text) const {
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "''"}}), "'");
}

std::string Spelling::type(DataType type) const {
  switch (type.id) {
    case TypeId::Bool: return "BOOLEAN";
    case TypeId::Int16: return "SMALLINT";
    case TypeId::Int32: return "INTEGER";
    case TypeId::Int64: return "BIGINT";
    case TypeId::Decimal: return absl::StrCat("DECIMAL(", +type.precision, ", ", +type.scale, ")");
    case TypeId::Float32: return "REAL";
    case TypeId::Date: return "DATE";
    default: break;
  }
  const std::string_view word = type_word(type.id);
  if (word.empty()) refuse(absl::StrCat("a value of type ", type.name()));
  return std::string(word);
}

std::string Spelling::cast(std::string_view text, DataType type) const {
  return absl::StrCat("CAST(", text, " AS ", this->type(type), ")");
}

std::string Spelling::binary_literal(std::string_view hex_digits) const {
  return absl::StrCat("X'", hex_digits, "'");
}

std::string Spelling::interval_literal(Interval span) const { return interval_text(span, ""); }

std::string Spelling::interval_text(Interval span, std::string_view plus) {
  const auto part = [&](int64_t count, std::string_view unit) {
    return absl::StrCat(count >= 0 ? plus : "", count, " ", unit);
  };
  std::string text = part(span.days, "days");
  if (span.months != 0) text = absl::StrCat(part(span.months, "months "), text);
  if (span.micros != 0) absl::StrAppend(&text, " ", part(span.micros, "microseconds"));
  return absl::StrCat("INTERVAL '", text, "'");
}

std::string Spelling::time_literal(const Value& value) const {
  const std::string written = value.to_string();
  const bool has_usual_year = written[4] == '-' && !written.ends_with("BC");
  if (!has_usual_year && !has_distant_dates()) refuse(absl::StrCat("the date ", written));
  if (value.type() == kDate) return absl::StrCat("DATE '", written, "'");
  return cast(text(written), value.type());
}

std::string Spelling::typed_literal(const Value& value) const {
  const DataType type = value.type();
  if (value.is_null()) return type == DataType{} || type == kOpaque ? "NULL" : cast("NULL", type);
  if (type == kBool) return value.as_bool() ? "TRUE" : "FALSE";
  if (type == kString || type == kOpaque) return text(value.as_string());
  if (type == kBinary) return binary_literal(absl::BytesToHexString(value.as_string()));
  if (type == kInterval) return interval_literal(value.as_interval());
  if (type.is_point_in_time()) return time_literal(value);
  const bool speaks_for_itself = (type == kInt32 && value.as_integer() != INT32_MIN) ||
                                 (type.scale > 0 && type.precision < kMaxDecimalDigits);
  if (speaks_for_itself && reads_exact_numbers()) return signed_number(value.to_string());
  return cast(text(value.to_string()), type);
}

std::string Spelling::plain_literal(const Value& value) const {
  const DataType type = value.type();
  const bool is_plain =
      !value.is_null() &&
      ((type.is_integer() && value.as_integer() != INT64_MIN) ||
       (type.id == TypeId::Decimal && reads_exact_numbers() && fits_in_int64(value.as_unscaled())));
  return is_plain ? signed_number(value.to_string()) : typed_literal(value);
}

std::string quoted_name(std::string_view name) {
  return dialect_of(kDefaultDialect).target()->spelling().name(name);
}

}  // namespace sextant
