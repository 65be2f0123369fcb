#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace sextant {

// Each is the gRPC status code of the same name.
enum class ErrorCode : uint8_t {
  InvalidArgument,
  NotFound,
  AlreadyExists,
  FailedPrecondition,
  Aborted,
  OutOfRange,
  ResourceExhausted,
  Cancelled,
  DeadlineExceeded,
  Unimplemented,
  Unavailable,
  DataLoss,
  Unauthenticated,
  PermissionDenied,
  Internal,
};

// A position in SQL text. Lines and columns count from 1, and columns count characters, not bytes.
struct SourcePosition {
  uint32_t line = 1;
  uint32_t column = 1;
};

// Fails one request. The message says what is wrong and, where it can, how to mend it.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message, std::optional<SourcePosition> position = {});

  ErrorCode code() const { return code_; }
  std::optional<SourcePosition> position() const { return position_; }

  // The message, led by the line and column when they are known.
  std::string describe() const;

 private:
  ErrorCode code_;
  std::optional<SourcePosition> position_;
};

}  // namespace sextant
