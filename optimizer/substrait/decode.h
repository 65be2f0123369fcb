#pragma once

#include <google/protobuf/message.h>

#include <string_view>

#include "optimizer/substrait/path.h"

namespace sextant::substrait {

// Of messages within messages. Protobuf's own limit of 100 is an expression only 33 deep.
inline constexpr int kMaxMessageDepth = 8'192;

// Both fill the message, and throw at a field or an enum value that it does not declare, except
// within an Ignored or a Hint.
void decode_binary(std::string_view bytes, google::protobuf::Message& message, Path& path);
void decode_json(std::string_view text, google::protobuf::Message& message, Path& path);

inline bool is_ignored(const google::protobuf::Descriptor& type) {
  return type.name() == "Ignored" || type.name() == "Hint";
}

}  // namespace sextant::substrait
