#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "server/rpc/reception.h"

// Each service only says which pool runs which call; the calls themselves know nothing of gRPC.

namespace sextant::server {

struct AdminArea;
struct CatalogArea;
struct HistoryArea;
struct PlanningArea;
struct StatementsArea;
struct StatisticsArea;

std::unique_ptr<grpc::Service> make_admin_service(Reception& reception, AdminArea& area);
std::unique_ptr<grpc::Service> make_catalog_service(Reception& reception, CatalogArea& area);
std::unique_ptr<grpc::Service> make_statistics_service(Reception& reception, StatisticsArea& area);
std::unique_ptr<grpc::Service> make_history_service(Reception& reception, HistoryArea& area);
std::unique_ptr<grpc::Service> make_planner_service(Reception& reception, PlanningArea& area);
std::unique_ptr<grpc::Service> make_query_service(Reception& reception, StatementsArea& area);

}  // namespace sextant::server
