#pragma once

#include <google/protobuf/message.h>

#include <string>

// Messages in protobuf's JSON form.

namespace sextant::cli {

// With `every_field`, also those that hold their default.
std::string to_json(const google::protobuf::Message& message, bool every_field = false);

// Throws InvalidArgument, which names the source.
void from_json(std::string_view json, std::string_view source, google::protobuf::Message& message);
// The same for what people type: statistics may hold plain values, and "table" a plain name.
void from_typed_json(std::string_view json, std::string_view source,
                     google::protobuf::Message& message);

}  // namespace sextant::cli
