#include "server/rpc/status.h"

#include <new>

#include "optimizer/types/error.h"
#include "optimizer/types/printable.h"
#include "optimizer/types/utf8.h"

namespace sextant::server {
namespace {

// An error message travels in a header, where each non-ASCII byte takes three. gRPC allows 8 KB.
constexpr size_t kMaxMessageBytes = 2'000;

grpc::StatusCode status_code(ErrorCode code) {
  switch (code) {
    case ErrorCode::InvalidArgument: return grpc::INVALID_ARGUMENT;
    case ErrorCode::NotFound: return grpc::NOT_FOUND;
    case ErrorCode::AlreadyExists: return grpc::ALREADY_EXISTS;
    case ErrorCode::FailedPrecondition: return grpc::FAILED_PRECONDITION;
    case ErrorCode::Aborted: return grpc::ABORTED;
    case ErrorCode::OutOfRange: return grpc::OUT_OF_RANGE;
    case ErrorCode::ResourceExhausted: return grpc::RESOURCE_EXHAUSTED;
    case ErrorCode::Cancelled: return grpc::CANCELLED;
    case ErrorCode::DeadlineExceeded: return grpc::DEADLINE_EXCEEDED;
    case ErrorCode::Unimplemented: return grpc::UNIMPLEMENTED;
    case ErrorCode::Unavailable: return grpc::UNAVAILABLE;
    case ErrorCode::DataLoss: return grpc::DATA_LOSS;
    case ErrorCode::Unauthenticated: return grpc::UNAUTHENTICATED;
    case ErrorCode::PermissionDenied: return grpc::PERMISSION_DENIED;
    case ErrorCode::Internal: break;
  }
  return grpc::INTERNAL;
}

// Cuts out the middle of a long message, since that is where it quotes a long value.
std::string abridged(const std::string& message) {
  if (message.size() <= kMaxMessageBytes) return message;
  const size_t head = utf8_next(message, kMaxMessageBytes / 2);
  const size_t tail = utf8_next(message, message.size() - (kMaxMessageBytes / 4));
  return message.substr(0, head) + " ... " + message.substr(tail);
}

}  // namespace

grpc::Status status_of(const std::exception_ptr& failure) {
  if (!failure) return grpc::Status::OK;
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return {status_code(error.code()), abridged(printable(error.describe()))};
  } catch (const std::bad_alloc&) {
    return {grpc::RESOURCE_EXHAUSTED, "the server is out of memory"};
  } catch (const std::exception& error) {
    return {grpc::INTERNAL, abridged(printable(error.what()))};
  }
}

}  // namespace sextant::server
