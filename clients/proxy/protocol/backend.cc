#include "clients/proxy/protocol/backend.h"

#include <algorithm>

#include "clients/proxy/protocol/message.h"

namespace sextant::proxy::backend {
namespace {

constexpr char kShownSeverityField = 'S';
constexpr char kSeverityField = 'V';  // never translated
constexpr char kSqlstateField = 'C';
constexpr char kMessageField = 'M';
constexpr char kPositionField = 'P';

void for_each_field(std::string_view body, const auto& visit) {
  FieldReader fields(body);
  for (char field = fields.byte(); field != '\0'; field = fields.byte())
    visit(field, fields.text());
}

}  // namespace

bool completes(char response, char request) {
  switch (request) {
    case frontend::kParse: return response == kParseComplete;
    case frontend::kBind: return response == kBindComplete;
    case frontend::kClose: return response == kCloseComplete;
    case frontend::kDescribe: return response == kRowDescription || response == kNoData;
    case frontend::kExecute:
      return response == kCommandComplete || response == kPortalSuspended ||
             response == kEmptyQuery;
    default: return response == kReady;
  }
}

std::string write_error(std::string_view severity, std::string_view sqlstate,
                        std::string_view message) {
  Message error(kError);
  error.byte(kShownSeverityField).text(severity).byte(kSeverityField).text(severity);
  error.byte(kSqlstateField).text(sqlstate).byte(kMessageField).text(message);
  return error.byte('\0').finish();
}

bool ErrorFields::is_interruption() const {
  constexpr std::string_view kLockNotAvailable = "55P03";
  constexpr std::string_view kTransactionRollback = "40";  // a deadlock, or a serialization failure
  return sqlstate == sqlstate::kQueryCanceled || sqlstate == kLockNotAvailable ||
         sqlstate.starts_with(kTransactionRollback);
}

ErrorFields read_error(std::string_view body) {
  ErrorFields error;
  for_each_field(body, [&](char field, std::string_view text) {
    if (field == kSeverityField || field == kShownSeverityField)
      error.is_fatal |= text == "FATAL" || text == "PANIC";
    if (field == kSqlstateField) error.sqlstate = text;
    if (field == kMessageField) error.message = text;
  });
  return error;
}

std::string without_position(std::string_view body) {
  Message error(kError);
  for_each_field(body, [&](char field, std::string_view text) {
    if (field != kPositionField) error.byte(field).text(text);
  });
  return error.byte('\0').finish();
}

std::vector<std::string> read_row(std::string_view body) {
  FieldReader fields(body);
  std::vector<std::string> values;
  for (int left = fields.int16(); left > 0; --left) {
    const auto length = static_cast<int32_t>(fields.int32());
    values.emplace_back(fields.bytes(std::max(length, 0)));
  }
  return values;
}

std::vector<frontend::TypeOid> read_parameter_types(std::string_view body) {
  FieldReader fields(body);
  std::vector<frontend::TypeOid> types;
  for (int left = fields.int16(); left > 0; --left) types.push_back(fields.int32());
  return types;
}

ResultColumns read_columns(std::string_view body) {
  FieldReader fields(body);
  ResultColumns columns;
  for (int left = fields.int16(); left > 0; --left) {
    columns.push_back({std::string(fields.text()), fields.int32(), fields.int16(), fields.int32(),
                       fields.int16(), fields.int32()});
    fields.int16();  // the format
  }
  return columns;
}

std::string write_columns(const ResultColumns& columns, const frontend::Formats& formats) {
  Message message(kRowDescription);
  message.int16(columns.size());
  for (size_t position = 0; const ResultColumn& column : columns) {
    message.text(column.name).int32(column.table).int16(column.attribute).int32(column.type);
    message.int16(column.size).int32(column.modifier).int16(formats.of(position++));
  }
  return message.finish();
}

}  // namespace sextant::proxy::backend
