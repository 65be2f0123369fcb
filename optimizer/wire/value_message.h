#pragma once

#include <optional>

#include "optimizer/catalog/table.h"
#include "optimizer/types/value.h"
#include "sextant/v1/types.pb.h"

// Types, values and names to and from their messages. Reading throws InvalidArgument.

namespace sextant {

// Each enum of the API lists the values of ours in the same order, after its UNSPECIFIED.
template <typename Wire, typename Ours>
constexpr Wire wire_enum(Ours value) {
  return static_cast<Wire>(static_cast<int>(value) + 1);
}

void write_type(DataType type, v1::DataType& out);
DataType read_type(const v1::DataType& message);

void write_value(const Value& value, v1::Value& out);
// `type` is for a message that names none.
Value read_value(const v1::Value& message, std::optional<DataType> type = {});

void write_name(const QualifiedName& name, v1::QualifiedName& out);
// Fills in the default catalog and schema.
QualifiedName read_name(const v1::QualifiedName& message);

}  // namespace sextant
