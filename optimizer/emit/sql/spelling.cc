#include "optimizer/emit/sql/spelling.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "optimizer/types/decimal.h"
#include "optimizer/types/error.h"

namespace sextant::sql_out {
namespace {

using enum Dialect;

std::string signed_number(const std::string& digits) {
  return digits.starts_with('-') ? absl::StrCat("(", digits, ")") : digits;
}

std::string interval_literal(Dialect dialect, Interval span) {
  if (dialect == Spark) {
    const Value seconds = Value::decimal(DataType::decimal(kMaxInt64DecimalDigits, 6), span.micros);
    return absl::StrCat("make_interval(0, ", span.months, ", 0, ", span.days, ", 0, 0, ",
                        seconds.to_string(), ")");
  }
  // Every part has its sign: under the standard's style PostgreSQL would extend a leading minus.
  const auto part = [&](int64_t count, std::string_view unit) {
    return absl::StrCat(count >= 0 && dialect == Postgres ? "+" : "", count, " ", unit);
  };
  std::string text = part(span.days, "days");
  if (span.months != 0) text = absl::StrCat(part(span.months, "months "), text);
  if (span.micros != 0) absl::StrAppend(&text, " ", part(span.micros, "microseconds"));
  return absl::StrCat("INTERVAL '", text, "'");
}

std::string binary_literal(Dialect dialect, const std::string& bytes) {
  const std::string digits = absl::BytesToHexString(bytes);
  if (dialect == Postgres) return absl::StrCat("decode('", digits, "', 'hex')");
  return absl::StrCat(dialect == DuckDb ? "unhex('" : "X'", digits, dialect == DuckDb ? "')" : "'");
}

std::string time_literal(Dialect dialect, const Value& value) {
  const std::string text = value.to_string();
  const bool has_usual_year = text[4] == '-' && !text.ends_with("BC");
  if (dialect != Postgres && !has_usual_year) refuse(dialect, absl::StrCat("the date ", text));
  if (value.type() == kDate) return absl::StrCat("DATE '", text, "'");
  return cast_to(dialect, quoted_text(dialect, text), value.type());
}

}  // namespace

void refuse(Dialect dialect, std::string_view construct) {
  throw Error(ErrorCode::Unimplemented, absl::StrCat("SQL for ", name_of(dialect),
                                                     " cannot keep the meaning of ", construct));
}

std::string quoted_name(Dialect dialect, std::string_view name) {
  if (name.empty() || name.contains('\0')) refuse(dialect, "a name that is empty or holds a NUL");
  if (dialect != Spark)
    return absl::StrCat("\"", absl::StrReplaceAll(name, {{"\"", "\"\""}}), "\"");
  // Spark substitutes variables throughout a statement before it parses it.
  if (name.contains("${")) refuse(dialect, "a name that holds ${");
  return absl::StrCat("`", absl::StrReplaceAll(name, {{"`", "``"}}), "`");
}

std::string quoted_text(Dialect dialect, std::string_view text) {
  if (text.contains('\0')) refuse(dialect, "a string that holds a NUL");
  if (dialect == Spark) {
    return absl::StrCat(
        "'", absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "\\'"}, {"${", "\\u0024{"}}), "'");
  }
  // An escape string reads the same whatever standard_conforming_strings says.
  if (dialect == Postgres && text.contains('\\')) {
    return absl::StrCat("E'", absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "''"}}), "'");
  }
  // DataFusion's parser takes a quote after a backslash, or two in a row, for an escape.
  if (dialect == DataFusion && (text.contains("\\'") || text.contains("''"))) {
    return absl::StrCat("('", absl::StrReplaceAll(text, {{"'", "' || chr(39) || '"}}), "')");
  }
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "''"}}), "'");
}

std::string type_name(Dialect dialect, DataType type) {
  const auto one_of = [&](std::string_view postgres, std::string_view duckdb,
                          std::string_view spark, std::string_view datafusion) {
    std::string_view name = dialect == Postgres ? postgres : duckdb;
    if (dialect == Spark) name = spark;
    if (dialect == DataFusion) name = datafusion;
    if (name.empty()) refuse(dialect, absl::StrCat("a value of type ", type.name()));
    return std::string(name);
  };
  switch (type.id) {
    case TypeId::Bool: return "BOOLEAN";
    case TypeId::Int16: return "SMALLINT";
    case TypeId::Int32: return "INTEGER";
    case TypeId::Int64: return "BIGINT";
    case TypeId::Decimal: return absl::StrCat("DECIMAL(", +type.precision, ", ", +type.scale, ")");
    case TypeId::Float32: return "REAL";
    case TypeId::Float64: return one_of("DOUBLE PRECISION", "DOUBLE", "DOUBLE", "DOUBLE");
    case TypeId::String: return one_of("TEXT", "VARCHAR", "STRING", "VARCHAR");
    case TypeId::Binary: return one_of("BYTEA", "BLOB", "BINARY", "BYTEA");
    case TypeId::Date: return "DATE";
    case TypeId::Time: return one_of("TIME", "TIME", "", "");
    case TypeId::Timestamp:
      return one_of("TIMESTAMP", "TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP(6)");
    case TypeId::TimestampTz: return one_of("TIMESTAMPTZ", "TIMESTAMPTZ", "TIMESTAMP_LTZ", "");
    case TypeId::Interval: return one_of("INTERVAL", "INTERVAL", "", "");
    case TypeId::Null:
    case TypeId::Opaque: break;
  }
  return one_of("", "", "", "");
}

std::string cast_to(Dialect dialect, std::string_view text, DataType type) {
  return absl::StrCat("CAST(", text, " AS ", type_name(dialect, type), ")");
}

std::string typed_literal(Dialect dialect, const Value& value) {
  const DataType type = value.type();
  if (type.id == TypeId::Null || type == kOpaque) return "NULL";
  if (value.is_null()) return cast_to(dialect, "NULL", type);
  if (type == kBool) return value.as_bool() ? "TRUE" : "FALSE";
  if (type == kString) return quoted_text(dialect, value.as_string());
  if (type == kBinary) return binary_literal(dialect, value.as_string());
  if (type == kInterval) return interval_literal(dialect, value.as_interval());
  if (type.is_point_in_time()) return time_literal(dialect, value);
  // DataFusion reads any integer as a bigint, and any fraction as a double.
  const bool speaks_for_itself =
      dialect != DataFusion && ((type == kInt32 && value.as_integer() != INT32_MIN) ||
                                (type.scale > 0 && type.precision < kMaxDecimalDigits));
  if (speaks_for_itself) return signed_number(value.to_string());
  return cast_to(dialect, quoted_text(dialect, value.to_string()), type);
}

std::string plain_literal(Dialect dialect, const Value& value) {
  const DataType type = value.type();
  const bool is_plain =
      !value.is_null() &&
      ((type.is_integer() && value.as_integer() != INT64_MIN) ||
       (type.id == TypeId::Decimal && dialect != DataFusion && fits_in_int64(value.as_unscaled())));
  return is_plain ? signed_number(value.to_string()) : typed_literal(dialect, value);
}

}  // namespace sextant::sql_out
