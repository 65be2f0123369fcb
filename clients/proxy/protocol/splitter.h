#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "clients/proxy/protocol/message.h"

namespace sextant::proxy {

// A message, or as much of one as has arrived.
struct Piece {
  char type = 0;
  std::string_view bytes;  // in the first piece, these begin with the header
  bool is_first = true;
  size_t missing = 0;  // bytes of the message that come after this piece

  bool is_whole() const { return is_first && missing == 0; }
  std::string_view body() const { return body_of(bytes); }
};

enum class Sender : uint8_t { Client, Server };

// Cuts a stream of bytes into messages. A message can be a gigabyte long, so rows, COPY data and
// any message longer than kLongestWhole may come in pieces, and need never be buffered whole.
class Splitter {
 public:
  static constexpr size_t kLongestWhole = size_t{256} << 10U;

  explicit Splitter(Sender sender) : sender_(sender) {}

  // The piece with which `bytes` begin, or nothing until more have arrived. Throws FatalError for a
  // type or a length that PostgreSQL would refuse.
  std::optional<Piece> peek(std::string_view bytes) const;
  void pass(const Piece& piece) {
    type_ = piece.type;
    missing_ = piece.missing;
  }

  bool is_between_messages() const { return missing_ == 0; }

 private:
  Sender sender_;
  char type_ = 0;
  size_t missing_ = 0;
};

}  // namespace sextant::proxy
