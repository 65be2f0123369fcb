#pragma once

#include <google/protobuf/descriptor.h>

#include <string_view>

namespace sextant::substrait {

// Whether the bytes, which have been parsed as that message of a plan, surely hold no field and no
// enum value that it does not declare. Does not look within what is ignored.
bool has_only_declared_fields(std::string_view bytes, const google::protobuf::Descriptor& type);

}  // namespace sextant::substrait
