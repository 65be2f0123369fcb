#include "clients/proxy/protocol/frontend.h"

#include "clients/proxy/protocol/message.h"

namespace sextant::proxy::frontend {
namespace {

constexpr uint32_t kNullLength = UINT32_MAX;

Formats read_formats(FieldReader& fields) {
  Formats formats;
  for (int left = fields.int16(); left > 0; --left) formats.codes.push_back(fields.int16());
  return formats;
}

void write_formats(const Formats& formats, Message& message) {
  message.int16(formats.codes.size());
  for (const uint16_t code : formats.codes) message.int16(code);
}

}  // namespace

std::map<std::string, std::string> read_startup(std::string_view body) {
  std::map<std::string, std::string> parameters;
  FieldReader fields(body);
  for (std::string_view name = fields.text(); !name.empty(); name = fields.text())
    parameters[std::string(name)] = fields.text();
  fields.expect_end();
  return parameters;
}

std::string_view read_query(std::string_view body) {
  FieldReader fields(body);
  const std::string_view text = fields.text();
  fields.expect_end();
  return text;
}

Parse read_parse(std::string_view body) {
  FieldReader fields(body);
  Parse parse{fields.text(), fields.text()};
  for (int left = fields.int16(); left > 0; --left) parse.types.push_back(fields.int32());
  fields.expect_end();
  return parse;
}

std::string write(const Parse& parse) {
  Message message(kParse);
  message.text(parse.statement).text(parse.text).int16(parse.types.size());
  for (const TypeOid type : parse.types) message.int32(type);
  return message.finish();
}

Bind read_bind(std::string_view body) {
  FieldReader fields(body);
  Bind bind{fields.text(), fields.text(), read_formats(fields)};
  for (int left = fields.int16(); left > 0; --left) {
    const uint32_t length = fields.int32();
    bind.values.push_back(length == kNullLength ? std::nullopt
                                                : std::optional(fields.bytes(length)));
  }
  bind.result_formats = read_formats(fields);
  fields.expect_end();
  return bind;
}

std::string write(const Bind& bind) {
  Message message(kBind);
  message.text(bind.portal).text(bind.statement);
  write_formats(bind.value_formats, message);
  message.int16(bind.values.size());
  for (const std::optional<std::string_view>& value : bind.values)
    message.int32(value ? value->size() : kNullLength).bytes(value.value_or(""));
  write_formats(bind.result_formats, message);
  return message.finish();
}

Subject read_subject(std::string_view body) {
  FieldReader fields(body);
  const Subject subject{fields.byte(), fields.text()};
  fields.expect_end();
  return subject;
}

std::string write(char type, const Subject& subject) {
  return Message(type).byte(subject.kind).text(subject.name).finish();
}

Execute read_execute(std::string_view body) {
  FieldReader fields(body);
  const Execute execute{fields.text(), fields.int32()};
  fields.expect_end();
  return execute;
}

std::string write(const Execute& execute) {
  return Message(kExecute).text(execute.portal).int32(execute.most_rows).finish();
}

}  // namespace sextant::proxy::frontend
