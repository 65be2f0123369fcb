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

// Reads the fields that many kinds of request have in common.

namespace sextant::server {

// The current time, in microseconds since 1970, UTC.
int64_t current_micros();

// The setting `now` defaults to the current time. Throws InvalidArgument for a bad setting.
Settings read_settings(const google::protobuf::Map<std::string, std::string>& settings);

std::vector<Value> read_parameters(const google::protobuf::RepeatedPtrField<v1::Value>& values);

std::optional<uint64_t> expected_version(const auto& request) {
  return request.has_expected_version() ? std::optional(request.expected_version()) : std::nullopt;
}

// Finds the table or view with exactly this name, or else one whose name differs only in case.
Relation find_relation(const Snapshot& catalog, const v1::QualifiedName& name);
// Like find_relation(), but these throw NotFound, suggesting a similar name, if there is no match.
std::shared_ptr<const Table> table_named(const Snapshot& catalog, const v1::QualifiedName& name);
std::shared_ptr<const View> view_named(const Snapshot& catalog, const v1::QualifiedName& name);

}  // namespace sextant::server
