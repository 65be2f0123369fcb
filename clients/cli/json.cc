#include "clients/cli/json.h"

#include <absl/strings/str_cat.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <cmath>

#include <absl/time/time.h>
#include "clients/cli/source.h"
#include "optimizer/types/error.h"
#include "optimizer/types/value.h"

namespace sextant::cli {
namespace {

using Json = google::protobuf::Value;

Json* json_member(Json& object, std::string_view name) {
  if (!object.has_struct_value()) return nullptr;
  auto& members = *object.mutable_struct_value()->mutable_fields();
  const auto found = members.find(name);
  return found != members.end() ? &found->second : nullptr;
}

// Expands a plain value into a Value message: 1 becomes {"integer": "1"}.
void spell_out_value(Json* value) {
  if (value == nullptr || value->has_struct_value() || value->has_null_value()) return;
  Json content = *value;
  std::string_view field = content.has_bool_value() ? "boolean" : "text";
  if (content.has_number_value()) {
    const double number = content.number_value();
    const bool whole = number == std::trunc(number) && std::abs(number) < 0x1p63;
    field = whole ? "integer" : "floating";
    if (whole) content.set_string_value(absl::StrCat(static_cast<int64_t>(number)));
  }
  (*value->mutable_struct_value()->mutable_fields())[field] = std::move(content);
}

// Rewrites a timestamp in RFC 3339, the only format that protobuf reads.
void spell_out_moment(Json* moment) {
  if (moment == nullptr || !moment->has_string_value()) return;
  const int64_t micros = Value::parse(kTimestampTz, moment->string_value()).as_integer();
  moment->set_string_value(absl::FormatTime(absl::FromUnixMicros(micros), absl::UTCTimeZone()));
}

void spell_out_listed(Json* list, std::string_view member) {
  if (list == nullptr || !list->has_list_value()) return;
  for (Json& entry : *list->mutable_list_value()->mutable_values()) {
    spell_out_value(json_member(entry, member));
  }
}

// Expands the shorthand in a table's statistics. They are either `json` itself or its member
// "statistics".
void spell_out_statistics(Json& json) {
  spell_out_moment(json_member(json, "observed_at"));
  spell_out_moment(json_member(json, "observedAt"));
  if (Json* columns = json_member(json, "columns"); columns && columns->has_struct_value()) {
    for (auto& [name, column] : *columns->mutable_struct_value()->mutable_fields()) {
      spell_out_value(json_member(column, "min"));
      spell_out_value(json_member(column, "max"));
      spell_out_listed(json_member(column, "frequent_values"), "value");
      spell_out_listed(json_member(column, "frequentValues"), "value");
      spell_out_listed(json_member(column, "histogram"), "upper");
    }
  } else if (Json* statistics = json_member(json, "statistics")) {
    spell_out_statistics(*statistics);
  }
}

}  // namespace

std::string to_json(const google::protobuf::Message& message, bool every_field) {
  std::string json;
  const absl::Status status = google::protobuf::util::MessageToJsonString(
      message, &json,
      {.add_whitespace = true, .always_print_fields_with_no_presence = every_field});
  if (!status.ok()) throw Error(ErrorCode::Internal, status.ToString());
  return json;
}

void from_json(std::string_view json, std::string_view source, google::protobuf::Message& message) {
  const absl::Status status = google::protobuf::util::JsonStringToMessage(json, &message);
  if (!status.ok())
    throw Error(ErrorCode::InvalidArgument, absl::StrCat(source, ": ", status.message()));
}

void from_typed_json(std::string_view json, std::string_view source,
                     google::protobuf::Message& message) {
  Json document;
  from_json(json, source, document);
  spell_out_statistics(document);
  if (Json* table = json_member(document, "table"); table != nullptr && table->has_string_value()) {
    const Json name = *table;
    (*table->mutable_struct_value()->mutable_fields())["name"] = name;
  }
  from_json(to_json(document), source, message);
}

}  // namespace sextant::cli
