#include "server/request.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include <array>

#include "optimizer/catalog/near_miss.h"
#include "optimizer/types/error.h"
#include "optimizer/wire/value_message.h"

namespace sextant::server {
namespace {

[[noreturn]] void throw_not_found(const Snapshot& catalog, const v1::QualifiedName& name,
                                  bool view) {
  const std::string written = display_name(read_name(name));
  NearMiss near_miss(written);
  catalog.for_each([&](const Relation& relation) {
    if ((relation.view != nullptr) == view) near_miss.consider(display_name(relation.name()));
  });
  throw Error(ErrorCode::NotFound, absl::StrCat(view ? "view" : "table", " \"", written,
                                                "\" does not exist", near_miss.hint()));
}

}  // namespace

int64_t current_micros() { return absl::ToUnixMicros(absl::Now()); }

Settings read_settings(const google::protobuf::Map<std::string, std::string>& settings) {
  Settings result{.now = current_micros()};
  for (const auto& [name, value] : settings) result.set(name, value);
  return result;
}

std::vector<Value> read_parameters(const google::protobuf::RepeatedPtrField<v1::Value>& values) {
  std::vector<Value> parameters;
  for (const v1::Value& value : values) parameters.push_back(read_value(value));
  return parameters;
}

Relation find_relation(const Snapshot& catalog, const v1::QualifiedName& name) {
  const QualifiedName full = read_name(name);
  if (Relation exact = catalog.find(full)) return exact;
  return catalog.find(std::array<Identifier, 3>{{{full.catalog}, {full.schema}, {full.name}}}, {});
}

std::shared_ptr<const Table> table_named(const Snapshot& catalog, const v1::QualifiedName& name) {
  std::shared_ptr<const Table> table = find_relation(catalog, name).table;
  if (!table) throw_not_found(catalog, name, false);
  return table;
}

std::shared_ptr<const View> view_named(const Snapshot& catalog, const v1::QualifiedName& name) {
  std::shared_ptr<const View> view = find_relation(catalog, name).view;
  if (!view) throw_not_found(catalog, name, true);
  return view;
}

}  // namespace sextant::server
