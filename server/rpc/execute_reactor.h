#pragma once

#include <grpcpp/support/server_callback.h>

#include "server/rpc/reception.h"
#include "server/statements/statements_area.h"
#include "sextant/v1/query.pb.h"

namespace sextant::server {

grpc::ServerWriteReactor<v1::ExecuteResponse>* start_execute(Reception& reception,
                                                             StatementsArea& area,
                                                             grpc::CallbackServerContext& context,
                                                             const v1::ExecuteRequest& request);

}  // namespace sextant::server
