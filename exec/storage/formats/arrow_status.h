#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <string>
#include <utility>

#include "optimizer/types/error.h"

namespace sextant {

// Throws an Error with `code` if the status is a failure. Running out of memory is always reported
// as ResourceExhausted.
inline void check(const arrow::Status& status, ErrorCode code = ErrorCode::InvalidArgument) {
  if (status.ok()) return;
  // The detail is the system's reason, such as a full disk.
  const std::string detail = status.detail() ? ": " + status.detail()->ToString() : "";
  throw Error(status.IsOutOfMemory() ? ErrorCode::ResourceExhausted : code,
              status.message() + detail);
}

template <typename T>
T check(arrow::Result<T> result, ErrorCode code = ErrorCode::InvalidArgument) {
  check(result.status(), code);
  return std::move(result).ValueUnsafe();
}

}  // namespace sextant
