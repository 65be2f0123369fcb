#pragma once

#include <grpcpp/support/server_callback.h>

#include <functional>
#include <string_view>

#include "server/rpc/exchange.h"

namespace sextant::server {

// Runs `work` on the pool, and ends the call with OK or with the error that `work` threw. If there
// is a `shortcut`, it is tried first, on gRPC's own thread, and returns whether it has answered.
grpc::ServerUnaryReactor* start_unary(Reception& reception, WorkPool& pool,
                                      grpc::CallbackServerContext& context, std::string_view method,
                                      std::function<void(const Call&)> work,
                                      const std::function<bool(const Call&)>& shortcut = {});

// The base of a service whose calls are answered by one area of the server.
template <typename Area>
class AreaService {
 public:
  AreaService(Reception& reception, Area& area) : reception_(reception), area_(area) {}

 protected:
  Reception& reception() const { return reception_; }
  const Pools& pools() const { return reception_.pools; }
  Area& area() const { return area_; }

  // Runs, on the pool, the overload of answer() that takes this request.
  template <typename Request, typename Response>
  grpc::ServerUnaryReactor* answer_on(WorkPool& pool, grpc::CallbackServerContext* context,
                                      std::string_view method, const Request* request,
                                      Response* response) {
    return start_unary(
        reception_, pool, *context, method,
        [this, request, response](const Call& call) { answer(area_, call, *request, *response); });
  }

 private:
  Reception& reception_;
  Area& area_;
};

}  // namespace sextant::server
