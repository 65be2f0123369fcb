#include "clients/proxy/protocol/message.h"

#include <climits>

namespace sextant::proxy {
namespace {

[[noreturn]] void refuse_format() {
  throw FatalError(sqlstate::kProtocolViolation, "invalid message format");
}

}  // namespace

uint64_t FieldReader::number(size_t size) {
  uint64_t value = 0;
  for (const char each : bytes(size)) value = (value << CHAR_BIT) | static_cast<uint8_t>(each);
  return value;
}

std::string_view FieldReader::text() {
  const std::string_view value = bytes(rest_.find('\0'));
  rest_.remove_prefix(1);
  return value;
}

std::string_view FieldReader::bytes(size_t size) {
  if (size > rest_.size()) refuse_format();
  const std::string_view value = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return value;
}

void FieldReader::expect_end() const {
  if (!rest_.empty()) refuse_format();
}

Message::Message(char type) { byte(type).int32(0); }

Message& Message::bytes(std::string_view value) {
  bytes_ += value;
  return *this;
}

Message& Message::number(uint64_t value, size_t size) {
  while (size-- > 0) bytes_ += static_cast<char>(value >> (CHAR_BIT * size));
  return *this;
}

std::string Message::finish() {
  size_t length = bytes_.size() - 1;
  for (size_t place = kHeaderBytes - 1; place > 0; --place, length >>= CHAR_BIT)
    bytes_[place] = static_cast<char>(length);
  return std::move(bytes_);
}

}  // namespace sextant::proxy
