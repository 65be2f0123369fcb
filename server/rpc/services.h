#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "server/backend.h"

// Each service only says which pool runs which call; the calls themselves know nothing of gRPC.

namespace sextant::server {

std::unique_ptr<grpc::Service> make_admin_service(Backend& backend);
std::unique_ptr<grpc::Service> make_catalog_service(Backend& backend);
std::unique_ptr<grpc::Service> make_statistics_service(Backend& backend);
std::unique_ptr<grpc::Service> make_history_service(Backend& backend);
std::unique_ptr<grpc::Service> make_planner_service(Backend& backend);
std::unique_ptr<grpc::Service> make_query_service(Backend& backend);

}  // namespace sextant::server
