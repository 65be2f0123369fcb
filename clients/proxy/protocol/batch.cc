#include "clients/proxy/protocol/batch.h"

#include "clients/proxy/protocol/message.h"

namespace sextant::proxy {

void Batch::run(std::string_view sql, std::span<const std::string> values) {
  parse(sql, {});
  add(write(frontend::Bind{.portal = portal_, .values = {values.begin(), values.end()}}));
  add(write(frontend::Execute{portal_}));
  close_portal(portal_);
}

void Batch::parse(std::string_view sql, std::vector<frontend::TypeOid> types) {
  add(write(frontend::Parse{.text = sql, .types = std::move(types)}));
}

void Batch::describe(std::string_view statement) {
  add(write(frontend::kDescribe, frontend::Subject{.name = statement}));
}

void Batch::add(const std::string& message) {
  messages_ += message;
  requests_ += message.front();
}

void Batch::close_portal(std::string_view name) {
  add(write(frontend::kClose, frontend::Subject{frontend::Subject::kPortal, name}));
}

void Batch::sync() {
  add(write(frontend::kClose, frontend::Subject{}));
  add(Message(frontend::kSync).finish());
}

bool Batch::ends_with_ready() const {
  return backend::completes(backend::kReady, requests_.back());
}

std::string Batch::finish() {
  if (!ends_with_ready()) messages_ += Message(frontend::kFlush).finish();
  return std::move(messages_);
}

std::string_view Batch::note(char type, std::string_view message) {
  static const std::string kSync = Message(frontend::kSync).finish();
  const std::string_view body = body_of(message);
  switch (type) {
    case backend::kError:
      if (!error.empty()) return {};
      error = message;
      return ends_with_ready() ? std::string_view() : kSync;
    case backend::kReady: status = FieldReader(body).byte(); break;
    case backend::kNotice: notices += message; break;
    case backend::kParameterDescription:
      parameter_types = backend::read_parameter_types(body);
      break;
    case backend::kRowDescription: columns = backend::read_columns(body); break;
    case backend::kDataRow:
      if (row.empty()) row = backend::read_row(body);
      break;
    default: break;
  }
  if (error.empty() && answered_ < size() && backend::completes(type, requests_[answered_]))
    ++answered_;
  return {};
}

}  // namespace sextant::proxy
