#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

// The encoding that all messages of PostgreSQL's protocol share: a byte for the type, a length that
// counts itself, and fields.

namespace sextant::proxy {

inline constexpr size_t kHeaderBytes = 5;

namespace sqlstate {
inline constexpr std::string_view kConnectionFailure = "08006";
inline constexpr std::string_view kProtocolViolation = "08P01";
inline constexpr std::string_view kReadOnlyTransaction = "25006";
inline constexpr std::string_view kInvalidAuthorization = "28000";
inline constexpr std::string_view kTooManyConnections = "53300";
inline constexpr std::string_view kQueryCanceled = "57014";
inline constexpr std::string_view kShutdown = "57P01";
inline constexpr std::string_view kCannotConnectNow = "57P03";
}  // namespace sqlstate

// An error that ends one connection. The client is sent its SQLSTATE and message.
class FatalError : public std::runtime_error {
 public:
  FatalError(std::string_view sqlstate, const std::string& message)
      : std::runtime_error(message), sqlstate_(sqlstate) {}

  std::string_view sqlstate() const { return sqlstate_; }

 private:
  std::string_view sqlstate_;
};

// Reads the fields of a message's body. Throws FatalError if a field runs past the end.
class FieldReader {
 public:
  explicit FieldReader(std::string_view body) : rest_(body) {}

  char byte() { return bytes(1).front(); }
  uint16_t int16() { return static_cast<uint16_t>(number(2)); }
  uint32_t int32() { return static_cast<uint32_t>(number(4)); }
  uint64_t number(size_t size);
  std::string_view text();  // up to a zero byte
  std::string_view bytes(size_t size);

  std::string_view rest() const { return rest_; }
  void expect_end() const;

 private:
  std::string_view rest_;
};

// Builds one message, as in Message('E').text(portal).int32(0).finish().
class Message {
 public:
  explicit Message(char type);

  Message& byte(char value) { return bytes({&value, 1}); }
  Message& int16(size_t value) { return number(value, 2); }
  Message& int32(size_t value) { return number(value, 4); }
  Message& text(std::string_view value) { return bytes(value).byte('\0'); }
  Message& bytes(std::string_view value);

  std::string finish();

 private:
  Message& number(uint64_t value, size_t size);

  std::string bytes_;
};

// Strips the type byte, which the first packet of a connection does not have.
inline std::string without_type(const std::string& message) { return message.substr(1); }

inline std::string_view body_of(std::string_view message) { return message.substr(kHeaderBytes); }

}  // namespace sextant::proxy
