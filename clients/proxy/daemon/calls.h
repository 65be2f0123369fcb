#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <chrono>
#include <memory>
#include <stdexcept>
#include <type_traits>

namespace sextant::proxy {

using Channel = std::shared_ptr<grpc::Channel>;

inline std::chrono::system_clock::time_point deadline_in(double seconds) {
  return std::chrono::system_clock::now() + std::chrono::duration_cast<std::chrono::microseconds>(
                                                std::chrono::duration<double>(seconds));
}

// Whether the server has turned down this one request, and may take the next.
inline bool is_refusal(const grpc::Status& status) {
  switch (status.error_code()) {
    case grpc::UNAVAILABLE:
    case grpc::DEADLINE_EXCEEDED:
    case grpc::CANCELLED:
    case grpc::UNAUTHENTICATED:
    case grpc::RESOURCE_EXHAUSTED: return false;
    default: return !status.ok();
  }
}

// The server's message may quote a query or a value, so what() has only the code.
class CallError : public std::runtime_error {
 public:
  explicit CallError(grpc::Status given);

  grpc::Status status;
};

// A blocking call, as in call(channel, &v1::Catalog::Stub::GetTable, request). Throws CallError.
template <typename Stub, typename Request, typename Response>
Response call(const Channel& channel,
              grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
              const std::type_identity_t<Request>& request) {
  constexpr double kSeconds = 5;
  grpc::ClientContext context;
  context.set_deadline(deadline_in(kSeconds));
  Response response;
  grpc::Status status = (Stub(channel).*method)(&context, request, &response);
  if (!status.ok()) throw CallError(std::move(status));
  return response;
}

}  // namespace sextant::proxy
