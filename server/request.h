#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "optimizer/catalog/settings.h"
#include "optimizer/catalog/snapshot.h"
#include "optimizer/types/value.h"
#include "sextant/v1/types.pb.h"

// Reads the parts that many requests have.

namespace sextant::server {

// Since 1970, UTC.
int64_t current_micros();

// `now` is the clock's unless it is set. Throws InvalidArgument.
Settings read_settings(const google::protobuf::Map<std::string, std::string>& settings);

std::vector<Value> read_parameters(const google::protobuf::RepeatedPtrField<v1::Value>& values);

std::optional<uint64_t> expected_version(const auto& request) {
  return request.has_expected_version() ? std::optional(request.expected_version()) : std::nullopt;
}

// What has exactly that name, or else what has it apart from case.
Relation find_relation(const Snapshot& catalog, const v1::QualifiedName& name);
// The same, but these throw NotFound with a suggestion.
std::shared_ptr<const Table> table_named(const Snapshot& catalog, const v1::QualifiedName& name);
std::shared_ptr<const View> view_named(const Snapshot& catalog, const v1::QualifiedName& name);

}  // namespace sextant::server
