#pragma once

#include <google/protobuf/message.h>

#include <string_view>

#include "optimizer/substrait/path.h"

namespace sextant::substrait {

// The deepest nesting of messages. Protobuf's default limit of 100 would allow an expression only
// 33 levels deep.
inline constexpr int kMaxMessageDepth = 8'192;

// Both fill `message`, and throw at a field or an enum value that its schema does not declare. The
// contents of an Ignored or a Hint message are not checked.
void decode_binary(std::string_view bytes, google::protobuf::Message& message, Path& path);
void decode_json(std::string_view text, google::protobuf::Message& message, Path& path);

inline bool is_ignored(const google::protobuf::Descriptor& type) {
  return type.name() == "Ignored" || type.name() == "Hint";
}

}  // namespace sextant::substrait
