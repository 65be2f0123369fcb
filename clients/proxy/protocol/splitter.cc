#include "clients/proxy/protocol/splitter.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "clients/proxy/protocol/backend.h"
#include "clients/proxy/protocol/frontend.h"

namespace sextant::proxy {
namespace {

// These are PostgreSQL's own limits.
size_t longest_from_client(char type) {
  constexpr size_t kLarge = (size_t{1} << 30U) - 2;
  constexpr size_t kSmall = 10'000;
  switch (type) {
    case frontend::kQuery:
    case frontend::kParse:
    case frontend::kBind:
    case frontend::kFunctionCall:
    case frontend::kCopyData: return kLarge;
    case frontend::kDescribe:
    case frontend::kExecute:
    case frontend::kClose:
    case frontend::kFlush:
    case frontend::kSync:
    case frontend::kCopyDone:
    case frontend::kCopyFail:
    case frontend::kTerminate: return kSmall;
    default:
      throw FatalError(sqlstate::kProtocolViolation,
                       absl::StrCat("invalid frontend message type ", static_cast<uint8_t>(type)));
  }
}

}  // namespace

std::optional<Piece> Splitter::peek(std::string_view bytes) const {
  if (bytes.empty()) return {};
  if (missing_ > 0) {
    bytes = bytes.substr(0, missing_);
    return Piece{type_, bytes, false, missing_ - bytes.size()};
  }
  const char type = bytes.front();
  const size_t longest = sender_ == Sender::Client ? longest_from_client(type) : INT32_MAX;
  if (bytes.size() < kHeaderBytes) return {};
  const size_t length = FieldReader(bytes.substr(1)).int32();
  if (length < kHeaderBytes - 1 || length > longest)
    throw FatalError(sqlstate::kProtocolViolation, "invalid message length");

  const size_t size = length + 1;
  const bool is_data =
      type == frontend::kCopyData || (sender_ == Sender::Server && type == backend::kDataRow);
  if (!is_data && bytes.size() < std::min(size, kLongestWhole)) return {};
  bytes = bytes.substr(0, size);
  return Piece{type, bytes, true, size - bytes.size()};
}

}  // namespace sextant::proxy
