#pragma once

#include <grpcpp/support/server_callback.h>

#include "server/backend.h"
#include "sextant/v1/query.pb.h"

namespace sextant::server {

grpc::ServerWriteReactor<v1::ExecuteResponse>* start_execute(Backend& backend,
                                                             grpc::CallbackServerContext& context,
                                                             const v1::ExecuteRequest& request);

}  // namespace sextant::server
