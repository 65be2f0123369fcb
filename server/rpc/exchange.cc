#include "server/rpc/exchange.h"

#include <absl/status/status.h>
#include <absl/strings/escaping.h>
#include <spdlog/spdlog.h>

#include <new>

#include "optimizer/types/utf8.h"

namespace sextant::server {
namespace {

// The message travels in a header, three bytes for each that is not ASCII; gRPC allows 8 KB.
constexpr size_t kMaxMessageBytes = 2'000;

std::optional<Call::Clock::time_point> deadline_of(const grpc::CallbackServerContext& context) {
  const auto left = context.deadline() - std::chrono::system_clock::now();
  if (left > std::chrono::years(1)) return std::nullopt;
  return Call::Clock::now() + left;
}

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
    case ErrorCode::Internal: break;
  }
  return grpc::INTERNAL;
}

// A long message quotes a long value, which is in its middle.
std::string abridged(const std::string& message) {
  if (message.size() <= kMaxMessageBytes) return message;
  const size_t head = utf8_next(message, kMaxMessageBytes / 2);
  const size_t tail = utf8_next(message, message.size() - (kMaxMessageBytes / 4));
  return message.substr(0, head) + " ... " + message.substr(tail);
}

grpc::Status status_of(const std::exception_ptr& failure) {
  if (!failure) return grpc::Status::OK;
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return {status_code(error.code()), abridged(error.describe())};
  } catch (const std::bad_alloc&) {
    return {grpc::RESOURCE_EXHAUSTED, "the server is out of memory"};
  } catch (const std::exception& error) {
    return {grpc::INTERNAL, abridged(error.what())};
  }
}

}  // namespace

Exchange::Exchange(Backend& backend, const grpc::CallbackServerContext& context,
                   std::string_view method)
    : backend_(backend), method_(method), call_(deadline_of(context)) {}

grpc::Status Exchange::conclude(const std::exception_ptr& failure) const {
  grpc::Status status = status_of(failure);
  const std::string code =
      absl::StatusCodeToString(static_cast<absl::StatusCode>(status.error_code()));
  const std::chrono::duration<double> elapsed = Call::Clock::now() - arrival_;
  backend_.metrics.count_request(method_, code, elapsed.count());
  // Other messages may quote users' data.
  if (status.error_code() == grpc::INTERNAL || status.error_code() == grpc::DATA_LOSS) {
    spdlog::error("{} {}: {}", method_, code, absl::Utf8SafeCHexEscape(status.error_message()));
  } else {
    spdlog::debug("{} {} in {:.3f} ms", method_, code, elapsed.count() * 1e3);
  }
  return status;
}

}  // namespace sextant::server
