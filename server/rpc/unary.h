#pragma once

#include <grpcpp/support/server_callback.h>

#include <functional>
#include <string_view>

#include "server/rpc/exchange.h"

namespace sextant::server {

// Runs `work` on the pool, and answers with what it threw or with OK.
grpc::ServerUnaryReactor* start_unary(Backend& backend, WorkPool& pool,
                                      grpc::CallbackServerContext& context, std::string_view method,
                                      std::function<void(const Call&)> work);

// The same for the overload of answer() that takes this request.
template <typename Request, typename Response>
grpc::ServerUnaryReactor* answer_on(Backend& backend, WorkPool& pool,
                                    grpc::CallbackServerContext* context, std::string_view method,
                                    const Request* request, Response* response) {
  return start_unary(backend, pool, *context, method,
                     [&backend, request, response](const Call& call) {
                       answer(backend, call, *request, *response);
                     });
}

}  // namespace sextant::server
