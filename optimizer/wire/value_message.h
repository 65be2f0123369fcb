#pragma once

#include <optional>

#include "optimizer/catalog/table.h"
#include "optimizer/types/value.h"
#include "sextant/v1/types.pb.h"

// Converts types, values and names to and from their protobuf messages. Reading throws
// InvalidArgument.

namespace sextant {

// Converts an internal enum to the API's, which must list the same values in the same order after
// its UNSPECIFIED.
template <typename Wire, typename Ours>
constexpr Wire wire_enum(Ours value) {
  return static_cast<Wire>(static_cast<int>(value) + 1);
}

void write_type(DataType type, v1::DataType& out);
DataType read_type(const v1::DataType& message);

void write_value(const Value& value, v1::Value& out);
// `type` is used if the message does not give one.
Value read_value(const v1::Value& message, std::optional<DataType> type = {});

void write_name(const QualifiedName& name, v1::QualifiedName& out);
// Fills in the default catalog and schema.
QualifiedName read_name(const v1::QualifiedName& message);

}  // namespace sextant
