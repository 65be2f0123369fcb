#pragma once

#include <google/protobuf/message.h>

#include <string>

// Messages in protobuf's JSON form.

namespace sextant::cli {

// With `every_field`, fields that hold their default value are printed too.
std::string to_json(const google::protobuf::Message& message, bool every_field = false);

// Throws InvalidArgument, with `source` in the message.
void from_json(std::string_view json, std::string_view source, google::protobuf::Message& message);
// Like from_json, but accepts shorthand for hand-written JSON. Statistics may hold plain values,
// such as "min": 1 for "min": {"integer": "1"}, and "table" may be a plain name.
void from_typed_json(std::string_view json, std::string_view source,
                     google::protobuf::Message& message);

}  // namespace sextant::cli
