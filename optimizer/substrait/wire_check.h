#pragma once

#include <google/protobuf/descriptor.h>

#include <string_view>

namespace sextant::substrait {

// A fast test of bytes that have already been parsed as a message of `type`. True means that they
// hold no field and no enum value that the schema does not declare. False means only that they may.
// Ignored messages are not examined.
bool has_only_declared_fields(std::string_view bytes, const google::protobuf::Descriptor& type);

}  // namespace sextant::substrait
