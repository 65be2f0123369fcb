#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include <boost/json/src.hpp>
#include <string>

#include "optimizer/substrait/decode.h"

// Reads JSON into a protobuf message. Protobuf's own reader does not serve, because it has a fixed
// limit on nesting and cannot skip only some unknown fields.

namespace sextant::substrait {
namespace {

namespace json = boost::json;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

std::string_view text_of(const json::value& value) {
  if (!value.is_string()) malformed("expected a string");
  return value.get_string();
}

// A number may be written as a string.
template <typename Integer>
Integer integer_of(const json::value& value) {
  Integer integer = 0;
  if (value.is_string() && absl::SimpleAtoi(text_of(value), &integer)) return integer;
  boost::system::error_code error;
  integer = value.to_number<Integer>(error);
  if (error) malformed("expected an integer in the field's range");
  return integer;
}

double double_of(const json::value& value) {
  double number = 0;
  if (value.is_number()) return value.to_number<double>();
  if (!absl::SimpleAtod(text_of(value), &number)) malformed("expected a number");
  return number;
}

std::string bytes_of(const json::value& value) {
  std::string bytes;
  if (!absl::Base64Unescape(text_of(value), &bytes) &&
      !absl::WebSafeBase64Unescape(text_of(value), &bytes)) {
    malformed("expected base64");
  }
  return bytes;
}

int enum_of(const json::value& value, const google::protobuf::EnumDescriptor& type) {
  const auto* known = value.is_string() ? type.FindValueByName(text_of(value))
                                        : type.FindValueByNumber(integer_of<int32_t>(value));
  if (known == nullptr) unsupported("the value ", json::serialize(value));
  return known->number();
}

void read_object(const json::value& value, Message& message, Path& path);

void read_field(const json::value& value, const FieldDescriptor* field, Message& message,
                Path& path) {
  const Reflection& reflection = *message.GetReflection();
  const auto store = [&](auto set, auto add, auto item) {
    if (field->is_repeated()) {
      (reflection.*add)(&message, field, item);
    } else {
      (reflection.*set)(&message, field, item);
    }
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      store(&Reflection::SetInt32, &Reflection::AddInt32, integer_of<int32_t>(value));
      break;
    case FieldDescriptor::CPPTYPE_INT64:
      store(&Reflection::SetInt64, &Reflection::AddInt64, integer_of<int64_t>(value));
      break;
    case FieldDescriptor::CPPTYPE_UINT32:
      store(&Reflection::SetUInt32, &Reflection::AddUInt32, integer_of<uint32_t>(value));
      break;
    case FieldDescriptor::CPPTYPE_UINT64:
      store(&Reflection::SetUInt64, &Reflection::AddUInt64, integer_of<uint64_t>(value));
      break;
    case FieldDescriptor::CPPTYPE_DOUBLE:
      store(&Reflection::SetDouble, &Reflection::AddDouble, double_of(value));
      break;
    case FieldDescriptor::CPPTYPE_FLOAT:
      store(&Reflection::SetFloat, &Reflection::AddFloat, static_cast<float>(double_of(value)));
      break;
    case FieldDescriptor::CPPTYPE_ENUM:
      store(&Reflection::SetEnumValue, &Reflection::AddEnumValue,
            enum_of(value, *field->enum_type()));
      break;
    case FieldDescriptor::CPPTYPE_BOOL:
      if (!value.is_bool()) malformed("expected true or false");
      store(&Reflection::SetBool, &Reflection::AddBool, value.get_bool());
      break;
    case FieldDescriptor::CPPTYPE_STRING: {
      std::string text = field->type() == FieldDescriptor::TYPE_BYTES ? bytes_of(value)
                                                                      : std::string(text_of(value));
      if (field->is_repeated()) {
        reflection.AddString(&message, field, std::move(text));
      } else {
        reflection.SetString(&message, field, std::move(text));
      }
      break;
    }
    case FieldDescriptor::CPPTYPE_MESSAGE:
      read_object(value,
                  field->is_repeated() ? *reflection.AddMessage(&message, field)
                                       : *reflection.MutableMessage(&message, field),
                  path);
      break;
  }
}

void read_object(const json::value& value, Message& message, Path& path) {
  const auto& type = *message.GetDescriptor();
  if (is_ignored(type)) return;
  if (!value.is_object()) malformed("expected an object");
  for (const auto& [key, member] : value.get_object()) {
    const std::string_view name = key;
    if (member.is_null() || (member.is_array() && member.get_array().empty())) continue;
    const FieldDescriptor* field = type.FindFieldByCamelcaseName(name);
    if (field == nullptr) field = type.FindFieldByName(name);
    if (field == nullptr) unsupported("the field \"", name, "\"");
    const auto* oneof = field->real_containing_oneof();
    if (oneof != nullptr && message.GetReflection()->HasOneof(message, oneof)) {
      malformed("\"", name, "\" is a second choice of ", oneof->name());
    }
    // A repeated field that was singular in an older version may come as a list or as a single
    // value.
    const bool is_list = field->is_repeated() && member.is_array();
    for (size_t i = 0; i < (is_list ? member.get_array().size() : 1); ++i) {
      path.enter(field->name(), is_list ? static_cast<int>(i) : Path::kNoIndex);
      read_field(is_list ? member.get_array()[i] : member, field, message, path);
      path.leave();
    }
  }
}

}  // namespace

void decode_json(std::string_view text, Message& message, Path& path) {
  json::monotonic_resource memory;
  json::parse_options options;
  options.max_depth = kMaxMessageDepth;
  options.numbers = json::number_precision::precise;
  boost::system::error_code error;
  const json::value root = json::parse(text, error, &memory, options);
  if (error) malformed("it is not valid JSON: ", error.message());
  read_object(root, message, path);
}

}  // namespace sextant::substrait
