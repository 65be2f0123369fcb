#include "optimizer/wire/value_message.h"

#include <absl/strings/str_cat.h>

#include "optimizer/catalog/snapshot.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

static_assert(static_cast<int>(TypeId::Opaque) == v1::TYPE_ID_OPAQUE);
static_assert(wire_enum<v1::Direction>(Direction::Clustered) == v1::DIRECTION_CLUSTERED);

DataType type_of_content(const v1::Value& message) {
  switch (message.content_case()) {
    case v1::Value::kBoolean: return kBool;
    case v1::Value::kInteger: return kInt64;
    case v1::Value::kFloating: return kFloat64;
    case v1::Value::kText: return kString;
    case v1::Value::kBinary: return kBinary;
    case v1::Value::kInterval: return kInterval;
    case v1::Value::CONTENT_NOT_SET: break;
  }
  return {};
}

Value plain_content(const v1::Value& message) {
  switch (message.content_case()) {
    case v1::Value::kBoolean: return Value::boolean(message.boolean());
    case v1::Value::kInteger: return Value::integer(kInt64, message.integer());
    case v1::Value::kFloating: return Value::floating(kFloat64, message.floating());
    case v1::Value::kText: return Value::string(message.text());
    case v1::Value::kBinary: return Value::string(message.binary(), kBinary);
    case v1::Value::kInterval:
      return Value::interval(
          {message.interval().months(), message.interval().days(), message.interval().micros()});
    case v1::Value::CONTENT_NOT_SET: break;
  }
  return {};
}

Value moment_of(DataType type, int64_t count) {
  if (type == kDate && !std::in_range<int32_t>(count)) {
    throw Error(ErrorCode::InvalidArgument, absl::StrCat("no date is ", count, " days from 1970"));
  }
  // Printing and parsing the value refuses one that is outside the type's range.
  return Value::parse(type, Value::integer(type, count).to_string());
}

}  // namespace

void write_type(DataType type, v1::DataType& out) {
  out.set_id(static_cast<v1::TypeId>(type.id));
  out.set_precision(type.precision);
  out.set_scale(type.scale);
}

DataType read_type(const v1::DataType& message) {
  if (!v1::TypeId_IsValid(message.id())) {
    throw Error(ErrorCode::InvalidArgument, absl::StrCat("there is no type ", message.id()));
  }
  if (message.id() != v1::TYPE_ID_DECIMAL) return {static_cast<TypeId>(message.id())};
  if (message.precision() < 1 || message.precision() > kMaxDecimalDigits ||
      message.scale() > message.precision()) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("a decimal has a precision from 1 to ", kMaxDecimalDigits,
                             " and no greater a scale, not (", message.precision(), ",",
                             message.scale(), ")"));
  }
  return DataType::decimal(static_cast<int>(message.precision()),
                           static_cast<int>(message.scale()));
}

void write_value(const Value& value, v1::Value& out) {
  write_type(value.type(), *out.mutable_type());
  if (value.is_null()) return;
  switch (value.type().id) {
    case TypeId::Bool: out.set_boolean(value.as_bool()); break;
    case TypeId::Decimal: out.set_text(value.to_string()); break;
    case TypeId::Float32:
    case TypeId::Float64: out.set_floating(value.as_floating()); break;
    case TypeId::String: out.set_text(value.as_string()); break;
    case TypeId::Binary:
    case TypeId::Opaque: out.set_binary(value.as_string()); break;
    case TypeId::Interval:
      out.mutable_interval()->set_months(value.as_interval().months);
      out.mutable_interval()->set_days(value.as_interval().days);
      out.mutable_interval()->set_micros(value.as_interval().micros);
      break;
    default: out.set_integer(value.as_integer());
  }
}

Value read_value(const v1::Value& message, std::optional<DataType> type) {
  const DataType wanted = message.type().id() != v1::TYPE_ID_UNSPECIFIED
                              ? read_type(message.type())
                              : type.value_or(type_of_content(message));
  Value content = plain_content(message);
  if (content.is_null()) return Value::null(wanted);
  if (content.type() == wanted) return content;
  if (message.has_text() && wanted == kOpaque) return Value::string(message.text(), kOpaque);
  if (message.has_binary() && wanted == kOpaque) return Value::string(message.binary(), kOpaque);
  if (message.has_integer() && (wanted.is_point_in_time() || wanted == kTime)) {
    return moment_of(wanted, message.integer());
  }
  if (message.has_text() || (content.type().is_numeric() && wanted.is_numeric())) {
    return Value::parse(wanted, content.to_string());
  }
  throw Error(ErrorCode::InvalidArgument, absl::StrCat("a value of type ", wanted.name(),
                                                       " is given as ", content.type().name()));
}

void write_name(const QualifiedName& name, v1::QualifiedName& out) {
  out.set_catalog(name.catalog);
  out.set_schema(name.schema);
  out.set_name(name.name);
}

QualifiedName read_name(const v1::QualifiedName& message) {
  return {message.catalog().empty() ? std::string(kDefaultCatalog) : message.catalog(),
          message.schema().empty() ? std::string(kDefaultSchema) : message.schema(),
          message.name()};
}

}  // namespace sextant
